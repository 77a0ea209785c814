import { describe, expect, test } from "vitest";
import { z } from "zod";
import { LIMITS } from "../../contracts/values/limits.js";
import { Office, skill, teamOf } from "./harness.js";

const HOUR = 3_600_000;

const team = await teamOf({
  skills: [
    skill("read"),
    skill("save", { effect: "idempotent", output: z.object({ id: z.number() }) }),
    skill("pay", { effect: "once", output: z.object({ receipt: z.string() }) }),
    skill("hasty"),
  ],
  roles: {
    clerk: { serves: ["read", "save", "pay"] },
    temp: { serves: ["hasty"], onFailure: { retries: 1, backoff: "10s", then: "fail" } },
  },
  workflows: {
    patient: { steps: { a: { skill: "hasty", onFailure: { retries: 3 } } } },
    sure: { steps: { a: { skill: "read", minConfidence: 0.8 } }, output: "${steps.a}" },
    "pay-surely": { steps: { a: { skill: "pay", minConfidence: 0.8 } }, output: "${steps.a}" },
  },
});

const start = (workflow: string) => new Office(team).submit(workflow, { n: 1 });

/** Fails every attempt, and returns the pauses between them. */
function failThroughout(run: ReturnType<typeof start>, step = "$") {
  const pauses = [];
  for (run.fail(step); run.step(step).status === "backoff"; run.fail(step)) {
    pauses.push(run.office.nextWake() - run.office.now);
    run.office.advance(pauses.at(-1) ?? 0);
  }
  return pauses;
}

describe("retries", () => {
  test.each(["read", "save"])("%s is tried twice more, at growing intervals, and then waits for a person", (name) => {
    const run = start(name);
    const [first = 0, second = 0, ...more] = failThroughout(run);
    expect(more).toEqual([]);
    expect(first).toBeGreaterThanOrEqual(1500);
    expect(second / first).toBeCloseTo(2);
    expect(run.status).toBe("needs_human_review");
    expect(run.view("reviewer").reviews).toMatchObject([
      {
        reason: "failed",
        input: { n: 1 },
        source: { skill: `${name}@1.0.0`, role: "clerk" },
        errors: Array(3).fill({ code: "DOWN" }),
      },
    ]);
  });

  test("every attempt has the same key, and another run has another", () => {
    const run = start("save");
    const first = run.task("$");
    run.fail("$");
    run.office.advance(2000);
    expect(run.task("$")).toMatchObject({ try: 2, idempotencyKey: first?.idempotencyKey });
    expect(run.office.submit("save", { n: 1 }).task("$")?.idempotencyKey).not.toBe(first?.idempotencyKey);
  });

  test("the role sets the policy, and a step overrides only what it names", () => {
    const ofRole = start("hasty");
    expect(failThroughout(ofRole)).toHaveLength(1);
    expect(ofRole.view()).toMatchObject({ status: "failed", error: { code: "DOWN" } });
    const ofStep = start("patient");
    const pauses = failThroughout(ofStep, "a");
    expect(pauses).toHaveLength(3);
    expect(pauses[0]).toBeGreaterThanOrEqual(10_000);
    expect(ofStep.view().error).toMatchObject({ code: "DOWN", details: { step: "a" } });
  });

  test("an error that no retry can mend fails the run at once, and says nothing against the skill", () => {
    const run = start("read");
    run.fail("$", { code: "NO_SUCH_ORDER", retryable: false });
    expect(run.view()).toMatchObject({ status: "failed", error: { code: "NO_SUCH_ORDER" } });
    expect(run.events("attempt.failed")).toMatchObject([{ data: { tripsBreaker: false } }]);
  });

  test("a time-out and an output that breaks its contract are retried, and count against the skill", () => {
    const run = start("save");
    run.worker("$").timeOut();
    run.office.advance(2000);
    run.succeed("$", { id: "seven" });
    expect(run.events("attempt.failed").map(({ data }) => data)).toMatchObject([
      { code: "TIMEOUT", tripsBreaker: true },
      { code: "OUTPUT_INVALID", tripsBreaker: true },
    ]);
    expect(run.step("$").status).toBe("backoff");
  });

  test("a repeated result records nothing", () => {
    const run = start("save");
    const worker = run.worker("$");
    worker.fail();
    const { n } = run.state;
    expect([worker.fail(), worker.claim(), run.state.n]).toEqual(["drop", "drop", n]);
  });

  test("a full queue defers a task without spending a retry", () => {
    const run = start("read");
    for (let attempt = 1; attempt <= 10; attempt++) {
      run.office.execute(run.id, { type: "defer", data: { step: "$", attempt, reason: "queue_full" } });
      expect(run.view().waitingFor).toMatchObject([{ for: "queue", role: "clerk" }]);
      run.office.advance(30_000);
    }
    expect(failThroughout(run)).toHaveLength(2);
  });
});

