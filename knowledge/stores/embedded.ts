import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { codedError, messageOf } from "../../contracts/errors/errors.js";
import type { ChunkStore, Hit, IndexedChunk, StoredChunk, StoreQuery } from "../../contracts/knowledge/store.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { type Embedded, Matrix, spaceOf } from "./matrix.js";
import { Postings } from "./postings.js";
import { type RowBlock, type ScanRow, scan } from "./scan.js";

const FILE = "knowledge-1.db";
const BUSY_TRIES = 600;
const BUSY_PAUSE_MS = 25;
/** Small, since a search after a write reads again each block that changed. */
const BLOCK_IDS = 1024;

// Ids never repeat, so a reader catches up by asking for those above its last.
const SCHEMA = `
  PRAGMA journal_mode = WAL;
  CREATE TABLE IF NOT EXISTS chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, edition TEXT NOT NULL, ordinal INTEGER NOT NULL,
    based_on INTEGER NOT NULL, model TEXT, text_hash TEXT, windows INTEGER NOT NULL, chunk TEXT NOT NULL,
    terms BLOB NOT NULL, weights BLOB NOT NULL, vectors BLOB NOT NULL, UNIQUE (edition, ordinal));
  CREATE INDEX IF NOT EXISTS chunks_by_path ON chunks (path);
  CREATE INDEX IF NOT EXISTS chunks_by_text ON chunks (text_hash);`;

type Value = string | number | Buffer | null;
type RankedRow = ScanRow & { model: string | null; windows: number } & Record<
    "terms" | "weights" | "vectors",
    ArrayBuffer
  >;

function blockOf(id: number): number {
  return Math.floor(id / BLOCK_IDS);
}

