import type { ReindexReason } from "../../../contracts/api/documents.js";
import type { CatalogEntry } from "../../../contracts/knowledge/catalog.js";
import { knowledgeVerify } from "../../../contracts/knowledge/index-skills.js";
import { documentReading } from "../../../contracts/team/builtin.js";
import { formatNow, formatsRevision } from "../../../ingest/formats/formats.js";
import type { PatrolParts } from "./patrol/patrol-parts.js";

/** Under the five minutes for which HTTP clients commonly wait. */
const WAIT_MS = 240_000;

/** Asks the workers how they would read and index now. The answer says why a document should be done again, if at all. */
export async function surveyOf(
  { systemRuns, control }: Pick<PatrolParts, "systemRuns" | "control">,
  signal: AbortSignal,
  folder: string,
  depth: "count" | "text",
): Promise<(entry: CatalogEntry) => ReindexReason | undefined> {
  const wait = { signal, waitMs: WAIT_MS };
  const [{ parsers, settings }, index] = await Promise.all([
    systemRuns.call(documentReading, {}, wait),
    systemRuns.call(knowledgeVerify, { folder, depth }, wait),
  ]);
  const [damaged, outdated] = [new Set(index.damaged), new Set(index.outdated)];
  const revision = formatsRevision(control.team.manifest.formats);
  return ({ path, parser, reading }) => {
    if (damaged.has(path)) return "damaged";
    const format = formatNow({ path, parser }, control.team.manifest.formats);
    if (!parsers.includes(parser) || !parser.startsWith(`${format?.name}@`)) return "parser";
    if ((reading?.formats ?? revision) !== revision) return "parser";
    if (reading?.settings !== settings) return "settings";
    return outdated.has(path) ? "model" : undefined;
  };
}
