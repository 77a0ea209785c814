import type { Command } from "commander";
import type { SignalReceipt } from "../../contracts/api/signals.js";
import { codedError } from "../../contracts/errors/errors.js";
import { examples, json, pairs } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { print } from "../base/output.js";

interface Options {
  input?: unknown;
  key?: string;
  runKey?: string;
  label?: string[];
  client?: string;
}

function describe({ runId, signal, taken, repeated }: SignalReceipt): string {
  if (repeated) return `Run ${runId} already had this signal. Nothing changed.`;
  return taken
    ? `Run ${runId} took the signal ${signal}.`
    : `Run ${runId} keeps the signal ${signal} until a step waits for it.`;
}

async function signal(first: string, second: string | undefined, options: Options, command: Command): Promise<void> {
  const { input: payload, key = crypto.randomUUID(), ...address } = options;
  const isAddressed = address.runKey !== undefined || address.label !== undefined;
  if (isAddressed === (second !== undefined))
    throw codedError("USAGE", "Give a run's id and a signal's name, or the name with --run-key or --label.");
  const client = connect(command);
  const receipt = await (second === undefined
    ? client.call("signals.send", { name: first, payload, key, ...address })
    : client.call("runs.signal", { runId: first, name: second, payload, key }));
  print(command, receipt, () => describe(receipt));
}

export function registerSignal(runs: Command): void {
  runs
    .command("signal <run> [name]")
    .usage("[options] [run] <name>")
    .description("Send a signal to a run, by its id, its key or its labels")
    .option("--input <json>", "the signal's payload, or @FILE", json)
    .option("--key <key>", "an idempotency key, so that a repeat counts once")
    .option("--run-key <key>", "in place of the id: the key that the run was submitted with")
    .option("--label <name=value>", "in place of the id: a label of the run; may be repeated", pairs)
    .option("--client <name>", "the client that submitted the run")
    .addHelpText(
      "after",
      examples(
        `bureau runs signal RUN delivered --input '{"serial":"S1"}'`,
        "bureau runs signal delivered --label order=PO-17 --as procurement",
      ),
    )
    .action(signal);
}
