import { expect, test } from "vitest";
import { Office, skill, teamOf } from "./harness.js";

const team = await teamOf({
  skills: [
    skill("agent"),
    skill("rash", { effect: "once" }),
    skill("read"),
    skill("pay", { effect: "once" }),
    skill("secret"),
    ...["book", "free"].map((name) => skill(name, { effect: "idempotent" })),
  ],
  roles: {
    agent: { serves: ["agent", "rash"], calls: ["read", "pay", "gated", "trip"] },
    reader: { serves: ["read", "secret"], onFailure: { retries: 0, then: "fail" } },
    payer: { serves: ["pay", "book", "free"], onFailure: { retries: 0 } },
  },
  workflows: {
    gated: { steps: { gate: { review: {} } }, output: "${steps.gate.approved}" },
    trip: {
      steps: {
        room: { skill: "book", compensate: { skill: "free" } },
        seat: { skill: "book", needs: ["room"], compensate: { skill: "free" } },
        visa: { skill: "read", needs: ["seat"] },
      },
    },
  },
});

function begin(name = "agent") {
  const run = new Office(team).submit(name);
  return { run, agent: run.worker("$") };
}

/** Fails the parent's attempt, and returns the worker of its next one. */
function nextAttempt({ run, agent }: ReturnType<typeof begin>) {
  agent.fail();
  run.office.advance(5000);
  return run.worker("$");
}

test("a call is a child step, asked about until it answers, and a second equal call is another", () => {
  const { run, agent } = begin();
  const { child, result } = agent.call("read", { q: 1 });
  agent.call("read", { q: 1 });
  expect([result, run.queued]).toEqual([undefined, [child]]);
  run.succeed(child, { a: 1 });
  expect(agent.call("read", { q: 1 }).result).toEqual({ success: true, output: { a: 1 } });
  expect(agent.call("read", { q: 1 }, { occurrence: 1 }).result).toBeUndefined();
  expect(run.queued).toHaveLength(1);
});

test("a parent's lease stands still while it waits", () => {
  const { run, agent } = begin();
  const { child } = agent.call("read");
  run.office.advance(600_000);
  run.succeed(child);
  run.office.advance(5000);
  expect([agent.succeed(), run.status, run.step("$").losses]).toEqual(["drop", "succeeded", 0]);
});

test("a retried parent gets the recorded answer of a once call", () => {
  const begun = begin();
  begun.run.succeed(begun.agent.call("pay", { n: 5 }).child, { receipt: 1 });
  expect(nextAttempt(begun).call("pay", { n: 5 }).result).toEqual({ success: true, output: { receipt: 1 } });
  expect(begun.run.queued).toEqual([]);
});

test("a retry that pays differently waits for a person, and its parent is released meanwhile", () => {
  const begun = begin();
  const { run } = begun;
  run.succeed(begun.agent.call("pay", { n: 5 }).child);
  const { instruction, child } = nextAttempt(begun).call("pay", { n: 6 });
  expect([instruction, run.step("$").status, run.queued]).toEqual(["drop", "released", []]);
  expect(run.view().reviews).toMatchObject([{ reason: "diverged" }]);
  run.review("approve");
  expect(run.queued).toEqual(["$", child]);
});

test("a retry that repeats its earlier payment may go on to a new one", () => {
  const begun = begin();
  begun.run.succeed(begun.agent.call("pay", { n: 5 }).child);
  const second = nextAttempt(begun);
  second.call("pay", { n: 5 });
  const { child } = second.call("pay", { n: 6 });
  expect(begun.run.queued).toEqual([child]);
});

test("a linked run knows the calls of the run that it retries", () => {
  const { run, agent } = begin();
  run.succeed(agent.call("pay", { n: 5 }).child, { receipt: 1 });
  agent.fail({ retryable: false });
  const retry = run.retry();
  retry.worker("$").call("pay", { n: 6 });
  expect(retry.view().reviews).toMatchObject([{ reason: "diverged" }]);
  retry.review("reject");
  expect(retry.worker("$").call("pay", { n: 5 }).result).toEqual({ success: true, output: { receipt: 1 } });
});

test("a linked run does not reuse a call whose grant has gone", async () => {
  const { run, agent } = begin();
  run.succeed(agent.call("read").child);
  agent.fail({ retryable: false });
  run.office.deploy(
    await teamOf({ ...team.definition, roles: { ...team.definition.roles, agent: { serves: ["agent"] } } }),
  );
  expect(run.retry().worker("$").call("read").result).toMatchObject({ error: { code: "PERMISSION_DENIED" } });
});

test("a call that a person refused is asked about again in a linked run", () => {
  const begun = begin();
  const { run } = begun;
  run.succeed(begun.agent.call("pay", { n: 5 }).child);
  nextAttempt(begun).call("pay", { n: 6 });
  run.review("reject");
  run.fail("$", { retryable: false });
  const retry = run.retry();
  retry.worker("$").call("pay", { n: 6 });
  expect(retry.view().reviews).toMatchObject([{ reason: "diverged" }]);
});

