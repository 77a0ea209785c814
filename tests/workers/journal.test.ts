import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Delivery } from "../../bus/queues/puller.js";
import { retryCommandOf } from "../../engine/run/inheritance.js";
import { runIdOf, stepsIn } from "../../engine/run/run.js";
import { BureauError, defineSkill, z } from "../../index.js";
import { compileTeam } from "../../team/load.js";
import { createLogger } from "../../telemetry/log.js";
import { NO_TRACER } from "../../telemetry/tracing.js";
import { MemoryGateway } from "../../testkit/memory-gateway.js";
import { TaskRunner } from "../../workers/tasks/task-runner.js";
import { HOUR, interpret, programs, timelines } from "./programs.js";

// For a longer search, set these.
const SEED = Number(process.env.JOURNAL_SEED ?? 1);
const RUNS = Number(process.env.JOURNAL_RUNS ?? 25);
const QUIET_TURNS = 8;
const EFFECTS = { process: "idempotent", pay: "once", save: "idempotent", refuse: "once" };

const log = createLogger("test", "silent");
const never = () => new Promise(() => {});
const skill = (name, run) =>
  defineSkill({ name, version: "1.0.0", description: "", input: z.any(), output: z.any(), effect: EFFECTS[name], run });
const team = await compileTeam({
  definition: {
    name: "journal",
    knowledge: false,
    skills: Object.keys(EFFECTS).map((name) => skill(name, never)),
    roles: {
      author: { serves: ["process"], calls: ["pay", "save", "refuse"], onFailure: { retries: 0, then: "fail" } },
      tools: { serves: ["pay", "save", "refuse"], onFailure: { retries: 0, then: "fail" } },
    },
  },
});

/** Which worker gets the code's nth task. One that has not had it before runs it from its start. */
const WORKERS = { resumes: () => 0, restarts: (n) => n, alternates: (n) => n % 2 };

