import { relative } from "node:path";
import type { Command } from "commander";
import { codedError } from "../../contracts/errors/errors.js";
import { configOption, examples } from "../base/arguments.js";
import { configOf } from "../base/environment.js";
import { print } from "../base/output.js";

interface Options {
  config?: string;
  out?: string;
  check?: boolean;
}

async function types(options: Options, command: Command): Promise<void> {
  const { loadTeam } = await import("../../team/load.js");
  const { stateOfTypes, typesFileIn, writeTypes } = await import("../../team/types/types-file.js");
  const { manifest, dir } = await loadTeam(configOf(options));
  if (!dir) throw codedError("CONFIG_NOT_FOUND", "There is no bureau.config.ts here. Name one with --config.");
  const file = options.out ?? relative(".", typesFileIn(dir));
  if (options.check) {
    const state = await stateOfTypes(manifest, file);
    const ok = state === "fresh";
    print(command, { ok, file, state }, () => `${file} is ${state}.${ok ? "" : " Run `bureau types`."}`);
    return;
  }
  await writeTypes(manifest, file);
  print(command, { ok: true, file }, () => `Wrote ${file}.`);
}

export function registerTypes(program: Command): void {
  program
    .command("types")
    .description("Write the types of a team's workflows, skills and signals, for the typed client")
    .addOption(configOption())
    .option("--out <file>", "where to write (default: bureau-types.d.ts beside the config)")
    .option("--check", "write nothing, and exit 1 if the file is stale or absent")
    .addHelpText("after", examples("bureau types", "bureau types --out ../portal/src/bureau-types.d.ts"))
    .action(types);
}
