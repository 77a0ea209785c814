import { codedError } from "../../contracts/errors/errors.js";
import { loadTeamCode } from "../../team/source/sources.js";
import { goldenDirOf } from "../../testkit/golden/cases.js";
import { configOf } from "./environment.js";

export async function configFileOf(options: { config?: string }): Promise<string> {
  const { configFile } = await loadTeamCode(configOf(options));
  if (!configFile) throw codedError("USAGE", "Run this in a team's folder, or name one with --config.");
  return configFile;
}

export async function goldenFolderOf(options: { config?: string }): Promise<string> {
  return goldenDirOf(await configFileOf(options));
}
