import type { Command } from "commander";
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

export function registerRun(program: Command): void {
  program
    .command("run <workflow>")
    .description("Run a workflow or a skill, until it finishes or needs a person")
    .option("--input <json>", "its input, or @FILE", json)
    .option("--key <key>", "an idempotency key")
    .option("--label <name=value>", "a label to find it by; may be repeated", pairs)
    .option("--on-behalf-of <who>", "whom the client acts for")
    .option("--wait <seconds>", "return after this long at most", wholeNumber(0))
    .addHelpText("after", examples(`bureau run orders.history@1 --input '{"userId":"u1"}' --as support`))
    .action((workflow: string, { input, key, label, onBehalfOf, wait }: Options, command: Command) =>
      reportRun(
        command,
        connect(command).run(workflow, input, { key, labels: recordOf(label), onBehalfOf, waitSeconds: wait }),
      ),
    );
}
