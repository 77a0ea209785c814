import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { jetstream } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, writeFiles } from "../../../support/system.js";
import { range, startFlowTeam } from "./team.js";

let team: Awaited<ReturnType<typeof startFlowTeam>>;

beforeAll(async () => {
  team = await startFlowTeam({ broker: { ackWait: "2s" }, breaker: { failures: 100 } });
  await team.addWorker("metered");
});
afterAll(() => team?.stop());

/** The starts that came before the cap allowed so many. A slow machine only makes them later. */
function tooEarly(starts: Array<{ at: number }>, from: number, cap: number) {
  return starts.filter(({ at }, before) => before > ((at - from) * cap) / 1000);
}

test("hand-overs and retries keep the cap after a pause, and clients share it", async () => {
  await team.cli("roles", "pause", "metered");
  await eventually(async () =>
    (await team.http("GET", "/v1/roles", { url: team.second.url })).body.roles.some(({ paused }) => paused),
  );
  const keys = await team.submit("flood", 8, "quotes", { tag: "paused", ms: 0 });
  keys.push(...(await team.submit("other", 6, "quote", { tag: "paused", ms: 0, failsOnce: true })));
  await team.untilBacklog("metered", 14);
  const from = Date.now();
  await team.http("POST", "/v1/roles/metered/resume");
  expect(await team.endsOf(keys)).toEqual(["succeeded"]);
  const starts = team.startsOf("paused");
  expect([starts.length, tooEarly(starts, from, 8)]).toEqual([8 * 3 + 6 * 2, []]);
  expect(starts.slice(0, 12).filter(({ client }) => client === "other").length).toBeGreaterThanOrEqual(4);
});

test("a wait far beyond the time-out spends no try, another client goes ahead, and cancelled runs use no start", async () => {
  const from = Date.now();
  const ids = await Promise.all(range(1000).map(() => team.start("quote", { tag: "many" }, { as: "flood" })));
  const before = team.startsOf("many").length;
  expect((await team.run("quote", { tag: "many" }, { as: "other" })).status).toBe("succeeded");
  expect(team.startsOf("many").findIndex(({ client }) => client === "other") - before).toBeLessThan(16);
  const last = await team.start("quote", { tag: "many" }, { as: "flood" });
  await eventually(() => team.startsOf("many").length > before + 24);
  for (let at = 0; at < ids.length; at += 100)
    await Promise.all(ids.slice(at, at + 100).map((id) => team.http("POST", `/v1/runs/${id}/cancel`)));
  // At a start each, the cancelled ones would take twice as long as this waits.
  expect((await team.until(last)).status).toBe("succeeded");
  const types = (await team.events(last)).map(({ type }) => type);
  expect(types.filter((type) => /^(attempt|deadline)\./.test(type))).toEqual(["deadline.extended", "attempt.claimed"]);
  expect(tooEarly(team.startsOf("many"), from, 8)).toEqual([]);
});

/** One slot of a worker that follows the protocol's page, and says nothing to the broker until its claim is answered. */
async function serveOne(nc, starts: Array<{ at: number }>, { dies = false } = {}) {
  const message = await eventually(async () => (await jetstream(nc).consumers.get("TASKS", "abroad")).next());
  const { runId, step, attempt, token, ...task } = message.json();
  const ofTask = { runId, step, attempt, token, nonce: randomUUID() };
  const ask = async (request: object) => {
    for (; ; await sleep(250)) {
      const asked = nc.request("bureau.work.abroad", JSON.stringify({ ...ofTask, ...request }), { timeout: 3000 });
      const reply = (await asked.catch(() => undefined))?.json();
      if (reply?.ok) return reply.value;
    }
  };
  const claim = { op: "claim", taskSeq: message.seq, delivery: message.info.deliveryCount };
  expect(task).not.toHaveProperty("input");
  expect(await ask({ ...claim, withInput: true })).toMatchObject({ instruction: "proceed", input: { tag: "abroad" } });
  starts.push({ at: Date.now() });
  if (dies) return;
  // Heartbeats use no start, however they are worded.
  for (const _ of range(20)) expect(await ask({ ...claim, withInput: true })).toMatchObject({ instruction: "proceed" });
  await ask({ op: "result", result: { success: true, output: null } });
  message.ack();
}

test("a backlog that built up with no worker, and its redeliveries, keep a cap below one", async () => {
  const ids = await Promise.all(range(4).map(() => team.start("foreign", { tag: "abroad" })));
  const nc = await team.asRole("abroad");
  const starts = [];
  const from = Date.now();
  await serveOne(nc, starts, { dies: true });
  await Promise.all(range(4).map(() => serveOne(nc, starts)));
  expect([starts.length, tooEarly(starts, from, 0.8)]).toEqual([5, []]);
  const events = (await Promise.all(ids.map((id) => team.events(id)))).flat();
  expect(events.filter(({ type }) => type === "attempt.lost")).toHaveLength(1);
});

test("a cap that is set later holds for the tasks that are already in workers' queue", async () => {
  await team.addWorker("clerk", "--concurrency", "7");
  const gated = await team.submit("flood", 8, "work", { tag: "gated", gate: "later" });
  await eventually(() => team.startsOf("gated").length === 8);
  const keys = await team.submit("flood", 10, "work", { tag: "later", ms: 0 });
  await team.untilBacklog("clerk", 18);
  const config = readFileSync(join(team.dir, "bureau.config.ts"), "utf8");
  const capped = config.replace('["work", "pay"],', '["work", "pay"], callsPerSecond: 2,');
  const reloaded = team.reloadAfter(() => writeFiles(team.dir, { "bureau.config.ts": capped }));
  const capsAt = async (url: string) => (await team.http("GET", "/v1/roles", { url })).body.roles;
  await eventually(async () =>
    (await capsAt(team.second.url)).some(({ name, callsPerSecond }) => name === "clerk" && callsPerSecond),
  );
  await eventually(async () => (await team.role("clerk")).callsPerSecond);
  // A younger task may start without asking.
  await sleep(1000);
  const from = Date.now();
  team.open("later");
  await reloaded;
  expect(await team.endsOf([...gated, ...keys])).toEqual(["succeeded"]);
  expect(
    tooEarly(
      team.startsOf("later").filter(({ at }) => at >= from),
      from,
      2,
    ),
  ).toEqual([]);
});
