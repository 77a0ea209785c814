import type { StoredChunk } from "../chunks/chunk.js";
import type { SparseVector } from "../terms/terms.js";

export interface IndexedChunk {
  chunk: StoredChunk;
  /** The catalog revision that its writer read. Once the path has a later one, this edition can never be committed. */
  basedOn: number;
  terms: SparseVector;
  embedding?: { model: string; textHash: string; vectors: Float32Array[] };
}

export interface StoreFilter {
  /** Whole path segments. No folder matches nothing. */
  folders: readonly string[];
  /** Editions. */
  only?: readonly string[];
  except?: readonly string[];
}

export interface StoreQuery {
  terms: SparseVector;
  dense?: { model: string; vector: Float32Array };
  filter: StoreFilter;
  limit: number;
}

export interface Hit {
  chunk: StoredChunk;
  bm25: number;
  /** The cosine of its best window, or null when it has no vectors from the query's model. */
  dense: number | null;
}

export interface ChunkStore {
  /** Writing the same edition and ordinal again replaces it. */
  put(chunks: readonly IndexedChunk[]): Promise<void>;
  /** Removes a path's chunks that are based on a revision below `revision`, except those of one edition. */
  sweep(path: string, revision: number, keep?: string): Promise<void>;
  /**
   * Destroys the bytes that removed chunks have left on disk, or fails with `STORE_KEEPS_TEXT` for as long as they may
   * be there. `isRepeat` says that an earlier call has followed the removal.
   */
  scrub(isRepeat: boolean): Promise<void>;
  /** How many of an edition's chunks are stored, with vectors when a model is named. */
  count(edition: string, model: string | null): Promise<number>;
  /** In order, leaving out those that are missing. */
  get(edition: string, ordinals: readonly number[]): Promise<StoredChunk[]>;
  vectorsOf(model: string, textHashes: readonly string[]): Promise<Map<string, Float32Array[]>>;
  /** The best `limit` by keywords and the best `limit` by vectors, each with both scores, in no order. */
  search(query: StoreQuery): Promise<Hit[]>;
  close(): Promise<void>;
}
