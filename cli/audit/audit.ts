import type { Command } from "commander";
import { examples, pairs, wholeNumber } from "../base/arguments.js";

function lazily<Args extends unknown[]>(
  pick: (actions: typeof import("./actions.js")) => (...args: Args) => Promise<void>,
): (...args: Args) => Promise<void> {
  return async (...args) => pick(await import("./actions.js"))(...args);
}

function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function withFilters(command: Command): Command {
  return command
    .option("--since <time>", "runs that started at or after this day (UTC) or time")
    .option("--until <time>", "runs that started before it")
    .option("--client <name>", "this client's runs")
    .option("--role <name>", "runs in which this role called or served")
    .option("--skill <name>", "runs that called this skill, as in orders.* or orders.history@1")
    .option("--on-behalf-of <person>", "runs that were asked for this person")
    .option("--label <name=value>", "runs with this label (repeatable)", pairs);
}

const KEY = "a public key to trust, or its file (repeatable; default: the running system's)";

export function registerAudit(program: Command): void {
  const audit = program
    .command("audit")
    .description("Export, verify and replay the record; erase a customer's runs")
    .addHelpText(
      "after",
      examples(
        "bureau audit verify",
        "bureau audit export --label customer=c-1042 --out c-1042.jsonl",
        "bureau audit verify c-1042.jsonl --key bureau.pub",
        "bureau audit replay RUN --at 4",
        "bureau audit replay --policy stricter/ --since 2025-06-01",
      ),
    );
  withFilters(audit.command("export"))
    .description("Write the record, or a part of it, as signed CloudEvents JSON Lines")
    .option("--run <id>", "this run (repeatable)", repeated)
    .requiredOption("--out <file>", "where to write it")
    .option("--redacted", "leave out payloads, definitions and documents")
    .option("--linked", "with a filter: include every checkpoint, for `verify --checkpoint`")
    .action(lazily((actions) => actions.exportRecord));
  audit
    .command("verify [file]")
    .description("Check an export, or without one the running system, and locate whatever was changed")
    .option("--key <key>", KEY, repeated)
    .option("--checkpoint <file>", "a checkpoint or an export that you kept, which the record must still hold")
    .action(lazily((actions) => actions.verify));
  withFilters(audit.command("replay [run]"))
    .description("Rebuild a run, or every run and schedule, and check that each decision follows from its inputs")
    .option("--from <file>", "an export (default: the running system)")
    .option("--at <event>", "show the run as this event left it", wholeNumber(1))
    .option("--policy <dir>", "list the calls that these policies, or this team, would have decided differently")
    .option("--key <key>", KEY, repeated)
    .action(lazily((actions) => actions.replay));
  audit
    .command("checkpoint")
    .description("Save a signed checkpoint, with which you can later prove a rewrite")
    .requiredOption("--out <file>", "where to write it")
    .action(lazily((actions) => actions.checkpoint));
  audit
    .command("key")
    .description("Print the public key in force")
    .action(lazily((actions) => actions.showKey));
  audit
    .command("new-key")
    .description("Add a signing key to a folder of secrets")
    .requiredOption("--keys <dir>", "the folder")
    .action(lazily((actions) => actions.newKey));
  audit
    .command("rotate-key")
    .description("Hand the signing of the record over to a new key")
    .option("--to <key>", "its public key (default with `bureau dev`: a new one)")
    .option("--lost", "the old key is gone, and cannot sign the handover")
    .action(lazily((actions) => actions.rotateKey));
  audit
    .command("erase")
    .description("Destroy the data of finished runs and their chats for good, and leave signed stubs")
    .requiredOption("--label <name=value>", "runs with this label (repeatable; all must hold)", pairs)
    .option("--dry-run", "only list them")
    .action(lazily((actions) => actions.erase));
}
