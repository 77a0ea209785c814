import { QdrantClient, type Schemas } from "@qdrant/js-client-rest";
import { codedError } from "../../contracts/errors/errors.js";
import type { ChunkStore, Hit, IndexedChunk, StoredChunk, StoreQuery } from "../../contracts/knowledge/store.js";
import { digest } from "../chunks/digest.js";
import { ANSWERS, answerOf, isAbout, unavailable } from "./qdrant-answers.js";
import {
  anyOf,
  chunkPoint,
  DENSE,
  filterOf,
  KEYWORDS,
  PAYLOAD_INDEXES,
  pointId,
  STAIN,
  sparseOf,
  vectorPoint,
} from "./qdrant-points.js";

const TIMEOUT_MS = 60_000;
const POINTS_AT_ONCE = 64;
const DONE = { status: "completed" } as const;

type Scores = Map<string | number, number>;

/**
 * Text and keywords live in one collection, and each embedding model's vectors in another, because a collection's
 * vector size is fixed. So a change of model needs no migration, and keywords keep working through it.
 */
export class QdrantStore implements ChunkStore {
  private readonly client: QdrantClient;
  private readonly chunks: string;
  private readonly vectorsPrefix: string;
  private readonly created = new Set<string>();

  constructor(address: string, apiKey: string | undefined, name: string) {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url?.protocol.startsWith("http")) {
      throw codedError("INVALID_SETTING", "QDRANT_URL must start with http:// or https://");
    }
    // Left alone, the client sends a URL with no port to 6333, and ignores its path.
    const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
    const prefix = url.pathname.replace(/\/$/, "");
    this.client = new QdrantClient({
      url: url.origin,
      port,
      prefix,
      apiKey,
      timeout: TIMEOUT_MS,
      checkCompatibility: false,
    });
    this.chunks = `${name}_chunks_1`;
    this.vectorsPrefix = `${name}_vectors_1_`;
  }

  async put(chunks: readonly IndexedChunk[]): Promise<void> {
    await this.upsert(this.chunks, { sparse_vectors: { [KEYWORDS]: { modifier: "idf" } } }, chunks.map(chunkPoint));
    for (const model of new Set(chunks.flatMap(({ embedding }) => embedding?.model ?? []))) {
      const embedded = chunks.filter(({ embedding }) => embedding?.model === model);
      const size = embedded[0]?.embedding?.vectors[0]?.length ?? 0;
      const dense = { size, distance: "Dot", multivector_config: { comparator: "max_sim" } } as const;
      await this.upsert(this.vectorsIn(model), { vectors: { [DENSE]: dense } }, embedded.map(vectorPoint));
    }
  }

  async sweep(path: string, revision: number, keep = ""): Promise<void> {
    const filter = {
      must: [anyOf("path", [path]), { key: "basedOn", range: { lt: revision } }],
      must_not: [anyOf("edition", [keep])],
    };
    for (const name of await this.collections())
      await answerOf(this.client.delete(name, { wait: true, filter }), ANSWERS.write, [name, DONE]);
  }

  /** Qdrant keeps deleted points in its log and segments, and only the end of their collection surely frees them. */
  async scrub(isRepeat: boolean): Promise<void> {
    const stained: string[] = [];
    for (const name of await this.collections()) {
      if (!isRepeat)
        await answerOf(this.client.upsert(name, { wait: true, points: [STAIN] }), ANSWERS.write, [name, DONE]);
      if ((await this.countIn(name, STAIN.payload.edition)) > 0) stained.push(name);
    }
    if (stained.length === 0) return;
    throw codedError(
      "STORE_KEEPS_TEXT",
      `The chunks are out of search, but Qdrant's files keep their bytes. Delete these collections in Qdrant, then run \`bureau reindex --all\`: ${stained.join(", ")}.`,
    );
  }

  async count(edition: string, model: string | null): Promise<number> {
    const names = model ? [this.chunks, this.vectorsIn(model)] : [this.chunks];
    return Math.min(...(await Promise.all(names.map((name) => this.countIn(name, edition)))));
  }

  async get(edition: string, ordinals: readonly number[]): Promise<StoredChunk[]> {
    const chunks = await this.retrieve(ordinals.map((ordinal) => pointId(edition, ordinal)));
    return [...chunks.values()].sort((left, right) => left.ordinal - right.ordinal);
  }

  async vectorsOf(model: string, textHashes: readonly string[]): Promise<Map<string, Float32Array[]>> {
    const found = new Map<string, Float32Array[]>();
    const name = this.vectorsIn(model);
    // Many documents may hold one text, so each page asks only for what is still missing.
    for (let wanted = textHashes; wanted.length > 0; wanted = wanted.filter((hash) => !found.has(hash))) {
      const request = { filter: { must: [anyOf("textHash", wanted)] }, limit: POINTS_AT_ONCE, with_vector: true };
      const { points } = await answerOf(this.client.scroll(name, request), ANSWERS.vectors, [name, { points: [] }]);
      for (const { payload, vector } of points) found.set(payload.textHash, vector[DENSE]);
      if (points.length < POINTS_AT_ONCE) break;
    }
    return found;
  }

  async search({ terms, dense, filter, limit }: StoreQuery): Promise<Hit[]> {
    const rank = (among: Schemas["Filter"], most: number): Promise<[Scores, Scores | undefined]> => {
      const within = { filter: among, limit: most };
      return Promise.all([
        this.query(this.chunks, { query: sparseOf(terms), using: KEYWORDS, ...within }),
        dense && this.query(this.vectorsIn(dense.model), { query: [[...dense.vector]], using: DENSE, ...within }),
      ]);
    };
    const lists = await rank(filterOf(filter), limit);
    const ids = [...new Set(lists.flatMap((list) => [...(list?.keys() ?? [])]))];
    if (ids.length === 0) return [];
    // Fusion needs both scores of every candidate, whichever list found it.
    const [chunks, [keywords, cosines]] = await Promise.all([
      this.retrieve(ids),
      dense ? rank({ must: [{ has_id: ids }] }, ids.length) : lists,
    ]);
    return [...chunks].map(([id, chunk]) => ({ chunk, bm25: keywords.get(id) ?? 0, dense: cosines?.get(id) ?? null }));
  }

  async close(): Promise<void> {}

  private async collections(): Promise<string[]> {
    const { collections } = await answerOf(this.client.getCollections(), ANSWERS.collections);
    return collections.flatMap(({ name }) => (name === this.chunks || name.startsWith(this.vectorsPrefix) ? name : []));
  }

  private async countIn(name: string, edition: string): Promise<number> {
    const request = { filter: { must: [anyOf("edition", [edition])] }, exact: true };
    return (await answerOf(this.client.count(name, request), ANSWERS.count, [name, { count: 0 }])).count;
  }

  private vectorsIn(model: string): string {
    return this.vectorsPrefix + digest([model]).slice(0, 12);
  }

  private async query(name: string, request: Schemas["QueryRequest"]): Promise<Scores> {
    const { points } = await answerOf(this.client.query(name, request), ANSWERS.scores, [name, { points: [] }]);
    return new Map(points.map(({ id, score }) => [id, score]));
  }

  private async retrieve(ids: (string | number)[]): Promise<Map<string | number, StoredChunk>> {
    const points = await answerOf(this.client.retrieve(this.chunks, { ids, with_payload: true }), ANSWERS.chunks, [
      this.chunks,
      [],
    ]);
    return new Map(points.map(({ id, payload }) => [id, payload.chunk]));
  }

  private async upsert(
    name: string,
    config: Schemas["CreateCollection"],
    points: Schemas["PointStruct"][],
  ): Promise<void> {
    try {
      if (!this.created.has(name)) await this.create(name, config);
      for (let at = 0; at < points.length; at += POINTS_AT_ONCE) {
        await answerOf(
          this.client.upsert(name, { wait: true, points: points.slice(at, at + POINTS_AT_ONCE) }),
          ANSWERS.write,
        );
      }
    } catch (error) {
      // Someone may have dropped the collection, so the retry looks again.
      this.created.delete(name);
      throw error;
    }
  }

  private async create(name: string, config: Schemas["CreateCollection"]): Promise<void> {
    if (!(await answerOf(this.client.collectionExists(name), ANSWERS.exists)).exists) {
      // Another indexer may have won the race to create it.
      await this.client
        .createCollection(name, config)
        .catch((error) => isAbout(error, name, "already exists") || Promise.reject(unavailable(error)));
    }
    for (const [field_name, field_schema] of Object.entries(PAYLOAD_INDEXES)) {
      await answerOf(this.client.createPayloadIndex(name, { wait: true, field_name, field_schema }), ANSWERS.write);
    }
    this.created.add(name);
  }
}
