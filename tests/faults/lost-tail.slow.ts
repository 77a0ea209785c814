import { cpSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, statSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { collectOutcomes, eventually } from "../support/system.js";
import { publish, startTeam, type Team } from "./team.js";

async function start() {
  const team = await startTeam({}, { BUREAU_BACKUP_PASSPHRASE: "for this test" });
  onTestFinished(team.stop);
  return team;
}

/** As a power cut does to a disk that lies about its flushes. It cuts from the last event of this type on. */
function cutLog({ dataDir }: Team, type: string) {
  const dir = join(dataDir, "broker/jetstream/BUREAU/streams/EVENTS/msgs");
  const block = join(dir, readdirSync(dir).findLast((name) => name.endsWith(".blk")) ?? "");
  const kept = readFileSync(block).lastIndexOf(`"type":"${type}"`);
  expect(kept).toBeGreaterThan(0);
  expect(kept).toBeLessThan(statSync(block).size);
  truncateSync(block, kept);
}

const inReview = (team: Team, runId: string) => team.until(runId, (run) => run.status === "needs_human_review");
const alertsOf = (team: Team) => team.log().match(/"kind":"log_truncated"/g) ?? [];

test("a claim that was lost with the log's end is put to a person, and every check says what happened", async () => {
  const team = await start();
  const runId = await team.start("write", { tag: "paid", gate: "never" });
  await team.awaitNote("paid");
  const { pid, pids } = team.dev();
  for (const each of [pid, ...Object.values<number>(pids)]) process.kill(each, "SIGKILL");
  await team.halt("SIGKILL");
  cutLog(team, "attempt.claimed");
  await team.launch();

  const { reviews } = await inReview(team, runId);
  expect(reviews).toMatchObject([{ reason: "unknown_outcome", message: expect.stringContaining("lost the end") }]);
  await eventually(() => alertsOf(team).length > 0);
  expect((await team.http("GET", "/ready")).body.logTruncatedAt).toMatch(/^\d{4}-/);
  expect((await team.cli("doctor")).json.checks).toContainEqual(
    expect.objectContaining({ name: "record", status: "fail" }),
  );
  expect((await team.cli("audit", "verify")).json.notes.join()).toContain("had lost its end");
  expect((await team.http("GET", "/metrics")).body).toMatch(/^bureau_log_truncated_timestamp_seconds \d/m);

  await team.decide(reviews[0].id, { action: "approve" });
  expect((await team.until(runId)).status).toBe("succeeded");
  expect(team.noted("paid")).toHaveLength(1);
  expect((await team.run("write", { tag: "later" })).status).toBe("succeeded");
  expect((await team.cli("audit", "replay")).json.ok).toBe(true);

  await team.halt();
  await team.launch();
  expect((await team.run("write", { tag: "after a sound restart" })).status).toBe("succeeded");
  expect(alertsOf(team)).toHaveLength(1);
});

test("a gateway that outlives the cut forgets what it knew, and neither a run nor a key repeats its effect", async () => {
  const team = await start();
  const headers = { "idempotency-key": "gone" };
  const { runId } = await team.run("read", { tag: "read" });
  await team.run("write", { tag: "vanished" }, { headers });
  const { gateway, broker } = team.dev().pids;
  process.kill(broker, "SIGSTOP");
  cutLog(team, "run.started");
  cutLog(team, "step.succeeded");
  await team.kill("broker");

  await eventually(() => alertsOf(team).length > 0);
  await eventually(() => team.noted("read", "end").length === 2);
  expect((await team.until(runId)).status).toBe("succeeded");
  expect((await team.run("write", { tag: "vanished" }, { headers })).status).toBe("needs_human_review");
  expect(team.noted("vanished")).toHaveLength(1);
  expect(team.dev().pids.gateway).toBe(gateway);
  expect((await team.cli("audit", "verify")).json.ok).toBe(true);
});

test("a gateway with an empty folder notices the cut, and one that knew more adds the runs that are gone", async () => {
  const team = await start();
  const dir = mkdtempSync(join(tmpdir(), "bureau-knowing-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const write = (tag: string) => team.run("write", { tag }, { headers: { "idempotency-key": tag } });
  for (const tag of ["unclaimed", "vanished", "last"]) await write(tag);
  await team.halt();
  renameSync(join(team.dataDir, "gateway"), join(dir, "gateway"));
  for (const type of ["run.started", "run.started", "attempt.claimed"]) cutLog(team, type);
  await team.launch();

  expect((await write("unclaimed")).status).toBe("needs_human_review");
  const noticedAt = async () => (await team.http("GET", "/ready")).body.logTruncatedAt;
  const first = await noticedAt();
  expect(first).toMatch(/^\d{4}-/);
  await team.addGateway({}, dir);
  await eventually(async () => (await noticedAt()) > first);
  expect((await write("vanished")).status).toBe("needs_human_review");
  expect(["unclaimed", "vanished"].map((tag) => team.noted(tag).length)).toEqual([1, 1]);
});

test("a restore doubts what was still queued, and an index from before it is rebuilt without alarm", async () => {
  const team = await start();
  const dir = mkdtempSync(join(tmpdir(), "bureau-restore-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const tags = Array.from({ length: 10 }, (_, n) => `queued-${n}`);
  const shop = await team.asClient("shop");
  const { gateway } = team.dev().pids;
  process.kill(gateway, "SIGSTOP");
  for (const tag of tags) await publish(shop, "shop", tag, "write", { tag });
  expect((await team.cli("backup", join(dir, "backup"))).json.ok).toBe(true);
  process.kill(gateway, "SIGCONT");
  for (const tag of tags) await team.awaitNote(tag, "end");
  await team.halt();
  cpSync(join(team.dataDir, "gateway"), join(dir, "old/gateway"), { recursive: true });
  rmSync(team.dataDir, { recursive: true });

  expect((await team.cli("restore", join(dir, "backup"))).json).toMatchObject({ ok: true });
  await team.launch();
  await team.cli("roles", "resume", "clerk");
  const outcomes = await collectOutcomes(await team.asClient("shop"), "shop");
  await eventually(() => outcomes.length >= tags.length);
  expect(new Set(outcomes.map(({ status }) => status))).toEqual(new Set(["needs_human_review"]));
  expect(tags.map((tag) => team.noted(tag).length)).toEqual(tags.map(() => 1));

  // The new log grows past the old index's cursor.
  for (let n = 0; n < 30; n++) expect((await team.run("write", { tag: "new" })).status).toBe("succeeded");
  const { url } = await team.addGateway({}, join(dir, "old"));
  const reviews = async (at?: string) =>
    (await team.http("GET", "/v1/reviews", { as: "reviewer", url: at })).body.reviews;
  expect(await reviews(url)).toHaveLength(tags.length);
  expect((await team.http("GET", "/v1/runs?limit=100", { url })).body.runs).toHaveLength(40);
  expect((await team.http("GET", "/ready", { url })).body.logTruncatedAt).toBeNull();
});
