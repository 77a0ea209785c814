import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { loadGoldenSet } from "../../testkit/golden/cases.js";
import { mismatches } from "../../testkit/golden/mismatches.js";
import { bureau, writeFiles } from "../support/system.js";

const dir = mkdtempSync(join(tmpdir(), "bureau-golden-"));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

describe("matchers", () => {
  test.each([
    [{ a: 1 }, { a: 1, b: 2 }, { a: "1" }],
    [
      [1, { a: 1 }],
      [1, { a: 1, b: 2 }],
      [1, { a: 1 }, 3],
    ],
    [{ $equals: { a: 1 } }, { a: 1 }, { a: 1, b: 2 }],
    [{ $contains: ["七", "日"] }, "七日内", "七天"],
    [{ $lacks: "x" }, "abc", undefined],
    [{ $matches: "^# a$" }, "x\n# a\ny", "## a"],
    [{ $gte: 0.8, $lt: 1 }, 0.8, null],
    [{ $length: { $gte: 2 } }, "𠮷吉", "𠮷"],
    [{ $some: { a: 1 } }, [{}, { a: 1 }], [{ a: 2 }]],
    [{ $every: 1 }, [1, 1], []],
    [{ $none: 1 }, [], [1]],
    [{ $includes: [1, 2] }, [2, 3, 1], [2]],
    [{ a: { $not: 1 } }, { a: 2 }, {}],
    [{ a: { $absent: true } }, {}, { a: null }],
  ])("%j", (expected, good, bad) => {
    expect(mismatches(good, expected, dir)).toEqual([]);
    expect(mismatches(bad, expected, dir)).not.toEqual([]);
  });
});

test.each([
  [
    "cases:\n  - name: a\n    run: x\n    now: 2025-01-01\n    expect: { output: { $not: { $contain: x } } }",
    /set\.yaml:5.*\$contain is not a matcher/,
  ],
  ["- { name: a, run: x, now: 2025-01-01, expect: {} }", /expect something/],
  ["- { name: a, run: x, expect: { status: failed } }", /no fixed date/],
  ["cases: []", /no case/],
])("a set that could not fail, or could drift, is refused: %#", async (text, message) => {
  await writeFiles(dir, { "bad/set.yaml": text });
  await expect(loadGoldenSet(join(dir, "bad"))).rejects.toThrow(message);
});

const TEAM = `
import { defineSkill, defineTeam, z } from "bureau";
const say = defineSkill({
  name: "say", version: "1.0.0", effect: "none", description: "",
  input: z.object({ as: z.string().default("") }), output: z.object({ text: z.string() }),
  run({ as }, ctx) {
    ctx.setConfidence(as === "unsure" ? 0.1 : 1);
    return { text: as === "broken" ? 1 : "# " + ctx.today + "\\n" + ctx.deps };
  },
});
export default defineTeam({
  name: "golden", knowledge: false, timeZone: "Asia/Shanghai", skills: [say],
  setup: { sayer: ({ secrets }) => secrets.WORD },
  roles: { sayer: { serves: ["say"], secrets: ["WORD"], onFailure: { retries: 0 } } },
  workflows: { talk: { steps: { say: { skill: "say", input: "\${input}", minConfidence: 0.5 } }, output: "\${steps.say}" } },
  policies: [{ name: "weekdays", require: [{ time: { zone: "Asia/Shanghai", days: ["mon", "tue", "wed", "thu", "fri"] } }] }],
});`;

const CASES = `
- { name: renders, run: talk, expect: { output: { text: { $file: said.md } } } }
- { name: approved, run: talk, input: { as: unsure }, reviews: [approve], expect: { status: succeeded, steps: { say: { source: person } } } }
- { name: "wrong <&> value", run: talk, expect: { output: { text: other } } }
- { name: broken, run: talk, input: { as: broken }, expect: { status: succeeded } }
- { name: unsure, run: talk, input: { as: unsure }, expect: { status: succeeded } }
- { name: sunday, run: talk, now: 2020-03-01, expect: { refused: true, error: { details: { rule: "policies.weekdays[0]" } } } }
`;

test("eval plays cases at their fixed time, sorts failures, keeps evidence and exits 1", async () => {
  await writeFiles(dir, {
    "team/bureau.config.ts": TEAM,
    "team/golden/settings.yaml": "now: 2020-03-02T23:30:00Z",
    "team/golden/setup.ts": 'export default () => ({ env: { WORD: "hello" } });',
    "team/golden/said.md": "# 2020-03-03  \r\nhello\r\n",
    "team/golden/talk.yaml": CASES,
  });
  const { code, json } = await bureau(["eval", "--config", join(dir, "team"), "--json"]);
  expect(json.cases.map(({ name, kind }) => [name, kind])).toEqual([
    ["renders", undefined],
    ["approved", undefined],
    ["wrong <&> value", "wrong_value"],
    ["broken", "schema"],
    ["unsure", "low_confidence"],
    ["sunday", undefined],
  ]);
  expect([code, json.passed, json.failed]).toEqual([1, 3, 3]);
  expect(JSON.parse(readFileSync(json.cases[4].evidence, "utf8")).actual.steps.say).toMatchObject({
    input: { as: "unsure" },
    confidence: { value: 0.1 },
  });
  const junit = readFileSync(json.junit, "utf8");
  expect(junit).toContain('<testsuites tests="6" failures="3"');
  expect(junit).toContain('name="wrong &#60;&#38;&#62; value"');
});
