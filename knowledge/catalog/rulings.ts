import type { CatalogEntries, CatalogEntry, Ruling } from "../../contracts/catalog.js";
import type { ParsedDocument } from "../../contracts/document.js";
import { isWithinAny } from "../../contracts/paths.js";
import { digest } from "../digest.js";

export type FileIdentity = Pick<CatalogEntry, "original" | "wording">;

export function wordingOf({ text, chunks, validity }: ParsedDocument): string {
  const { issued, amended, effective, lastValidDay, status, number } = validity;
  return digest([text, chunks.map((chunk) => chunk.text), issued, amended, effective, lastValidDay, status, number]);
}

/** Saving a file again changes its bytes, and not what it says. */
export function isSameFile(one: FileIdentity, other: FileIdentity): boolean {
  return one.original.$blob === other.original.$blob || (one.wording !== undefined && one.wording === other.wording);
}

export function rulingOf(entry: CatalogEntry): Ruling {
  const { state, stateReason, corrections, wording, history, original } = entry;
  // An entry with no wording may hold corrections that were made to an earlier file.
  const arrived = wording ? "" : history.findLast((earlier) => earlier.original.$blob !== original.$blob)?.replacedOn;
  const own = Object.entries(corrections).filter(([, { on }]) => on >= (arrived ?? ""));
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
  file: FileIdentity,
  scope: readonly string[],
): Precedent | undefined {
  let best: { precedent: Precedent; rank: number; revision: number } | undefined;
  for (const { entry, revision } of entries.values()) {
    const isHeld = entry.state !== "deleted" && isSameFile(entry, file);
    const ruling = isHeld ? rulingOf(entry) : entry.history.findLast((version) => isSameFile(version, file))?.ruling;
    if (!ruling || !isWithinAny(entry.path, scope)) continue;
    const rank = !isHeld || ruling.state === "awaiting_confirmation" ? 0 : ruling.state === "active" ? 2 : 1;
    if (best && (best.rank - rank || best.revision - revision) > 0) continue;
    // Replacing or deleting a file is how its quarantine is ended.
    const state = !isHeld && ruling.state === "quarantined" ? "active" : ruling.state;
    best = { precedent: { ...ruling, state, path: entry.path }, rank, revision };
  }
  return best?.precedent;
}
