import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startWebhook } from "../gateway/features/alerts/servers.js";
import { collectOutcomes, eventually } from "../support/system.js";
import { publish, startTeam, type Team } from "./team.js";

const QUEUE_MAX = 20;
const range = (length: number) => Array.from({ length }, (_, at) => at);

let team: Team;
let hook: Awaited<ReturnType<typeof startWebhook<{ kind: string }>>>;
let shop: Awaited<ReturnType<Team["asClient"]>>;
let outcomes: Awaited<ReturnType<typeof collectOutcomes>>;
const cleanups: Array<() => unknown> = [];

beforeAll(async () => {
  hook = await startWebhook((cleanup) => void cleanups.push(cleanup as () => unknown));
  const settings = {
    broker: { ackWait: "2s", queuedTasksMax: QUEUE_MAX, queuedOutcomesMax: 5 },
    alerts: { channels: { ops: { type: "webhook", urlEnv: "OPS_HOOK" } } },
  };
  team = await startTeam(settings, { OPS_HOOK: hook.url });
  shop = await team.asClient("shop");
  outcomes = await collectOutcomes(shop, "shop");
});
afterAll(async () => {
  await team?.stop();
  for (const cleanup of cleanups) cleanup();
});

const alertOf = (kind: string) => eventually(() => hook.requests.find(({ body }) => body.kind === kind)?.body);
const outcomeOf = (key: string, status: string) =>
  eventually(() => outcomes.find((outcome) => outcome.key === key && outcome.status === status));

