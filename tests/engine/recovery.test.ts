import { describe, expect, test } from "vitest";
import { RunReplay } from "../../audit/replay.js";
import { applyControl, doubtOf, emptyControl } from "../../engine/control.js";
import { runIdOf } from "../../engine/run/run.js";
import { Case, Office, skill, teamOf } from "./harness.js";

const team = await teamOf({
  skills: [
    skill("read", { timeout: "1h" }),
    skill("pay", { effect: "once", timeout: "1h" }),
    skill("lead", { timeout: "1h" }),
  ],
  roles: {
    clerk: { serves: ["read", "pay"], onFailure: { retries: 0, then: "fail" } },
    lead: { serves: ["lead"], calls: ["read"] },
  },
  workflows: { order: { steps: { look: { skill: "read" }, pay: { skill: "pay", needs: ["look"] } } } },
});

function recover(office: Office, vanished: string[] = []) {
  const state = emptyControl();
  const data = { by: "gateway", cause: "lost_tail", until: office.now, vanished } as const;
  applyControl(state, { type: "log.recovered", data }, office.now);
  office.questions.doubt = (...about) => doubtOf(state, ...about);
  office.now += 1;
}

function divergencesOf({ office, id }: Case) {
  const replay = new RunReplay(id, () => team.manifest);
  return (office.chains.get(id) ?? []).flatMap((events) => replay.add(events) ?? []);
}

const reasonOf = (run: Case) => run.view("reviewer").reviews[0]?.reason;

describe("after a log was restored or cut", () => {
  test("a claim that comes before any sweep is refused, and a person is asked", () => {
    const run = new Office(team).submit("pay");
    const worker = run.pull("$");
    recover(run.office);
    expect(worker.claim()).toBe("drop");
    expect(reasonOf(run)).toBe("unknown_outcome");
    run.review("retry");
    run.succeed("$");
    expect([run.status, run.events("run.restored").length]).toEqual(["succeeded", 1]);
    expect(divergencesOf(run)).toEqual([]);
  });

  test.each([
    ["was still queued", -5, "unknown_outcome"],
    ["came later", 1, undefined],
  ])("a submission that %s", (_, offset, reason) => {
    const office = new Office(team);
    const acceptedAt = office.now + offset;
    recover(office);
    const payload = { key: "k", input: {}, labels: {}, attributes: {}, seed: "s" };
    office.execute("r", { type: "submit", data: { workflow: "order", client: "admin", acceptedAt }, payload });
    const run = new Case(office, "r");
    run.succeed("look");
    expect(reasonOf(run)).toBe(reason);
    expect(divergencesOf(run)).toEqual([]);
  });

  test("the key of a run that vanished does not repeat its effect", () => {
    const office = new Office(team);
    recover(office, [runIdOf("admin", "lost")]);
    expect(reasonOf(office.submit("pay", {}, { key: "lost" }))).toBe("unknown_outcome");
    expect(office.submit("pay", {}, { key: "new" }).status).toBe("running");
  });

  test("the retry of an earlier run is doubted too, since the lost system may have made it", () => {
    const failed = new Office(team).submit("order");
    failed.fail("look");
    recover(failed.office);
    const run = failed.retry();
    run.succeed("look");
    expect(reasonOf(run)).toBe("unknown_outcome");
  });

  test("a second recovery doubts what a person allowed after the first", () => {
    const run = new Office(team).submit("pay");
    recover(run.office);
    run.office.tick();
    run.review("retry");
    recover(run.office);
    run.office.tick();
    expect(reasonOf(run)).toBe("unknown_outcome");
  });
});

describe("after the task queues were lost", () => {
  function claimed(name: string) {
    const run = new Office(team).submit(name);
    const worker = run.pull("$");
    worker.claim();
    run.office.execute(run.id, { type: "lose-queue", data: {} });
    return { run, worker };
  }

  test("a dead worker's task goes on within seconds, and not at its time-out", () => {
    const [read, pay] = [claimed("read").run, claimed("pay").run];
    for (const { office } of [read, pay]) office.advance(10_000);
    expect(read.step("$")).toMatchObject({ status: "queued", dispatch: { attempt: 2 } });
    expect(reasonOf(pay)).toBe("unknown_outcome");
  });

  test("so does one that was claimed too late for that, once the refilled queue's copy is pulled", () => {
    const run = new Office(team).submit("pay");
    const worker = run.pull("$");
    run.office.execute(run.id, { type: "lose-queue", data: {} });
    expect([worker.claim(), run.pull("$", { taskSeq: 2 }).claim()]).toEqual(["proceed", "drop"]);
    run.office.advance(10_000);
    expect([reasonOf(run), divergencesOf(run)]).toEqual(["unknown_outcome", []]);
  });

  test("so does one that awaits a child, which may take weeks, but not while its worker is heard from", () => {
    const { run, worker } = claimed("lead");
    worker.call("read");
    for (let second = 0; second < 30; second++) {
      run.office.advance(1000);
      expect(worker.claim()).toBe("proceed");
    }
    run.office.advance(10_000);
    expect(run.step("$")).toMatchObject({ status: "queued", openChildren: 1, dispatch: { attempt: 2 } });
    expect(divergencesOf(run)).toEqual([]);
  });

  test("a worker that is heard from keeps its task", () => {
    const { run, worker } = claimed("pay");
    for (let second = 0; second < 60; second++) {
      run.office.advance(1000);
      expect(worker.claim()).toBe("proceed");
    }
    expect(run.events("attempt.lost")).toEqual([]);
    expect(run.events("attempt.renewed")).toHaveLength(11);
    run.office.advance(10_000);
    expect(reasonOf(run)).toBe("unknown_outcome");
    expect(divergencesOf(run)).toEqual([]);
  });
});
