import { posix } from "node:path";
import { hasCode, isBureauError, messageOf } from "../../contracts/errors/errors.js";
import type { CatalogEntries, CatalogEntry, Synced, Trust } from "../../contracts/knowledge/catalog.js";
import type { FormatSpec } from "../../contracts/knowledge/format.js";
import { knowledgeIndex } from "../../contracts/knowledge/index-skills.js";
import type { NameRule } from "../../contracts/knowledge/masking.js";
import { documentParse } from "../../contracts/team/builtin.js";
import type { SkillContext } from "../../contracts/team/skill.js";
import type { Fetched, SourceItem } from "../../contracts/team/source.js";
import { hashOf, sha256 } from "../../contracts/values/json.js";
import { LIMITS } from "../../contracts/values/limits.js";
import type { BlobRef } from "../../contracts/values/primitives.js";
import { publicPath } from "../../ingest/masking/paths.js";
import { fetchItem } from "../items/fetched.js";
import { fileNameOf } from "../items/names.js";

export type Calls = Pick<SkillContext, "call" | "readBlob" | "writeBlob">;

/** What came of one item. `gone` and `leftOut` leave it no document. */
export type Verdict =
  | { status: "added" | "updated"; path: string }
  | { status: "unchanged" | "gone" }
  | { status: "leftOut" | "failed"; reason: string };

/** An item with its masked name and address, and the document that it has. */
export interface Placed {
  item: SourceItem;
  name: string;
  folder: string;
  address: string | undefined;
  entry: CatalogEntry | undefined;
}

/** What was found of an item and changed no document, so that it is not fetched or read at every sync. */
interface Finding extends Pick<Synced, "version" | "tag"> {
  file?: string;
  verdict: Verdict;
  /** It holds while the item has this document, trust and address. */
  basis: string;
}

export type Findings = Map<string, Finding>;

export interface ImportTerms {
  source: string;
  trust: Trust;
  /** The team's other sources. */
  others: readonly string[];
  formats?: readonly FormatSpec[];
  nameRules?: readonly NameRule[];
  isFull: boolean;
  /** As they are now. */
  entries(): CatalogEntries;
}

const UNCHANGED = { status: "unchanged" } as const;

/** An error that would meet any other document too. */
function isGeneral(error: unknown): boolean {
  return !isBureauError(error) || error.retryable || hasCode(error, "TASK_ENDED");
}

/** Of a web page as parsed, whatever lines it lies on, since a new entry in a site's menu moves those of every page. */
async function pageDigestOf(parsed: BlobRef, calls: Calls): Promise<string> {
  const json = new TextDecoder().decode(await calls.readBlob(parsed));
  const { dropped: _, typed: __, ...read } = JSON.parse(json, (key, value) => (key === "locator" ? undefined : value));
  return hashOf(read).slice(0, 24);
}

/** Brings one item's document up to date, and does no more than it must to find that it is. */
export class Importer {
  private readonly taken = new Map<string, string>();

  constructor(
    private readonly terms: ImportTerms,
    private readonly findings: Findings,
  ) {}

