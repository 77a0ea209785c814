import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { BureauError } from "../../contracts/errors/errors.js";
import type { Skill } from "../../contracts/team/skill.js";
import { createLogger } from "../../telemetry/log.js";
import { Countdown } from "../../workers/tasks/countdown.js";
import { TaskRunner } from "../../workers/tasks/task-runner.js";
import { skill } from "../engine/harness.js";

/** Runs one task against a stand-in gateway, which grants its claim and gives `heartbeat` as every later answer. */
async function resultsOf(terms: Partial<Skill>, heartbeat: string) {
  const results: unknown[] = [];
  let claims = 0;
  const ask = async ({ op, result }) => {
    if (op === "result") results.push(result);
    return { instruction: op !== "claim" ? "drop" : claims++ === 0 ? "proceed" : heartbeat };
  };
  const run: Skill["run"] = async (input, ctx) => {
    ctx.progress("Brings the first heartbeat forward");
    await once(ctx.signal, "abort");
    return terms.run?.(input, ctx);
  };
  const skills = new Map([["job@1.0.0", skill("job", { ...terms, run })]]);
  const runner = new TaskRunner({ gateway: { ask } as never, skills, deps: {}, log: createLogger("test", "silent") });
  const task = { format: 1, skill: "job@1.0.0", effect: terms.effect, timeoutMs: 600_000, dispatchedAt: 0, input: {} };
  const settlement = await runner.handle({ count: 1, seq: 1, message: { json: () => task } } as never);
  await runner.waitForStragglers();
  return { settlement, results };
}

test("a once skill that wraps its abort in an error of its own has not said that nothing happened", async () => {
  const run = () => Promise.reject(new BureauError("BANK_UNREACHABLE", "The request was aborted."));
  const { results } = await resultsOf({ effect: "once", run }, "drop");
  expect(results).toMatchObject([{ success: false, deliberate: false }]);
});

test("a stopped skill's late answer is reported only where it may need undoing", async () => {
  const run = () => ({ partial: true });
  expect(await resultsOf({ effect: "idempotent", run }, "drop")).toMatchObject({ results: [{ success: true }] });
  expect(await resultsOf({ effect: "none", run }, "drop")).toMatchObject({ results: [{ success: false }] });
  expect(await resultsOf({ effect: "idempotent", run }, "superseded")).toEqual({ settlement: "leave", results: [] });
});

test("a time-out stands still until the last of several calls returns", async ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const expire = vi.fn();
  const countdown = new Countdown(5000, expire);
  await vi.advanceTimersByTimeAsync(2000);
  for (const ms of [10_000, 60_000]) void countdown.pausedFor(() => new Promise((done) => setTimeout(done, ms)));
  await vi.advanceTimersByTimeAsync(62_999);
  expect(expire).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(expire).toHaveBeenCalledOnce();
});
