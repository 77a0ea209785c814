import fc from "fast-check";
import { assert, expect, test } from "vitest";
import { chainFault, EMPTY_CHAIN } from "../../audit/chain.js";
import { ScheduleReplay } from "../../audit/schedule-replay.js";
import type { Case } from "./harness.js";
import type { SimulatedSchedule } from "./simulated-schedule.js";
import { Simulation, simulatedTeam, snapshot, TICK_MS } from "./simulation.js";

// For a longer search: SIMULATION_RUNS=5000 SIMULATION_SEED=2 npx vitest run tests/engine/simulation
const numRuns = Number(process.env.SIMULATION_RUNS ?? 160);
const seed = Number(process.env.SIMULATION_SEED ?? 1);

const workflows = fc.array(fc.constantFrom("purchase", "letter", "errand", "agent"), { minLength: 1, maxLength: 3 });
const choices = fc.array(fc.noBias(fc.nat(1_000_000)), { maxLength: 4000, size: "max" });

/** An effect may happen again only after it was undone. */
function repeatedEffects({ ledger }: Simulation) {
  return [...ledger].filter(([, history]) => !/^(\+-)*\+?$/.test(history));
}

function checkRun(world: Simulation, run: Case) {
  const events = run.events();
  expect(events.filter(({ type }) => /^run\.(succeeded|failed|cancelled)$/.test(type))).toHaveLength(1);
  expect([...run.state.open, ...run.state.awaited]).toEqual([]);
  expect(run.state.places ?? []).toEqual([]);
  expect(snapshot(world.office.replayed(run.id))).toBe(snapshot(run.state));
  expect(events.flatMap((event, at) => chainFault(event, events[at - 1] ?? EMPTY_CHAIN) ?? [])).toEqual([]);

  // A scheduled run has no caller that waits over NATS.
  const told = world.outcomes.filter(({ runId, durationMs }) => runId === run.id && durationMs !== undefined);
  expect(new Set(told.map(({ status }) => status))).toEqual(new Set(run.state.start.schedule ? [] : [run.status]));

  const stoppedAt = run.events("run.stopping")[0]?.n ?? Infinity;
  const lateClaims = run.events("attempt.claimed").filter(({ n }) => n > stoppedAt);
  expect(lateClaims.map(({ data }) => data.step).filter((step) => !step.endsWith("!undo"))).toEqual([]);
}

/** Each payment stands if its run succeeded. Otherwise it is refunded, or the outcome owns up to it. */
function checkPayments(world: Simulation, run: Case) {
  const { inDoubt = [], notUndone = [] } = run.view();
  for (const { id, target } of run.state.steps.values()) {
    if (target !== "pay@1.0.0" || run.state.retriedAs) continue;
    const stands = world.ledger.get(world.lineOf(run.state, id))?.endsWith("+") ?? false;
    if (![...inDoubt, ...notUndone].includes(id)) expect([id, stands]).toEqual([id, run.status === "succeeded"]);
  }
}

/** The webhook has taken the final outcome unless that was given up on, and an id never names two outcomes. */
function checkDelivery({ posted }: Simulation, run: Case) {
  const { webhook, status, seq } = run.view();
  const taken = posted.filter(({ id }) => id === webhook.id).map(({ outcome }) => `${outcome.status} ${outcome.seq}`);
  expect(taken.filter((each) => each !== `${status} ${seq}`)).toEqual([]);
  if (webhook.status === "abandoned") return;
  expect(webhook.status).toBe("delivered");
  expect(taken).not.toEqual([]);
}

/** No timer fires early, a signal counts once however often it is sent or its run retried, and none is lost. */
function checkWaits(run: Case) {
  const dueTimes = new Map();
  for (const { type, at, data } of run.events()) {
    if (type === "step.waiting") dueTimes.set(data.step, data.until);
    if (type === "step.woke" || data.source === "timer" || (type === "step.failed" && data.code === "SIGNAL_TIMEOUT"))
      expect(at).toBeGreaterThanOrEqual(dueTimes.get(data.step) ?? 0);
  }
  const { signals, steps } = run.state;
  expect(new Set(signals.map(({ key }) => key)).size).toBe(signals.length);
  for (const { id, answer } of [...steps.values()].filter(({ kind, answer }) => kind === "waitFor" && answer))
    expect(signals.filter(({ takenBy }) => takenBy === id).map(({ value }) => value)).toEqual([answer.output]);
  const timedOut = run
    .events("step.failed")
    .find(({ data }) => data.code === "SIGNAL_TIMEOUT" && dueTimes.has(data.step));
  expect(run.events("signal.received").filter(({ n }) => n < timedOut?.n)).toEqual([]);
}

/** Each tick is fired or skipped, once and not before its time. Each firing has one run, and each decision replays. */
function checkSchedule({ chain, commits, deployed, runs, next }: SimulatedSchedule) {
  const events = commits.flat();
  let due = deployed.since + TICK_MS;
  for (const { type, data, at } of events) {
    if (type !== "schedule.skipped" && (type !== "schedule.fired" || data.by)) continue;
    const { from = data.tick, to = data.tick, count = 1 } = data;
    expect([from, to, to <= at]).toEqual([due, due + (count - 1) * TICK_MS, true]);
    due = to + TICK_MS;
  }
  expect(next).toBe(due);
  const fired = events.flatMap(({ type, data }) => (type === "schedule.fired" ? `${data.tick} ${data.run}` : []));
  expect(runs.map(({ id, start }) => `${start.schedule.tick} ${id}`).sort()).toEqual(fired.sort());
  const replay = new ScheduleReplay(chain, () => simulatedTeam.manifest);
  expect([commits.flatMap((commit) => replay.add(commit) ?? []), replay.notReplayed]).toEqual([[], 0]);
}

