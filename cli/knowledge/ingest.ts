import { type Command, Option } from "commander";
import { codedError } from "../../contracts/errors/errors.js";
import type { Trust } from "../../contracts/knowledge/catalog.js";
import { examples, knowledgePath } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { print } from "../base/output.js";

interface Options {
  to: string;
  trust: Trust;
  prune?: boolean;
  source?: string;
}

async function ingest(paths: string[], options: Options, command: Command): Promise<void> {
  const { to, trust, source } = options;
  const { describeIngested, ingestFiles } = await import("./ingest-files.js");
  const { prunableSources, prune } = await import("./prune.js");
  const { KnowledgePath } = await import("../../contracts/values/paths.js");
  const { findSourceFiles } = await import("../../ingest/source-files.js");
  if (!KnowledgePath.safeParse(to).success) throw codedError("USAGE", "Give --to a path such as /policy/.");
  if (source?.trim() === "") throw codedError("USAGE", "Give --source a name.");
  const client = connect(command);
  const rules = await client.call("documents.formats", {});
  const found = await findSourceFiles(paths, to, source, rules);
  const sources = options.prune ? await prunableSources(paths, source, rules) : undefined;
  const ingested = await ingestFiles(client, found, trust);
  const documents = [...ingested, ...(sources ? await prune(client, { sources, prefix: to, found }) : [])];
  const ok = documents.every(({ status }) => status !== "failed");
  print(command, { ok, documents }, () => describeIngested(documents, "No files were found"));
}

export function registerIngest(program: Command): void {
  program
    .command("ingest <path...>")
    .description("Add files and folders to the knowledge base, and return when they are searchable")
    .option("--to <prefix>", "the knowledge path to put them under", knowledgePath, "/")
    .addOption(
      new Option("--trust <level>", "where they come from")
        .choices(["internal", "crawled", "uploaded"])
        .default("internal"),
    )
    .option("--prune", "delete the documents whose files have gone from these folders")
    .option("--source <name>", "a name for the folder, to prune it from another machine or place")
    .addHelpText(
      "after",
      examples("bureau ingest ./policies --to /policy/", "bureau ingest ./wiki --to /wiki/ --source wiki --prune"),
    )
    .action(ingest);
}
