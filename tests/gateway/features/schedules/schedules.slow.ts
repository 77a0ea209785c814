import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { scheduleEventsOf } from "../../../../contracts/events/codec.js";
import { CONTROL_CHAIN, scheduleChainOf } from "../../../../contracts/events/commit.js";
import { Deployer } from "../../../../deploy/apply.js";
import { schedulesOf } from "../../../../engine/schedules/schedule.js";
import { decideSchedule, stateAfter } from "../../../../engine/schedules/ticks.js";
import { endOf, linkTo } from "../../../../gateway/control/chains.js";
import { eventually, startSystem, writeFiles } from "../../../support/system.js";

async function start(env = {}) {
  const dir = mkdtempSync(join(tmpdir(), "bureau-schedules-"));
  const ledger = join(dir, "ledger");
  const system = await startSystem({
    team: "tests/teams/schedules",
    env: { LEDGER: ledger, BUREAU_BACKUP_PASSPHRASE: "for this test", ...env },
  });
  onTestFinished(() => system.stop().then(() => rmSync(dir, { recursive: true })));
  const booked = () => (existsSync(ledger) ? readFileSync(ledger, "utf8").trim().split("\n").map(Date.parse) : []);
  const record = async () => Deployer.open(await system.asGateway());
  const view = async (name) =>
    (await system.http("GET", "/v1/schedules")).body.schedules?.find((each) => each.name === name);
  const eventsOf = async (name) =>
    (await (await record()).log.read(scheduleChainOf(name), 0)).flatMap(scheduleEventsOf);
  return {
    ...system,
    outside: dir,
    booked,
    record,
    view,
    eventsOf,
    async moreBooked(count) {
      const before = booked().length;
      await eventually(() => booked().length >= before + count);
    },
    async replays() {
      const { ok, divergences, schedules } = (await system.cli("audit", "replay")).json;
      expect([ok, divergences]).toEqual([true, []]);
      expect(schedules).toContainEqual({ name: "beat", decisions: expect.any(Number), notReplayed: 0 });
    },
    /** Pauses `beat`, and holds the ledger to the record: each second was fired or skipped, and only a fired one ran, once. */
    async reconcile() {
      await system.cli("schedules", "pause", "beat");
      const events = await eventsOf("beat");
      const [fired, skipped] = ["fired", "skipped"].map((what) =>
        events.flatMap(({ type, data }) => (type === `schedule.${what}` ? data : [])),
      );
      const seconds = ({ from, count }) => Array.from({ length: count }, (_, at) => from + at * 1000);
      const ticks = [...fired.map(({ tick }) => tick), ...skipped.flatMap(seconds)].sort();
      expect(ticks).toEqual(seconds({ from: ticks[0], count: ticks.length }));
      expect(new Set(booked()).size).toBe(booked().length);
      return { fired, skipped };
    },
  };
}

test("each tick books once with three gateways that are killed, and an outage starts only its last tick", async () => {
  const system = await start();
  const changes = async () => (await (await system.record()).log.read(CONTROL_CHAIN, 0)).length;
  const changesBefore = await changes();
  const gateways = [await system.addGateway(), await system.addGateway()];
  for (let round = 0; round < 3; round++) {
    await system.moreBooked(2);
    process.kill(gateways.shift().pid, "SIGKILL");
    await system.kill("gateway");
    gateways.push(await system.addGateway());
  }
  await system.moreBooked(2);
  expect(await changes()).toBe(changesBefore);

  await system.halt();
  const haltedAt = Date.now();
  await sleep(7000);
  await system.launch();
  await system.addGateway();
  await system.moreBooked(3);

  const { fired, skipped } = await system.reconcile();
  expect(fired.filter(({ tick }) => haltedAt < tick && tick < haltedAt + 6000)).toEqual([]);
  expect(skipped.at(-1).reason).toBe("missed");
  const runs = await Promise.all(fired.map(({ run }) => system.until(run, ({ status }) => status !== "running")));
  // A worker that was stopped in the middle leaves its step to a person.
  const done = runs.filter(({ status }) => status === "succeeded").map(({ schedule }) => Date.parse(schedule.tick));
  expect(runs.filter(({ status }) => status === "failed")).toEqual([]);
  expect(system.booked()).toEqual(expect.arrayContaining(done));
  expect(fired.map(({ tick }) => tick)).toEqual(expect.arrayContaining(system.booked()));
  expect((await system.http("GET", "/v1/runs?label=schedule=beat&limit=1000")).body.runs).toHaveLength(fired.length);
  expect((await system.http("GET", "/v1/runs?label=schedule=vetted.often")).body.runs).toHaveLength(1);
  expect((await system.cli("audit", "verify")).json.ok).toBe(true);
  await system.replays();
});

