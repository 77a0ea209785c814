import pMap from "p-map";
import type { z } from "zod";
import { hasCode } from "../../contracts/errors/errors.js";
import type { CatalogEntry } from "../../contracts/knowledge/catalog.js";
import type { knowledgeVerify, Verification } from "../../contracts/knowledge/index-skills.js";
import type { ChunkStore } from "../../contracts/knowledge/store.js";
import { isWithin, isWithinAny } from "../../contracts/values/paths.js";
import { textDigestOf, treeDigestOf } from "../chunks/digest.js";
import type { Encoders } from "../encoders/types.js";
import type { IndexerContext } from "../indexer.js";
import { versionOf } from "../versions.js";

type Request = z.output<typeof knowledgeVerify.input>;

const DOCUMENTS_AT_ONCE = 4;

/** Compares the index with the catalog. */
export class IndexVerifier {
  /** By path, the catalog revision whose leftovers this process has cleared. */
  private readonly swept = new Map<string, number>();

  constructor(
    private readonly store: ChunkStore,
    private readonly encoders: Encoders,
  ) {}

  async verify({ folder, depth }: Request, ctx: IndexerContext): Promise<Verification> {
    const inScope = [...(await ctx.catalog.entries()).values()].filter(
      ({ entry }) => isWithin(entry.path, folder) && isWithinAny(entry.path, ctx.scope.knowledge.write),
    );
    const suspects: typeof inScope = [];
    const inspect = async ({ entry, revision }: (typeof inScope)[number]): Promise<void> => {
      // The embedded store never waits, and the task's heartbeats need their turn.
      await new Promise(setImmediate);
      const isLive = entry.state !== "deleted";
      if (isLive && !(await this.isIntact(entry, depth))) suspects.push({ entry, revision });
      if (depth === "count" || (depth === "text" && this.swept.get(entry.path) === revision)) return;
      await this.store.sweep(entry.path, revision, isLive ? entry.edition : undefined);
      this.swept.set(entry.path, revision);
    };
    await pMap(inScope, inspect, { concurrency: DOCUMENTS_AT_ONCE, signal: ctx.signal });

    // A document that was replaced meanwhile lost its old chunks for a good reason.
    const latest = await ctx.catalog.entries();
    const damaged = suspects.filter(({ entry }) => {
      const now = latest.get(entry.path)?.entry;
      return now?.edition === entry.edition && now.state !== "deleted";
    });
    const outdated = inScope.filter(
      ({ entry }) =>
        entry.state !== "deleted" && entry.version !== versionOf(entry, this.encoders.embedder?.id ?? entry.model),
    );
    const pathsOf = (found: typeof inScope): string[] => found.map(({ entry }) => entry.path).sort();
    return { damaged: pathsOf(damaged), outdated: pathsOf(outdated) };
  }

  private async isIntact(entry: CatalogEntry, depth: Request["depth"]): Promise<boolean> {
    const { edition, model, chunks, textDigest, treeDigest } = entry;
    if ((await this.store.count(edition, model)) !== chunks) return false;
    if (depth === "count" || !textDigest) return true;
    try {
      const stored = await this.store.get(edition, [...Array(chunks).keys()]);
      return textDigestOf(stored) === textDigest && (!treeDigest || treeDigestOf(stored) === treeDigest);
    } catch (error) {
      // A row that is no longer a chunk is damage. A store that is away is not.
      if (hasCode(error, "STORE_FAULTY") || error instanceof TypeError) return false;
      throw error;
    }
  }
}
