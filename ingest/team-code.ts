import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import { codedError, messageOf } from "../contracts/errors/errors.js";
import { type FormatSpec, specOfFormat } from "../contracts/knowledge/format.js";
import { outlinesOf } from "../contracts/knowledge/masking.js";
import type { TeamDefinition } from "../contracts/team/team.js";

/** The parts of a team that run in the parser's process. */
export type ReadingCode = Pick<TeamDefinition, "formats" | "masking">;

/** Code cannot be sent to a process, so it is told where the code lies, and what it must find there. */
export interface TeamReference {
  configFile: string;
  formats: FormatSpec[];
  masking: string[][];
}

/** Loads a team's TypeScript afresh, with "bureau" meaning the copy that is running. */
export async function importAfresh(path: string): Promise<Record<string, unknown>> {
  const { createJiti } = await import("jiti");
  const bureau = createRequire(import.meta.url).resolve("#dist/index.js");
  return createJiti(import.meta.url, { alias: { bureau }, moduleCache: false, interopDefault: false }).import(path);
}

/** Undefined when the team has no such code, so that the process need not load its config. */
export function referenceTo(
  configFile: string | undefined,
  { formats = [], masking = [] }: ReadingCode,
): TeamReference | undefined {
  if (!configFile || formats.length + masking.length === 0) return undefined;
  return { configFile, formats: formats.map(specOfFormat), masking: outlinesOf(masking) };
}

export async function loadReadingCode(team: TeamReference): Promise<ReadingCode> {
  const loaded = await importAfresh(team.configFile).catch((error: unknown) => {
    throw codedError("PARSER_STOPPED", `The parser's process cannot load the team: ${messageOf(error)}`);
  });
  const code = (loaded.default ?? {}) as ReadingCode;
  // The process may start long after its worker was checked against the lock.
  if (isDeepStrictEqual(referenceTo(team.configFile, code), team)) return code;
  throw codedError("PARSER_STOPPED", "The team's files have changed since the parser's worker started. Restart it.");
}
