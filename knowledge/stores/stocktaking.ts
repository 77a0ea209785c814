import pMap from "p-map";
import type { Catalog, CatalogEntry } from "../../contracts/knowledge/catalog.js";
import type { ChunkStore } from "../../contracts/knowledge/store.js";

/** From each end of the catalog: a new store lacks the oldest documents, and one that was left for a while the newest. */
const SAMPLE = 8;
const COUNTS_AT_ONCE = 8;

/** Finds out, once, which documents a store was never given, as when a team has changed its store. */
export class Stocktaking {
  /** When it found that some were missing. */
  foundGapAt: number | undefined;
  private missing: Promise<ReadonlySet<string>> | undefined;

  constructor(private readonly store: ChunkStore) {}

  /** Indexing a document again gives it a new edition, so those that the catalog still names are still missing. */
  missingEditions(catalog: Catalog): Promise<ReadonlySet<string>> {
    this.missing ??= this.take(catalog).catch((error: unknown) => {
      this.missing = undefined;
      throw error;
    });
    return this.missing;
  }

  private async take(catalog: Catalog): Promise<Set<string>> {
    const entries = [...(await catalog.entries()).values()]
      .sort((left, right) => left.revision - right.revision)
      .flatMap(({ entry }) => (entry.state === "active" && entry.chunks > 0 ? entry : []));
    const sample = new Set([...entries.slice(0, SAMPLE), ...entries.slice(-SAMPLE)]);
    if ((await this.missingAmong(sample)).size === 0) return new Set();
    const missing = await this.missingAmong(entries);
    // A document that was replaced meanwhile lost its chunks for a good reason.
    const latest = [...(await catalog.entries()).values()];
    if (latest.some(({ entry }) => entry.state === "active" && missing.has(entry.edition)))
      this.foundGapAt = Date.now();
    return missing;
  }

  private async missingAmong(entries: Iterable<CatalogEntry>): Promise<Set<string>> {
    const ifMissing = async ({ edition }: CatalogEntry): Promise<string[]> =>
      (await this.store.count(edition, null)) === 0 ? [edition] : [];
    return new Set((await pMap(entries, ifMissing, { concurrency: COUNTS_AT_ONCE })).flat());
  }
}
