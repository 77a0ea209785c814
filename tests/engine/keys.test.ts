import { expect, test } from "vitest";
import { redact } from "../../audit/chain.js";
import { RunReplay } from "../../audit/replay.js";
import { wakeAt } from "../../engine/run/due-times.js";
import { type Case, Office, skill, teamOf } from "./harness.js";

const who = { who: "${input.who}" };

function teamWith(max: number) {
  return teamOf({
    skills: [skill("book", { effect: "idempotent" }), ...["unbook", "check", "agent"].map((name) => skill(name))],
    roles: {
      clerk: { serves: ["book", "unbook", "check"], onFailure: { retries: 0, then: "fail" } },
      agent: { serves: ["agent"], calls: ["trip"] },
    },
    workflows: {
      trip: {
        concurrency: { key: "${input.who}", max },
        steps: { book: { skill: "book", compensate: { skill: "unbook" } }, check: { skill: "check", needs: ["book"] } },
      },
      note: { concurrency: { key: "${input.who}" }, deadline: "1d", steps: { book: { skill: "book" } } },
      holiday: { steps: { trip: { workflow: "trip", input: who }, last: { skill: "check", needs: ["trip"] } } },
      outing: { steps: { all: { workflow: "trip", forEach: "input.all", input: { who: "${item}" } } } },
    },
  });
}

const [team, wider] = await Promise.all([teamWith(1), teamWith(2)]);

/** Gives every turn that has come, and says which tasks each run then has in a queue. */
function queued(office: Office, ...runs: Case[]) {
  office.tick();
  return runs.map((run) => run.queued.join());
}

function finish(run: Case, prefix = "") {
  run.succeed(`${prefix}book`);
  run.succeed(`${prefix}check`);
}

test("runs of one key go in order, a number is its text, and other keys and workflows do not wait", () => {
  const office = new Office(team);
  const [first, second, third, other] = [7, "7", 7, 8].map((key) => office.submit("trip", { who: key }));
  const note = office.submit("note", { who: 7 });
  expect(queued(office, first, second, third, other, note)).toEqual(["book", "", "", "book", "book"]);
  expect(second.view().waitingFor).toMatchObject([{ step: "$", for: "key" }]);
  finish(first);
  expect(queued(office, second, third)).toEqual(["book", ""]);

  const replay = new RunReplay(second.id, () => team.manifest);
  expect(office.chains.get(second.id)?.map((commit) => replay.add(commit))).toEqual([undefined, undefined]);
});

test("waiting spends no default deadline, but does spend the workflow's own, and a cancel leaves the line", () => {
  const office = new Office(team);
  const [first, second, third] = [1, 2, 3].map(() => office.submit("trip", { who: "a" }));
  const [, note] = [1, 2].map(() => office.submit("note", { who: "a" }));
  office.paused.add("clerk");
  office.tick();
  expect([wakeAt(second.state), wakeAt(note.state)]).toEqual([undefined, office.now + 86_400_000]);
  office.advance(86_400_000);
  expect(note.view().error?.code).toBe("DEADLINE_EXCEEDED");
  second.cancel();
  office.paused.clear();
  expect(queued(office, first, third)).toEqual(["book", ""]);
  finish(first);
  expect([second.status, ...queued(office, third), wakeAt(third.state)]).toEqual([
    "cancelled",
    "book",
    office.now + 3_600_000,
  ]);
});

test("a failed run keeps its place until it is undone, and its retry joins at the back", () => {
  const office = new Office(team);
  const [first, second] = [1, 2].map(() => office.submit("trip", { who: "a" }));
  office.tick();
  first.succeed("book");
  first.fail("check");
  expect(queued(office, first, second)).toEqual(["book!undo", ""]);
  first.succeed("book!undo");
  expect(queued(office, first.retry(), second)).toEqual(["", "book"]);
});

test("a cancelled run keeps its place while a step of it may still act", () => {
  const office = new Office(team);
  const [first, second] = [1, 2].map(() => office.submit("note", { who: "a" }));
  office.tick();
  const worker = first.worker("book");
  first.cancel();
  expect(queued(office, second)).toEqual([""]);
  worker.succeed();
  expect([first.status, ...queued(office, second)]).toEqual(["cancelled", "book"]);
});

test("after a deploy changes max, nobody passes the limit that a run ahead or the run itself began with", () => {
  const office = new Office(team);
  const old = office.submit("trip", { who: "a" });
  office.deploy(wider);
  const later = [1, 2, 3].map(() => office.submit("trip", { who: "a" }));
  expect(queued(office, old, ...later)).toEqual(["book", "", "", ""]);
  finish(old);
  expect(queued(office, ...later)).toEqual(["book", "book", ""]);
});

test("a child workflow frees its key when it succeeds, and waits for it again to be undone", () => {
  const office = new Office(team);
  const [holiday, trip] = ["holiday", "trip"].map((name) => office.submit(name, { who: "a" }));
  expect(queued(office, holiday, trip)).toEqual(["trip/book", ""]);
  finish(holiday, "trip/");
  expect(queued(office, holiday, trip)).toEqual(["last", "book"]);
  holiday.fail("last");
  expect(queued(office, holiday)).toEqual([""]);
  finish(trip);
  expect(queued(office, holiday)).toEqual(["trip/book!undo"]);
});

test("a child that is yet to be undone gives way while its run waits for another key", () => {
  const office = new Office(team);
  const left = office.submit("outing", { all: ["a", "b"] });
  const right = office.submit("outing", { all: ["b", "a"] });
  office.tick();
  left.succeed("all[1]/book");
  finish(left, "all[0]/");
  expect(queued(office, right)).toEqual(["all[1]/book"]);
  left.cancel();
  expect(queued(office, left, right)).toEqual(["", "all[1]/book,all[0]/book"]);
  for (const item of ["all[0]/", "all[1]/"]) finish(right, item);
  for (const undo of ["all[0]/book!undo", "all[1]/book!undo"]) {
    expect(queued(office, left)).toEqual([undo]);
    left.succeed(undo);
  }
  expect([left.status, left.state.places]).toEqual(["cancelled", []]);
});

test("a skill that calls the workflow twice with one key gives up its slot, and gets both answers", () => {
  const office = new Office(team);
  const run = office.submit("agent");
  for (const occurrence of [0, 1]) {
    const { child } = run.worker("$").call("trip", { who: "a" }, { occurrence });
    expect(run.step("$").status).toBe("released");
    office.tick();
    finish(run, `${child}/`);
    for (let made = 0; made <= occurrence; made++)
      expect(run.worker("$").call("trip", { who: "a" }, { occurrence: made }).result?.success).toBe(true);
  }
});

test.each([{}, { who: null }, { who: ["secret"] }])("a key that cannot be made of %j refuses the run", (input) => {
  const { error, refused } = new Office(team).submit("trip", input).view();
  expect([refused, error?.code]).toEqual([true, "EXPRESSION_FAILED"]);
  expect(error?.message).toMatch(/^The concurrency key of trip cannot be made\..*input\.who/);
  expect(error?.message).not.toContain("secret");
});

test("a redacted record has nothing by which a key could be guessed", () => {
  const office = new Office(team);
  const run = office.submit("trip", { who: "a" });
  const key = run.state.places?.[0]?.key ?? "";
  office.tick();
  finish(run);
  expect(JSON.stringify(run.events())).toContain(key);
  expect(JSON.stringify(run.events().map(redact))).not.toContain(key);
});
