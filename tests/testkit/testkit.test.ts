import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BureauError, defineSkill, z } from "../../index.js";
import { editorSchemaOf, YAML_FILES } from "../../team/editor-schemas.js";
import { testSkill, testTeam } from "../../testkit/index.js";
import { ROOT } from "../support/system.js";

const Sum = z.object({ n: z.number() });
const plain = { version: "1.0.0", description: "", effect: "none", input: Sum, output: Sum };
const rate = defineSkill({ ...plain, name: "rate", run: ({ n }, ctx) => ({ n: n * ctx.deps.rate }) });
const quote = defineSkill({
  ...plain,
  name: "quote",
  run: async (input, ctx) => ({ n: (await ctx.call(rate, input)).n + 1 }),
});
const pay = defineSkill({ ...plain, name: "pay", effect: "once" });

const team = {
  name: "kit",
  knowledge: false,
  skills: [rate, quote, pay],
  setup: { rater: ({ secrets }) => ({ rate: Number(secrets.RATE) }) },
  roles: { rater: { serves: ["rate"] }, quoter: { serves: ["quote"], calls: ["rate"] }, payer: { serves: ["pay"] } },
  policies: [{ name: "daytime", skills: ["pay"], require: [{ time: { zone: "UTC", from: "09:00", to: "18:00" } }] }],
  workflows: {
    buy: {
      steps: {
        quote: { skill: "quote", input: "${input}" },
        approve: { review: { expiresAfter: "12h" }, input: "${steps.quote}" },
        pay: { skill: "pay", input: "${steps.approve.value}" },
      },
      output: "${steps.pay}",
    },
  },
};
const options = { now: "2030-01-07T10:00:00Z", secrets: { RATE: "2" }, standIns: { pay: (input) => input } };

test("a skill runs between its contracts, with the given dependencies", async () => {
  expect(await testSkill(rate, { n: 2 }, { deps: { rate: 3 } })).toMatchObject({ success: true, data: { n: 6 } });
  expect((await testSkill(rate, { n: "2" })).error.code).toBe("INPUT_INVALID");
  expect((await testSkill(rate, { n: 2 }, { deps: {} })).error.code).toBe("OUTPUT_INVALID");
});

test("a workflow runs with calls, a review and a stand-in", async () => {
  const kit = await testTeam(team, options);
  const { reviews } = await kit.run("buy", { n: 5 });
  expect((await kit.review(reviews[0].id, { action: "approve" })).output).toEqual({ n: 11 });
});

test("the fake clock drives retries, policies and expiry", async () => {
  let tries = 0;
  const flaky = (input) => {
    if (++tries < 3) throw new BureauError("DOWN", "", { retryable: true });
    return input;
  };
  const kit = await testTeam(team, { ...options, standIns: { ...options.standIns, rate: flaky } });
  const [first, second] = [await kit.run("buy", { n: 1 }), await kit.run("buy", { n: 1 })];
  expect(first.steps.find(({ target }) => target === "rate@1.0.0").attempts).toBe(3);
  await kit.advance("9h");
  expect((await kit.review(first.reviews[0].id, { action: "approve" })).error.details.rule).toBe("policies.daytime[0]");
  await kit.advance("4h");
  expect(kit.get(second.runId).error.code).toBe("REVIEW_EXPIRED");
});

test("a missing or misspelt stand-in is named", async () => {
  await expect(testTeam(team, { standIns: { pai: () => ({}) } })).rejects.toThrow(/pai/);
  expect((await (await testTeam(team, { now: options.now })).run("pay", { n: 1 })).error.code).toBe("STAND_IN_MISSING");
});

test("a team's folder brings its YAML files, which fit the editors' schemas", async () => {
  const dir = join(ROOT, "examples/starter");
  expect((await (await testTeam(dir)).run("welcome", { name: "Li" }, { as: "desk" })).output).toEqual({
    text: "Hello, Li.",
  });
  const fits = (kind, value) =>
    new Ajv({ strict: false, unicodeRegExp: true }).validate(editorSchemaOf(YAML_FILES[kind].schema), value);
  const read = (file) => parse(readFileSync(join(dir, file), "utf8"));
  expect([
    fits("roles", read("roles.yaml")),
    fits("clients", read("clients.yaml")),
    fits("workflow", read("workflows/welcome.yaml")),
  ]).toEqual([true, true, true]);
  expect(fits("roles", { clerk: { serve: [] } })).toBe(false);
});

test("the client's types come from the team", async () => {
  const args = [
    "--ignoreConfig",
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--types",
    "node",
    "tests/client/typed-client.ts",
  ];
  const { stdout } = await promisify(execFile)(join(ROOT, "node_modules/.bin/tsc"), args, { cwd: ROOT }).catch(
    (error) => error,
  );
  expect(stdout).toBe("");
});

test("runs of one concurrency key take turns, also when a skill starts them", async () => {
  const each = defineSkill({ ...plain, name: "each", run: (input, ctx) => ctx.call("gate", input) });
  const office = await testTeam({
    name: "turns",
    knowledge: false,
    skills: [each],
    roles: { caller: { serves: ["each"], calls: ["gate"] } },
    workflows: { gate: { concurrency: { key: "${input.n}" }, steps: { ask: { review: {} } }, output: { n: 1 } } },
  });
  const first = await office.run("gate", { n: 7 });
  const second = await office.run("each", { n: 7 });
  expect([first.status, second.waitingFor[0].for]).toEqual(["needs_human_review", "key"]);
  await office.review(first.reviews[0].id, { action: "approve" });
  const [{ id }] = office.get(second.runId).reviews;
  expect((await office.review(id, { action: "approve" })).output).toEqual({ n: 1 });
});
