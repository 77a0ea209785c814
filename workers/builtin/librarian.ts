import { messageOf } from "../../contracts/errors/errors.js";
import { knowledgeEmbed } from "../../contracts/knowledge/embed-skill.js";
import { knowledgeMatch } from "../../contracts/knowledge/match-skill.js";
import { knowledgeGet, knowledgeList, knowledgeSearch } from "../../contracts/knowledge/search.js";
import { knowledgeTrace } from "../../contracts/knowledge/why.js";
import { openEncoders } from "../../knowledge/encoders/open.js";
import { embedTexts } from "../../knowledge/encoders/texts.js";
import { Librarian } from "../../knowledge/librarian.js";
import { openStore } from "../../knowledge/stores/open.js";
import { Stocktaking } from "../../knowledge/stores/stocktaking.js";
import { libraryMirror } from "./library-mirror.js";
import { encoderStatus, type RoleOptions, type StartedRole, withCode } from "./started-role.js";

export async function start({ settings, runtime, log, ownStore }: RoleOptions): Promise<StartedRole> {
  const store = await openStore(settings, runtime, ownStore);
  const encoders = await openEncoders(settings, runtime, "search");
  // Start-up does not wait for the encoders. The first search does.
  encoders.load().catch((error: unknown) => log.error({ reason: messageOf(error) }, "Every search will fail"));
  const stocktaking = new Stocktaking(store);
  const librarian = new Librarian({ stocktaking, store, encoders, settings });
  return {
    skills: [
      withCode(knowledgeSearch, (input, ctx) => librarian.search(input, ctx)),
      withCode(knowledgeTrace, (input, ctx) => librarian.trace(input, ctx)),
      withCode(knowledgeGet, (input, ctx) => librarian.get(input, ctx)),
      withCode(knowledgeList, (input, ctx) => librarian.list(input, ctx)),
      withCode(knowledgeMatch, (input, ctx) => librarian.match(input, ctx)),
      withCode(knowledgeEmbed, ({ texts }, ctx) => embedTexts(encoders, texts, ctx.signal)),
    ],
    extendContext: libraryMirror(),
    status: () => ({ ...encoderStatus(encoders, store), foundGapAt: stocktaking.foundGapAt }),
    close: () => Promise.all([encoders.close(), store.close()]),
  };
}
