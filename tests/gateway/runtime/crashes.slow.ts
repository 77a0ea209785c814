import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { collectOutcomes, eventually } from "../../support/system.js";
import { publish, startSpine } from "./spine.js";

let system;

beforeAll(async () => {
  system = await startSpine();
});
afterAll(() => system?.stop());

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test.each(["worker-gatekeeper", "gateway", "broker"])(
  "kill -9 of %s in the middle of a run ends in one result",
  async (name) => {
    const shop = await system.asClient("shop");
    const outcomes = await collectOutcomes(shop, "shop");
    await publish(shop, "shop", { workflow: "relay", input: { text: name } }, { "Idempotency-Key": name });
    await system.reached(name);
    process.kill(system.dev().pids[name], "SIGKILL");
    // The step ends while the process is down, so its result has to wait for a replacement.
    system.open(name);
    const { runId, output } = await eventually(() => outcomes.find(({ key }) => key === name));
    expect(output).toEqual({ text: `${name.toUpperCase()}!` });
    await system.until(runId);
    const ends = (await system.events(runId)).filter(({ type }) => /^run\.(succeeded|failed|cancelled)/.test(type));
    expect(ends).toHaveLength(1);
    expect(new Set(outcomes.filter(({ key }) => key === name).map((outcome) => JSON.stringify(outcome))).size).toBe(1);
    await shop.drain();
  },
);

test("two gateways that get one key at once start one run", async () => {
  const second = await system.addGateway();
  system.open("twice");
  const headers = { "idempotency-key": "twice" };
  const urls = [system.dev().url, second.url, second.url, system.dev().url];
  const runs = await Promise.all(urls.map((url) => system.run("relay", { text: "twice" }, { url, headers })));
  expect(runs.map(({ status }) => status)).toEqual(urls.map(() => "succeeded"));
  expect(new Set(runs.map(({ runId }) => runId)).size).toBe(1);
  expect(system.beginnings("twice")).toHaveLength(1);
  await second.stop();
});

test("on SIGTERM a worker finishes its task, and only then ends", async () => {
  const runId = await system.start("gate.wait", { text: "drain" });
  await system.reached("drain");
  const pid = system.dev().pids["worker-gatekeeper"];
  process.kill(pid, "SIGTERM");
  await system.run("text.shout", { text: "meanwhile" });
  system.open("drain");
  expect((await system.until(runId)).status).toBe("succeeded");
  expect(system.beginnings("drain")).toEqual([String(pid)]);
  await eventually(() => !isAlive(pid));
});

test("a second start on the same folder is refused, and harms nothing", async () => {
  const { code, json } = await system.cli("dev", "--port", "0");
  expect([code, json.error.code]).toEqual([1, "DATA_IN_USE"]);
  expect(statSync(join(system.dataDir, "dev.json")).mode & 0o777).toBe(0o600);
  expect((await system.run("text.shout", { text: "still" })).status).toBe("succeeded");
});

test("Ctrl-C leaves no process, and runs and keys survive it and a damaged index", async () => {
  const headers = { "idempotency-key": "kept" };
  const before = await system.run("text.shout", { text: "kept" }, { headers });
  await eventually(() => Object.keys(system.dev().pids).length === 4);
  const { pids, clients } = system.dev();
  expect(await system.halt()).toBe(0);
  expect(Object.values(pids).filter(isAlive)).toEqual([]);
  expect(existsSync(join(system.dataDir, "dev.json"))).toBe(false);

  rmSync(join(system.dataDir, "gateway/index.db-wal"), { force: true });
  writeFileSync(join(system.dataDir, "gateway/index.db"), "not a database".repeat(500));
  await system.launch();
  expect(system.dev().clients).toEqual(clients);
  expect(await system.run("text.shout", { text: "kept" }, { headers })).toEqual(before);
  expect((await system.run("text.shout", { text: "changed" }, { headers })).code).toBe("IDEMPOTENCY_KEY_REUSED");
  expect((await system.http("GET", "/v1/runs")).body.runs.map(({ runId }) => runId)).toContain(before.runId);
});

test("after kill -9 of the launcher, the next start takes over and finishes the open run", async () => {
  const runId = await system.start("relay", { text: "orphan" });
  await system.reached("orphan");
  const { pids } = system.dev();
  await system.halt("SIGKILL");
  await system.launch();
  await eventually(() => !Object.values(pids).some(isAlive));
  system.open("orphan");
  expect((await system.until(runId)).output).toEqual({ text: "ORPHAN!" });
});
