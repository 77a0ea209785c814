import type { KnowledgeRuntime, KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import type { ChunkStore } from "./store.js";

export async function openStore(settings: KnowledgeSettings, runtime: KnowledgeRuntime): Promise<ChunkStore> {
  if (!runtime.qdrantUrl) return (await import("./embedded.js")).EmbeddedStore.open(runtime.dataDir);
  const { QdrantStore } = await import("./qdrant.js");
  return new QdrantStore(runtime.qdrantUrl, runtime.qdrantApiKey, settings.collection);
}
