import { withOrigin } from "../values/call-site.js";
import type { Chunk } from "./document.js";

export interface StoredChunk extends Chunk {
  format: 1;
  path: string;
  /** Names one written copy of a document's chunks. */
  edition: string;
  /** Its place in the document, from 0. */
  ordinal: number;
}

/** Hashed terms, each once, with their weights. */
export interface SparseVector {
  indices: Uint32Array;
  values: Float32Array;
}

export interface IndexedChunk {
  chunk: StoredChunk;
  /** The catalog revision that its writer read. Once the path has a later one, this edition can never be committed. */
  basedOn: number;
  terms: SparseVector;
  /** A vector of length 1 for each window of the text. Absent on keywords only. */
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
  /** Over the terms that it shares with the query, the sum of both weights times the term's inverse document frequency. */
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
  /** Without it, a text is embedded again each time that its document changes. */
  vectorsOf?(model: string, textHashes: readonly string[]): Promise<Map<string, Float32Array[]>>;
  /** The best `limit` by keywords and the best `limit` by vectors, each with both scores, in no order. */
  search(query: StoreQuery): Promise<Hit[]>;
  close?(): Promise<void>;
}

export interface StoreContext {
  /** The values of the variables that the store names, and no others. */
  secrets: Record<string, string>;
  /** Sets this team's chunks apart from others on the same server. */
  collection: string;
  /** This team's folder for a store on disk. It may not exist yet, and only `bureau dev` shares it between workers. */
  dataDir: string;
}

export interface StoreDefinition {
  name: string;
  /** Environment variables. Only the indexer and the librarian get them. */
  secrets?: readonly string[];
  /** Like `secrets`, but it opens without them. */
  optionalSecrets?: readonly string[];
  /** Called once in each worker. What one writes, the others must read as soon as the write has returned. */
  open(context: StoreContext): ChunkStore | Promise<ChunkStore>;
}

export function defineStore(store: StoreDefinition): StoreDefinition {
  return withOrigin(store);
}
