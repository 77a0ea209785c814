import type { IngestSettings } from "../../contracts/knowledge/document.js";
import { versionsOf } from "../../contracts/knowledge/format.js";
import type { KnowledgeRuntime } from "../../contracts/knowledge/settings.js";
import { documentParse, documentReading } from "../../contracts/team/builtin.js";
import { hashOf } from "../../contracts/values/json.js";
import { allFormats, countsPages, formatsRevision, PARSER_VERSIONS } from "../../ingest/formats/formats.js";
import { createReader, type Reader } from "../../ingest/reader.js";
import { referenceTo } from "../../ingest/team-code.js";
import { maskingOf } from "../../team/lock/masking.js";
import type { TeamCode } from "../../team/source/sources.js";
import { type RoleOptions, type StartedRole, withCode } from "./started-role.js";

/** A reader with the team's settings and code, and with its name model fetched if it has one. */
export async function openReader(ingest: IngestSettings, runtime: KnowledgeRuntime, code: TeamCode): Promise<Reader> {
  const options = { ...ingest, team: referenceTo(code.configFile, code.definition) };
  if (!ingest.nerModel) return createReader(options);
  const { prepareEncoder } = await import("../../knowledge/encoders/weights/prepare.js");
  const { dir } = await prepareEncoder({ model: ingest.nerModel, task: "token-classification" }, runtime);
  return createReader({ ...options, nerModelFolder: dir });
}

export async function start({ ingest, runtime, code }: RoleOptions): Promise<StartedRole> {
  const reader = await openReader(ingest, runtime, code);
  // Caps decide whether a file is read, never how.
  const { fileBytesMax: _bytes, parseTimeout: _time, parseMemoryMb: _memory, ...shaping } = ingest;
  const masking = (await maskingOf(code))?.revision;
  const settings = hashOf(masking ? { ...shaping, masking } : shaping).slice(0, 16);
  const { formats } = code.definition;
  const parsers = allFormats(formats).map(({ name, version }) => `${name}@${version}`);
  const parse = withCode(documentParse, async ({ name, file }, ctx) => {
    const source = { name: name.slice(name.lastIndexOf("/") + 1), bytes: await ctx.readBlob(file) };
    const document = await reader.read(source, { pdfPagesMax: ctx.limits.pdfPages, signal: ctx.signal });
    const { title, validity, warnings, chunks } = document;
    const parsed = await ctx.writeBlob(Buffer.from(JSON.stringify(document)));
    const pdfPages = countsPages(document.parser) ? ctx.limits.pdfPages : undefined;
    const reading = {
      settings,
      masking,
      pdfPages,
      formats: document.holdsFiles ? formatsRevision(formats) : undefined,
    };
    return { title, validity, warnings, parsed, chunks: chunks.length, reading };
  });
  return {
    skills: [parse, withCode(documentReading, () => ({ parsers, settings }))],
    status: () => ({ parsers: PARSER_VERSIONS, formats: versionsOf(formats), masking: masking ?? null }),
    close: () => reader.close(),
  };
}
