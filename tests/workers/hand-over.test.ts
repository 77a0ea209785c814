import { afterEach, expect, test, vi } from "vitest";
import { codedError } from "../../contracts/errors/errors.js";
import { createLogger } from "../../telemetry/log.js";
import { TaskRunner } from "../../workers/tasks/task-runner.js";
import { skill } from "../engine/harness.js";

const ACK_WAIT_MS = 5000;

afterEach(() => void vi.useRealTimers());

const taskOf = (step: string, terms = {}) => ({
  ...{ format: 1, step, skill: "job@1.0.0", effect: "none", timeoutMs: 600_000, dispatchedAt: Date.now() },
  ...{ input: {}, ...terms },
});

/** Takes one queue message against a stand-in gateway, and lists what was asked and what was run, in order. */
async function story(
  first: object,
  { count = 1, takesNext = true, answer = (_): object | undefined => undefined, run = (_): unknown => ({}) } = {},
) {
  const told: string[] = [];
  const ask = async (request) => {
    told.push(
      [request.op, request.step, request.next && "for next", request.checkOnly && "to check"].filter(Boolean).join(" "),
    );
    return answer(request) ?? { instruction: request.op === "claim" ? "proceed" : "drop" };
  };
  const job = skill("job", {
    run(_input, ctx) {
      told.push(`run ${ctx.step}`);
      return run(ctx);
    },
  });
  const runner = new TaskRunner({
    gateway: { ask },
    skills: new Map([["job@1.0.0", job]]),
    broker: { ackWaitMs: ACK_WAIT_MS, renew: async () => {} },
    log: createLogger("test", "silent"),
    takesNext: () => takesNext,
  } as never);
  const settlement = await runner.handle({ count, seq: 1, message: { json: () => first } } as never);
  return [...told, settlement];
}

const handing = (next: object) => (request) =>
  request.op === "result" && request.step === "a" ? { instruction: "drop", next } : undefined;
const stopClocks = () => vi.useFakeTimers({ toFake: ["Date", "performance"] });

test("a task that is handed over starts without a claim, and one whose code is lacking goes back", async () => {
  stopClocks();
  const start = ["run a", "result a for next"];
  expect(await story(taskOf("a"), { answer: handing(taskOf("b", { effect: "once" })) })).toEqual([
    ...start,
    "run b",
    "result b for next",
    "ack",
  ]);
  expect(await story(taskOf("a"), { answer: handing(taskOf("b", { skill: "job@2.0.0" })) })).toEqual([
    ...start,
    "defer b",
    "ack",
  ]);
});

test("a once task whose reply came late is claimed again, and does not start if that is refused", async () => {
  stopClocks();
  const answer = ({ op }) => {
    if (op === "claim") return { instruction: "drop", lapsed: true };
    vi.advanceTimersByTime(ACK_WAIT_MS + 1);
    return { instruction: "drop", next: taskOf("b", { effect: "once" }) };
  };
  expect(await story(taskOf("a"), { answer })).toEqual(["run a", "result a for next", "claim b", "ack"]);
});

test("a repeated result asks for no task, and takes the one that it is given", async () => {
  stopClocks();
  const answer = (request) => {
    if (request.next && request.step === "a") throw codedError("BROKER_UNAVAILABLE", "Nothing answered.");
    return handing(taskOf("b"))(request);
  };
  expect((await story(taskOf("a"), { answer })).slice(1, 4)).toEqual(["result a for next", "result a", "run b"]);
});

test("no task is asked for by a stopping worker, for a suspect, after a second, or while the skill still runs", async () => {
  stopClocks();
  const slow = () => {
    vi.advanceTimersByTime(1001);
    return {};
  };
  const stories = [
    await story(taskOf("a"), { takesNext: false }),
    await story(taskOf("a"), { count: 3 }),
    await story(taskOf("a", { losses: 2 })),
    await story(taskOf("a"), { run: slow }),
    await story(taskOf("a", { timeoutMs: 1 }), { run: () => new Promise(() => {}) }),
  ];
  expect(stories.map((told) => told.find((line) => line.startsWith("result")))).toEqual(Array(5).fill("result a"));
});

test("a none task that has queued is only checked, unless it has lost a worker", async () => {
  const firstWord = async (terms, count = 1) => (await story(taskOf("a", { dispatchedAt: 0, ...terms }), { count }))[0];
  expect(await firstWord({})).toBe("claim a to check");
  const claims = [await firstWord({}, 2), await firstWord({ losses: 1 }), await firstWord({ effect: "idempotent" })];
  expect(claims).toEqual(Array(3).fill("claim a"));
  expect(await story(taskOf("a", { dispatchedAt: 0 }), { answer: () => ({ instruction: "drop" }) })).toEqual([
    "claim a to check",
    "ack",
  ]);
});

test("a copy of a skill's context has its signal", async () => {
  const signals: unknown[] = [];
  await story(taskOf("a"), { run: (ctx) => signals.push(ctx.signal, { ...ctx }.signal) });
  expect([signals[0] instanceof AbortSignal, signals[1] === signals[0]]).toEqual([true, true]);
});
