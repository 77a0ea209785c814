import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startProgram } from "../deploy/cluster.js";
import { eventually, ROOT, startSystem, writeFiles } from "../support/system.js";

const PYTHON = join(ROOT, ".venv/bin/python");

test("a worker in Python serves a skill, and outlasts the broker", async ({ skip, onTestFinished }) => {
  skip(!existsSync(PYTHON), "there is no .venv with examples/python-worker/requirements.txt");
  const system = await startSystem({ team: "examples/python-worker" });
  onTestFinished(system.stop);
  const env = { NATS_URL: system.dev().natsUrl, BUREAU_NATS_SEED: system.dev().roles.counter.natsSeed };
  const worker = startProgram(PYTHON, ["worker.py"], { cwd: system.dir, env });
  onTestFinished(() => worker.stop());
  expect((await system.run("words.count", { text: "one two 三" })).output).toEqual({ words: 3 });
  await eventually(async () =>
    (await system.http("GET", "/v1/roles")).body.roles.some(({ name, workers }) => name === "counter" && workers === 1),
  );
  await system.kill("broker");
  await eventually(async () => (await system.run("words.count", { text: "again" })).output?.words === 1);

  const config = await readFile(join(system.dir, "bureau.config.ts"), "utf8");
  await system.reloadAfter(() =>
    writeFiles(system.dir, { "bureau.config.ts": config.replace("{ words:", "{ count:") }),
  );
  const runId = await system.start("words.count", { text: "changed" });
  await eventually(async () => (await system.events(runId)).some(({ type }) => type === "attempt.deferred"));
});
