import { relative } from "node:path";
import { codedError } from "../contracts/errors/errors.js";
import { webhookProblems } from "../contracts/team/gateway-variables.js";
import { advise } from "./checks/advice.js";
import { checkCompatibility, checkLock } from "./checks/lock.js";
import type { Team } from "./load.js";
import { changesBetween, type LockChange } from "./lock/changes.js";
import { lockFileIn, writeLock } from "./lock/file.js";
import { snapshotOf } from "./lock/snapshot.js";
import { runPolicyTests } from "./policy-tests.js";
import { Problems, type TeamProblem, teamError } from "./source/problems.js";
import { stateOfTypes, typesFileIn } from "./types/types-file.js";

/** Only a warning, since nothing that runs depends on the file. */
async function staleTypes({ manifest, dir }: Team): Promise<TeamProblem[]> {
  const file = dir && typesFileIn(dir);
  if (!file || (await stateOfTypes(manifest, file)) !== "stale") return [];
  const message = "is older than the team's contracts. Run `bureau types`";
  return [{ severity: "warning", code: "TYPES_STALE", file: relative(".", file), message }];
}

interface ReleaseReport {
  ok: boolean;
  problems: TeamProblem[];
  policyTests: { passed: number; failed: number };
}

/**
 * What a team must pass beyond being able to run: its lock, its earlier contracts and its policy tests. Given the
 * environment, it also warns of what a gateway there would lack.
 */
export async function checkRelease(
  team: Team,
  environment?: Record<string, string | undefined>,
): Promise<ReleaseReport> {
  const findings = new Problems(team.locate);
  const now = await snapshotOf(team, findings);
  checkLock(team.lock, now, findings);
  checkCompatibility(team.lock, now, findings);
  advise(team, findings);
  for (const { client, problem } of environment ? webhookProblems(team.manifest, environment) : [])
    findings
      .at("clients", client, "webhook")
      .warn("WEBHOOK_UNUSABLE", `here ${problem}. Outcomes wait while that is so for the gateway`);
  const ofTypes = await staleTypes(team);
  const { problems: failures, ...policyTests } = await runPolicyTests(team);
  const problems = [...team.warnings, ...findings.found, ...ofTypes, ...failures];
  return { ok: problems.every(({ severity }) => severity !== "error"), problems, policyTests };
}

export async function demandRelease(team: Team): Promise<void> {
  const { ok, problems } = await checkRelease(team);
  if (!ok) throw teamError(problems);
}

/** Writes the lock. A broken contract is refused unless forced, since the lock may be its last trace. */
export async function lockTeam(team: Team, force: boolean): Promise<{ file: string; changes: LockChange[] }> {
  if (!team.dir) throw codedError("CONFIG_NOT_FOUND", "There is no bureau.config.ts here. Name one with --config.");
  const problems = new Problems(team.locate);
  const now = await snapshotOf(team, problems);
  if (!force) checkCompatibility(team.lock, now, problems);
  if (problems.hasErrors) throw teamError(problems.found);
  await writeLock(team.dir, now);
  return { file: lockFileIn(team.dir), changes: changesBetween(team.lock ?? {}, now) };
}
