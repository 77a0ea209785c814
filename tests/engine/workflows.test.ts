import { describe, expect, test } from "vitest";
import { z } from "zod";
import type { TeamDefinition } from "../../contracts/team/team.js";
import { LIMITS } from "../../contracts/values/limits.js";
import { queueWaitOf, wakeAt } from "../../engine/run/due-times.js";
import { Office, skill, teamOf } from "./harness.js";

const MINUTE = 60_000;
const work = (input: unknown = {}, terms = {}) => ({ skill: "work", input, ...terms });

const definition = {
  skills: [skill("work"), skill("typed", { output: z.object({ n: z.number(), note: z.string().optional() }) })],
  roles: { clerk: { serves: ["*"] } },
  workflows: {
    diamond: {
      steps: {
        first: work({ n: "${input.n + 1}" }),
        left: work({ text: "n is ${steps.first.n}" }),
        right: work({}, { needs: ["first"] }),
        join: work({ both: ["${steps.left}", "${steps.right}"] }),
      },
      output: "${steps.join}",
    },
    branch: {
      input: { big: "boolean" },
      steps: {
        extra: { skill: "typed", if: "input.big" },
        last: work({ n: "${steps.extra.n}", note: "${steps.extra.note}", skipped: "${steps.extra == null}" }),
      },
    },
    vague: { steps: { a: work({}, { if: "input.flag" }) } },
    each: {
      steps: { all: work({ item: "${item}", at: "${index}" }, { forEach: "input.items", concurrency: 2 }) },
      output: "${steps.all}",
    },
    child: {
      input: { n: "number", unit: { type: "string", default: "kg" } },
      steps: { inner: work("${input}") },
      output: "${steps.inner}",
      deadline: "5m",
    },
    parent: {
      steps: { sub: { workflow: "child", input: { n: "${input.n}" }, deadline: "30m" } },
      output: "${steps.sub}",
    },
    hurried: { steps: { a: work({}, { deadline: "1m" }) } },
    gated: { steps: { gate: { review: {} }, a: work({}, { needs: ["gate"] }) } },
    strict: { steps: { gate: { review: {} } }, deadline: "10m" },
  },
} satisfies Partial<TeamDefinition>;
const team = await teamOf(definition);
const start = (workflow: string, input = {}) => new Office(team).submit(workflow, input);

describe("steps", () => {
  test("start when what they read or need is done, and a join runs once", () => {
    const run = start("diamond", { n: 1 });
    expect([run.queued, run.task("first")?.input]).toEqual([["first"], { n: 2 }]);
    run.succeed("first", { n: 2 });
    expect([run.queued, run.task("left")?.input]).toEqual([["left", "right"], { text: "n is 2" }]);
    run.succeed("right", { side: "r" });
    expect(run.queued).toEqual(["left"]);
    run.succeed("left", { side: "l" });
    expect(run.task("join")?.input).toEqual({ both: [{ side: "l" }, { side: "r" }] });
    run.succeed("join", { done: true });
    expect(run.view()).toMatchObject({ status: "succeeded", output: { done: true } });
  });

  test("a failed branch stops the other, and the join never starts", () => {
    const run = start("diamond", { n: 1 });
    run.succeed("first", { n: 2 });
    const other = run.worker("right");
    run.fail("left", { retryable: false });
    expect([other.claim(), run.status, run.state.steps.has("join")]).toEqual(["drop", "failed", false]);
  });

  test("a false condition skips its step, which later steps see as null, and whose fields are left out", () => {
    const run = start("branch", { big: false });
    expect(run.step("extra").status).toBe("skipped");
    expect(run.task("last")?.input).toEqual({ skipped: true });
  });

  test("an optional field that is absent is left out", () => {
    const run = start("branch", { big: true });
    run.succeed("extra", { n: 3 });
    expect(run.task("last")?.input).toEqual({ n: 3, skipped: false });
  });

  test.each([[{ flag: "yes" }], [{}]])("a condition that gives neither true nor false fails the run: %j", (input) => {
    expect(start("vague", input).view().error?.code).toBe("EXPRESSION_FAILED");
  });

  test("a client's text is never read as an expression", () => {
    const run = start("each", { items: ["${client.name}"] });
    expect(run.task("all[0]")?.input).toEqual({ item: "${client.name}", at: 0 });
  });

  test("an input that breaks the workflow's contract is refused by field", () => {
    expect(start("branch", { big: "yes" }).view()).toMatchObject({
      refused: true,
      error: { code: "INPUT_INVALID", details: { fields: [{ field: "big" }] } },
    });
  });
});

