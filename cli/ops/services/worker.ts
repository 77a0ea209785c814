import { type Command, Option } from "commander";
import { configOption, port, wholeNumber } from "../../base/arguments.js";
import { dataDirOf } from "../../base/environment.js";
import { globalsOf } from "../../base/output.js";
import { runService } from "../../base/service.js";
import type { WorkOptions } from "./work.js";

export function registerWorker(program: Command): void {
  program
    .command("worker")
    .description("Run one worker of a role, with NATS_URL and BUREAU_NATS_SEED")
    .requiredOption("--role <name>", "the role to work for")
    .addOption(configOption())
    .option("--concurrency <n>", "tasks at a time (default: the role's)", wholeNumber(1, 1000))
    .option("--port <n>", "serve /health, /ready and /metrics here; 0 picks a free port", port)
    .option("--host <address>", "where to serve them", "127.0.0.1")
    .option("--keywords-only", "search without models")
    .addOption(new Option("--confined <terms>").argParser((terms) => JSON.parse(terms)).hideHelp())
    .action((options: WorkOptions, command: Command) =>
      runService(async () => (await import("./work.js")).work({ ...options, dataDir: dataDirOf(globalsOf(command)) })),
    );
}