describe("claims", () => {
  test("a second copy of a claimed task does no work", () => {
    const run = start("save");
    const worker = run.worker("$");
    expect(run.pull("$", { taskSeq: 2 }).claim()).toBe("drop");
    expect(worker.claim()).toBe("proceed");
    worker.succeed({ id: 1 });
    expect(run.pull("$", { delivery: 2 }).claim()).toBe("drop");
    expect(run.events("attempt.claimed")).toHaveLength(1);
  });

  test("a redelivery takes the task over, spends no retry, and tells the first worker to stop", () => {
    const run = start("save");
    const first = run.worker("$");
    expect(run.pull("$", { delivery: 2 }).claim()).toBe("proceed");
    expect([first.claim(), first.fail()]).toEqual(["superseded", "superseded"]);
    expect(run.step("$")).toMatchObject({ spent: 0, losses: 1 });
    expect(run.events("attempt.failed")).toEqual([]);
  });

  test("a silent worker's task is sent out again", () => {
    const run = start("save");
    run.worker("$");
    run.office.advance(20_000);
    expect(run.task("$")).toMatchObject({ attempt: 2, try: 1 });
  });

  test("only a none task may report without a claim", () => {
    const results = ["read", "save", "pay"].map((name) => {
      const run = start(name);
      run.pull("$").succeed({ id: 1, receipt: "r" });
      return run.status;
    });
    expect(results).toEqual(["succeeded", "running", "running"]);
  });

  test("a task that keeps losing its worker ends as a dead letter, with one alert", () => {
    const office = new Office(team);
    const run = office.submit("patient");
    const answers = Array.from({ length: LIMITS.workerLosses + 1 }, (_, at) =>
      run.pull("a", { delivery: at + 1 }).claim(),
    );
    expect(answers).toEqual([...Array(LIMITS.workerLosses).fill("proceed"), "drop"]);
    expect(run.view()).toMatchObject({ status: "failed", error: { code: "DEAD_LETTER", retryable: true } });
    expect(office.alerts).toMatchObject([{ kind: "dead_letter" }]);
    expect(run.retry().queued).toEqual(["a"]);
  });
});

