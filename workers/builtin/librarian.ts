import { messageOf } from "../../contracts/errors/errors.js";
import { knowledgeEmbed } from "../../contracts/knowledge/embed-skill.js";
import { knowledgeGet, knowledgeList, knowledgeSearch } from "../../contracts/knowledge/knowledge.js";
import { Librarian } from "../../knowledge/librarian.js";
import { openModels } from "../../knowledge/models/index.js";
import { embedTexts } from "../../knowledge/models/texts.js";
import { type RoleOptions, type StartedRole, searchStatus, serve } from "../../knowledge/role.js";
import { openStore } from "../../knowledge/stores/store.js";

export async function start({ settings, runtime, log }: RoleOptions): Promise<StartedRole> {
  const store = await openStore(settings, runtime);
  const models = await openModels(settings, runtime, "search");
  // Start-up does not wait for the models. The first search does.
  models.load().catch((error: unknown) => log.error({ reason: messageOf(error) }, "Every search will fail"));
  const librarian = new Librarian({ store, models, settings });
  return {
    skills: [
      serve(knowledgeSearch, (input, ctx) => librarian.search(input, ctx)),
      serve(knowledgeGet, (input, ctx) => librarian.get(input, ctx)),
      serve(knowledgeList, (input, ctx) => librarian.list(input, ctx)),
      serve(knowledgeEmbed, ({ texts }, ctx) => embedTexts(models, texts, ctx.signal)),
    ],
    status: () => searchStatus(models, runtime),
    async close() {
      await Promise.all([models.close(), store.close()]);
    },
  };
}