test("operators pause, resume and trigger on the record, and a client cannot take a tick", async () => {
  const system = await start();
  const post = (path, options) => system.http("POST", `/v1/schedules/${path}`, options);
  for (const action of ["pause", "resume", "trigger"])
    expect((await post(`beat/${action}`, { as: "portal" })).status).toBe(403);
  expect((await system.http("GET", "/v1/schedules", { as: "portal" })).status).toBe(403);
  for (const name of ["nothing", "constructor", "beat.>"])
    expect((await post(`${encodeURIComponent(name)}/pause`)).body.code).toBe("SCHEDULE_NOT_FOUND");

  const tick = new Date(Math.ceil(Date.now() / 1000) * 1000 + 3000).toISOString();
  const headers = { "idempotency-key": `schedule:beat:${tick}` };
  const own = await system.run("beat", { line: "2000-01-01" }, { as: "portal", headers });
  expect(own).not.toHaveProperty("schedule");
  await eventually(() => system.booked().includes(Date.parse(tick)));

  await system.cli("schedules", "pause", "beat", "--reason", "stocktaking");
  const paused = await system.view("beat");
  expect(paused).toMatchObject({ state: "paused", paused: { by: "admin", reason: "stocktaking" } });
  await sleep(2100);
  expect((await system.view("beat")).last.runId).toBe(paused.last.runId);
  await system.cli("schedules", "resume", "beat");
  await system.moreBooked(1);
  expect((await system.reconcile()).skipped.map(({ reason }) => reason)).toContain("paused");
  const acts = (await system.eventsOf("beat")).flatMap(({ type, data }) => (data.by ? `${type} ${data.by}` : []));
  expect(acts).toEqual(["schedule.paused admin", "schedule.resumed admin", "schedule.paused admin"]);

  const { runId } = (await system.cli("schedules", "trigger", "vetted.rare", "--key", "k")).json;
  expect((await post("vetted.rare/trigger", { headers: { "idempotency-key": "k" } })).body.runId).toBe(runId);
  expect((await post("vetted.rare/trigger")).body.code).toBe("SCHEDULE_BUSY");
  const run = await system.until(runId, ({ reviews }) => reviews.length > 0);
  expect(run).toMatchObject({ client: "portal", schedule: { name: "vetted.rare", by: "admin" } });
  const decide = (as, action) => system.http("POST", `/v1/reviews/${run.reviews[0].id}`, { as, body: { action } });
  expect((await decide("admin", "approve")).status).toBe(403);
  await decide("reviewer", "reject");
  const retry = (await system.http("POST", `/v1/runs/${runId}/retry`)).body;
  expect((await post("vetted.rare/trigger")).body.details).toEqual({ openRunId: retry.runId });

  const metrics = (await system.http("GET", "/metrics")).body;
  expect(metrics).toMatch(/^bureau_schedule_ticks_started_total\{schedule="vetted.often"\} 1$/m);
  expect(metrics).toMatch(/^bureau_schedule_ticks_skipped_total\{schedule="vetted.often",reason="overlap"\} \d/m);
  expect(system.log().match(/Schedule vetted.often skipped.*still open/g)).toHaveLength(1);

  await system.cli("clients", "revoke", "portal");
  await system.cli("schedules", "resume", "beat");
  await eventually(() => system.log().includes("A run of schedule beat was refused: PERMISSION_DENIED"));
  expect((await system.view("beat")).last).toMatchObject({ status: "failed", code: "PERMISSION_DENIED" });

  await system.replays();
  const filtered = (await system.cli("audit", "replay", "--client", "admin")).json;
  expect(filtered.ok).toBe(true);
  expect(filtered.schedules.find(({ name }) => name === "beat").notReplayed).toBeGreaterThan(0);
  const redacted = join(system.outside, "redacted.jsonl");
  expect((await system.cli("audit", "export", "--redacted", "--out", redacted)).json.ok).toBe(true);
  expect(readFileSync(redacted, "utf8")).toContain("schedule.paused");
  expect(readFileSync(redacted, "utf8")).not.toContain("stocktaking");
});

