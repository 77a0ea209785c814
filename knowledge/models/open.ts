import { createRequire } from "node:module";
import { type BureauError, codedError, isBureauError, messageOf } from "../../contracts/errors/errors.js";
import type { EmbeddingSettings, KnowledgeRuntime, KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import type { InferenceProcess } from "./inference-process.js";
import { localEmbedder, localReranker } from "./local.js";
import { findModel, isLocal, type PreparedModel, prepareModel } from "./prepare.js";
import { remoteEmbedder, remoteReranker } from "./remote.js";
import type { ModelSpec, OnProgress } from "./spec.js";
import type { Embedder, Models, Reranker } from "./types.js";

export type ModelReadiness = { ready: true } | { ready: false; reason: string };

const KEYWORDS_ONLY = "keywords only was asked for";

function expand(setting: string | EmbeddingSettings): EmbeddingSettings {
  return typeof setting === "string" ? { model: setting } : setting;
}

export function requireLibrary(): void {
  try {
    createRequire(import.meta.url).resolve("@huggingface/transformers");
  } catch {
    throw new Error("@huggingface/transformers is not installed. Install Bureau again");
  }
}

export function modelsUnavailable(reason: string): BureauError {
  const fix = "Run `bureau models`, with HF_ENDPOINT for a mirror or BUREAU_MODELS_DIR for a local copy";
  const message = `Search lacks a model: ${reason.replace(/\.$/, "")}. ${fix}, or give --keywords-only to do without.`;
  return codedError("MODEL_UNAVAILABLE", message);
}

/** The models that these settings run on this machine. */
export function localModelsOf({ embedding, reranker }: KnowledgeSettings): ModelSpec[] {
  const wanted = [
    { ...expand(embedding), task: "embedding" as const },
    ...(reranker ? [{ ...expand(reranker), task: "reranking" as const }] : []),
  ];
  return wanted.flatMap(({ model, revision, task, endpoint }) => (endpoint ? [] : { model, revision, task }));
}

/** Fetches what the settings name, or says why not. */
export async function prepareModels(
  settings: KnowledgeSettings,
  runtime: KnowledgeRuntime,
  onProgress?: OnProgress,
): Promise<ModelReadiness> {
  if (runtime.keywordsOnly) return { ready: false, reason: KEYWORDS_ONLY };
  try {
    for (const spec of localModelsOf(settings)) {
      requireLibrary();
      await prepareModel(spec, runtime, onProgress);
    }
    return { ready: true };
  } catch (error) {
    return { ready: false, reason: messageOf(error) };
  }
}

async function locate(spec: ModelSpec, runtime: KnowledgeRuntime): Promise<PreparedModel> {
  try {
    requireLibrary();
    const prepared = await (isLocal(spec, runtime) ? prepareModel(spec, runtime) : findModel(spec, runtime));
    if (!prepared) throw new Error(`${spec.model} has not been downloaded`);
    return prepared;
  } catch (error) {
    throw modelsUnavailable(messageOf(error));
  }
}

interface Opened<Model> {
  model: Model;
  process?: InferenceProcess;
}

async function openEmbedder(
  chosen: EmbeddingSettings,
  runtime: KnowledgeRuntime,
  isIndexing: boolean,
): Promise<Opened<Embedder>> {
  if (chosen.endpoint) return { model: remoteEmbedder(chosen, chosen.endpoint, runtime.embeddingApiKey) };
  return localEmbedder(chosen, await locate({ ...chosen, task: "embedding" }, runtime), isIndexing);
}

async function openReranker(chosen: EmbeddingSettings, runtime: KnowledgeRuntime): Promise<Opened<Reranker>> {
  if (chosen.endpoint) return { model: remoteReranker(chosen, chosen.endpoint, runtime.rerankApiKey) };
  return localReranker(chosen, await locate({ ...chosen, task: "reranking" }, runtime));
}

/** Opens the models that a role needs, without downloading, or refuses. They load on first use, or at `load()`. */
export async function openModels(
  settings: KnowledgeSettings,
  runtime: KnowledgeRuntime,
  use: "indexing" | "search",
): Promise<Models> {
  const { keywordsOnly } = runtime;
  const embedding = keywordsOnly
    ? undefined
    : await openEmbedder(expand(settings.embedding), runtime, use === "indexing");
  const reranker = !keywordsOnly && use === "search" && settings.reranker;
  const reranking = reranker ? await openReranker(expand(reranker), runtime) : undefined;
  const processes = [embedding, reranking].flatMap((opened) => opened?.process ?? []);
  let reason = keywordsOnly ? KEYWORDS_ONLY : undefined;
  const load = (process: InferenceProcess): Promise<void> =>
    process.load().catch((error: unknown) => {
      // A process that was killed starts again at the next call. A model that cannot load never will.
      if (isBureauError(error) && error.retryable) return;
      reason = `it could not be loaded: ${messageOf(error)}`;
      throw modelsUnavailable(reason);
    });
  return {
    embedder: embedding?.model,
    reranker: reranking?.model,
    get reason() {
      return reason;
    },
    load: async () => void (await Promise.all(processes.map(load))),
    close: async () => void (await Promise.all(processes.map((process) => process.close()))),
  };
}
