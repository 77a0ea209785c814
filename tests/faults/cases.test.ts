import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { jetstreamManager } from "@nats-io/jetstream";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, writeFiles } from "../support/system.js";
import { startTeam, type Team } from "./team.js";

let team: Team;
beforeAll(async () => {
  team = await startTeam({ broker: { ackWait: "2s" }, breaker: { openFor: "1s" } });
});
afterAll(() => team?.stop());

test("three branches are approved out of order, across a gateway's death, and join once", async () => {
  const { runId, reviews } = await team.run("branches");
  const answer = (step: string) =>
    team.decide(reviews.find((review) => review.step === step).id, { action: "correct", output: `for ${step}` });
  await answer("c");
  await team.kill("gateway");
  await answer("a");
  await answer("b");
  expect((await team.until(runId)).output).toEqual({ a: "for a", b: "for b", c: "for c" });
  expect(team.noted("join")).toHaveLength(1);
});

test("a run finishes under its own definition after a deploy has removed one of its steps", async () => {
  const waiting = await team.run("changing", { tag: "old" });
  await writeFiles(team.dir, { "workflows/changing.yaml": "steps: {}\noutput: redeployed\n" });
  await eventually(async () => (await team.run("changing", { tag: "new" })).output === "redeployed");
  await team.decide(waiting.reviews[0].id, { action: "approve" });
  expect(await team.until(waiting.runId)).toMatchObject({ status: "succeeded", output: "old" });
});

describe.concurrent("with two gateways and two workers a role", () => {
  let urls: string[];
  beforeAll(async () => {
    const [second] = await Promise.all([team.addGateway(), team.addWorker("clerk"), team.addWorker("solo")]);
    urls = [team.dev().url, second.url];
  });

  test("a 7 s skill with a 2 s ack window runs once, and copies of its task do no work", async () => {
    const nc = await team.asGateway();
    const tasks: Uint8Array[] = [];
    nc.subscribe("bureau.task.clerk", { callback: (_, { data }) => void tasks.push(data) });
    const manager = await jetstreamManager(nc, { timeout: 60_000 });
    const runId = await team.start("save", { tag: "long", ms: 7000 });
    await team.awaitNote("long");
    const task = await eventually(() => tasks.find((data) => Buffer.from(data).includes(runId)));
    const sendCopy = async () => {
      const { seq } = await manager.jetstream().publish("bureau.task.clerk", task);
      // An acked task leaves its stream.
      await eventually(async () => !(await manager.streams.getMessage("TASKS", { seq })));
    };
    await sendCopy();
    expect((await team.until(runId)).status).toBe("succeeded");
    await sendCopy();
    expect(team.noted("long")).toHaveLength(1);
  });

  test("ten 1.5 s tasks run ten times, shared between two single-slot workers", async () => {
    const runs = await Promise.all(Array.from({ length: 10 }, () => team.run("single", { tag: "ten", ms: 1500 })));
    expect(runs.map(({ status }) => status)).toEqual(Array(10).fill("succeeded"));
    expect(team.noted("ten")).toHaveLength(10);
    expect(new Set(team.noted("ten").map(({ pid }) => pid)).size).toBe(2);
  });

  test("a dependency that is down for 3 s meets spaced attempts under one key", async ({ onTestFinished }) => {
    let upAt: number | undefined;
    const server = createServer((_, response) => {
      upAt ??= Date.now() + 3000;
      response.writeHead(Date.now() < upAt ? 503 : 200).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    expect((await team.run("save", { tag: "outage", url })).status).toBe("succeeded");
    const [first, ...retries] = team.noted("outage");
    expect(retries.length).toBeGreaterThan(0);
    for (const [at, retry] of retries.entries()) {
      expect(retry.key).toBe(first.key);
      expect(retry.at - (retries[at - 1] ?? first).at).toBeGreaterThanOrEqual(1500 * 2 ** at);
    }
  });

  test.for(["approve", "reject"])("of approve and %s at once through two gateways, one wins", async (rival) => {
    for (let round = 0; round < 5; round++) {
      const tag = `${rival}-${round}`;
      const { runId, reviews } = await team.run("approval", { tag });
      const actions = round % 2 ? ["approve", rival] : [rival, "approve"];
      const answers = await Promise.all(actions.map((action, at) => team.decide(reviews[0].id, { action }, urls[at])));
      expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
      const isApproved = actions[answers.findIndex(({ status }) => status === 200)] === "approve";
      expect((await team.until(runId)).status).toBe(isApproved ? "succeeded" : "failed");
      expect(team.noted(tag)).toHaveLength(Number(isApproved));
    }
  });

  test("of an approval and the review's expiry, one wins", async () => {
    const race = async (offsetMs: number, at: number) => {
      const tag = `expiry${offsetMs}`;
      const { runId, reviews } = await team.run("expiring", { tag });
      await sleep(Math.max(0, Date.parse(reviews[0].expiresAt) + offsetMs - Date.now()));
      const { status } = await team.decide(reviews[0].id, { action: "approve" }, urls[at % 2]);
      const { error } = await team.until(runId);
      const ending = [status, error?.code, team.noted(tag).length];
      expect(ending).toEqual(status === 200 && offsetMs <= 0 ? [200, undefined, 1] : [409, "REVIEW_EXPIRED", 0]);
    };
    await Promise.all([-1500, -100, -30, -10, -3, 0, 10, 200].map(race));
  });

  test("after a cancel during a slow child that ignores its signal, the write never starts", async () => {
    const runId = await team.start("delegate", { tag: "cancelled", gate: "slow" });
    await team.awaitNote("cancelled-child");
    expect((await team.http("POST", `/v1/runs/${runId}/cancel`, { url: urls[1] })).body.status).toBe("cancelled");
    await team.awaitNote("cancelled-child", "abort");
    team.open("slow");
    await Promise.all([team.awaitNote("cancelled-child", "end"), team.awaitNote("cancelled", "end")]);
    expect((await team.until(runId)).steps.map(({ status }) => status)).toEqual(["cancelled", "cancelled"]);
    expect(team.noted("cancelled-write")).toEqual([]);
  });

  test("a cancel undoes a step that succeeds late, and then the one before it", async () => {
    const runId = await team.start("booking");
    await team.awaitNote("booking-fare");
    await team.http("POST", `/v1/runs/${runId}/cancel`);
    await team.awaitNote("booking-fare", "abort");
    team.open("fare");
    expect((await team.until(runId)).status).toBe("cancelled");
    const undone = team.ledger().filter(({ tag, did }) => tag.startsWith("undo-") && did === "end");
    expect(undone.map(({ tag }) => tag)).toEqual(["undo-booking-fare", "undo-booking-room"]);
  });

  test("an open breaker holds tasks at both gateways, until one probe closes it", async () => {
    for (const url of [...urls, urls[0]]) await team.run("one-try", { tag: "trip", fail: true }, { url });
    for (const url of urls) await eventually(async () => (await team.role("clerk", url)).breakers[0]);
    const runIds = await Promise.all(
      [...urls, ...urls].map((url) => team.start("one-try", { tag: "probe", gate: "probe" }, { url })),
    );
    await team.awaitNote("probe");
    const views = await Promise.all(runIds.map((runId) => team.until(runId, () => true)));
    expect(views.map(({ waitingFor }) => waitingFor[0].for).sort()).toEqual([
      "breaker",
      "breaker",
      "breaker",
      "result",
    ]);
    team.open("probe");
    for (const runId of runIds) expect((await team.until(runId)).status).toBe("succeeded");
    await team.indexed();
    expect((await team.role("clerk")).breakers).toEqual([]);
  });
});