test("a run starts although the gateway that fired it died at once, and a change takes force from its deploy", async () => {
  const system = await start();
  await system.moreBooked(1);
  await system.cli("schedules", "pause", "beat");
  // This stands in for that gateway: it appends a firing, and dispatches nothing.
  const { log, control } = await system.record();
  await control.refresh();
  const [chain, now, runId] = [scheduleChainOf("beat"), Date.now(), "f".repeat(32)];
  const last = await log.last(chain);
  const state = stateAfter(scheduleEventsOf(last));
  const [schedule, deployed] = [schedulesOf(control.team.manifest).get("beat"), control.state.schedules.beat];
  const facts = { schedule, deployed, state, now, team: control.team.hash };
  const { events, basis } = decideSchedule(facts, { type: "trigger", data: { by: "admin", run: runId } });
  await log.append(chain, linkTo(chain, endOf(last), events, now, basis), last.seq);
  await eventually(() => system.booked().includes(now));

  const changed = readFileSync(join(system.dir, "workflows/vetted.yaml"), "utf8").replace("0 0 29 2 *", "* * * * * *");
  const changedAt = Date.now();
  await system.reloadAfter(() => writeFiles(system.dir, { "workflows/vetted.yaml": changed }));
  await eventually(async () => (await system.view("vetted.rare")).last);
  const [{ data }] = await system.eventsOf("vetted.rare");
  expect(data.tick ?? data.from).toBeGreaterThan(changedAt);
  expect((await system.view("beat")).state).toBe("paused");
  await system.replays();
});

test("no tick books again after a restore, or once retention has removed its run", async () => {
  const system = await start({ KEEP_RUNS: "500ms" });
  const backup = join(system.outside, "backup");
  await system.moreBooked(1);
  await system.cli("schedules", "pause", "beat");
  await eventually(async () => (await system.view("beat")).last.status === "removed");
  await system.cli("schedules", "resume", "beat");
  await system.moreBooked(1);

  const all = readFileSync(join(system.dir, "workflows/beat.yaml"), "utf8").replace("allow,", "allow, catchUp: all,");
  await system.reloadAfter(() => writeFiles(system.dir, { "workflows/beat.yaml": all }));
  expect((await system.cli("backup", backup)).json.ok).toBe(true);
  await system.moreBooked(3);
  await system.halt();
  const lostTick = system.booked().at(-1);
  rmSync(system.dataDir, { recursive: true });
  expect((await system.cli("restore", backup, "--keywords-only")).json.ok).toBe(true);
  await system.launch();
  await system.cli("roles", "resume", "clerk");
  await system.moreBooked(2);

  await system.cli("schedules", "pause", "beat");
  expect(new Set(system.booked()).size).toBe(system.booked().length);
  const skip = (await system.eventsOf("beat")).find(({ data }) => data.reason === "restored").data;
  expect([skip.from <= lostTick, lostTick <= skip.to]).toEqual([true, true]);
  await system.replays();
});
