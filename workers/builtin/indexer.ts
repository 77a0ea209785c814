import { knowledgeVerify } from "../../contracts/knowledge/curation.js";
import { knowledgeDelete, knowledgeIndex, knowledgeUpdate } from "../../contracts/knowledge/knowledge.js";
import { PARSER_VERSIONS } from "../../contracts/knowledge/parsers.js";
import { Verifier } from "../../knowledge/health/verifier.js";
import { Indexer } from "../../knowledge/indexer.js";
import { openModels } from "../../knowledge/models/index.js";
import { type RoleOptions, type StartedRole, searchStatus, serve } from "../../knowledge/role.js";
import { openStore } from "../../knowledge/stores/store.js";

export async function start({ settings, runtime, log }: RoleOptions): Promise<StartedRole> {
  const store = await openStore(settings, runtime);
  const models = await openModels(settings, runtime, "indexing");
  if (!models.embedder) log.warn({ reason: models.reason }, "Documents are indexed on keywords only");
  const indexer = new Indexer(store, models);
  const verifier = new Verifier(store, models);
  return {
    skills: [
      serve(knowledgeIndex, (input, ctx) => indexer.index(input, ctx)),
      serve(knowledgeUpdate, (input, ctx) => indexer.update(input, ctx)),
      serve(knowledgeDelete, (input, ctx) => indexer.delete(input, ctx)),
      serve(knowledgeVerify, (input, ctx) => verifier.verify(input, ctx)),
    ],
    // An indexer of an earlier release would leave out what a later parser adds.
    status: () => ({ ...searchStatus(models, runtime), parsers: PARSER_VERSIONS }),
    async close() {
      await Promise.all([models.close(), store.close()]);
    },
  };
}
