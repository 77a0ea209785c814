import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { messageOf } from "../../contracts/errors/errors.js";
import type { PolicyFunction } from "../../contracts/team/policy.js";
import { teamError } from "./problems.js";

/** Loads a team's TypeScript afresh, with "bureau" meaning the copy that is running. */
export async function importTeamModule(path: string): Promise<Record<string, unknown>> {
  const { createJiti } = await import("jiti");
  const bureau = createRequire(import.meta.url).resolve("#dist/index.js");
  const jiti = createJiti(import.meta.url, { alias: { bureau }, moduleCache: false, interopDefault: false });
  try {
    return await jiti.import(path);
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
