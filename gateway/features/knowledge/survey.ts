import type { ReindexReason } from "../../../contracts/api/documents.js";
import type { CatalogEntry } from "../../../contracts/knowledge/catalog.js";
import { knowledgeVerify } from "../../../contracts/knowledge/index-skills.js";
import { documentReading } from "../../../contracts/team/builtin.js";
import type { SystemRuns } from "../../runtime/system-runs.js";

/** Under the five minutes for which HTTP clients commonly wait. */
const WAIT_MS = 240_000;

/** Asks the workers how they would read and index now. The answer says why a document should be done again, if at all. */
export async function surveyOf(
  systemRuns: SystemRuns,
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
  return ({ path, parser, reading }) => {
    if (damaged.has(path)) return "damaged";
    if (!parsers.includes(parser)) return "parser";
    if (reading?.settings !== settings) return "settings";
    return outdated.has(path) ? "model" : undefined;
  };
}