describe("a once skill", () => {
  const doubts = {
    "its task is delivered again": (run) => expect(run.pull("$", { delivery: 2 }).claim()).toBe("drop"),
    "its worker stays silent": (run) => run.office.advance(20_000),
    "it times out": (run) => run.worker("$").timeOut(),
    "it throws an error that it did not expect": (run) => run.fail("$", {}, false),
    "its output breaks the contract": (run) => run.succeed("$", { receipt: 7 }),
  } satisfies Record<string, (run: ReturnType<typeof start>) => unknown>;

  function inDoubt(cause: (run: ReturnType<typeof start>) => unknown = doubts["it times out"]) {
    const run = start("pay");
    run.worker("$");
    cause(run);
    return run;
  }

  test.each(Object.entries(doubts))("waits for a person when %s", (_, cause) => {
    const run = inDoubt(cause);
    run.office.advance(100 * HOUR);
    expect(run.view("reviewer").reviews).toMatchObject([{ reason: "unknown_outcome" }]);
    expect(run.events("call.allowed")).toHaveLength(1);
  });

  test("a person says that it happened, and may give its output", () => {
    const [approved, corrected] = [inDoubt(), inDoubt()];
    approved.review("approve");
    corrected.review("correct", { output: { receipt: "r1" } });
    expect(approved.view()).toMatchObject({ status: "succeeded", output: null });
    expect(corrected.view()).toMatchObject({ status: "succeeded", output: { receipt: "r1" } });
  });

  test("a person says that it did not happen, and has it run or fail", () => {
    const [retried, rejected] = [inDoubt(), inDoubt()];
    retried.review("retry");
    rejected.review("reject");
    expect(retried.queued).toEqual(["$"]);
    expect(rejected.view().error?.code).toBe("REVIEW_REJECTED");
  });

  test("a worker that was only taken for lost keeps its claim, unless a person has answered or it timed out", () => {
    const redelivered = doubts["its task is delivered again"];
    const [alive, answered, timedOut] = [inDoubt(redelivered), inDoubt(redelivered), inDoubt()];
    const workers = [alive, answered, timedOut].map((run) => run.worker("$"));
    answered.review("retry");
    expect(alive.pull("$", { delivery: 3 }).claim()).toBe("drop");
    expect(workers.map((worker) => worker.claim())).toEqual(["proceed", "drop", "drop"]);
    expect(alive.view()).toMatchObject({ status: "running", reviews: [] });
  });

  test("a late success settles the doubt", () => {
    const run = inDoubt();
    run.succeed("$", { receipt: "late" });
    expect(run.view()).toMatchObject({ status: "succeeded", output: { receipt: "late" }, reviews: [] });
  });

  test("a late success stops the repeat that a person asked for, if that has not started", () => {
    const run = inDoubt();
    const late = run.worker("$");
    run.review("retry");
    const repeat = run.pull("$", { taskSeq: 2 });
    late.succeed({ receipt: "late" });
    expect([repeat.claim(), run.status]).toEqual(["drop", "succeeded"]);
    expect(run.office.alerts).toMatchObject([{ kind: "late_success" }]);
  });

  test("the reviewer is told when it may still be running", () => {
    const told = Object.values(doubts).map((cause) => inDoubt(cause).view("reviewer").reviews[0]);
    expect(told.map(({ mayStillRun }) => mayStillRun)).toEqual([true, true, true, undefined, undefined]);
    expect(told.map(({ message }) => /may still be running/.test(message))).toEqual([true, true, true, false, false]);
  });

  test.each([
    ["The bank hung up.", "The bank hung up. Approve"],
    ["The bank hung up", "The bank hung up. Approve"],
    ["银行无响应。", "银行无响应。 Approve"],
  ])("the reviewer reads the error %s with one full stop", (message, told) => {
    const [review] = inDoubt((run) => run.fail("$", { message }, false)).view("reviewer").reviews;
    expect(review.message).toContain(`may not have happened: ${told}`);
  });

  const sequels = {
    "the repeat has started": (run) => [run.review("retry"), run.worker("$")],
    "the repeat has succeeded": (run) => [run.review("retry"), run.succeed("$", { receipt: "second" })],
    "a person has approved": (run) => run.review("approve"),
    "a person has rejected": (run) => run.review("reject"),
  };

  test.each(Object.entries(sequels))("a success that comes when %s is recorded once, with an alert", (_, sequel) => {
    const run = inDoubt(doubts["its worker stays silent"]);
    const late = run.worker("$");
    sequel(run);
    const { status, output } = run.view();
    for (const _repeat of [1, 2]) late.succeed({ receipt: "first" });
    expect(run.events().filter(({ sealed }) => sealed?.payload?.output?.receipt === "first")).toHaveLength(1);
    expect(run.office.alerts.filter(({ kind }) => kind === "late_success")).toHaveLength(1);
    expect(run.view()).toMatchObject({ status, ...(output !== undefined && { output }) });
  });

  test("a success that is only reported again raises nothing", () => {
    const run = inDoubt();
    run.review("retry");
    const second = run.worker("$");
    for (const _repeat of [1, 2]) second.succeed({ receipt: "second" });
    expect([run.events("attempt.succeededLate"), run.office.alerts]).toEqual([[], []]);
  });

  test("its own error is a known failure, which only a person retries", () => {
    const run = start("pay");
    run.fail("$");
    expect(run.view("reviewer").reviews).toMatchObject([{ reason: "failed" }]);
  });
});

describe("confidence", () => {
  test("an answer below the minimum is tried once more, and then shown to a person", () => {
    const run = start("sure");
    run.succeed("a", { guess: 1 }, 0.5);
    run.office.advance(2000);
    run.succeed("a", { guess: 2 }, 0.79);
    expect(run.events("attempt.failed")).toMatchObject(
      Array(2).fill({ data: { code: "LOW_CONFIDENCE", tripsBreaker: false } }),
    );
    expect(run.view("reviewer").reviews).toMatchObject([{ reason: "low_confidence", candidate: { guess: 2 } }]);
    run.review("approve");
    expect(run.view().output).toEqual({ guess: 2 });
  });

  test("the minimum itself passes, and an unstated confidence does not", () => {
    const [met, unstated] = [start("sure"), start("sure")];
    met.succeed("a", {}, 0.8);
    unstated.succeed("a", {});
    expect([met.status, unstated.step("a").status]).toEqual(["succeeded", "backoff"]);
  });

  test("a once skill that answered in doubt has acted, so it cannot be retried", () => {
    const run = start("pay-surely");
    run.succeed("a", { receipt: "r" }, 0.1);
    expect(() => run.review("retry")).toThrow(expect.objectContaining({ code: "REVIEW_ACTION_INVALID" }));
    run.review("reject");
    expect(run.retry().queued).toEqual([]);
  });
});
