import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jetstream } from "@nats-io/jetstream";
import Database from "libsql";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startTeam, type Team } from "../../faults/team.js";
import { eventually } from "../../support/system.js";

let team: Team;
beforeAll(async () => {
  team = await startTeam({});
});
afterAll(() => team?.stop());

const fileOf = (name) => join(team.dataDir, "gateway", name);
const listed = async (query = "") => (await team.http("GET", `/v1/runs?${query}`)).body.runs;

function onAgenda() {
  const db = new Database(fileOf("agenda.db"));
  const rows = db.prepare("SELECT id FROM pending").all();
  db.close();
  return rows.map(({ id }) => id);
}

function replace(name, bytes) {
  for (const ending of ["-wal", "-shm"]) rmSync(fileOf(name + ending), { force: true });
  writeFileSync(fileOf(name), bytes);
}

test("the agenda holds a run only while it has work left", async () => {
  const { runId, reviews } = await team.run("approval", { tag: "brief" });
  await eventually(() => onAgenda().includes(runId));
  await team.decide(reviews[0].id, { action: "approve" });
  await team.until(runId);
  await eventually(() => onAgenda().length === 0);
  expect(await listed()).toMatchObject([{ runId, status: "succeeded" }]);
});

test.each(["agenda.db", "index.db"])("%s is rebuilt by itself, with every list, breaker and held run", async (name) => {
  for (let failures = 0; failures < 3; failures++) await team.run("one-lookup", { tag: "stuck", ms: 5000 });
  const breakers = await eventually(async () => (await team.role("clerk")).breakers[0]);
  await team.http("POST", "/v1/roles/clerk/pause");
  const held = await team.start("read", { tag: name });
  const before = await listed();
  await team.halt();
  replace(name, "not a database".repeat(500));
  await team.launch();

  expect(await listed()).toEqual(before);
  expect((await team.role("clerk")).breakers).toEqual([breakers]);
  await team.http("POST", "/v1/breakers/primary/reset");
  await team.http("POST", "/v1/roles/clerk/resume");
  expect((await team.until(held)).status).toBe("succeeded");
});

test("a run that cannot be folded is listed as quarantined, and stops no other", async () => {
  const { runId } = await team.run("approval", { tag: "poisoned" });
  const last = (await team.events(runId)).at(-1);
  const event = { ...last, n: last.n + 1, type: "step.succeeded", data: { step: "no-such-step" } };
  await jetstream(await team.asGateway()).publish(
    `bureau.event.${runId}`,
    JSON.stringify({ format: 1, events: [event] }),
  );

  expect(await eventually(async () => (await listed("status=quarantined"))[0])).toMatchObject({ runId });
  expect((await team.http("GET", `/v1/runs/${runId}`)).body.code).toBe("RUN_QUARANTINED");
  expect((await team.http("GET", "/v1/reviews")).body.reviews).toEqual([]);
  expect(team.log()).toContain("A run is quarantined");
  expect((await team.run("read", { tag: "after" })).status).toBe("succeeded");
  // It stays due, in case an upgrade mends it.
  await eventually(() => onAgenda().includes(runId));
});