function bytesOf(...arrays: ArrayBufferView[]): Buffer {
  return Buffer.concat(arrays.map(({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength)));
}

function indexed(stored: RankedRow[]): RowBlock {
  const terms = stored.map((row) => ({ indices: new Uint32Array(row.terms), values: new Float32Array(row.weights) }));
  const spaces = new Map<string, Embedded[]>();
  stored.forEach(({ model, windows, vectors: bytes }, row) => {
    if (model === null) return;
    const vectors = new Float32Array(bytes);
    getOrInsert(spaces, spaceOf(model, vectors.length / windows), () => []).push({ row, windows, vectors });
  });
  const matrices = new Map([...spaces].map(([space, embedded]) => [space, new Matrix(embedded)]));
  const rows = stored.map(({ id, path, edition }) => ({ id, path, edition }));
  return { rows, postings: new Postings(terms), matrices };
}

/** Chunks in one SQLite file that several processes share. A reader ranks from a copy of the numbers in memory. */
export class EmbeddedStore implements ChunkStore {
  private readonly statements = new Map<string, Database.Statement<unknown[]>>();
  private readonly blocks = new Map<number, RowBlock>();
  private seenId = 0;
  private seenVersion: number | undefined;

  private constructor(private readonly db: Database.Database) {}

  static async open(dataDir: string): Promise<EmbeddedStore> {
    await mkdir(dataDir, { recursive: true });
    const store = new EmbeddedStore(new Database(join(dataDir, FILE)));
    await store.whenFree(() => store.db.exec(SCHEMA));
    return store;
  }

  put(chunks: readonly IndexedChunk[]): Promise<void> {
    return this.write(() => {
      const insert = this.statement("INSERT OR REPLACE INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
      for (const { chunk, basedOn, terms, embedding } of chunks) {
        const { model = null, textHash = null, vectors = [] } = embedding ?? {};
        const numbers = [bytesOf(terms.indices), bytesOf(terms.values), bytesOf(...vectors)];
        const place = [chunk.path, chunk.edition, chunk.ordinal, basedOn];
        insert.run([...place, model, textHash, vectors.length, JSON.stringify(chunk), ...numbers]);
      }
    });
  }

  sweep(path: string, revision: number, keep = ""): Promise<void> {
    const sql = "DELETE FROM chunks WHERE path = ? AND based_on < ? AND edition != ?";
    return this.write(() => this.statement(sql).run([path, revision, keep]));
  }

  async scrub(): Promise<void> {
    await this.whenFree(() => this.db.exec("VACUUM"));
    await this.whenFree(() => {
      if (this.number("PRAGMA wal_checkpoint(TRUNCATE)") !== 0) throw new Error("database is busy");
    });
  }

  count(edition: string, model: string | null): Promise<number> {
    return this.whenFree(() =>
      this.number("SELECT count(*) FROM chunks WHERE edition = ? AND model IS coalesce(?, model)", edition, model),
    );
  }

  async get(edition: string, ordinals: readonly number[]): Promise<StoredChunk[]> {
    const sql =
      "SELECT chunk FROM chunks WHERE edition = ? AND ordinal IN (SELECT value FROM json_each(?)) ORDER BY ordinal";
    const rows = await this.whenFree(() => this.select<{ chunk: string }>(sql, edition, JSON.stringify(ordinals)));
    return rows.map(({ chunk }) => JSON.parse(chunk));
  }

  async vectorsOf(model: string, textHashes: readonly string[]): Promise<Map<string, Float32Array[]>> {
    const sql = `SELECT text_hash AS hash, windows, vectors FROM chunks
      WHERE text_hash IN (SELECT value FROM json_each(?)) AND model = ? GROUP BY text_hash`;
    type Row = { hash: string; windows: number; vectors: ArrayBuffer };
    const rows = await this.whenFree(() => this.select<Row>(sql, JSON.stringify(textHashes), model));
    return new Map(
      rows.map(({ hash, windows, vectors }) => {
        const all = new Float32Array(vectors);
        const width = all.length / windows;
        return [hash, Array.from({ length: windows }, (_, at) => all.slice(at * width, (at + 1) * width))];
      }),
    );
  }

  search(query: StoreQuery): Promise<Hit[]> {
    return this.transaction("BEGIN", () => {
      this.catchUp();
      const scored = scan([...this.blocks.values()], query);
      const sql = "SELECT id, chunk FROM chunks WHERE id IN (SELECT value FROM json_each(?))";
      const rows = this.select<{ id: number; chunk: string }>(sql, JSON.stringify(scored.map(({ id }) => id)));
      const chunks = new Map(rows.map(({ id, chunk }) => [id, chunk]));
      return scored.map(({ id, bm25, dense }) => ({ chunk: JSON.parse(chunks.get(id) as string), bm25, dense }));
    });
  }

  async close(): Promise<void> {
    this.blocks.clear();
    this.db.close();
  }

  private catchUp(): void {
    const version = this.number("PRAGMA data_version");
    if (version === this.seenVersion) return;
    const lastId = this.number("SELECT coalesce(max(id), 0) FROM chunks");
    for (let id = this.seenId + 1; id <= lastId; id = (blockOf(id) + 1) * BLOCK_IDS) this.load(blockOf(id));
    this.seenId = Math.max(this.seenId, lastId);
    const held = [...this.blocks.values()].reduce((sum, { rows }) => sum + rows.length, 0);
    if (this.number("SELECT count(*) FROM chunks") !== held) {
      const sql = `SELECT id / ${BLOCK_IDS} AS block, count(*) AS size FROM chunks GROUP BY block`;
      const sizes = new Map(this.select<{ block: number; size: number }>(sql).map(({ block, size }) => [block, size]));
      for (const [block, { rows }] of this.blocks) if (sizes.get(block) !== rows.length) this.load(block);
    }
    this.seenVersion = version;
  }

  private load(block: number): void {
    const sql =
      "SELECT id, path, edition, model, windows, terms, weights, vectors FROM chunks WHERE id >= ? AND id < ? ORDER BY id";
    const stored = this.select<RankedRow>(sql, block * BLOCK_IDS, (block + 1) * BLOCK_IDS);
    if (stored.length > 0) this.blocks.set(block, indexed(stored));
    else this.blocks.delete(block);
  }

  private write(work: () => unknown): Promise<void> {
    return this.transaction("BEGIN IMMEDIATE", () => {
      work();
      // data_version moves only for other connections' writes.
      this.seenVersion = undefined;
    });
  }

  private transaction<Result>(begin: string, work: () => Result): Promise<Result> {
    return this.whenFree(() => {
      this.db.exec(begin);
      try {
        const result = work();
        this.db.exec("COMMIT");
        return result;
      } finally {
        if (this.db.inTransaction) this.db.exec("ROLLBACK");
      }
    });
  }

  /** SQLite's own busy time-out would block the event loop, and does not cover the switch to WAL. */
  private async whenFree<Result>(work: () => Result): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        return work();
      } catch (cause) {
        const message = `The embedded store failed: ${messageOf(cause)}`;
        const isBusy = /database is (locked|busy)/.test(message);
        if (!isBusy || attempt === BUSY_TRIES) throw codedError("STORE_UNAVAILABLE", message, { cause });
        await sleep(BUSY_PAUSE_MS);
      }
    }
  }

  private statement(sql: string): Database.Statement<unknown[]> {
    return getOrInsert(this.statements, sql, () => this.db.prepare(sql));
  }

  private select<Row>(sql: string, ...values: Value[]): Row[] {
    return this.statement(sql).all(values) as Row[];
  }

  private number(sql: string, ...values: Value[]): number {
    return Object.values(this.select<Record<string, number>>(sql, ...values)[0] ?? {})[0] ?? 0;
  }
}
