import { z } from "zod";
import { type BureauError, codedError, isBureauError, messageOf } from "../../contracts/errors/errors.js";
import type { EmbeddingSettings, RerankerSettings } from "../../contracts/knowledge/settings.js";
import { passageText } from "../chunks/chunk.js";
import { digest } from "../chunks/digest.js";
import { type Embedder, type Reranker, unitVector } from "./types.js";

const TIMEOUT_MS = 60_000;
const PROBABILITY_MIN = 1e-6;

const Embeddings = z.object({ data: z.array(z.object({ index: z.number(), embedding: z.array(z.number()).min(1) })) });
const Ranking = z.object({ results: z.array(z.object({ index: z.number(), relevance_score: z.number() })) });

function endpointFailed(reason: string, retryable: boolean): BureauError {
  return codedError("MODEL_ENDPOINT_FAILED", `The model endpoint failed: ${reason}`, { retryable });
}

async function post<T>(
  url: string,
  key: string | undefined,
  body: object,
  schema: z.ZodType<T>,
  stop?: AbortSignal,
): Promise<T> {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(stop ? [stop] : [])]),
    });
    const { ok, status } = response;
    if (!ok) throw endpointFailed(`it answered ${status}`, status === 429 || status >= 500);
    const parsed = schema.safeParse(await response.json());
    if (!parsed.success) throw endpointFailed("its answer has an unknown shape", false);
    return parsed.data;
  } catch (error) {
    throw isBureauError(error) ? error : endpointFailed(messageOf((error as Error).cause ?? error), true);
  }
}

function inOrder<Item extends { index: number }>(items: Item[], count: number): Item[] {
  const sorted = items.toSorted((left, right) => left.index - right.index);
  if (sorted.length === count && sorted.every(({ index }, at) => index === at)) return sorted;
  throw endpointFailed(`it did not answer once for each of ${count} texts`, false);
}

function urlOf(endpoint: string, route: string): string {
  const url = new URL(endpoint);
  const base = url.pathname.replace(/\/$/, "");
  url.pathname = base.endsWith(route) ? base : base + route;
  return url.href;
}

/** An OpenAI-compatible `/embeddings` endpoint. */
export function remoteEmbedder(settings: EmbeddingSettings, endpoint: string, key: string | undefined): Embedder {
  const { model, revision, queryPrefix = "", passagePrefix = "" } = settings;
  async function embed(input: string[]): Promise<Float32Array[]> {
    const { data } = await post(urlOf(endpoint, "/embeddings"), key, { model, input }, Embeddings);
    return inOrder(data, input.length).map(({ embedding }) => unitVector(embedding));
  }
  return {
    id: `${model}@${digest(["endpoint", revision, passagePrefix]).slice(0, 12)}`,
    embedQuery: async (query) => (await embed([queryPrefix + query]))[0] as Float32Array,
    embedPassages: async (passages) =>
      (await embed(passages.map((passage) => passagePrefix + passageText(passage)))).map((vector) => [vector]),
  };
}

/** A `/rerank` endpoint that takes `{model, query, documents}` and answers `{results: [{index, relevance_score}]}`. */
export function remoteReranker({ model }: RerankerSettings, endpoint: string, key: string | undefined): Reranker {
  let givesLogits = false;
  return {
    async score(query, passages, stop) {
      try {
        const body = { model, query, documents: passages.map(passageText) };
        const { results } = await post(urlOf(endpoint, "/rerank"), key, body, Ranking, stop);
        const scores = inOrder(results, passages.length).map((result) => result.relevance_score);
        // Most servers pass the logit through a sigmoid, and ranking here adds logits. A few logits can look like that.
        givesLogits ||= scores.some((score) => score < 0 || score > 1);
        return givesLogits ? scores : scores.map(logitOf);
      } catch (error) {
        if (stop?.aborted) return [];
        throw error;
      }
    },
  };
}

function logitOf(probability: number): number {
  return Math.log(Math.max(probability, PROBABILITY_MIN) / Math.max(1 - probability, PROBABILITY_MIN));
}
