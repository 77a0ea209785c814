import type { Command } from "commander";
import { configOption } from "../base/arguments.js";
import { registerRetrieval } from "./eval-retrieval.js";
import type { GoldenOptions } from "./golden.js";

export function registerEval(program: Command): void {
  const group = program.command("eval").description("Run a team's golden set, or measure retrieval");
  group
    .command("golden", { isDefault: true })
    .description("Run a team's golden set on a system of its own")
    .addOption(configOption())
    .option("--only <text>", "the cases whose suite or name holds this")
    .option("--out <dir>", "where each step's state is kept (default: .bureau/golden in the team's folder)")
    .option("--junit <file>", "where the JUnit XML goes (default: junit.xml there)")
    .option("--keywords-only", "search without models")
    .action(async (options: GoldenOptions, command: Command) =>
      (await import("./golden.js")).evaluateGoldenSet(options, command),
    );
  group
    .command("add <run>")
    .description("Make a case of a run that went badly")
    .addOption(configOption())
    .option("--name <text>", "the case's name")
    .action(async (runId: string, options: object, command: Command) =>
      (await import("./golden.js")).addGoldenCase(runId, options, command),
    );
  registerRetrieval(group);
}