/** One run on the real engine and task runner. Each request takes the next of `faults`, if there is one. */
async function play(program, timeline, workerFor, { faults = [], failsOnce = false } = {}) {
  const executions = [];
  const ledger = [];
  const sent = [];
  const toolTasks = [];
  const workers = new Map();
  const counts = { tasks: 0, requests: 0, delayed: 0, activity: 0, deaths: 0 };
  let runId = runIdOf("admin", "key");
  const deliveries = [];
  const run = () => gateway.runs.get(runId);

  const code = skill("process", async (_input, ctx) => {
    const execution = { trace: [], waits: [], ctx };
    executions.push(execution);
    const output = await interpret(program, ctx, execution);
    execution.length = execution.trace.length;
    if (failsOnce && !run().start.retryOf) throw new BureauError("BROKEN", "");
    return output;
  });
  const tools = ["pay", "save", "refuse"].map((name) =>
    skill(name, (input) => {
      ledger.push(input);
      if (name === "refuse") throw new BureauError("REFUSED", "");
      return input.path;
    }),
  );
  const skills = new Map([code, ...tools].map((each) => [`${each.name}@1.0.0`, each]));
  const runnerOn = (link) => new TaskRunner({ gateway: link, skills, log, tracer: NO_TRACER });
  const deliver = (runner, task, count) =>
    runner.handle(new Delivery({ reply: `$JS.ACK.TASKS.test.${count}.1.1.0.0`, json: () => task }));
  const ask = (request) => gateway.ask(request).finally(() => counts.activity++);
  const delay = async (turns = 0) => {
    counts.delayed++;
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    counts.delayed--;
    counts.activity++;
  };

  function workerAt(place) {
    let isDead = false;
    const die = () => {
      isDead = true;
      counts.deaths++;
      workers.delete(place);
      const latest = deliveries.at(-1);
      if (latest.place === place) hand(latest.task, latest.count + 1);
    };
    const unreliably = async (request) => {
      if (isDead) return never();
      const { fault, turns } = faults[counts.requests++] ?? {};
      if (fault === "slow request") await delay(turns);
      if (fault === "late copy") void delay(turns).then(() => ask(request));
      if (fault === "lost reply") await Promise.race([ask(request), delay(turns)]).then(() => delay(turns));
      const reply = fault === "death before" ? undefined : ask(request);
      if (fault?.startsWith("death") && counts.deaths < 2 && !isDead) die();
      if (isDead) return never();
      const value = await (reply ?? ask(request));
      if (fault === "slow reply") await delay(turns);
      return isDead ? never() : value;
    };
    if (!workers.has(place)) workers.set(place, runnerOn({ ask: unreliably }));
    return workers.get(place);
  }

  function hand(message, count) {
    const task = structuredClone(message);
    const place = workerFor(counts.tasks++);
    deliveries.push({ task, count, place });
    queueMicrotask(() => deliver(workerAt(place), task, count));
  }

  const site = { environment: "development", region: null };
  const gateway = new MemoryGateway(team, Date.parse("2030-01-07"), site, async (task) => {
    if (task.skill.startsWith("process")) hand(task, 1);
    else toolTasks.push(task);
  });
  const toolRunner = runnerOn({ ask });
  const progress = () => counts.activity + executions.reduce((sum, { trace }) => sum + trace.length, 0);
  const open = () => stepsIn(run(), run().open);

  async function rest() {
    for (let quiet = 0; quiet < QUIET_TURNS; ) {
      const before = progress();
      await setImmediate();
      quiet = before === progress() && counts.delayed === 0 ? quiet + 1 : 0;
      if (counts.activity > 20_000) throw new Error("The worker never rests.");
    }
    expect(open().filter(({ review }) => review?.reason === "diverged").length, "calls that diverged").toBe(0);
    if (run().end || toolTasks.length > 0) return;
    expect(open()[0].status, "code that only waits").toBe("released");
    // Code is given each delivery's own `limits`, also when it resumes.
    const { trace, waits } = deliveries
      .flatMap(({ task }) => executions.filter(({ ctx }) => ctx.limits === task.limits))
      .at(-1);
    const kept = sent.filter(({ id }) => !trace.some(({ value }) => value?.id === id));
    const waiting = waits.filter(({ path, isAwaited }) => isAwaited && !trace.some((entry) => entry.path === path));
    const lost = kept.filter(({ signal, kind }) =>
      waiting.some((wait) => wait.signal === signal && (wait.kind ?? kind) === kind),
    );
    expect(lost, "signals that are awaited and not given").toEqual([]);
  }

  const acts = {
    async answer() {
      if (toolTasks.length === 0) return;
      toolTasks.sort((one, other) => one.input.path.localeCompare(other.input.path));
      await deliver(toolRunner, toolTasks.shift(), 1);
    },
    signal({ signal, kind }) {
      const value = { id: sent.length, signal, kind };
      sent.push(value);
      gateway.execute(runId, { type: "signal", data: { name: signal, by: "admin" }, payload: { value } });
    },
    review({ action }) {
      const { review } = open().find((step) => step.review) ?? {};
      if (review)
        gateway.execute(runId, { type: "review", data: { review: review.n, action, by: "reviewer" }, payload: {} });
    },
    async advance({ hours }) {
      const until = gateway.now + hours * HOUR;
      while (!run().end) {
        if (toolTasks.length > 0) await acts.answer();
        else if (!gateway.tick(until)) break;
        await rest();
      }
      gateway.now = until;
    },
  };

  const payload = { key: "key", input: {}, labels: {}, attributes: {}, seed: "seed" };
  gateway.execute(runId, { type: "submit", data: { workflow: "process", client: "admin" }, payload });
  await rest();
  for (const event of [...timeline, { op: "advance", hours: 1000 }]) {
    if (run().end) break;
    await acts[event.op](event);
    await rest();
  }
  if (failsOnce) {
    gateway.execute(runId, { type: "retry", data: { by: "admin" } });
    const command = retryCommandOf(run(), team.manifest);
    runId = run().retriedAs;
    gateway.execute(runId, command);
    await rest();
    await acts.advance({ hours: 1000 });
  }

  expect(run().end?.status).toBe("succeeded");
  const { trace, length } = executions.findLast((execution) => execution.length !== undefined);
  for (const execution of executions) {
    const shared = Math.min(execution.trace.length, length);
    expect(execution.trace.slice(0, shared), "the path of each execution").toEqual(trace.slice(0, shared));
  }
  const repeated = (values) => values.filter((value, n) => values.indexOf(value) !== n);
  expect(repeated(ledger.map(({ path }) => path)), "effects that were doubled").toEqual([]);
  expect(repeated(trace.flatMap(({ value }) => value?.id ?? [])), "signals that were given twice").toEqual([]);
  return { output: [...run().steps.values()][0].answer.output, trace: trace.slice(0, length), ledger };
}

