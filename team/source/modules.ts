import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { messageOf } from "../../contracts/errors/errors.js";
import type { PolicyFunction } from "../../contracts/team/policy.js";
import { importAfresh } from "../../ingest/team-code.js";
import { teamError } from "./problems.js";

export async function importTeamModule(path: string): Promise<Record<string, unknown>> {
  try {
    return await importAfresh(path);
  } catch (error) {
    const message = `cannot be loaded: ${messageOf(error)}`;
    throw teamError([{ severity: "error", code: "MODULE_INVALID", file: relative(".", path), message }]);
  }
}

/** They have a file of their own, so that a gateway can load them without loading any skill. */
export async function loadPolicyFunctions(teamDir: string | undefined): Promise<Record<string, PolicyFunction>> {
  const path = teamDir && join(teamDir, "policies", "functions.ts");
  const exported = path && existsSync(path) ? Object.entries(await importTeamModule(path)) : [];
  return Object.fromEntries(
    exported.filter((entry): entry is [string, PolicyFunction] => typeof entry[1] === "function"),
  );
}
