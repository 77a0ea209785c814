import { describe, expect, test } from "vitest";
import type { TeamDefinition } from "../../contracts/team/team.js";
import { type Case, Office, skill, teamOf } from "./harness.js";

const undoable = (name: string, terms = {}) => ({
  skill: name,
  compensate: { skill: "undo", input: { what: "${output.id}" } },
  ...terms,
});

const definition = {
  skills: [
    skill("read"),
    skill("hold", { effect: "idempotent" }),
    skill("pay", { effect: "once" }),
    skill("refund", { effect: "once", timeout: "2h" }),
    skill("undo", { effect: "idempotent" }),
  ],
  roles: { clerk: { serves: ["*"] } },
  workflows: {
    trip: {
      steps: {
        room: undoable("hold"),
        fare: undoable("pay", { needs: ["room"] }),
        mail: { skill: "read", needs: ["fare"] },
      },
    },
    timed: { steps: { room: undoable("hold"), fare: undoable("pay", { needs: ["room"], deadline: "1s" }) } },
    doubtful: { steps: { fare: undoable("pay", { minConfidence: 0.9 }) } },
    group: { steps: { rooms: undoable("hold", { forEach: "[1, 2]" }), mail: { skill: "read", needs: ["rooms"] } } },
    outer: { steps: { sub: { workflow: "trip" } } },
    refundable: {
      steps: { fare: { skill: "pay", compensate: { skill: "refund" } }, mail: { skill: "read", needs: ["fare"] } },
    },
    order: {
      steps: {
        quote: { skill: "read" },
        pay: { skill: "pay", input: { total: "${steps.quote.total}" } },
        ship: { skill: "hold", needs: ["pay"] },
      },
    },
    both: { steps: { pay: { skill: "pay" }, other: { skill: "read" } } },
    rebooked: {
      steps: {
        room: undoable("hold"),
        pay: { skill: "pay", input: { room: "${steps.room.id}" } },
        mail: { skill: "read", needs: ["pay"] },
      },
    },
  },
} satisfies Partial<TeamDefinition>;
const team = await teamOf(definition);
const FATAL = { retryable: false };

/** A run whose named steps have succeeded, each with its own name as its id. */
function after(workflow: string, ...steps: string[]) {
  const run = new Office(team).submit(workflow, {}, { key: "first", submissionSeq: 1 });
  for (const step of steps) run.succeed(step, { id: step, total: 9 });
  return run;
}

/** Lets each compensation succeed, and returns what they were asked to undo. */
function undoAll(run: Case) {
  const undone = [];
  for (let [step, another] = run.queued; step; [step, another] = run.queued) {
    expect(another).toBeUndefined();
    undone.push(run.task(step)?.input);
    run.succeed(step);
  }
  return undone.map((input) => (input as { what: string }).what);
}

