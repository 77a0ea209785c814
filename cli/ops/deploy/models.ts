import type { Command } from "commander";
import { configOption } from "../../base/arguments.js";
import { configOf, dataDirOf, knowledgeRuntime } from "../../base/environment.js";
import { globalsOf, print } from "../../base/output.js";

async function models(options: { config?: string }, command: Command): Promise<void> {
  const { loadTeam } = await import("../../../team/load.js");
  const { fetchModels } = await import("../../knowledge/fetch-models.js");
  const runtime = knowledgeRuntime(dataDirOf(globalsOf(command)));
  await fetchModels(await loadTeam(configOf(options)), runtime);
  print(command, { ok: true, dir: runtime.cacheDir }, () => `The team's models are in ${runtime.cacheDir}.`);
}

export function registerModels(program: Command): void {
  program
    .command("models")
    .description("Download a team's models ahead of time, for an image or a volume")
    .addOption(configOption())
    .action(models);
}