  async take(placed: Placed, calls: Calls): Promise<Verdict> {
    const { item, name, entry, address } = placed;
    const { isFull, trust } = this.terms;
    const basis = `${entry?.edition} ${trust} ${address}`;
    const { synced } = entry ?? {};
    const stored: Finding | undefined =
      synced?.trust === trust && synced.address === address
        ? { version: synced.version, tag: synced.tag, file: entry?.original.$blob, verdict: UNCHANGED, basis }
        : undefined;
    const found = this.findings.get(name);
    const known = !isFull && found?.basis === basis ? found : stored;
    const version = item.version === undefined ? undefined : sha256(String(item.version)).slice(0, 24);
    if (known && version !== undefined && version === known.version && !isFull && !item.isInDoubt) return known.verdict;

    let fetched: Fetched | null;
    try {
      fetched = await fetchItem(item, isFull ? undefined : known?.tag);
    } catch (error) {
      const isTooLarge = hasCode(error, "DOCUMENT_TOO_LARGE") && !entry;
      return { status: isTooLarge ? "leftOut" : "failed", reason: messageOf(error) };
    }
    if (!fetched) return { status: "gone" };
    const { content, tag, mediaType, leftOut } = fetched;
    if (leftOut) {
      const verdict = { status: "leftOut", reason: leftOut } as const;
      // With no tag, the reason may pass while the item's version stays.
      if (tag) this.findings.set(name, { version, tag, verdict, basis });
      else this.findings.delete(name);
      return verdict;
    }
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    const file = bytes ? sha256(bytes) : known?.file;
    const same = [known, stored].find((each) => each && each.file === file)?.verdict;
    if (!same && !bytes) return { status: "failed", reason: "The source gave no content." };
    const verdict =
      same ?? (await this.ingest(placed, bytes as Uint8Array, { version, tag, mediaType }, !!stored, calls));
    if ("path" in verdict) this.findings.delete(name);
    else if (!("isPassing" in verdict)) this.findings.set(name, { version, tag, file, verdict, basis });
    return verdict;
  }

  /** Why the item may not have this path. */
  private obstacleAt(path: string, name: string): string | undefined {
    const { entry } = this.terms.entries().get(path) ?? {};
    const owner = entry?.state === "deleted" ? undefined : entry?.synced?.source;
    const rival = this.taken.get(path) ?? name;
    if (entry?.erased) return "it was erased, and comes back only if someone ingests it";
    if (owner && this.terms.others.includes(owner)) return `source ${owner} has a document at this path`;
    if (rival !== name) return `it would have the path of ${rival}`;
    this.taken.set(path, name);
    return undefined;
  }

  private async ingest(
    { name, folder, address, entry }: Placed,
    bytes: Uint8Array,
    { version, tag, mediaType }: Pick<Synced, "version" | "tag"> & Pick<Fetched, "mediaType">,
    isStoredAlike: boolean,
    calls: Calls,
  ): Promise<Verdict & { isPassing?: true }> {
    const { source, trust } = this.terms;
    const unreadable = (reason: string): Verdict => ({ status: entry ? "failed" : "leftOut", reason });
    const fileName = fileNameOf(name, mediaType, this.terms.formats);
    if (!fileName) return { status: "leftOut", reason: "not a supported format" };
    if (bytes.length === 0) return { status: "leftOut", reason: "it is empty" };
    if (bytes.length > LIMITS.fileBytes) return unreadable(`it has over ${LIMITS.fileBytes} bytes`);
    const path = await publicPath(posix.join(folder, fileName), this.terms.nameRules);
    const obstacle = this.obstacleAt(path, name);
    if (obstacle) return { status: "leftOut", reason: obstacle, isPassing: true };
    try {
      const original = await calls.writeBlob(bytes);
      const { parsed, reading } = await calls.call(documentParse, { name: path, file: original });
      const page = /\.html?$/i.test(path) ? await pageDigestOf(parsed, calls) : undefined;
      // A page's clock or a file's save time would otherwise make a version at every sync.
      const readsAlike = entry?.parsed.$blob === parsed.$blob || (page && page === entry?.synced?.page);
      if (isStoredAlike && entry?.path === path && readsAlike) return UNCHANGED;
      const synced = { source, name, trust, version, tag, page, address };
      const indexed = await calls.call(knowledgeIndex, { path, original, parsed, reading, trust, synced });
      return { status: entry ? "updated" : "added", path: indexed.path };
    } catch (error) {
      if (hasCode(error, "DOCUMENT_EMPTY")) return { status: "leftOut", reason: error.message };
      if (isBureauError(error) && error.code.startsWith("DOCUMENT_") && !error.retryable)
        return unreadable(error.message);
      if (isGeneral(error) && !hasCode(error, "PARSER_STOPPED")) throw error;
      return { status: "failed", reason: messageOf(error), isPassing: true };
    }
  }
}
