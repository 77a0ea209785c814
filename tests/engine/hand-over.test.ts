import { describe, expect, test } from "vitest";
import { Office, skill, teamOf, type Worker } from "./harness.js";

const chain = (...skills: string[]) => ({
  steps: Object.fromEntries(skills.map((name, at) => [`s${at}`, { skill: name, needs: at > 0 ? [`s${at - 1}`] : [] }])),
});
const team = await teamOf({
  skills: [skill("read"), skill("save", { effect: "idempotent" }), skill("pay", { effect: "once" }), skill("far")],
  roles: { clerk: { serves: ["read", "save", "pay"] }, other: { serves: ["far"] } },
  workflows: {
    saving: chain("read", "save", "save"),
    resaving: chain("save", "save"),
    paying: chain("read", "pay"),
    apart: chain("read", "far"),
    forking: { steps: { ...chain("read", "save").steps, side: { skill: "save", needs: ["s0"] } } },
  },
});

function begun(workflow: string) {
  const run = new Office(team).submit(workflow);
  return { run, first: run.pull("s0") };
}

function handed(workflow: string) {
  const { run, first } = begun(workflow);
  return { run, first, rider: first.succeedForNext() as Worker };
}

describe("the reply to a result", () => {
  test("hands over each next task of the role, claimed in the same decision", () => {
    const { run, rider } = handed("saving");
    expect([run.queued, run.step("s1").status, rider.claim()]).toEqual([[], "claimed", "proceed"]);
    expect(rider.succeedForNext()?.succeedForNext()).toBeUndefined();
    expect([run.status, run.office.chains.get(run.id)?.length]).toEqual(["succeeded", 4]);
    expect(run.events("attempt.claimed").map(({ data }) => data.carrier)).toEqual(["s0", "s0"]);
  });

  test("hands over one task of several, and none of another role, of a paused one, or unasked", () => {
    expect(handed("forking").run.queued).toEqual(["side"]);
    expect(handed("apart").run.queued).toEqual(["s1"]);
    expect(begun("saving").first.succeedForNext({ asks: false })).toBeUndefined();
    const { run, first } = begun("saving");
    run.office.paused.add("clerk");
    expect([first.succeedForNext(), run.step("s1").status]).toEqual([undefined, "held"]);
  });

  test("hands nothing to a worker whose queue message another has, or whose queue was lost", () => {
    const overtaken = begun("saving");
    overtaken.run.pull("s0", { delivery: 2 }).claim();
    const orphan = begun("saving");
    orphan.first.claim();
    orphan.run.office.execute(orphan.run.id, { type: "lose-queue", data: {} });
    for (const { run, first } of [overtaken, orphan])
      expect([first.succeedForNext(), run.queued]).toEqual([undefined, ["s1"]]);
  });

  test("hands the same task again when repeated, unless the run or the policy has changed", () => {
    const { run, first } = handed("paying");
    const { n } = run.state;
    expect([first.succeedForNext({ asks: false })?.holder.step, run.state.n]).toEqual(["s1", n]);
    expect(run.pull("s0", { taskSeq: 2 }).succeedForNext()).toBeUndefined();
    run.office.clients.set("admin", null);
    expect([first.succeedForNext(), run.view().error?.code]).toEqual([undefined, "PERMISSION_DENIED"]);

    const cancelled = handed("paying");
    cancelled.run.cancel();
    expect(cancelled.first.succeedForNext()).toBeUndefined();
  });
});

describe("a task that was handed over", () => {
  test("goes to the queue, at no retry, when its carrier is delivered again", () => {
    const { run, rider } = handed("saving");
    const last = rider.succeedForNext();
    expect([run.pull("s0", { delivery: 2 }).claim(), run.queued, last?.claim()]).toEqual(["drop", ["s2"], "drop"]);
    expect(run.task("s2")).toMatchObject({ attempt: 2, try: 1, losses: 1 });
    for (const delivery of [1, 2, 3, 4]) run.pull("s2", { taskSeq: 2, delivery }).claim();
    expect([run.view().error?.code, run.events("attempt.lost").length]).toEqual(["DEAD_LETTER", 4]);
  });

  test("goes to a person instead if it is once, until its worker is heard from", () => {
    const { run, first } = handed("paying");
    expect(run.pull("s0", { delivery: 2 }).claim()).toBe("drop");
    expect([run.step("s1").review?.reason, run.queued]).toEqual(["unknown_outcome", []]);
    const rider = first.succeedForNext({ asks: false });
    expect([run.status, rider?.succeed(), run.status]).toEqual(["running", "drop", "succeeded"]);
  });

  test("is not taken away by a second copy of its carrier, and nobody else acks its message", () => {
    const { run, first } = begun("resaving");
    const holder = run.pull("s0", { delivery: 2 });
    holder.claim();
    expect(holder.succeedForNext()?.holder.step).toBe("s1");
    expect(run.pull("s0", { taskSeq: 2, delivery: 3 }).claim()).toBe("drop");
    expect([run.step("s1").status, run.step("s1").losses]).toEqual(["claimed", 0]);
    const { n } = run.state;
    const told = [first.claim(), first.succeed(), first.fail(), first.defer(), first.call("far").instruction];
    expect([new Set(told), run.state.n]).toEqual([new Set(["superseded"]), n]);
  });

  test("is freed within seconds of its worker's death, if its queue was lost before the first result", () => {
    const { run, first } = begun("saving");
    run.office.execute(run.id, { type: "lose-queue", data: {} });
    const rider = first.succeedForNext();
    expect(run.pull("s0", { taskSeq: 2 }).claim(true)).toBe("drop");
    run.office.advance(9000);
    expect(rider?.claim()).toBe("proceed");
    run.office.advance(9000);
    expect(run.queued).toEqual([]);
    run.office.advance(1000);
    expect(run.task("s1")).toMatchObject({ attempt: 2, try: 1, losses: 1 });
  });

  test("is handed back by its own worker alone, and leaves no doubt", () => {
    const { run, rider } = handed("paying");
    expect([run.pull("s1").defer(), rider.defer(), run.queued]).toEqual(["superseded", "drop", ["s1"]]);
    expect(run.step("s1")).toMatchObject({ spent: 0, losses: 0 });
    run.cancel();
    expect(run.view().inDoubt).toBeUndefined();
  });
});

describe("a claim that only checks", () => {
  test("writes nothing for the first delivery of a none task, and still meets a cancel or a revocation", () => {
    const { run, first } = begun("saving");
    const { n } = run.state;
    expect([first.claim(true), run.state.n]).toEqual(["proceed", n]);
    run.office.clients.set("admin", null);
    expect([first.claim(true), run.status]).toEqual(["drop", "failed"]);
    const cancelled = begun("saving");
    cancelled.run.cancel();
    expect(cancelled.first.claim(true)).toBe("drop");
  });

  test("still counts toward a dead letter", () => {
    const { run, first } = begun("saving");
    first.claim(true);
    const told = [2, 3, 4, 5].map((delivery) => run.pull("s0", { delivery }).claim());
    expect([told, run.view().error?.code]).toEqual([["proceed", "proceed", "proceed", "drop"], "DEAD_LETTER"]);
  });

  test("is recorded for a later delivery, and for a task with an effect", () => {
    const { run } = begun("saving");
    const again = run.pull("s0", { delivery: 2 });
    again.claim(true);
    again.succeed();
    run.pull("s1").claim(true);
    expect(run.events("attempt.claimed").map(({ data }) => data.step)).toEqual(["s0", "s1"]);
  });
});
