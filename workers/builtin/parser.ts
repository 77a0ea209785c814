import type { IngestSettings } from "../../contracts/knowledge/document.js";
import { PARSER_VERSIONS } from "../../contracts/knowledge/parsers.js";
import type { KnowledgeRuntime } from "../../contracts/knowledge/settings.js";
import { documentParse, documentReading } from "../../contracts/team/builtin.js";
import { hashOf } from "../../contracts/values/json.js";
import { createReader, type Reader } from "../../ingest/reader.js";
import { type RoleOptions, type StartedRole, withCode } from "./started-role.js";

/** A reader with the team's settings, and with its name model fetched if it has one. */
export async function openReader(ingest: IngestSettings, runtime: KnowledgeRuntime): Promise<Reader> {
  if (!ingest.nerModel) return createReader(ingest);
  const { prepareEncoder } = await import("../../knowledge/encoders/weights/prepare.js");
  const { dir } = await prepareEncoder({ model: ingest.nerModel, task: "token-classification" }, runtime);
  return createReader({ ...ingest, nerModelFolder: dir });
}

export async function start({ ingest, runtime }: RoleOptions): Promise<StartedRole> {
  const reader = await openReader(ingest, runtime);
  // Caps decide whether a file is read, never how.
  const { fileBytesMax: _bytes, parseTimeout: _time, parseMemoryMb: _memory, ...shaping } = ingest;
  const settings = hashOf(shaping).slice(0, 16);
  const parsers = Object.entries(PARSER_VERSIONS).map((pair) => pair.join("@"));
  const parse = withCode(documentParse, async ({ name, file }, ctx) => {
    const source = { name: name.slice(name.lastIndexOf("/") + 1), bytes: await ctx.readBlob(file) };
    const document = await reader.read(source, { pdfPagesMax: ctx.limits.pdfPages, signal: ctx.signal });
    const { title, validity, warnings, chunks } = document;
    const parsed = await ctx.writeBlob(Buffer.from(JSON.stringify(document)));
    const pdfPages = document.parser.startsWith("pdf@") ? ctx.limits.pdfPages : undefined;
    return { title, validity, warnings, parsed, chunks: chunks.length, reading: { settings, pdfPages } };
  });
  return {
    skills: [parse, withCode(documentReading, () => ({ parsers, settings }))],
    status: () => ({ parsers: PARSER_VERSIONS }),
    close: () => reader.close(),
  };
}
