import { setMaxListeners } from "node:events";
import { posix } from "node:path";
import { codedError, messageOf } from "../../contracts/errors/errors.js";
import {
  type Catalog,
  type CatalogEntries,
  type CatalogEntry,
  SourceAddress,
} from "../../contracts/knowledge/catalog.js";
import { knowledgeDelete } from "../../contracts/knowledge/index-skills.js";
import type { Source, SourceContext, SourceItem } from "../../contracts/team/source.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { hashOf } from "../../contracts/values/json.js";
import { canonicalPath, KnowledgePath } from "../../contracts/values/paths.js";
import { publicSource } from "../../ingest/masking/paths.js";
import { Fetcher, type Gate } from "../items/fetcher.js";
import { excluderOf, fileNameOf } from "../items/names.js";
import { type Calls, type Findings, Importer, type ImportTerms, type Placed } from "./importer.js";
import { Tally } from "./tally.js";

const ITEMS_AT_ONCE = 6;
const SAMPLE_SIZE = 20;

/** What a worker keeps of its source from one sync to the next. Losing it costs only time. */
export interface SourceWorker
  extends Pick<SourceContext, "secrets" | "dir" | "log" | "memory">,
    Pick<ImportTerms, "others" | "formats" | "nameRules"> {
  name: string;
  source: Source;
  gate: Gate;
  findings: Findings;
  /** Masked names and addresses, since masking them takes longer than all else that an unchanged item needs. */
  masked: Map<string, Promise<string>>;
  /** The digests of held deletions that a person has agreed to. */
  agreed: Set<string>;
}

/** The part of a sync that one run does. */
export interface Slice extends Calls {
  catalog: Pick<Catalog, "entries">;
  hasRoom(): boolean;
}

/** A small source must lose more of its documents, since one or two are a large share of it. */
function isMuchShorter(lost: number, before: number): boolean {
  return 3 * lost > (lost > 3 ? before : 2 * before);
}

