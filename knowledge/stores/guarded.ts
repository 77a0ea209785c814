import { type BureauError, codedError, isBureauError, messageOf } from "../../contracts/errors/errors.js";
import type {
  ChunkStore,
  Hit,
  IndexedChunk,
  StoreContext,
  StoreDefinition,
  StoredChunk,
  StoreFilter,
  StoreQuery,
} from "../../contracts/knowledge/store.js";
import { isWithinAny } from "../../contracts/values/paths.js";
import { chunkIdOf } from "../chunks/chunk.js";

const METHODS = ["put", "sweep", "scrub", "count", "get", "search"] as const;
/** Anything shorter would be found in ordinary words. */
const SECRET_LENGTH_MIN = 4;

export function filterTest({
  folders,
  only,
  except,
}: StoreFilter): (chunk: { path: string; edition: string }) => boolean {
  const wanted = only && new Set(only);
  const unwanted = new Set(except);
  return ({ path, edition }) => (wanted?.has(edition) ?? true) && !unwanted.has(edition) && isWithinAny(path, folders);
}

function isHit(hit: Hit | undefined): boolean {
  const { chunk, bm25, dense } = hit ?? {};
  const isChunk = [chunk?.path, chunk?.edition, chunk?.text].every((field) => typeof field === "string");
  return (
    isChunk && Number.isInteger(chunk?.ordinal) && Number.isFinite(bm25) && (dense === null || Number.isFinite(dense))
  );
}

/** A driver's complaint may quote its address or password, and a failure is shown to whoever asked. */
function failureOf(name: string, { secrets }: StoreContext, cause: unknown): BureauError {
  if (isBureauError(cause)) return cause;
  const message = Object.entries(secrets)
    .filter(([, value]) => value.length >= SECRET_LENGTH_MIN)
    .reduce((text, [variable, value]) => text.replaceAll(value, `[${variable}]`), messageOf(cause));
  return codedError("STORE_UNAVAILABLE", `The store ${name} failed: ${message}`);
}

/** Any store as Bureau uses it: its failures have codes, and it gives only what was asked for, whatever it returns. */
export class GuardedStore implements Required<ChunkStore> {
  private constructor(
    readonly name: string,
    private readonly store: ChunkStore,
    private readonly context: StoreContext,
  ) {}

  static async open(definition: StoreDefinition, context: StoreContext): Promise<GuardedStore> {
    const { name } = definition;
    let store: ChunkStore;
    try {
      store = await definition.open(context);
    } catch (error) {
      throw failureOf(name, context, error);
    }
    const guarded = new GuardedStore(name, store, context);
    const lacking = METHODS.filter((method) => typeof store?.[method] !== "function");
    if (lacking.length > 0) throw guarded.faulty(`has no ${lacking.join(", ")}`);
    return guarded;
  }

  put(chunks: readonly IndexedChunk[]): Promise<void> {
    return this.call(() => this.store.put(chunks));
  }

  sweep(path: string, revision: number, keep?: string): Promise<void> {
    return this.call(() => this.store.sweep(path, revision, keep));
  }

  scrub(isRepeat: boolean): Promise<void> {
    return this.call(() => this.store.scrub(isRepeat));
  }

  async count(edition: string, model: string | null): Promise<number> {
    const count = await this.call(() => this.store.count(edition, model));
    if (!Number.isInteger(count)) throw this.faulty("gave a count that is no whole number");
    return count;
  }

  async get(edition: string, ordinals: readonly number[]): Promise<StoredChunk[]> {
    if (ordinals.length === 0) return [];
    const chunks = await this.call(() => this.store.get(edition, ordinals));
    if (!Array.isArray(chunks)) throw this.faulty("gave no list of chunks");
    const wanted = new Set(ordinals);
    return chunks
      .filter((chunk) => chunk?.edition === edition && wanted.delete(chunk.ordinal))
      .sort((left, right) => left.ordinal - right.ordinal);
  }

  vectorsOf(model: string, textHashes: readonly string[]): Promise<Map<string, Float32Array[]>> {
    return this.call(async () => (await this.store.vectorsOf?.(model, textHashes)) ?? new Map());
  }

  async search(query: StoreQuery): Promise<Hit[]> {
    const passes = filterTest(query.filter);
    const hits = await this.call(() => this.store.search(query));
    if (!Array.isArray(hits) || !hits.every(isHit)) throw this.faulty("gave something that is no list of hits");
    const asked = hits.filter(({ chunk }) => passes(chunk));
    return [...new Map(asked.map((hit) => [chunkIdOf(hit.chunk.edition, hit.chunk.ordinal), hit])).values()];
  }

  close(): Promise<void> {
    return this.call(async () => this.store.close?.());
  }

  private async call<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      // A row that is no longer JSON is damage, which the patrol repairs.
      if (error instanceof SyntaxError) throw this.faulty("holds a chunk that cannot be read");
      throw failureOf(this.name, this.context, error);
    }
  }

  private faulty(fault: string): BureauError {
    return codedError("STORE_FAULTY", `The store ${this.name} ${fault}.`);
  }
}
