import { afterAll, beforeAll, expect, test } from "vitest";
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
