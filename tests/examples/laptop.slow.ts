import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, ROOT, startSystem } from "../support/system.js";

const TEAM = "examples/laptop";
const TARGETS = ["laptop", "laptops.request"];
const PATIENCE_MS = 8000;

function edited(file, from, to) {
  const text = readFileSync(join(ROOT, TEAM, file), "utf8");
  expect(text).toContain(from);
  return { [file]: text.replace(from, to) };
}

let system;
beforeAll(async () => {
  // The example as it is, but that it reminds after seconds, and writes its deeds to a ledger.
  const note = `process.getBuiltinModule("node:fs").appendFileSync(
    new URL("../ledger", import.meta.url), ctx.runId + " " + deed + "\\n");`;
  const files = {
    ...edited("workflows/laptop.yaml", "sleep: 3d", `sleep: ${PATIENCE_MS}`),
    ...edited("skills/request.ts", 'sleep("3d")', `sleep(${PATIENCE_MS})`),
    ...edited("skills/systems.ts", "ctx.log.info({ key: ctx.idempotencyKey }, deed);", note),
  };
  system = await startSystem({ team: TEAM, files });
});
afterAll(() => system?.stop());

function deedsOf(runId) {
  const ledger = join(system.dir, "ledger");
  const lines = existsSync(ledger) ? readFileSync(ledger, "utf8").split("\n") : [];
  return lines.filter((line) => line.startsWith(runId)).map((line) => line.split(" ")[1]);
}

async function request(target, employee, body = {}) {
  const runId = await system.start(target, { employee }, { as: "portal", body });
  const isWaiting = ({ waitingFor }) => waitingFor.length > 0 && waitingFor.every(({ until }) => until);
  return system.until(runId, (run) => isWaiting(run) && run.waitingFor.some(({ signal }) => signal));
}

const post = (path, { as = "procurement", body = { serial: "S1" }, key } = {}) =>
  system.http("POST", path, { as, body, headers: key ? { "idempotency-key": key } : {} });

async function killEverything() {
  const pids = Object.values(system.dev().pids);
  // Frozen first, so that the launcher starts none again, and none stops in good order.
  for (const pid of [system.dev().pid, ...pids]) process.kill(pid, "SIGSTOP");
  for (const pid of pids) process.kill(pid, "SIGKILL");
  await system.halt("SIGKILL");
}

test("both forms finish when every process is killed before the reminder, and again after it", async () => {
  const runs = await Promise.all(TARGETS.map((target, at) => request(target, `e${at}`)));
  await killEverything();
  await sleep(PATIENCE_MS);
  await system.launch();
  for (const { runId } of runs)
    await system.until(runId, ({ steps }) =>
      steps.some(({ target, status }) => /remind/.test(target) && status === "succeeded"),
    );
  await killEverything();
  await system.launch();
  for (const [at, { runId, labels }] of runs.entries()) {
    const args = ["delivered", "--label", `order=${labels.order}`, "--input", '{"serial":"S1"}', "--as", "procurement"];
    expect((await system.cli("runs", "signal", ...args)).json).toMatchObject({ runId, repeated: false });
    expect((await system.until(runId)).output).toEqual({ login: `e${at}@example.com`, serial: "S1" });
    expect(deedsOf(runId)).toEqual(["Ordered", "Reminded", "Created"]);
  }
});

test.each(TARGETS)("%s takes a signal over HTTP once, and only a right one", async (target) => {
  const { runId } = await request(target, `http-${target}`);
  const path = `/v1/runs/${runId}/signals/delivered`;
  const refusals = await Promise.all([
    post(path, { as: "portal" }),
    post(path, { body: { serial: 1 } }),
    post(`/v1/runs/${runId}/signals/deliverd`, { as: "admin" }),
    post(`/v1/runs/${"0".repeat(32)}/signals/delivered`),
    post("/v1/signals/delivered?label=order=none"),
    post("/v1/signals/delivered"),
  ]);
  expect(refusals.map(({ status, body }) => `${status} ${body.code}`)).toEqual([
    "403 PERMISSION_DENIED",
    "422 INPUT_INVALID",
    "422 SIGNAL_UNKNOWN",
    "404 RUN_NOT_FOUND",
    "404 RUN_NOT_FOUND",
    "400 REQUEST_INVALID",
  ]);
  const repeats = await Promise.all([1, 2, 3].map(() => post(path, { key: "once" })));
  expect(repeats.map(({ body }) => body.repeated).sort()).toEqual([false, true, true]);
  expect((await system.until(runId)).signals).toHaveLength(1);
  expect((await post(path)).body.code).toBe("RUN_FINISHED");
  expect((await system.http("GET", `/v1/runs/${runId}`, { as: "procurement" })).status).toBe(404);
});

test("a plain NATS client signals a run by its key, through another gateway too", async () => {
  await system.addGateway();
  const { runId } = await request("laptops.request", "nats", { key: "请求 7" });
  const nc = await system.asClient("procurement");
  const sent = { op: "signals.send", name: "delivered", runKey: "请求 7", payload: { serial: "S2" } };
  expect((await nc.request("bureau.api.procurement", JSON.stringify(sent), { timeout: 30_000 })).json()).toMatchObject({
    value: { runId, taken: true },
  });
  expect((await system.until(runId)).output.serial).toBe("S2");
});

test("labels that two open runs share signal neither, and a repeat stays with its first run", async () => {
  const labels = { desk: "7" };
  const path = "/v1/signals/delivered?label=desk=7";
  const first = await request("laptop", "first", { labels });
  await post(path, { key: "k" });
  await system.until(first.runId);
  const second = await request("laptop", "second", { labels });
  expect((await post(path, { key: "k" })).body).toMatchObject({ runId: first.runId, repeated: true });
  await request("laptop", "third", { labels });
  expect((await post(path)).body.code).toBe("SIGNAL_AMBIGUOUS");
  expect((await post(`${path}&label=order=${second.labels.order}`)).body.runId).toBe(second.runId);
  await eventually(() => deedsOf(second.runId).includes("Created"));
});

test("an auditor verifies and replays all of it", async () => {
  const file = join(system.dir, "export.jsonl");
  expect((await system.cli("audit", "export", "--out", file)).code).toBe(0);
  expect((await system.cli("audit", "verify", file)).code).toBe(0);
  expect((await system.cli("audit", "replay", "--from", file)).json).toMatchObject({ runs: 8, divergenceCount: 0 });
});
