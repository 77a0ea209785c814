import { join } from "node:path";
import { z } from "zod";
import { isBureauError } from "../contracts/errors/errors.js";
import { DataField } from "../contracts/team/role.js";
import { listOf } from "../contracts/values/primitives.js";
import type { Explanation } from "../engine/permissions/explain.js";
import type { Team } from "./load.js";
import { answerQuestion, PolicyQuestion } from "./questions.js";
import { entriesOf, isPolicyTest, readYamlFolder } from "./source/files.js";
import { parseAt } from "./source/parse.js";
import { Problems, type TeamProblem } from "./source/problems.js";

const ExpectedDecision = z
  .string()
  .transform((word) => word.toLowerCase().replace("allowed", "allow").replace("denied", "deny"))
  .pipe(z.enum(["allow", "deny", "depends"]));

const PolicyTest = PolicyQuestion.extend({
  name: z.coerce.string().optional(),
  expect: ExpectedDecision,
  /** The rule that decides, whole or up to its position: "policies.tiers" or "policies.tiers[0]". */
  rule: z.string().optional(),
  withheld: listOf(DataField).optional(),
});
type PolicyTest = z.infer<typeof PolicyTest>;

interface PolicyTestReport {
  passed: number;
  failed: number;
  problems: TeamProblem[];
}

function mismatchOf(test: PolicyTest, { decision, rule, checks, withheld }: Explanation): string | undefined {
  const readsClock = checks.find(({ saw }) => "time" in saw || "now" in saw);
  if (readsClock && test.at === undefined) return `needs "at", since ${readsClock.rule} reads the clock`;
  const deciding = checks.find(({ holds }) => holds === (decision === "deny" ? false : null));
  const outcome = `got ${decision} by ${rule}${deciding ? `: ${deciding.message}. Saw ${JSON.stringify(deciding.saw)}` : ""}`;
  const isRightRule =
    test.rule === undefined || rule === test.rule || [".", "["].some((mark) => rule.startsWith(test.rule + mark));
  if (decision !== test.expect || !isRightRule)
    return `expected ${test.expect}${test.rule ? ` by ${test.rule}` : ""}, ${outcome}`;
  const expected = (test.withheld ?? withheld).toSorted().join(", ");
  return expected === withheld.join(", ") ? undefined : `expected [${expected}] withheld, got [${withheld.join(", ")}]`;
}

function runTest(team: Team, written: unknown, problems: Problems): void {
  const test = parseAt(PolicyTest, written, problems);
  if (!test) return;
  const title = `test "${test.name ?? `${test.client ?? test.role} calls ${test.call}`}"`;
  try {
    const mismatch = mismatchOf(test, answerQuestion(team, test, Date.now()));
    if (mismatch) problems.error("POLICY_TEST_FAILED", `${title} ${mismatch}`);
  } catch (error) {
    if (!isBureauError(error)) throw error;
    problems.error("DEFINITION_INVALID", `${title}: ${error.message}`);
  }
}

/** Runs the cases in `policies/*.test.yaml`. One that cannot be read counts as failed. */
export async function runPolicyTests(team: Team): Promise<PolicyTestReport> {
  const files = team.dir ? await readYamlFolder(join(team.dir, "policies"), { wanted: isPolicyTest, deep: true }) : [];
  const results = files
    .flatMap((file) => entriesOf(file, ["tests", "cases"]))
    .map(({ value, placeOf }) => {
      const problems = new Problems(placeOf);
      runTest(team, value, problems);
      return problems.found;
    });
  const failed = results.filter((found) => found.length > 0).length;
  return { passed: results.length - failed, failed, problems: results.flat() };
}
