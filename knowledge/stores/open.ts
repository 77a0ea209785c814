import type { KnowledgeRuntime, KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import { defineStore, type StoreDefinition } from "../../contracts/knowledge/store.js";
import { GuardedStore } from "./guarded.js";

export const embeddedStore = defineStore({
  name: "embedded",
  open: async ({ dataDir }) => (await import("./embedded.js")).EmbeddedStore.open(dataDir),
});

export const qdrantStore = defineStore({
  name: "qdrant",
  secrets: ["QDRANT_URL"],
  optionalSecrets: ["QDRANT_API_KEY"],
  async open({ secrets, collection }) {
    const { QdrantStore } = await import("./qdrant.js");
    return new QdrantStore(secrets.QDRANT_URL ?? "", secrets.QDRANT_API_KEY, collection);
  },
});

/** A store, with the values of the variables that it names. */
export interface StoreChoice {
  definition: StoreDefinition;
  secrets: Record<string, string>;
}

function builtinStore({ qdrantUrl, qdrantApiKey }: KnowledgeRuntime): StoreChoice {
  if (!qdrantUrl) return { definition: embeddedStore, secrets: {} };
  const secrets = { QDRANT_URL: qdrantUrl, ...(qdrantApiKey && { QDRANT_API_KEY: qdrantApiKey }) };
  return { definition: qdrantStore, secrets };
}

export function openStore(
  { collection }: KnowledgeSettings,
  runtime: KnowledgeRuntime,
  { definition, secrets }: StoreChoice = builtinStore(runtime),
): Promise<GuardedStore> {
  return GuardedStore.open(definition, { secrets, collection, dataDir: runtime.dataDir });
}
