import { existsSync } from "node:fs";
import type { Command } from "commander";
import { codedError } from "../../contracts/errors/errors.js";
import type { Evaluation } from "../../knowledge/evaluation/evaluate.js";
import { configOption, examples, wholeNumber } from "../base/arguments.js";
import { configOf, dataDirOf, knowledgeRuntime } from "../base/environment.js";
import { globalsOf, print, progress, table } from "../base/output.js";

interface Options {
  config?: string;
  limit?: number;
  rerank?: number;
  prefix?: string;
  keywordsOnly?: boolean;
}

type Measured = Evaluation & { prefix?: { text: string; stages: Evaluation["stages"]; gain: number } };

function describe({ queries, passages, stages, notice, prefix }: Measured): string {
  const rows = (of: Evaluation["stages"], suffix = ""): unknown[][] =>
    Object.entries(of).map(([stage, figures]) => [stage + suffix, figures?.ndcg10, figures?.top1, figures?.p95Ms]);
  return [
    `${queries} queries, ${passages} passages`,
    table(
      ["STAGE", "NDCG@10", "TOP-1", "P95 MS"],
      [...rows(stages), ...(prefix ? rows(prefix.stages, " + prefix") : [])],
    ),
    prefix && `${prefix.text} changes the final nDCG@10 by ${prefix.gain}.`,
    notice,
  ]
    .filter(Boolean)
    .join("\n");
}

async function evaluate(dir: string, options: Options, command: Command): Promise<void> {
  if (!existsSync(dir)) throw codedError("FILE_NOT_FOUND", `There is no folder at ${dir}.`);
  const { evaluateWith } = await import("../../knowledge/evaluation/evaluate.js");
  const { openEncoders } = await import("../../knowledge/encoders/open.js");
  const { KnowledgeSettings } = await import("../../contracts/knowledge/settings.js");
  const { loadTeam } = await import("../../team/load.js");
  const { fetchSearchModels } = await import("../knowledge/fetch-models.js");
  const { ownStoreOf } = await import("../../workers/start-role.js");
  const team = await loadTeam(configOf(options));
  const ofTeam = team.knowledge || KnowledgeSettings.parse({});
  const settings = { ...ofTeam, rerank: options.rerank ?? ofTeam.rerank };
  const runtime = knowledgeRuntime(dataDirOf(globalsOf(command)), options.keywordsOnly);
  const ownStore = ownStoreOf(team.definition, runtime, process.env);
  await fetchSearchModels(settings, runtime);
  const models = await openEncoders(settings, runtime, "search");
  const measure = (queryPrefix?: string): Promise<Evaluation> =>
    evaluateWith(models, {
      dir,
      limit: options.limit,
      queryPrefix,
      settings,
      runtime,
      ownStore,
      onProgress: ({ stage, done, total }) =>
        progress(`${stage} ${done + 1} of ${total}`, stage === "searching" && done + 1 === total),
    });
  try {
    const measured: Measured = await measure();
    if (options.prefix) {
      const { stages } = await measure(options.prefix);
      const gain = Number((stages.final.ndcg10 - measured.stages.final.ndcg10).toFixed(4));
      measured.prefix = { text: options.prefix, stages, gain };
    }
    print(command, measured, () => describe(measured));
  } finally {
    await models.close();
  }
}

export function registerRetrieval(group: Command): void {
  group
    .command("retrieval <dir>")
    .description("Measure each stage of search on a set in the BEIR layout. Needs no running system")
    .addOption(configOption())
    .option("--limit <n>", "only the first N queries", wholeNumber(1))
    .option("--rerank <n>", "how many candidates to rerank (default: the team's setting)", wholeNumber(0, 50))
    .option("--prefix <text>", "measure again with this query prefix, and give its gain")
    .option("--keywords-only", "search without models")
    .addHelpText("after", examples("bureau eval retrieval ./scifact --limit 300"))
    .action(evaluate);
}
