import type { Command } from "commander";
import { examples, knowledgePath } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { print } from "../base/output.js";

async function reindex(folder: string, options: { all?: boolean; dryRun?: boolean }, command: Command): Promise<void> {
  const { describeIngested } = await import("./ingest-files.js");
  const { rebuildEach } = await import("./rebuild.js");
  const client = connect(command);
  const { documents: outdated, total } = await client.call("documents.outdated", { folder, all: options.all });
  const nothing = total > 0 ? `Nothing to do: ${total} up to date` : `There are no documents under ${folder}`;
  if (options.dryRun) {
    const lines = outdated.map(({ path, reason }) => `${reason.padEnd(9)}${path}`);
    print(command, { ok: true, total, documents: outdated }, () => lines.join("\n") || `${nothing}.`);
    return;
  }
  const documents = await rebuildEach(client, outdated);
  const ok = documents.every(({ status }) => status !== "failed");
  print(command, { ok, total, documents }, () => describeIngested(documents, nothing));
}

export function registerReindex(program: Command): void {
  program
    .command("reindex")
    .description("Rebuild from their originals the documents whose model, parser or ingest settings have changed")
    .argument("[folder]", "only under this knowledge path", knowledgePath, "/")
    .option("--all", "also those that are up to date")
    .option("--dry-run", "only list them, with the reason")
    .addHelpText("after", examples("bureau reindex", "bureau reindex /policy/ --all"))
    .action(reindex);
}
