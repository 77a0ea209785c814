import { basename } from "node:path";
import type { EmbeddingSettings, RerankerSettings } from "../../contracts/knowledge/settings.js";
import { digest } from "../chunks/digest.js";
import { InferenceProcess } from "./inference-process.js";
import type { Embedder, Reranker } from "./types.js";
import type { PreparedEncoder } from "./weights/prepare.js";

/** A model behind an endpoint has no process. */
export interface Opened<Model> {
  model: Model;
  process?: InferenceProcess;
}

function windowOf(settings: RerankerSettings, prepared: PreparedEncoder): number {
  return Math.min(settings.window ?? prepared.window, prepared.windowMax);
}

/** The prefixes that these families were trained with, which their files do not state. */
function usualPrefixes(model: string): { query: string; passage: string } {
  if (/(^|[/-])e5-(small|base|large)(-v2)?$/.test(model)) return { query: "query: ", passage: "passage: " };
  if (/bge-\w+-zh/.test(model)) return { query: "为这个句子生成表示以用于检索相关文章：", passage: "" };
  return { query: "", passage: "" };
}

export function localEmbedder(
  settings: EmbeddingSettings,
  prepared: PreparedEncoder,
  background: boolean,
): Opened<Embedder> {
  const usual = usualPrefixes(settings.model);
  const { pooling = prepared.pooling, queryPrefix = usual.query, passagePrefix = usual.passage } = settings;
  const window = windowOf(settings, prepared);
  const process = new InferenceProcess(
    ["loadEmbedder", { dir: prepared.dir, window, pooling, queryPrefix, passagePrefix }],
    background,
  );
  const model: Embedder = {
    id: `${basename(settings.model)}@${digest([prepared.sha256, pooling, window, passagePrefix]).slice(0, 12)}`,
    embedQuery: (query) => process.ask("query", query),
    embedPassages: (passages) => Promise.all(passages.map((passage) => process.ask("passage", passage))),
  };
  return { model, process };
}

export function localReranker(settings: RerankerSettings, prepared: PreparedEncoder): Opened<Reranker> {
  const window = windowOf(settings, prepared);
  const process = new InferenceProcess(["loadReranker", { dir: prepared.dir, window }], false);
  const model: Reranker = {
    async score(query, passages, stop) {
      const logits: number[] = [];
      for (const passage of passages) {
        if (stop?.aborted) break;
        logits.push(await process.ask("score", query, passage));
      }
      return logits;
    },
  };
  return { model, process };
}
