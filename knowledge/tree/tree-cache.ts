import { LRUCache } from "lru-cache";
import { codedError } from "../../contracts/errors/errors.js";
import type { CatalogEntry } from "../../contracts/knowledge/catalog.js";
import type { ChunkStore } from "../../contracts/knowledge/store.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { type Tree, treeOf } from "./tree.js";

const CHUNKS_KEPT_MAX = 50_000;
const KEPT_MS = 60_000;

/** Gives documents' trees, and keeps those that were read lately. An edition never changes. */
export class TreeCache {
  private readonly kept = new LRUCache<string, Tree>({
    maxSize: CHUNKS_KEPT_MAX,
    ttl: KEPT_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly store: ChunkStore) {}

  async treeOf({ edition, chunks: count }: Pick<CatalogEntry, "edition" | "chunks">): Promise<Tree> {
    const kept = this.kept.get(edition);
    if (kept) return kept;
    const chunks = await this.store.get(edition, [...Array(count).keys()]);
    // Part of a tree could lack the exception to a rule.
    if (chunks.length < count)
      throw codedError("DOCUMENT_CHANGED", "A document is being replaced or repaired", { retryable: true });
    const tree = treeOf(chunks);
    this.kept.set(edition, tree, { size: count + 1 });
    return tree;
  }
}

const caches = new WeakMap<ChunkStore, TreeCache>();

/** One for each store, so that all its readers share what was read. */
export function treeCacheOf(store: ChunkStore): TreeCache {
  return getOrInsert(caches, store, () => new TreeCache(store));
}
