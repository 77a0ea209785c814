import { messageOf } from "../../contracts/errors/errors.js";
import type { HeadedText } from "../chunks/chunk.js";
import type { EmbeddingModel, LocalEmbedder, LocalReranker, RerankingModel } from "./inference.js";

export type InferenceRequest =
  | { job: "loadEmbedder"; settings: LocalEmbedder }
  | { job: "loadReranker"; settings: LocalReranker }
  | { job: "query"; query: string }
  | { job: "passage"; passage: HeadedText }
  | { job: "score"; query: string; passage: HeadedText };

export type InferenceReply = { id: number; value: unknown } | { id: number; error: string };

let embedder: EmbeddingModel | undefined;
let reranker: RerankingModel | undefined;

async function perform(request: InferenceRequest): Promise<unknown> {
  switch (request.job) {
    case "loadEmbedder":
      embedder = await (await import("./inference.js")).loadEmbedder(request.settings);
      return null;
    case "loadReranker":
      reranker = await (await import("./inference.js")).loadReranker(request.settings);
      return null;
    case "query":
      return (embedder as EmbeddingModel).query(request.query);
    case "passage":
      return (embedder as EmbeddingModel).passage(request.passage);
    case "score":
      return (reranker as RerankingModel)(request.query, request.passage);
  }
}

// The channel closes however the parent ends. A plain exit can hang or abort inside ONNX Runtime's threads.
const leave = (): void => void process.kill(process.pid, "SIGKILL");
process.on("disconnect", leave);
if (!process.connected) leave();
// Ctrl-C reaches the whole process group, and the parent still needs answers while it drains.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});

let queue = Promise.resolve();
process.on("message", ({ id, request }: { id: number; request: InferenceRequest }) => {
  queue = queue.then(async () => {
    const reply: InferenceReply = await perform(request).then(
      (value) => ({ id, value }),
      (error) => ({ id, error: messageOf(error) }),
    );
    await new Promise((sent) => process.send?.(reply, (error: Error | null) => (error ? leave() : setImmediate(sent))));
  });
});
