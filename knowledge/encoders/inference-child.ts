import { messageOf } from "../../contracts/errors/errors.js";
import type { HeadedText } from "../chunks/chunk.js";
import type { EmbeddingModel, LocalEmbedder, LocalReranker, RerankingModel } from "./inference.js";

export type InferenceReply = { id: number; value: unknown } | { id: number; error: string };

let embedder: EmbeddingModel;
let reranker: RerankingModel;

/** The parent's first request loads the model that its later ones use. */
const JOBS = {
  async loadEmbedder(settings: LocalEmbedder): Promise<void> {
    embedder = await (await import("./inference.js")).loadEmbedder(settings);
  },
  async loadReranker(settings: LocalReranker): Promise<void> {
    reranker = await (await import("./inference.js")).loadReranker(settings);
  },
  query: (query: string) => embedder.query(query),
  passage: (passage: HeadedText) => embedder.passage(passage),
  score: (query: string, passage: HeadedText) => reranker(query, passage),
};
export type Jobs = typeof JOBS;
export type InferenceRequest = { [Job in keyof Jobs]: [Job, ...Parameters<Jobs[Job]>] }[keyof Jobs];

// The channel closes however the parent ends. A plain exit can hang or abort inside ONNX Runtime's threads.
const leave = (): void => void process.kill(process.pid, "SIGKILL");
process.on("disconnect", leave);
if (!process.connected) leave();
// Ctrl-C reaches the whole process group, and the parent still needs answers while it drains.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});

let queue = Promise.resolve();
process.on("message", ({ id, request: [job, ...args] }: { id: number; request: InferenceRequest }) => {
  queue = queue.then(async () => {
    const reply: InferenceReply = await (async () => Reflect.apply(JOBS[job], JOBS, args))().then(
      (value) => ({ id, value }),
      (error) => ({ id, error: messageOf(error) }),
    );
    await new Promise((sent) => process.send?.(reply, (error: Error | null) => (error ? leave() : setImmediate(sent))));
  });
});