describe("fan-out", () => {
  test("keeps to its concurrency, and answers in the order of the list", () => {
    const run = start("each", { items: ["a", "b", "c"] });
    expect(run.queued).toEqual(["all[0]", "all[1]"]);
    run.succeed("all[1]", { v: "b" });
    expect(run.queued).toEqual(["all[0]", "all[2]"]);
    run.succeed("all[2]", { v: "c" });
    run.succeed("all[0]", { v: "a" });
    expect(run.view().output).toEqual([{ v: "a" }, { v: "b" }, { v: "c" }]);
  });

  test("over an empty list gives an empty list", () => {
    expect(start("each", { items: [] }).view()).toMatchObject({ status: "succeeded", output: [] });
  });

  test("stops at a failed item, and names it", () => {
    const run = start("each", { items: [1, 2, 3] });
    run.fail("all[1]", { retryable: false });
    expect(run.view().error?.details).toEqual({ step: "all[1]" });
    expect([run.step("all[0]").status, run.state.steps.has("all[2]")]).toEqual(["cancelled", false]);
  });

  test.each([
    ["EXPRESSION_FAILED", "each", { items: "abc" }],
    ["FAN_OUT_TOO_WIDE", "each", { items: Array(LIMITS.fanOut + 1).fill(0) }],
  ])("is refused with %s before any item starts", (code, workflow, input) => {
    const run = start(workflow, input);
    expect(run.view()).toMatchObject({ refused: true, error: { code } });
    expect(run.events("call.allowed")).toEqual([]);
  });

  test("cannot multiply an input past the run's limit", () => {
    const run = start("each", { items: ["a", "b", "x".repeat(100)] });
    run.state.inputBytes = LIMITS.runInputBytes - 100;
    run.succeed("all[0]");
    expect(run.view().error).toMatchObject({ code: "PAYLOAD_TOO_LARGE", details: { step: "all[2]" } });
  });
});

describe("a child workflow", () => {
  test("gets its defaults, and gives its output", () => {
    const run = start("parent", { n: 4 });
    expect(run.task("sub/inner")?.input).toEqual({ n: 4, unit: "kg" });
    run.succeed("sub/inner", { ok: 1 });
    expect(run.view().output).toEqual({ ok: 1 });
  });

  test("keeps its own deadline when its step allows longer", () => {
    const run = start("parent", { n: 4 });
    run.office.advance(5 * MINUTE);
    expect(run.view().error?.code).toBe("DEADLINE_EXCEEDED");
  });

  test("nests no deeper than the limit", async () => {
    const level = (n: number) => ({ steps: { down: n < LIMITS.nesting ? { workflow: `level-${n + 1}` } : work() } });
    const workflows = Object.fromEntries(
      Array.from({ length: LIMITS.nesting + 1 }, (_, n) => [`level-${n}`, level(n)]),
    );
    const office = new Office(await teamOf({ ...definition, workflows }));
    expect(office.submit("level-0").view().error?.code).toBe("NESTED_TOO_DEEP");
    expect(office.submit("level-2").queued).toHaveLength(1);
  });
});

describe("deadlines", () => {
  test("a run that no worker takes ends after an hour, and says what it waited for", () => {
    const run = start("work");
    run.office.advance(60 * MINUTE - 1);
    expect(run.view().waitingFor).toMatchObject([{ for: "worker", role: "clerk" }]);
    run.office.advance(1);
    expect(run.view().error).toMatchObject({
      code: "DEADLINE_EXCEEDED",
      message: expect.stringContaining("role clerk"),
    });
  });

  test("a step has its own", () => {
    const run = start("hurried");
    run.office.advance(MINUTE);
    expect(run.view().error).toMatchObject({ code: "DEADLINE_EXCEEDED", details: { step: "a" } });
  });

  test("the default stands still during a review, and goes on from where it stood", () => {
    const run = start("gated");
    run.office.advance(1000 * MINUTE);
    run.review("approve");
    expect(run.office.nextWake() - run.office.now).toBe(60 * MINUTE);
  });

  test.each([
    ["paused", "paused", "clerk"],
    ["breaker", "openBreakers", "work@1.0.0"],
  ] as const)("the default stands still while a task waits as %s, which spends no retry", (reason, holds, name) => {
    const run = start("work");
    run.office.advance(10 * MINUTE);
    run.office[holds].add(name);
    expect(run.pull("$").claim()).toBe("drop");
    run.office.advance(1000 * MINUTE);
    run.office.tick();
    expect(run.view().waitingFor).toMatchObject([{ for: reason }]);
    run.office[holds].clear();
    run.office.tick();
    expect([run.task("$")?.try, run.office.nextWake() - run.office.now]).toEqual([1, 50 * MINUTE]);
  });

  test("a workflow's own never stands still", () => {
    const run = start("strict");
    run.office.advance(10 * MINUTE);
    expect(run.view()).toMatchObject({ error: { code: "DEADLINE_EXCEEDED" }, reviews: [] });
  });

  test("a run that waits for room in a queue need only be woken for its deadline", () => {
    const run = start("work");
    run.office.execute(run.id, { type: "defer", data: { step: "$", attempt: 1, reason: "queue_full" } });
    expect(queueWaitOf(run.state)).toEqual({ role: "clerk", at: wakeAt(run.state) });
    expect(wakeAt(run.state, { forQueues: false })).toBe(run.office.now + 60 * MINUTE);
  });
});

test("a run keeps its definition across a deploy", async () => {
  const office = new Office(team);
  const run = office.submit("gated");
  office.deploy(await teamOf({ ...definition, workflows: { gated: { steps: { gate: { review: {} } } } } }));
  const later = office.submit("gated");
  for (const each of [run, later]) each.review("approve");
  expect([run.queued, later.status]).toEqual([["a"], "succeeded"]);
});

test("a key names one run, and refuses another body", () => {
  const office = new Office(team);
  const run = office.submit("work", { a: 1, b: 2 }, { key: "k" });
  const { n } = run.state;
  expect(office.submit("work", { b: 2, a: 1 }, { key: "k" }).state.n).toBe(n);
  expect(() => office.submit("work", { a: 2 }, { key: "k" })).toThrow(/another body/);
});
