import { expect, test } from "vitest";
import { seal } from "../../audit/chain.js";
import { describeReplay, replayLines } from "../../cli/audit/replay.js";
import { deploySchedules, schedulesOf } from "../../engine/schedules/schedule.js";
import { decideSchedule, NEW_SCHEDULE, stateAfter } from "../../engine/schedules/ticks.js";
import { skill, teamOf } from "../engine/harness.js";
import { Ledger } from "./records.js";

const START = Date.parse("2025-01-01T00:00Z");
const HOUR_MS = 3_600_000;
const TICK = { type: "tick", data: {} };
const BUSY = { lastRun: { id: "run", isOpen: true } };

const team = await teamOf({
  skills: [skill("send")],
  roles: { clerk: { serves: ["*"] } },
  workflows: {
    report: { schedule: [{ name: "hourly", cron: "0 * * * *", as: "admin" }], steps: { send: { skill: "send" } } },
  },
});

/** A schedule's chain, in the hands of someone who holds the key. `told` is what the decision really rests on. */
function record() {
  const ledger = new Ledger();
  const schedule = schedulesOf(team.manifest).get("report.hourly");
  const deployed = deploySchedules(team.manifest, {}, START)["report.hourly"];
  let state = NEW_SCHEDULE;
  const at = (hours, command = TICK, answers = {}, { told = {}, alter = (_decided) => {} } = {}) => {
    const facts = { schedule, deployed, state, team: team.hash, now: START + hours * HOUR_MS, ...answers };
    const decided = {
      ...decideSchedule(facts, command),
      events: decideSchedule({ ...facts, ...told }, command).events,
    };
    alter(decided);
    ledger.push(
      seal(decided.events, { ...ledger.sealing("schedule:report:hourly"), at: facts.now, basis: decided.basis }),
    );
    state = stateAfter(decided.events);
  };
  const replay = (options = {}) => {
    ledger.checkpoint();
    const lines = async function* () {
      yield ledger.export({ attached: [{ hash: team.hash, manifest: team.manifest }], ...options });
    };
    return replayLines(lines(), { keys: [ledger.signer.key] }, {});
  };
  at(1);
  return { ledger, at, replay };
}

test("ticks, skips, pauses and triggers each follow from what their commits record", async () => {
  const { at, replay } = record();
  at(2, TICK, BUSY);
  at(5.5);
  at(5.6, { type: "pause", data: { by: "ann" }, payload: { reason: "stocktaking" } });
  at(6.5, { type: "trigger", data: { by: "ann", run: "other" } });
  at(7.5, { type: "resume", data: { by: "bo" } });
  at(9, TICK, { doubtUntil: START + 8.5 * HOUR_MS });
  const report = await replay();
  expect(report).toMatchObject({ ok: true, schedules: [{ name: "report.hourly", decisions: 7, notReplayed: 0 }] });
  expect(describeReplay(report)).toContain("and 7 of 1 schedule. Each follows");
});

test.each([
  [
    "a tick that fired twice",
    1.001,
    {},
    { told: { state: NEW_SCHEDULE } },
    "has schedule.fired, and its inputs lead to no more",
  ],
  [
    "a tick that fired early",
    1.5,
    {},
    { told: { now: START + 2 * HOUR_MS } },
    "has schedule.fired, and its inputs lead to no more",
  ],
  ["a skip that was not due", 2, {}, { told: BUSY }, "has schedule.skipped, and its inputs lead to schedule.fired"],
  [
    "a run that overlaps",
    2,
    BUSY,
    { told: { lastRun: undefined } },
    "has schedule.fired, and its inputs lead to schedule.skipped",
  ],
  [
    "a skip that is kept off the record",
    3.5,
    {},
    { alter: ({ events }) => events.shift() },
    "lead to schedule.skipped",
  ],
  ["a decision without its inputs", 2, {}, { alter: (decided) => delete decided.basis }, "lacks its inputs"],
])("%s is found, however well it is signed", async (_, hours, answers, forgery, message) => {
  const { at, replay } = record();
  at(hours, TICK, answers, forgery);
  at(4);
  const report = await replay();
  expect(report).toMatchObject({ ok: false, record: { ok: true } });
  expect(report.divergences).toEqual([{ schedule: "report.hourly", n: 3, message: expect.stringContaining(message) }]);
  expect(describeReplay(report)).toContain("schedule report.hourly, event 3: ");
});

test("a filtered export says which decisions it cannot replay, and a redacted one is refused", async () => {
  const { ledger, at, replay } = record();
  for (const hours of [2, 3, 4]) at(hours);
  await expect(replay({ redacted: true })).rejects.toMatchObject({ code: "EXPORT_REDACTED" });
  ledger.entries.splice(0, 2);
  const report = await replay({ only: ["schedule:report:hourly"], isShown: ([seq]) => seq > 2 });
  expect(report).toMatchObject({ ok: true, schedules: [{ decisions: 1, notReplayed: 1 }] });
  expect(describeReplay(report)).toContain("Not replayed: 1 decision of schedule report.hourly.");
});