const check = (...property) => fc.assert(fc.asyncProperty(...property), { seed: SEED, numRuns: RUNS });

test("code takes one path, whether it resumes, starts again or moves between workers", () =>
  check(programs, timelines, async (program, timeline) => {
    const resumed = await play(program, timeline, WORKERS.resumes);
    expect(await play(program, timeline, WORKERS.restarts)).toEqual(resumed);
    expect(await play(program, timeline, WORKERS.alternates)).toEqual(resumed);
  }));

const workers = fc.constantFrom(...Object.keys(WORKERS));
const mishap = fc.record(
  {
    fault: fc.constantFrom("slow request", "slow reply", "lost reply", "late copy", "death before", "death after"),
    turns: fc.integer({ min: 1, max: 12 }),
  },
  { noNullPrototype: true },
);
const mishaps = fc.array(fc.option(mishap, { freq: 2 }), { maxLength: 60, size: "max" });

test("it keeps to its path when requests go astray and workers die", () =>
  check(programs, timelines, workers, mishaps, async (program, timeline, name, faults) => {
    await play(program, timeline, WORKERS[name], { faults });
  }));

test("a retry of its run takes the same path", () =>
  check(programs, timelines, workers, async (program, timeline, name) => {
    // A retry makes a failed call again, and a failed wait too unless the code went on to another step.
    const unrefused = JSON.parse(JSON.stringify(program).replaceAll("refuse", "pay"));
    await play([...unrefused, { op: "call", skill: "save" }], timeline, WORKERS[name], { failsOnce: true });
  }));

const wait = (signal, terms) => ({ op: "waitFor", signal, kind: null, hours: 9, onTimeout: "continue", ...terms });
const send = (signal) => ({ op: "signal", signal, kind: 1 });
const race = (...parts) => ({ op: "race", parts });
const hour = { op: "sleep", hours: 1 };
const pay = { op: "call", skill: "pay" };
const again = { op: "again" };

describe.each(Object.keys(WORKERS))("code that %s", (name) => {
  const outputOf = async (program, timeline, terms) => (await play(program, timeline, WORKERS[name], terms)).output;
  const later = { op: "advance", hours: 1 };

  test("gives the signal of a wait that lost to one that was made during the race", async () => {
    const program = [{ op: "all", parts: [race(wait("a"), wait("b")), wait("b")] }];
    expect(await outputOf(program, [send("a"), send("b")])).toMatchObject([[{ id: 0 }, { id: 1 }]]);
  });

  test.each([
    ["its place", wait("a")],
    ["its signal", wait("a", { kind: 1 })],
  ])("gives the next signal to a wait that gave up %s and is awaited again", async (_, next) => {
    const program = [race(wait("a"), hour), hour, next, again];
    const output = await outputOf(program, [later, send("a"), later, send("a")]);
    expect(output).toMatchObject([null, null, { id: 0 }, { id: 1 }]);
  });

  test("asks no person when its worker died with only the later of two calls recorded", async () => {
    const faults = [null, { fault: "slow request", turns: 2 }, { fault: "death after" }];
    expect(await outputOf([{ op: "all", parts: [pay, pay] }], [], { faults })).toEqual([[".0.0", ".0.1"]]);
  });

  test.each([
    ["a wait", [race(again, pay), hour, pay]],
    ["another call", [race(again, { op: "loop", part: pay, times: 2 }), { op: "call", skill: "save" }]],
  ])("is given a reused call before %s that came after it", async (_, program) => {
    const { ledger } = await play(program, [], WORKERS[name], { failsOnce: true });
    expect(ledger).toHaveLength(program.includes(hour) ? 2 : 3);
  });
});