describe.concurrent("on a real system", () => {
  test("three time-outs send a skill's calls to its fallback at every gateway, until an operator resets it", async () => {
    const urls = [team.dev().url, (await team.addGateway()).url];
    const servedBy = async (url: string) => (await team.run("primary", { tag: "routed" }, { url })).steps[0].target;
    for (const url of [...urls, urls[0]]) {
      const { error } = await team.run("one-lookup", { tag: "stuck", ms: 5000 }, { url });
      expect(error.code).toBe("TIMEOUT");
    }
    for (const url of urls) {
      await eventually(async () => (await team.role("clerk", url)).breakers[0]);
      expect(await servedBy(url)).toBe("read@1.0.0");
    }
    expect(await alertOf("breaker_open")).toMatchObject({ cause: "breaker:primary@1.0.0", count: 1 });
    await team.http("POST", "/v1/breakers/primary/reset", { url: urls[1] });
    for (const url of urls) {
      await eventually(async () => (await team.role("clerk", url)).breakers.length === 0);
      expect(await servedBy(url)).toBe("primary@1.0.0");
    }
  });

  test("a killed once worker leaves a question, and a task that always kills a dead letter", {
    timeout: 180_000,
  }, async () => {
    const doubt = await team.run("crash-once", { tag: "doubt", dieUnless: "never" });
    expect(doubt.reviews).toMatchObject([{ reason: "unknown_outcome" }]);
    expect((await team.decide(doubt.reviews[0].id, { action: "approve" })).body.status).toBe("succeeded");

    await publish(shop, "shop", "order-7", "pay-then-crash");
    await eventually(() => team.noted("poison").length === 3, 120_000);
    const { runId, error } = await outcomeOf("order-7", "failed");
    const deadLetters = async () => (await team.http("GET", "/v1/runs?deadLetters=true")).body.runs;
    expect(error.code).toBe("DEAD_LETTER");
    expect(await eventually(async () => (await deadLetters())[0])).toMatchObject({ runId });
    expect(await alertOf("dead_letter")).toMatchObject({ alerts: [{ runId }] });
    expect((await team.role("solo")).breakers).toEqual([]);

    team.open("antidote");
    await team.http("POST", `/v1/runs/${runId}/retry`);
    const retried = await outcomeOf("order-7", "succeeded");
    expect(retried.retryOf).toBe(runId);
    await eventually(async () => (await deadLetters()).length === 0);
    expect(["doubt", "paid-before-crash", "poison"].map((tag) => team.noted(tag).length)).toEqual([1, 1, 5]);

    const sent = () => outcomes.filter(({ key }) => key === "order-7");
    const before = sent().length;
    await publish(shop, "shop", "order-7", "pay-then-crash");
    expect(await eventually(() => sent()[before])).toEqual(retried);
  });

  test("an overdue review raises an alert, which quotes nothing of the request", async () => {
    await publish(shop, "shop", "slow-review", "overdue", { secret: "salary" });
    const { runId, waitingFor } = await outcomeOf("slow-review", "needs_human_review");
    const alert = await alertOf("review_overdue");
    expect(alert).toMatchObject({ alerts: [{ runId, message: expect.stringContaining(waitingFor[0].reviewId) }] });
    expect(JSON.stringify(alert)).not.toContain("salary");
  });

  test("a cached answer serves its own client and no other", async () => {
    const ask = async (as: string) => (await team.run("cached", { tag: "warm" }, { as })).steps[0].source;
    await ask("admin");
    await eventually(async () => (await ask("admin")) === "cache");
    const executions = team.noted("warm").length;
    expect([await ask("admin"), await ask("shop")]).toEqual(["cache", undefined]);
    expect(team.noted("warm")).toHaveLength(executions + 1);
  });

  test("progress reaches the client over SSE and over NATS", async () => {
    const reports: Array<{ runId: string }> = [];
    shop.subscribe("bureau.progress.shop", { callback: (_, message) => void reports.push(message.json()) });
    const runId = await team.start("read", { tag: "watched", gate: "watched" }, { as: "shop" });
    const report = { runId, step: "$", message: "Waiting at the gate", fraction: 0.5 };
    expect(await eventually(() => reports.find((each) => each.runId === runId))).toEqual(report);
    const { url, clients } = team.dev();
    const headers = { authorization: `Bearer ${clients.shop.token}`, accept: "text/event-stream" };
    let stream = "";
    for await (const piece of (await fetch(`${url}/v1/runs/${runId}/events`, { headers })).body ?? []) {
      stream += Buffer.from(piece);
      if (stream.includes(`event: progress\ndata: ${JSON.stringify(report)}`)) team.open("watched");
    }
    expect(stream).toMatch(/event: progress.*event: run.succeeded.*event: outcome/s);
  });

  test("a retried parent gets its recorded calls, and its notification outlives the run", async () => {
    const run = await team.run("delegate", { tag: "parent" });
    expect(run.output).toEqual({ child: "parent-child", written: "parent-write" });
    await team.awaitNote("parent-notice");
    expect(team.noted("parent-notice", "end")).toEqual([]);
    team.open("parent-notice");
    await team.until(run.runId, ({ steps }) => steps.every(({ status }) => status === "succeeded"));
    expect(["", "-child", "-write", "-notice"].map((part) => team.noted(`parent${part}`).length)).toEqual([2, 1, 1, 1]);
  });

  test("a client over its rate gets 429 with Retry-After, but not for a run that it already has", async () => {
    const send = (key: string) =>
      team.http("POST", "/v1/runs", { as: "eager", body: { workflow: "read", input: { tag: "eager" }, key } });
    const [first, second, again] = [await send("a"), await send("b"), await send("a")];
    expect([second.status, second.body.code]).toEqual([429, "RATE_LIMITED"]);
    expect(Number(second.headers.get("retry-after"))).toBeGreaterThan(1);
    expect(again.body.runId).toBe(first.body.runId);
  });

  test("a role with no workers fills only its own queue, and what was accepted is done once it has one", async () => {
    expect((await team.role("vacant")).state).toBe("no_workers");
    const late = await team.run("nobody-home");
    expect(late.error).toMatchObject({ code: "DEADLINE_EXCEEDED", message: expect.stringContaining("role vacant") });
    await eventually(async () => (await team.role("vacant")).tasks.queued === 0);

    const keys = range(QUEUE_MAX + 10).map((at) => `queued-${at}`);
    for (const key of keys) await publish(shop, "shop", key, "unstaffed", { tag: key });
    // The queue has one task, and the client's lane is full.
    await eventually(async () => (await team.role("vacant")).tasks.queued === 1 + QUEUE_MAX);
    const body = { workflow: "unstaffed", input: { tag: "extra" } };
    const refused = await team.http("POST", "/v1/runs", { as: "shop", body });
    const ofOther = await team.start("unstaffed", { tag: "other" });
    await eventually(async () => (await team.role("vacant")).tasks.queued === 2 + QUEUE_MAX);
    expect([refused.status, refused.body.code, refused.headers.get("retry-after")]).toEqual([429, "QUEUE_FULL", "5"]);
    expect((await team.run("read", { tag: "unhindered" })).status).toBe("succeeded");

    team.open("staffed");
    await team.addWorker("vacant");
    await Promise.all(keys.map((key) => outcomeOf(key, "succeeded")));
    expect((await team.until(ofOther)).status).toBe("succeeded");
  });

  test("a client that never reads holds up nobody, and gets everything when it does", async () => {
    const deaf = await team.asClient("deaf");
    for (const at of range(8)) await publish(deaf, "deaf", `unread-${at}`, "read", { tag: "unread" });
    const finished = async () => (await team.http("GET", "/v1/runs?client=deaf&status=succeeded")).body.runs;
    await eventually(async () => (await finished()).length === 8);
    await eventually(async () => {
      const events = await Promise.all((await finished()).map(({ runId }) => team.events(runId)));
      return events.flat().some(({ type }) => type === "outcome.deferred");
    });
    await publish(shop, "shop", "heard", "read", { tag: "heard" });
    await outcomeOf("heard", "succeeded");
    const read = await collectOutcomes(deaf, "deaf");
    await eventually(() => new Set(read.map(({ key }) => key)).size === 8);
  });
});