/** Checks that many histories, and gives all that happened in them. */
function tryHistories(mixes: typeof workflows, count: number, as?: string) {
  const seen = new Set<string>();
  const holds = fc.property(mixes, choices, (names, storm) => {
    const world = new Simulation(storm);
    world.play(names, as);
    for (const fault of world.met) seen.add(fault);
    expect(repeatedEffects(world)).toEqual([]);
    if (world.schedule) checkSchedule(world.schedule);
    for (const { type, data } of world.schedule?.commits.flat() ?? [])
      seen.add(data.reason ?? (data.by ? `${type} by hand` : type));
    for (const run of world.cases) {
      checkRun(world, run);
      checkPayments(world, run);
      checkWaits(run);
      if (as === "hooked") checkDelivery(world, run);
      for (const { type, data } of run.events())
        seen.add(type).add(data.reason ?? data.source ?? (data.carrier && "handed over"));
    }
  });
  fc.assert(holds, { seed, numRuns: count, endOnFailure: true });
  return seen;
}

test("whatever fails, or is lost, repeated or reordered, each run ends once, acts once, and replays", {
  timeout: numRuns * 2000,
}, () => {
  const seen = tryHistories(workflows, numRuns);

  // Or else the storm was too mild to prove anything.
  expect([...seen]).toEqual(
    expect.arrayContaining([
      ...["run.succeeded", "run.failed", "run.cancelled", "attempt.lost", "attempt.released", "call.repeated"],
      ...["step.settledLate", "outcome.resent", "draft.frozen", "unknown_outcome", "diverged", "reused", "breaker"],
      ...[
        "handed over",
        "deadline.extended",
        "task withdrawn",
        "version_missing",
        "group stored",
        "group refused",
        "taken over",
        "commit unacknowledged",
      ],
      ...["power cut of the broker", "power cut of all", "power cut during a write"],
      ...["cut off", "deaf", "mute", "frozen"].flatMap((ailment) => [`gateway ${ailment}`, `worker ${ailment}`]),
      ...["gateway clock ahead", "gateway clock back", "every clock ahead", "every clock back"],
      ...["gateway disk full", "broker disk full"],
    ]),
  );
});

test("through the same faults, no more runs are at work under a key than its max, and each gets its turn", {
  timeout: numRuns * 2000,
}, () => {
  const crowds = fc.array(fc.constantFrom("booth", "lobby", "tour"), { minLength: 2, maxLength: 4 });
  expect([...tryHistories(crowds, Math.ceil(numRuns / 3))]).toEqual(
    expect.arrayContaining(["booth full", "lobby full", "turn given while behind", "run.cancelled", "run.retried"]),
  );
});

test("through the same faults, each outcome reaches its client's webhook or is given up on the record", {
  timeout: numRuns * 2000,
}, () => {
  expect([...tryHistories(workflows, Math.ceil(numRuns / 5), "hooked")]).toEqual(
    expect.arrayContaining(["webhook.delivered", "webhook.failed", "webhook.abandoned", "superseded"]),
  );
});

test("through the same faults, timers, signals, loops and code that waits each do their part once", {
  timeout: numRuns * 2000,
}, () => {
  const patient = fc.array(fc.constantFrom("parcel", "waiter"), { minLength: 1, maxLength: 3 });
  expect([...tryHistories(patient, Math.ceil(numRuns / 3))]).toEqual(
    expect.arrayContaining([
      "timer",
      "signal",
      "step.woke",
      "step.skipped",
      "attempt.released",
      "reused",
      "run.succeeded",
    ]),
  );
});

test("through the same faults, each tick starts one run or is skipped on the record, and runs do not overlap", {
  timeout: numRuns * 2000,
}, () => {
  const schedules = fc.constantFrom("skip", "wait", "all", "allow").map((name) => ["agent", `rounds.${name}`]);
  expect([...tryHistories(schedules, Math.ceil(numRuns / 8))]).toEqual(
    expect.arrayContaining([
      ...[
        "schedule.fired",
        "schedule.fired by hand",
        "missed",
        "overlap",
        "schedule.resumed by hand",
        "overlap allowed",
      ],
      ...[
        "crash between a firing and its run",
        "tick lost to the other gateway",
        "tick decided by a clock that is off",
      ],
      ...["every clock ahead", "every clock back", "power cut of all", "run.retried"],
    ]),
  );
});

test("a power cut repeats an effect when writes are not synced, and not in the same history when they are", () => {
  const repeats = ([names, storm]: [string[], number[]], fsync: "always" | "interval") => {
    const world = new Simulation(storm, fsync);
    world.play(names);
    return world.met.has("power cut of all") && repeatedEffects(world).length > 0;
  };
  const history = fc
    .sample(fc.tuple(workflows, choices), { seed, numRuns: 200 })
    .find((each) => repeats(each, "interval"));
  assert(history, "no history repeats an effect");
  expect(repeats(history, "always")).toBe(false);
});
