import type { Command } from "commander";
import type { BureauClient, RunOptions } from "../../client/client.js";
import type { RunView } from "../../contracts/runtime/views.js";
import { examples, json, pairs, recordOf, wholeNumber } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { reportRun } from "./run-report.js";

interface Options {
  input?: unknown;
  key?: string;
  label?: string[];
  onBehalfOf?: string;
  wait?: number;
}

const LOOK_SECONDS = 1;
const PATIENCE_MS = 60_000;

function waitsLong({ waitingFor }: RunView): boolean {
  return (
    waitingFor.length > 0 && waitingFor.every(({ until }) => until && Date.parse(until) > Date.now() + PATIENCE_MS)
  );
}

/** Nobody at a terminal wants to sit through a wait of days. */
async function runUntilAsleep(
  client: BureauClient,
  workflow: string,
  input: unknown,
  options: RunOptions,
): Promise<RunView> {
  let run: RunView = await client.run(workflow, input, {
    ...options,
    waitSeconds: options.waitSeconds ?? LOOK_SECONDS,
  });
  while (options.waitSeconds === undefined && run.status === "running" && !waitsLong(run))
    run = await client.call("runs.get", { runId: run.runId, wait: LOOK_SECONDS });
  return run;
}

export function registerRun(program: Command): void {
  program
    .command("run <workflow>")
    .description("Run a workflow or a skill, until it finishes, needs a person, or begins a long wait")
    .option("--input <json>", "its input, or @FILE", json)
    .option("--key <key>", "an idempotency key")
    .option("--label <name=value>", "a label to find it by; may be repeated", pairs)
    .option("--on-behalf-of <who>", "whom the client acts for")
    .option("--wait <seconds>", "return after this long at most, and not for a long wait", wholeNumber(0))
    .addHelpText("after", examples(`bureau run orders.history@1 --input '{"userId":"u1"}' --as support`))
    .action((workflow: string, { input, key, label, onBehalfOf, wait }: Options, command: Command) =>
      reportRun(
        command,
        runUntilAsleep(connect(command), workflow, input, {
          key,
          labels: recordOf(label),
          onBehalfOf,
          waitSeconds: wait,
        }),
      ),
    );
}
