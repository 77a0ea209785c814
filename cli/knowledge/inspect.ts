import { basename } from "node:path";
import type { Command } from "commander";
import type { ParsedDocument } from "../../contracts/knowledge/document.js";
import { configOption, examples } from "../base/arguments.js";
import { configOf, dataDirOf, knowledgeRuntime } from "../base/environment.js";
import { globalsOf, print } from "../base/output.js";

function describe({ title, parser, validity, warnings, chunks }: ParsedDocument): string {
  const { issued, effective, lastValidDay, region, status } = validity;
  const facts = Object.entries({ issued, effective, lastValidDay, region, status }).map(
    ([name, value]) => `${name}: ${value ?? "-"}`,
  );
  return [
    `${title} (${parser}, ${chunks.length} chunks)`,
    facts.join("  "),
    ...warnings.map(({ code, message }) => `warning ${code}: ${message}`),
    ...chunks.map(({ text, headingPath }, position) => `\n--- ${position + 1}. ${headingPath.join(" > ")}\n${text}`),
  ].join("\n");
}

async function inspect(file: string, options: { config?: string }, command: Command): Promise<void> {
  const { IngestSettings } = await import("../../contracts/knowledge/document.js");
  const { loadTeamCode } = await import("../../team/source/sources.js");
  const { openReader } = await import("../../workers/builtin/parser.js");
  const { readSourceFile } = await import("../../ingest/source-files.js");
  const bytes = await readSourceFile(file);
  const code = await loadTeamCode(configOf(options));
  const reader = await openReader(
    IngestSettings.parse(code.definition.ingest ?? {}),
    knowledgeRuntime(dataDirOf(globalsOf(command))),
    code,
  );
  try {
    const document = await reader.read({ name: basename(file), bytes });
    print(command, document, () => describe(document));
  } finally {
    await reader.close();
  }
}

export function registerInspect(program: Command): void {
  program
    .command("inspect <file>")
    .description("Show what ingestion would make of a file. Needs no running system")
    .addOption(configOption())
    .addHelpText("after", examples("bureau inspect handbook.docx"))
    .action(inspect);
}
