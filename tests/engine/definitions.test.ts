import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { compileTeam } from "../../team/load.js";
import type { TeamProblem } from "../../team/source/problems.js";
import { Office, skill, teamOf } from "./harness.js";

const definition = {
  name: "test",
  knowledge: false as const,
  skills: [
    skill("find", {
      input: z.object({ query: z.string() }),
      output: z.object({
        items: z.array(z.object({ title: z.string() })),
        price: z.number().meta({ data: "shop.price" }),
      }),
    }),
    skill("work"),
    skill("charge", { input: z.object({ amount: z.number() }) }),
    skill("pay", { effect: "once" }),
    skill("orphan"),
  ],
  roles: { finder: { serves: ["find"], data: { read: ["shop"] } }, clerk: { serves: ["work", "charge", "pay"] } },
  workflows: { child: { input: { n: "number" }, steps: {}, output: { total: "${input.n}" } } },
};

/** The mistakes in `workflows/flow.yaml`, each as "file:line CODE". */
async function mistakesIn(text: string | Uint8Array) {
  const dir = await mkdtemp(join(tmpdir(), "bureau-team-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  await mkdir(join(dir, "workflows"));
  await writeFile(join(dir, "workflows/flow.yaml"), text);
  const problems: TeamProblem[] = await compileTeam({ configFile: join(dir, "bureau.config.ts"), definition }).then(
    () => [],
    (error) => error.details?.problems ?? Promise.reject(error),
  );
  return problems.map(({ file, line, code }) => `${basename(file)}:${line} ${code}`);
}

/** Line 5 is the first of each case. */
const OPENING = `input: { topic: string }
steps:
  found: { skill: find, input: { query: "\${input.topic}" } }
  next:
`;
const flow = (...lines: string[]) => OPENING + lines.map((line) => `    ${line}\n`).join("");
const reading = (expression: string) => ["skill: work", "input:", `  value: "\${${expression}}"`];

test.each<[string, string, string[]]>([
  ["a step that is needed", "6 STEP_UNKNOWN", ["skill: work", "needs: [fuond]"]],
  ["a step that is read", "7 STEP_UNKNOWN", reading("steps.fuond.items")],
  ["a step that is checked", "6 STEP_UNKNOWN", ["skill: work", "checks: { draft: fuond }"]],
  ["a step that waits for itself", "4 STEP_CYCLE", reading("steps.next")],
  ["a workflow that contains itself", "5 WORKFLOW_CYCLE", ["workflow: flow", "input: { topic: a }"]],
  ["a workflow that is missing", "5 WORKFLOW_MISSING", ["workflow: nowhere"]],
  ["a skill that is missing", "5 SKILL_MISSING", ["skill: wrok"]],
  ["a version that is missing", "5 SKILL_MISSING", ["skill: work@2"]],
  ["a skill that no role serves", "5 GRANT_MISSING", ["skill: orphan"]],
  ["a role that does not serve the skill", "6 GRANT_MISSING", ["role: finder", "skill: work"]],
  ["a compensation that no role serves", "7 GRANT_MISSING", ["skill: work", "compensate:", "  skill: orphan"]],
  ["a reviewer who may not review", "6 GRANT_MISSING", ["review:", "  reviewers: [clerk]"]],
  ["an output's field", "7 FIELD_UNKNOWN", reading("steps.found.itmes")],
  ["a field inside a list", "7 FIELD_UNKNOWN", reading("steps.found.items[0].name")],
  ["a field inside a macro", "7 FIELD_UNKNOWN", reading("steps.found.items.map(i, i.name)")],
  ["a field inside nested macros", "7 FIELD_UNKNOWN", reading("[1].map(n, steps.found.items.exists(i, i.name == n))")],
  ["an input's field", "7 FIELD_UNKNOWN", reading("input.subject")],
  ["a variable", "7 FIELD_UNKNOWN", reading("item")],
  ["a field in a condition", "6 FIELD_UNKNOWN", ["skill: work", "if: size(steps.found.hits) > 0"]],
  ["an item's field", "8 FIELD_UNKNOWN", ["forEach: steps.found.items", ...reading("item.name")]],
  ["an input that the skill lacks", "8 FIELD_UNKNOWN", ["skill: find", "input:", "  query: a", "  limit: 3"]],
  ["an input that the child requires", "4 INPUT_MISSING", ["workflow: child"]],
  [
    "a required input that is withheld",
    "6 FIELD_WITHHELD",
    ["skill: charge", 'input: { amount: "${steps.found.price}" }'],
  ],
  ["an expression that does not parse", "7 EXPRESSION_INVALID", reading("input.topic +")],
  ["a function that does not exist", "7 EXPRESSION_INVALID", reading("lenght(input.topic)")],
  ["a method that does not exist", "7 EXPRESSION_INVALID", reading("input.topic.toUpperCase()")],
  [
    "a check's expression that does not parse",
    "8 EXPRESSION_INVALID",
    ["skill: work", "checks:", "  draft: found", "  passes: output.ok &&"],
  ],
  ["a brace that is never closed", "6 EXPRESSION_INVALID", ["skill: work", 'input: "${input.topic"']],
  ["a misspelt key", "6 DEFINITION_INVALID", ["skill: work", "retries: 3"]],
  ["a duration", "6 DEFINITION_INVALID", ["skill: work", "deadline: soon"]],
  ["a step of two kinds", "4 DEFINITION_INVALID", ["skill: work", "review: {}"]],
  [
    "a failure policy that nothing would read",
    "7 DEFINITION_INVALID",
    ["workflow: child", "input: { n: 1 }", "onFailure: { retries: 5 }"],
  ],
  ["retries of a once skill", "6 DEFINITION_INVALID", ["skill: pay", "onFailure: { retries: 1 }"]],
  ["an expression without quotes", "6 YAML_INVALID", ["skill: work", "input: { a: ${input.topic} }"]],
])("%s is named with its file and line", async (_, mistake, lines) => {
  expect(await mistakesIn(flow(...lines))).toEqual([`flow.yaml:${mistake}`]);
});

test("a cycle through several steps is found, and so is every other mistake in the file", async () => {
  const text = `steps:
  a: { skill: work, needs: [c] }
  b: { skill: work, input: "\${steps.a}" }
  c: { skill: work, if: steps.b.ok }
  d: { workflow: child, input: { n: 1 } }
output: "\${steps.d.sum}"
`;
  expect(await mistakesIn(text)).toEqual(["flow.yaml:2 STEP_CYCLE", "flow.yaml:6 FIELD_UNKNOWN"]);
});

test.each([
  "steps.found.items.map(i, i.title).join(', ')",
  "steps.found.items.filter(i, i.title != '').map(i, i.title.size() + 1)",
  "cel.bind(n, size(steps.found.items), n * 2)",
  "has(steps.found.price) ? steps.found.price * 2 : 0",
  "steps.found.?price.orValue(0) + 1",
  "{'a': input.topic}.a.startsWith('x') && run.labels.ticket == client.attributes.ticket",
  "timestamp('2030-01-01T00:00:00Z') + duration('1h')",
])("%s is accepted", async (expression) => {
  expect(await mistakesIn(flow(...reading(expression)))).toEqual([]);
});

test("a file saved on Windows has the same lines", async () => {
  const text = `\ufeff# 流程\n${flow("skill: wrok")}`.replaceAll("\n", "\r\n");
  for (const encoding of ["utf8", "utf16le"] as const)
    expect(await mistakesIn(Buffer.from(text, encoding))).toEqual(["flow.yaml:6 SKILL_MISSING"]);
});

test("the workflows in the manual load, and the first runs as it says", async () => {
  const manual = await readFile(new URL("../../docs/workflows.md", import.meta.url), "utf8");
  const files = [...manual.matchAll(/# workflows\/(\w+)\.yaml\n([^`]+)/g)];
  const workflows = Object.fromEntries(files.map(([, name, text]) => [name, parse(text)]));
  const skills = [...manual.matchAll(/skill: ([\w.]+)@1/g)].map(([, name]) => skill(name));
  const office = new Office(await teamOf({ skills, workflows, roles: { clerk: { serves: ["*"] } } }));
  const run = office.submit("order", { items: [{ sku: "a" }] });
  run.succeed("stock[0]", { hold: 1 });
  expect(run.task("quote")?.input).toEqual({ holds: [{ hold: 1 }] });
  run.succeed("quote", { total: 1001 });
  run.review("approve");
  run.succeed("pay", { receipt: "r" });
  expect([run.view().output, office.submit("brief", { topic: "a" }).queued]).toEqual([{ receipt: "r" }, ["draft"]]);
});
