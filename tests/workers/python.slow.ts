import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contractHashOf } from "../../engine/contract-hash.js";
import { loadTeam } from "../../team/load.js";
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

test("it stops a `once` skill when no gateway renews its lease", async ({ skip, onTestFinished }) => {
  skip(!existsSync(PYTHON), "there is no .venv with examples/python-worker/requirements.txt");
  const example = (name: string) => readFile(join(ROOT, "examples/python-worker", name), "utf8");
  const endless = `open("begun", "w").close()
    try:
        await asyncio.Event().wait()
    finally:
        open("stopped", "w").close()`;
  const skill = (await loadTeam(join(ROOT, "examples/python-worker"))).manifest.skills["words.count@1.0.0"];
  const files = {
    "bureau.config.ts": (await example("bureau.config.ts")).replace('effect: "none"', 'effect: "once", timeout: "10m"'),
    "worker.py": (await example("worker.py"))
      .replace(contractHashOf(skill), contractHashOf({ ...skill, effect: "once" }))
      .replace('return {"words": len(text.split())}', endless),
  };
  const system = await startSystem({ team: "examples/python-worker", files });
  onTestFinished(system.stop);
  const env = { NATS_URL: system.dev().natsUrl, BUREAU_NATS_SEED: system.dev().roles.counter.natsSeed };
  const worker = startProgram(PYTHON, ["worker.py"], { cwd: system.dir, env });
  onTestFinished(() => worker.stop());
  const runId = await system.start("words.count", { text: "one" });
  await eventually(() => existsSync(join(system.dir, "begun")));

  const { gateway } = system.dev().pids;
  process.kill(gateway, "SIGSTOP");
  await eventually(() => existsSync(join(system.dir, "stopped"))).finally(() => process.kill(gateway, "SIGCONT"));
  const { reviews } = await system.until(runId, ({ reviews }) => reviews.length > 0);
  expect(reviews).toMatchObject([{ reason: "unknown_outcome" }]);
});
