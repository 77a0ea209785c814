import {
  knowledgeDelete,
  knowledgeIndex,
  knowledgeUpdate,
  knowledgeVerify,
} from "../../contracts/knowledge/index-skills.js";
import { PARSER_VERSIONS } from "../../ingest/formats/formats.js";
import { openEncoders } from "../../knowledge/encoders/open.js";
import { IndexVerifier } from "../../knowledge/health/verifier.js";
import { Indexer } from "../../knowledge/indexer.js";
import { openStore } from "../../knowledge/stores/open.js";
import { maskingOf } from "../../team/lock/masking.js";
import { catalogMirror } from "./catalog-mirror.js";
import { encoderStatus, type RoleOptions, type StartedRole, withCode } from "./started-role.js";

export async function start({ settings, ingest, runtime, log, ownStore, code }: RoleOptions): Promise<StartedRole> {
  const store = await openStore(settings, runtime, ownStore);
  const encoders = await openEncoders(settings, runtime, "indexing");
  if (!encoders.embedder) log.warn({ reason: encoders.reason }, "Documents are indexed on keywords only");
  const masking = await maskingOf(code);
  const indexer = new Indexer(store, encoders, code.definition.masking, ingest.allowedContacts);
  const verifier = new IndexVerifier(store, encoders);
  return {
    skills: [
      withCode(knowledgeIndex, (input, ctx) => indexer.index(input, ctx)),
      withCode(knowledgeUpdate, (input, ctx) => indexer.update(input, ctx)),
      withCode(knowledgeDelete, (input, ctx) => indexer.delete(input, ctx)),
      withCode(knowledgeVerify, (input, ctx) => verifier.verify(input, ctx)),
    ],
    extendContext: catalogMirror(),
    // An indexer of an earlier release would leave out what a later parser adds.
    status: () => ({ ...encoderStatus(encoders, store), parsers: PARSER_VERSIONS, masking: masking?.revision ?? null }),
    close: () => Promise.all([encoders.close(), store.close()]),
  };
}