describe("compensation", () => {
  test.each([
    ["cancelled", (run: Case) => run.cancel()],
    ["failed", (run: Case) => run.fail("mail", FATAL)],
    ["failed", (run: Case) => run.office.advance(3_600_000)],
  ])("undoes finished steps one at a time, newest first, and only then is the run %s", (status, stop) => {
    const run = after("trip", "room", "fare");
    stop(run);
    expect(run.status).toBe("running");
    expect([undoAll(run), run.status]).toEqual([["fare", "room"], status]);
  });

  test("reaches into fan-outs and child workflows", () => {
    const [group, outer] = [after("group", "rooms[1]", "rooms[0]"), after("outer", "sub/room", "sub/fare")];
    for (const run of [group, outer]) run.cancel();
    expect([undoAll(group), undoAll(outer)]).toEqual([
      ["rooms[0]", "rooms[1]"],
      ["sub/fare", "sub/room"],
    ]);
  });

  test.each([
    ["trip", (run: Case) => run.cancel()],
    ["timed", (run: Case) => run.office.advance(1000)],
  ])("waits for a claimed step of %s, and undoes it first when it succeeds late", (workflow, stop) => {
    const run = after(workflow, "room");
    const payer = run.worker("fare");
    stop(run);
    expect([payer.claim(), run.queued]).toEqual(["drop", []]);
    expect(run.view().waitingFor).toMatchObject([{ for: "late_result", step: "fare" }]);
    payer.succeed({ id: "fare" });
    expect(undoAll(run)).toEqual(["fare", "room"]);
    expect(run.view().inDoubt).toBeUndefined();
  });

  test("leaves out a claimed step that says it failed", () => {
    const run = after("trip", "room");
    const payer = run.worker("fare");
    run.cancel();
    payer.fail();
    expect([undoAll(run), run.view().inDoubt]).toEqual([["room"], undefined]);
  });

  test("names a step that never answers, and still undoes it if it succeeds after the run's end", () => {
    const run = after("trip", "room");
    const payer = run.worker("fare");
    run.cancel();
    run.office.advance(20_000);
    expect(undoAll(run)).toEqual(["room"]);
    expect(run.view()).toMatchObject({ status: "cancelled", inDoubt: ["fare"] });
    expect(run.office.alerts).toMatchObject([{ kind: "compensation_failed" }]);
    payer.succeed({ id: "fare" });
    expect([undoAll(run), run.view().inDoubt, run.events("run.cancelled").length]).toEqual([["fare"], undefined, 1]);
  });

  test("undoes a step whose doubtful answer was rejected, since it has acted", () => {
    const run = after("doubtful");
    run.succeed("fare", { id: "fare" }, 0.2);
    run.review("reject");
    expect(undoAll(run)).toEqual(["fare"]);
  });

  test("that fails is named and alerted, and the earlier steps are still undone", () => {
    const run = after("trip", "room", "fare");
    run.cancel();
    run.fail("fare!undo", FATAL);
    expect(undoAll(run)).toEqual(["room"]);
    expect(run.view()).toMatchObject({ status: "cancelled", notUndone: ["fare"] });
    expect(run.office.alerts).toMatchObject([{ kind: "compensation_failed" }]);
  });
});

describe("cancel", () => {
  test("keeps a queued task from starting, and ignores a late result", () => {
    const run = after("both");
    const [queued, working] = [run.pull("pay"), run.worker("other")];
    run.cancel();
    const { n } = run.state;
    expect([queued.claim(), working.succeed(), run.state.n, run.status]).toEqual(["drop", "drop", n, "cancelled"]);
  });

  test("may be repeated, and is refused once the run has ended otherwise", () => {
    const [cancelled, succeeded] = [after("both"), after("both", "pay", "other")];
    cancelled.cancel();
    cancelled.cancel();
    expect(cancelled.events("run.cancelled")).toHaveLength(1);
    expect(() => succeeded.cancel()).toThrow(expect.objectContaining({ code: "RUN_FINISHED" }));
  });
});