test("a parent whose child workflow needs a person is sent out again, without spending a retry", () => {
  const { run, agent } = begin();
  expect(agent.call("gated").instruction).toBe("drop");
  run.review("approve");
  expect(run.task("$")?.try).toBe(1);
  expect(run.worker("$").call("gated").result).toEqual({ success: true, output: true });
});

test("a child's failure goes to its caller, which may handle it", () => {
  const { run, agent } = begin();
  run.fail(agent.call("read").child);
  expect(agent.call("read").result).toMatchObject({ success: false, error: { code: "DOWN", retryable: false } });
  agent.succeed();
  expect(run.status).toBe("succeeded");
});

test.each([
  ["agent", "secret", "PERMISSION_DENIED"],
  ["rash", "read", "PERMISSION_DENIED"],
  ["agent", "nothing", "WORKFLOW_NOT_FOUND"],
])("%s calling %s is refused with %s", (caller, target, code) => {
  const { run, agent } = begin(caller);
  for (const wait of [true, false])
    expect(agent.call(target, { wait }, { wait }).result).toMatchObject({ success: false, error: { code } });
  expect(run.queued).toEqual([]);
});

test("a notification returns at once, is sent once for all attempts, and outlives the run", () => {
  const begun = begin();
  const { run } = begun;
  const { child, result } = begun.agent.call("pay", {}, { wait: false });
  expect(result).toEqual({ success: true, output: null });
  const second = nextAttempt(begun);
  second.call("pay", {}, { wait: false });
  second.succeed();
  expect([run.status, run.queued]).toEqual(["succeeded", [child]]);
  run.fail(child, { retryable: false });
  expect([run.status, run.state.open.size]).toEqual(["succeeded", 0]);
});

test("after a cancel, the child is dropped and the parent can start nothing", () => {
  const { run, agent } = begin();
  const reader = run.worker(agent.call("read").child);
  run.cancel();
  expect([reader.claim(), agent.call("pay").instruction, run.state.steps.size]).toEqual(["drop", "drop", 2]);
});

/** The agent has called a workflow, which has booked two things. */
function halfBooked(options = {}) {
  const { run, agent } = begin();
  const { child: trip } = agent.call("trip", {}, options);
  run.succeed(`${trip}/room`);
  run.succeed(`${trip}/seat`);
  return { run, agent, visa: `${trip}/visa`, seat: `${trip}/seat!undo`, room: `${trip}/room!undo` };
}

test("a called workflow that fails is undone, newest first, before its caller can catch the error", () => {
  const { run, agent, visa, seat, room } = halfBooked();
  run.fail(visa, { code: "NO_VISA" });
  for (const undoing of [seat, room]) {
    run.office.advance(120_000);
    expect([run.queued, agent.call("trip").result]).toEqual([[undoing], undefined]);
    run.succeed(undoing);
  }
  expect(agent.call("trip").result).toMatchObject({ success: false, error: { code: "NO_VISA" } });
  agent.succeed();
  expect([run.status, run.queued, run.step("$").losses]).toEqual(["succeeded", [], 0]);
  expect(run.office.replayed(run.id)).toEqual(run.state);
});

test("a called workflow that its caller leaves unfinished is undone", () => {
  const { run, agent, seat, room } = halfBooked();
  agent.succeed();
  expect([run.status, run.queued]).toEqual(["succeeded", [seat]]);
  run.succeed(seat);
  run.succeed(room);
  expect(run.state.open.size).toBe(0);
});

test.each(["cancel", "deadline"])("a %s does not break off the undoing of a called workflow", (cause) => {
  const { run, visa, seat, room } = halfBooked();
  run.fail(visa);
  if (cause === "cancel") run.office.execute(run.id, { type: "cancel", data: { by: "admin" } });
  else run.office.advance(3_700_000);
  expect(run.queued).toEqual([seat]);
  run.succeed(seat);
  run.succeed(room);
  expect([run.status, run.view().effectsThatStay]).toEqual([cause === "cancel" ? "cancelled" : "failed", undefined]);
});

test("an undoing that waits for a person frees the caller, and one that fails is named in the outcome", () => {
  const { run, visa, seat, room } = halfBooked();
  run.fail(visa);
  run.fail(seat, { retryable: true });
  expect(run.step("$").status).toBe("released");
  run.review("reject");
  run.succeed(room);
  run.succeed("$");
  expect([run.status, run.view().notUndone]).toEqual(["succeeded", [seat.replace("!undo", "")]]);
});

test("a call in a record of 0.1.0 fails at once, as it did", () => {
  const { run, agent, visa } = halfBooked({ undoesItself: false });
  run.fail(visa);
  expect([agent.call("trip").result?.success, run.queued]).toEqual([false, []]);
});
