import type { CatalogEntries, CatalogEntry, EarlierVersion, Ruling } from "../../contracts/knowledge/catalog.js";
import type { ParsedDocument } from "../../contracts/knowledge/document.js";
import { isWithinAny } from "../../contracts/values/paths.js";
import type { BlobRef } from "../../contracts/values/primitives.js";
import { textDigestOf } from "../chunks/digest.js";
import { storedWordings } from "./wordings.js";

/** Whether a stored version is the file at hand. */
export type FileTest = (version: CatalogEntry | EarlierVersion) => boolean;

/** Saving a file again changes its bytes, and not what it says. */
export function fileTestOf(original: BlobRef, wordings: string[], { chunks, validity }: ParsedDocument): FileTest {
  const own = new Set([...wordings, ...storedWordings({ textDigest: textDigestOf(chunks), validity })]);
  return (version) =>
    version.original.$blob === original.$blob ||
    ("validity" in version ? storedWordings(version) : (version.wordings ?? [])).some((hash) => own.has(hash));
}

export function rulingOf(entry: CatalogEntry): Ruling {
  const { state, stateReason, corrections, wordings, history, original } = entry;
  if (wordings) return { state, stateReason, corrections };
  // An entry with no wordings may hold corrections that were made to an earlier file.
  const arrived = history.findLast((earlier) => earlier.original.$blob !== original.$blob)?.replacedOn;
  const own = Object.entries(corrections).filter(([, made]) => Array.isArray(made) || made.on >= (arrived ?? ""));
  return { state, stateReason, corrections: Object.fromEntries(own) };
}

export interface Precedent extends Ruling {
  path: string;
}

/**
 * What keepers last decided about this file, under any name within `scope`. A copy that is still held speaks before
 * one that was replaced or deleted, and a copy in search shows that only its duplicates were set aside.
 */
export function precedentOf(
  entries: CatalogEntries,
  isSameFile: FileTest,
  scope: readonly string[],
): Precedent | undefined {
  let best: { precedent: Precedent; rank: number; revision: number } | undefined;
  for (const { entry, revision } of entries.values()) {
    const isHeld = entry.state !== "deleted" && isSameFile(entry);
    const ruling = isHeld ? rulingOf(entry) : entry.history.findLast(isSameFile)?.ruling;
    if (!ruling || !isWithinAny(entry.path, scope)) continue;
    const rank = !isHeld || ruling.state === "awaiting_confirmation" ? 0 : ruling.state === "active" ? 2 : 1;
    if (best && (best.rank - rank || best.revision - revision) > 0) continue;
    // Replacing or deleting a file is how its quarantine is ended.
    const state = !isHeld && ruling.state === "quarantined" ? "active" : ruling.state;
    best = { precedent: { ...ruling, state, path: entry.path }, rank, revision };
  }
  return best?.precedent;
}
