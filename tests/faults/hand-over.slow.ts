import { jetstream } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Task } from "../../contracts/runtime/work.js";
import { eventually } from "../support/system.js";
import { startTeam, type Team } from "./team.js";

let team: Team;
beforeAll(async () => {
  team = await startTeam({ broker: { ackWait: "2s" } });
});
afterAll(() => team?.stop());

/** Three steps of a role with one slot: two `idempotent`, then one `once`. */
function relay(tag: string, { first = {}, second = {}, third = {} } = {}) {
  const input = { first: { tag: `${tag}1`, ...first }, second: { tag: `${tag}2`, ...second } };
  return team.start("relay", { ...input, third: { tag: `${tag}3`, ...third } });
}

async function claimsOf(runId: string) {
  const claims = (await team.events(runId)).filter(({ type }) => type === "attempt.claimed");
  return claims.map(({ data }) => (data.carrier ? `${data.step} on ${data.carrier}` : data.step));
}

const backlog = async () => (await team.role("solo")).backlog;

test("a run's steps ride on one queue message, which counts as backlog until the last has ended", async () => {
  await team.until(await relay("warm"));
  const runId = await relay("a", { third: { gate: "a", ms: 3000 } });
  await team.awaitNote("a3");
  await eventually(async () => (await backlog()) === 1);
  team.open("a");
  expect((await team.until(runId)).status).toBe("succeeded");
  expect(await claimsOf(runId)).toEqual(["first", "second on first", "third on first"]);
  await eventually(async () => (await backlog()) === 0);
});

test("an input too large for one message is handed over whole", async () => {
  const value = "x".repeat(900_000);
  const runId = await relay("b", { third: { value } });
  expect((await team.until(runId)).output === value).toBe(true);
  expect((await claimsOf(runId)).at(-1)).toBe("third on first");
});

test("a run that has had the slot for a second goes to the back of the queue", async () => {
  const long = await relay("c", { first: { gate: "c", ms: 1100 } });
  await team.awaitNote("c1");
  const short = await team.start("single", { tag: "c-between" });
  await eventually(async () => (await backlog()) === 2);
  team.open("c");
  await Promise.all([team.until(long), team.until(short)]);
  const starts = team.ledger().filter(({ tag, did }) => tag.startsWith("c") && did === "start");
  expect(starts.map(({ tag }) => tag)).toEqual(["c1", "c-between", "c2", "c3"]);
});

test("a killed worker's once task goes to a person long before its time-out", async () => {
  const runId = await relay("d", { third: { dieUnless: "never" } });
  const { reviews } = await team.until(runId, (run) => run.status === "needs_human_review");
  expect(reviews).toMatchObject([{ step: "third", reason: "unknown_outcome" }]);
  expect([team.noted("d3").length, (await claimsOf(runId)).at(-1)]).toEqual([1, "third on first"]);
});

test("a task that kills each worker that it is given to is a dead letter after four", {
  timeout: 180_000,
}, async () => {
  const runId = await relay("e", { second: { dieUnless: "never" } });
  await eventually(() => team.noted("e2").length === 3, 120_000);
  expect((await team.until(runId)).error.code).toBe("DEAD_LETTER");
  expect([team.noted("e1").length, team.noted("e2").length]).toEqual([1, 4]);
  expect((await claimsOf(runId)).slice(0, 3)).toEqual(["first", "second on first", "second"]);
});

test("any gateway repeats a hand-over, and a worker that knows nothing of it frees the task of a dead one", async () => {
  const [nc, other] = await Promise.all([team.asRole("vacant"), team.addGateway()]);
  const queue = await jetstream(nc).consumers.get("TASKS", "vacant");
  const pull = async (nonce: string) => {
    const message = await eventually(() => queue.next({ expires: 1000 }));
    const task = message.json<Task>();
    const held = { taskSeq: message.seq, delivery: message.info.deliveryCount };
    const ask = async (body: object, gateway = task.gateway) => {
      const request = JSON.stringify({ ...task, nonce, ...body });
      return (await nc.request(`bureau.work.vacant.${gateway}`, request, { timeout: 30_000 })).json<{ value }>().value;
    };
    return { message, task, held, ask };
  };
  await team.start("unstaffed", { tag: "names the other gateway" }, { url: other.url });
  const elsewhere = await pull("elsewhere");
  await elsewhere.message.ackAck();

  const traceparent = `00-${"1".repeat(32)}-${"2".repeat(16)}-01`;
  const runId = await team.start("by-hand", {}, { headers: { traceparent } });
  const dying = await pull("dying");
  expect(dying.task.gateway).not.toBe(elsewhere.task.gateway);
  expect(await dying.ask({ op: "claim", ...dying.held, checkOnly: true })).toEqual({ instruction: "proceed" });
  const done = { op: "result", result: { success: true, output: null } };
  const { next } = await dying.ask({ ...done, next: dying.held });
  expect(next).toMatchObject({ step: "second", input: { tag: "second" }, gateway: dying.task.gateway, traceparent });
  expect((await dying.ask(done, elsewhere.task.gateway)).next).toEqual({ ...next, gateway: elsewhere.task.gateway });

  const plain = await pull("plain");
  expect([plain.task.step, await plain.ask({ op: "claim", ...plain.held })]).toEqual([
    "first",
    { instruction: "drop" },
  ]);
  await plain.message.ackAck();
  const again = await pull("again");
  expect(again.task).toMatchObject({ step: "second", try: 1, losses: 1, idempotencyKey: next.idempotencyKey });
  await again.ask({ op: "claim", ...again.held });
  await again.ask(done);
  expect([(await team.until(runId)).status, await claimsOf(runId)]).toEqual([
    "succeeded",
    ["second on first", "second"],
  ]);
});
