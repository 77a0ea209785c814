import type { IngestSettings } from "../../contracts/knowledge/document.js";
import type { KnowledgeRuntime, KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import { encodersUnavailable, prepareEncoders } from "../../knowledge/encoders/open.js";
import { prepareEncoder } from "../../knowledge/encoders/weights/prepare.js";
import type { EncoderProgress } from "../../knowledge/encoders/weights/spec.js";
import type { Team } from "../../team/load.js";
import { progress } from "../base/output.js";

function showProgress({ model, stage, bytes = 0, totalBytes = 0 }: EncoderProgress): void {
  const share = totalBytes >= 1e6 ? ` ${Math.round(bytes / 1e6)} of ${Math.round(totalBytes / 1e6)} MB` : "";
  progress(`${model}: ${stage}${share}`, stage === "ready");
}

export async function fetchSearchModels(settings: KnowledgeSettings, runtime: KnowledgeRuntime): Promise<void> {
  const readiness = await prepareEncoders(settings, runtime, showProgress);
  if (!readiness.ready && !runtime.keywordsOnly) throw encodersUnavailable(readiness.reason);
}

export async function fetchNameModel({ nerModel }: IngestSettings, runtime: KnowledgeRuntime): Promise<void> {
  if (nerModel) await prepareEncoder({ model: nerModel, task: "token-classification" }, runtime, showProgress);
}

/** Every model that the team's workers will load, or a refusal. */
export async function fetchModels({ knowledge, ingest }: Team, runtime: KnowledgeRuntime): Promise<void> {
  if (!knowledge) return;
  await fetchSearchModels(knowledge, runtime);
  await fetchNameModel(ingest, runtime);
}