function readable(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

function documentsOf(source: string, entries: CatalogEntries): Array<[name: string, CatalogEntry]> {
  return [...entries.values()].flatMap(
    ({ entry }): Array<[string, CatalogEntry]> =>
      entry.state !== "deleted" && entry.synced?.source === source ? [[entry.synced.name, entry]] : [],
  );
}

/** One pass over a source. It can stop between items, and go on in another run. */
export class Sync {
  readonly tally: Tally;
  private readonly stopping = new AbortController();
  private readonly items: AsyncGenerator<SourceItem>;
  private readonly importer: Importer;
  private readonly excludes: (name: string) => boolean;
  /** The catalog when this run began. Between two runs, another worker may have done much of the work. */
  private now: CatalogEntries;
  /** By name, the source's documents in it. */
  private documents: Map<string, CatalogEntry>;
  private readonly countAtStart: number;
  /** The paths of the documents that it began with, and that the listing has not accounted for. */
  private readonly missing: Set<string>;
  private readonly listed = new Set<string>();
  private isListed = false;
  private doomed: string[] | undefined;

  constructor(
    private readonly worker: SourceWorker,
    private readonly entries: CatalogEntries,
    isFull: boolean,
  ) {
    const { name, source, others, formats, nameRules, secrets, dir, log, memory } = worker;
    const { signal } = this.stopping;
    setMaxListeners(0, signal);
    const held = documentsOf(name, entries);
    [this.now, this.documents, this.countAtStart] = [entries, new Map(held), held.length];
    this.missing = new Set(held.map(([, { path }]) => path));
    const hidden = Object.values(secrets).flatMap((secret) =>
      secret.trim().length >= 8 && !URL.canParse(secret) ? secret.trim() : [],
    );
    const fetcher = new Fetcher(worker.gate, signal);
    this.tally = new Tally(name, hidden, nameRules);
    this.excludes = excluderOf(source.exclude, formats);
    this.importer = new Importer(
      { source: name, trust: source.trust ?? "internal", others, formats, nameRules, isFull, entries: () => this.now },
      worker.findings,
    );
    this.items = this.list({
      ...{ secrets, dir, log, memory, signal, isFull, excludes: this.excludes },
      synced: new Set(this.documents.keys()),
      fetch: (target, options) => fetcher.fetch(target, options),
      pace: (intervalMs) => Object.assign(fetcher, { intervalMs }),
      reads: (file, mediaType) => fileNameOf(file, mediaType, formats) !== undefined,
    });
  }

  /** True once it is done. After a throw it cannot go on. */
  async advance(slice: Slice): Promise<boolean> {
    this.now = await slice.catalog.entries();
    this.documents = new Map(documentsOf(this.worker.name, this.now));
    await this.repeat(slice, async () => {
      const next = await this.items.next();
      if (!next.done) await this.take(next.value, slice);
      this.isListed ||= next.done === true;
      return !next.done;
    });
    if (!this.isListed) return false;
    const now = await slice.catalog.entries();
    // Whoever has written a document since the sync began knows more of it.
    const isUntouched = (path: string): boolean => now.get(path)?.revision === this.entries.get(path)?.revision;
    const doomed = this.doomed?.filter(isUntouched) ?? this.toDelete([...this.missing].filter(isUntouched));
    this.doomed = doomed;
    await this.repeat(slice, async () => {
      const path = doomed.pop();
      if (path) await this.delete(path, slice);
      return path !== undefined;
    });
    return doomed.length === 0;
  }

  abandon(reason?: unknown): void {
    this.stopping.abort(reason);
    // So that the source's own `finally` runs.
    this.items.return(undefined).catch(() => {});
  }

  private async repeat(slice: Slice, act: () => Promise<boolean>): Promise<void> {
    const { signal } = this.stopping;
    const keepOn = async (): Promise<void> => {
      while (!signal.aborted && slice.hasRoom() && (await act()));
    };
    await Promise.all(Array.from({ length: ITEMS_AT_ONCE }, () => keepOn().catch((error) => this.abandon(error))));
    signal.throwIfAborted();
  }

  private async *list(ctx: SourceContext): AsyncGenerator<SourceItem> {
    try {
      for await (const item of await this.worker.source.list(ctx)) {
        if (typeof item?.name !== "string")
          throw codedError("SOURCE_FAILED", "The source listed an item with no name.");
        yield item;
      }
    } catch (error) {
      this.tally.stop(error);
    }
  }

  private masked(text: string): Promise<string> {
    return getOrInsert(this.worker.masked, text, () => publicSource(text, this.worker.nameRules));
  }

  private async place(item: SourceItem): Promise<Placed> {
    const { to, folders = [] } = this.worker.source;
    const folder = canonicalPath(item.to ?? to);
    if (![to, ...folders].some((each) => canonicalPath(each) === folder))
      throw codedError("SOURCE_FAILED", `The source put an item in ${folder}, which is not among its \`folders\`.`);
    const name = await this.masked(canonicalPath(item.name.slice(0, 2048)).slice(1));
    const given = item.address && SourceAddress.safeParse(item.address).data;
    const text = given && readable(given).normalize("NFC");
    // A masked address would lead nowhere.
    const address = text && (await this.masked(text)) === text ? given : undefined;
    return { item, name, folder, address, entry: this.documents.get(name) };
  }

  private async take(item: SourceItem, slice: Slice): Promise<void> {
    const { tally } = this;
    const placed = await this.place(item);
    const { name, folder, address } = placed;
    if (this.excludes(item.name)) return;
    const note = { path: `${folder === "/" ? "" : folder}/${name}`, address };
    // Others read the new folder, so the old copy goes first, whatever becomes of the new one.
    if (placed.entry && (item.isRestricted || posix.dirname(placed.entry.path) !== posix.dirname(note.path))) {
      this.documents.delete(name);
      await this.delete(placed.entry.path, slice);
      placed.entry = undefined;
    }
    const fault =
      !name || !KnowledgePath.safeParse(`${note.path}.html`).success ? "its name cannot be a path" : undefined;
    const reason = item.leftOut ?? fault ?? (this.listed.has(name) ? "it is listed twice" : undefined);
    if (reason || item.isRestricted)
      return tally.note(item.isRestricted ? "restricted" : "leftOut", { ...note, reason: reason ?? "restricted" });
    this.listed.add(name);
    const verdict = await this.importer.take(placed, slice);
    this.stopping.signal.throwIfAborted();
    if ("reason" in verdict) tally.note(verdict.status, { ...note, reason: verdict.reason });
    else if (verdict.status !== "gone") tally.counts[verdict.status] += 1;
    const { entry } = placed;
    if ("path" in verdict) this.missing.delete(verdict.path);
    if (!entry || verdict.status === "gone" || verdict.status === "leftOut") return;
    // Its format has changed.
    if ("path" in verdict && verdict.path !== entry.path) await slice.call(knowledgeDelete, { path: entry.path });
    this.missing.delete(entry.path);
  }

  private async delete(path: string, calls: Calls): Promise<void> {
    this.missing.delete(path);
    try {
      await calls.call(knowledgeDelete, { path });
      this.tally.counts.deleted += 1;
    } catch (error) {
      this.stopping.signal.throwIfAborted();
      this.tally.note("failed", { path, reason: `It could not be deleted. ${messageOf(error)}` });
    }
  }

  /** What the source no longer has, unless a person must agree first. */
  private toDelete(untouched: string[]): string[] {
    const { tally, countAtStart, worker, entries } = this;
    const isExcluded = (path: string): boolean => this.excludes(entries.get(path)?.entry.synced?.name ?? "");
    const [excluded, missing] = [untouched.filter(isExcluded), untouched.filter((path) => !isExcluded(path)).sort()];
    if (tally.error) return excluded;
    for (const name of worker.findings.keys()) if (!this.listed.has(name)) worker.findings.delete(name);
    if (worker.masked.size > 4 * (this.listed.size + tally.counts.leftOut)) worker.masked.clear();
    const { added, updated, unchanged } = tally.counts;
    const isShort = isMuchShorter(missing.length - added, countAtStart);
    const digest = hashOf(missing).slice(0, 32);
    if (missing.length === 0 || worker.agreed.has(digest) || (added + updated + unchanged > 0 && !isShort))
      return untouched;
    tally.held = { count: missing.length, of: countAtStart, digest, sample: missing.slice(0, SAMPLE_SIZE) };
    return excluded;
  }
}
