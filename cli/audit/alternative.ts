import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Alternative } from "../../audit/what-if.js";
import { codedError } from "../../contracts/errors/errors.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { Policy, type PolicyFunction } from "../../contracts/team/policy.js";
import { memoize } from "../../engine/memo.js";
import { checkPolicies } from "../../team/checks/policies.js";
import { loadTeam } from "../../team/load.js";
import { importTeamModule } from "../../team/source/modules.js";
import { parseAt } from "../../team/source/parse.js";
import { describeProblem, teamError } from "../../team/source/problems.js";
import { CONFIG_FILE, gatherSources } from "../../team/source/sources.js";

interface LoadedAlternative extends Alternative {
  /** What the policies name and a recorded team lacks, such as a misspelt skill. */
  warnings(): string[];
}

async function ofTeam(dir: string): Promise<LoadedAlternative> {
  const { manifest, policyFunctions: functions } = await loadTeam(dir);
  const { roles, policies } = manifest;
  return { functions, amend: memoize((team: Manifest) => ({ ...team, roles, policies })), warnings: () => [] };
}

async function ofPolicies(dir: string): Promise<LoadedAlternative> {
  const { policies: written, problems } = await gatherSources({ definition: { name: "replay" } }, dir);
  const policies = Object.entries(written).flatMap(
    ([name, value]) => parseAt(Policy, value, problems.at("policies", name)) ?? [],
  );
  if (problems.hasErrors) throw teamError(problems.found);
  const module = resolve(dir, "functions.ts");
  const exported = existsSync(module) ? Object.entries(await importTeamModule(module)) : [];
  const functions = exported.filter((entry): entry is [string, PolicyFunction] => typeof entry[1] === "function");
  // A function that is not here answers from the record.
  const named = policies.flatMap(({ require }) => require.flatMap((condition) => condition.function ?? []));
  const amend = memoize((team: Manifest): Manifest => {
    const amended = { ...team, policies };
    checkPolicies(amended, named, problems);
    return amended;
  });
  const none = policies.length === 0 ? [`${dir} holds no policy, so the calls met grants and scopes alone.`] : [];
  return {
    functions: Object.fromEntries(functions),
    amend,
    warnings: () => [...none, ...problems.found.map(describeProblem)],
  };
}

/** A team's folder gives its roles and policies. Any other folder gives policies alone, and needs no source of the team. */
export function loadAlternative(dir: string): Promise<LoadedAlternative> {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw codedError("USAGE", `${dir} is not a folder. Give a folder of policies, or a team's.`);
  if (existsSync(join(dir, CONFIG_FILE))) return ofTeam(dir);
  return ofPolicies(existsSync(join(dir, "policies")) ? join(dir, "policies") : dir);
}