describe("retrying a run", () => {
  function failedOrder() {
    const run = after("order", "quote", "pay");
    run.fail("ship", FATAL);
    return run;
  }

  test("reuses finished steps, a once step included, and keeps the keys, through several retries", () => {
    const run = failedOrder();
    const second = run.retry();
    second.fail("ship", FATAL);
    const third = second.retry();
    expect([third.queued, third.step("pay").source]).toEqual([["ship"], "reused"]);
    expect(third.task("ship")?.idempotencyKey).toBe(run.task("ship")?.idempotencyKey);
    third.succeed("ship");
    expect(third.view()).toMatchObject({ status: "succeeded", key: "first", retryOf: second.id });
    expect([run.view().retriedAs, third.state.submissionSeq]).toEqual([second.id, 1]);
  });

  test("twice starts one run, and only a failed run can be retried", () => {
    const run = failedOrder();
    expect(run.retry().id).toBe(run.retry().id);
    expect(run.office.runs.size).toBe(2);
    expect(() => run.retry().retry()).toThrow(expect.objectContaining({ code: "RUN_NOT_RETRYABLE" }));
  });

  test("does again what was undone, with a new key, and asks before a once step runs with a new input", () => {
    const run = after("rebooked", "room", "pay");
    run.fail("mail", FATAL);
    undoAll(run);
    const retry = run.retry();
    expect(retry.task("room")?.idempotencyKey).not.toBe(run.task("room")?.idempotencyKey);
    retry.succeed("room", { id: "another" });
    expect(retry.view().reviews).toMatchObject([{ step: "pay", reason: "diverged" }]);
  });

  test("asks about a once step that was under way when the run failed", () => {
    const run = after("both");
    run.worker("pay");
    run.fail("other", FATAL);
    expect(run.view().inDoubt).toEqual(["pay"]);
    const retry = run.retry();
    retry.fail("other", FATAL);
    expect(retry.retry().view().reviews).toMatchObject([{ step: "pay", reason: "unknown_outcome" }]);
  });

  test("leaves a step that succeeds late to the linked run, so that it is undone once at most", () => {
    const run = after("timed", "room");
    const payer = run.worker("fare");
    run.office.advance(20_000);
    undoAll(run);
    const retry = run.retry();
    payer.succeed({ id: "fare" });
    retry.succeed("room", { id: "room" });
    expect([run.queued, retry.step("fare").review?.reason]).toEqual([[], "unknown_outcome"]);
    retry.cancel();
    expect(retry.view().inDoubt).toEqual(["fare"]);
  });

  test("asks about a once compensation that was never heard from", () => {
    const run = after("refundable", "fare");
    run.fail("mail", FATAL);
    run.worker("fare!undo");
    run.office.advance(3_600_000);
    const retry = run.retry();
    retry.fail("mail", FATAL);
    expect(retry.view().reviews).toMatchObject([{ step: "fare!undo", reason: "unknown_outcome" }]);
  });

  test("asks before a once step runs under the new name that a deploy gave it", async () => {
    const run = failedOrder();
    const { quote, pay } = definition.workflows.order.steps;
    run.office.deploy(await teamOf({ ...definition, workflows: { order: { steps: { quote, charge: pay } } } }));
    expect(run.retry().view().reviews).toMatchObject([{ step: "charge", reason: "diverged" }]);
  });
});

describe("the effects that stay", () => {
  const staying = (run: Case) => run.view().effectsThatStay?.map(({ steps, certain }) => [...steps, certain]);

  test("are named before a cancel and in its outcome, with a step that was under way", () => {
    const run = after("order", "quote", "pay");
    expect(run.view().effectsThatStay).toEqual([
      { skill: "pay@1.0.0", description: "pay", steps: ["pay"], certain: true },
    ]);
    run.worker("ship");
    run.cancel();
    expect([run.status, staying(run)]).toEqual([
      "cancelled",
      [
        ["pay", true],
        ["ship", false],
      ],
    ]);
  });

  test("leave out what is undone, unless undoing it fails", () => {
    const run = after("trip", "room", "fare");
    expect(staying(run)).toBeUndefined();
    run.cancel();
    run.fail("fare!undo", FATAL);
    run.succeed("room!undo");
    expect(staying(run)).toEqual([["fare", true]]);
  });

  test("of a failed run are named by its retry too, until that succeeds", async () => {
    const run = after("both", "pay");
    run.fail("other", FATAL);
    const steps = { other: { skill: "read" }, pay: { skill: "pay", needs: ["other"] } };
    run.office.deploy(await teamOf({ ...definition, workflows: { both: { steps } } }));
    const retry = run.retry();
    expect([staying(run), staying(retry)]).toEqual([[["pay", true]], [["pay", true]]]);
    retry.succeed("other");
    expect([retry.status, staying(retry)]).toEqual(["succeeded", undefined]);
  });
});
