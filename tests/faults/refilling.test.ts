import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "../support/system.js";
import { startTeam, type Team } from "./team.js";

let team: Team;
beforeAll(async () => {
  team = await startTeam({ broker: { fsync: "always" } });
});
afterAll(() => team?.stop());

async function taskStream() {
  return (await jetstreamManager(await team.asGateway())).streams.info("TASKS");
}

function brokerFlushesAlways() {
  return readFileSync(join(team.dataDir, "broker", "nats.conf"), "utf8").includes("sync_interval");
}

/** Three tasks wait behind one that holds their role's only slot. */
async function queueBehind(gate: string) {
  const holder = await team.start("crash-once", { tag: gate, gate });
  await team.awaitNote(gate);
  const tags = [1, 2, 3].map((n) => `${gate}-${n}`);
  const runs = await Promise.all(tags.map((tag) => team.start("crash-once", { tag })));
  await eventually(async () => (await team.role("solo")).backlog === 4);
  return { tags: [gate, ...tags], runs: [holder, ...runs] };
}

async function expectEachDoneOnce({ tags, runs }) {
  for (const runId of runs) expect((await team.until(runId)).status).toBe("succeeded");
  expect(tags.map((tag) => team.noted(tag).length)).toEqual([1, 1, 1, 1]);
}

test("queues in memory are refilled after their broker is killed, and a claimed task stays with its worker", async () => {
  const work = await queueBehind("killed");
  const before = await taskStream();
  expect(before.config.storage).toBe("memory");
  await team.kill("broker");
  const after = await eventually(async () => {
    const stream = await taskStream().catch(() => undefined);
    return stream?.state.messages === 3 && stream;
  });
  expect(after.state.first_seq).toBeGreaterThan(before.state.last_seq);
  team.open("killed");
  await expectEachDoneOnce(work);
});

test("waiting tasks outlast a change of the setting, which restarts the broker and moves the queues to disk", async () => {
  const work = await queueBehind("moved");
  expect(brokerFlushesAlways()).toBe(true);
  writeFileSync(join(team.dir, "settings.json"), JSON.stringify({ broker: { fsync: "interval" } }));
  // A change to data reloads the team. One to code would also restart the worker that holds the gate.
  writeFileSync(join(team.dir, "touched.yaml"), "");
  await eventually(() => !brokerFlushesAlways());
  await eventually(async () => (await taskStream().catch(() => undefined))?.config.storage === "file");
  team.open("moved");
  await expectEachDoneOnce(work);
});
