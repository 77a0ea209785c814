// What waiting costs: sleeping runs, timers that fall due together, signals, and code that waits often. Linux only.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import pMap from "p-map";
import { start } from "./speed/bureau.mjs";
import { medianMs, report, timed } from "./speed/figures.mjs";
import { httpClient } from "./speed/http.mjs";
import { cpuMsOf, waitFor } from "./speed/processes.mjs";
import { IN_FLIGHT, median } from "./speed/workload.mjs";

const MEASURES = { sleepers, timers, signals, resuming };
const IDLE_MS = 30_000;
const YEAR_MS = 365 * 86_400_000;

const { values } = parseArgs({
  options: {
    only: { type: "string", default: Object.keys(MEASURES).join() },
    sleepers: { type: "string", default: "100000" },
    due: { type: "string", default: "1000" },
    gateways: { type: "string", default: "1" },
  },
});

const http = httpClient();

async function post(system, path, body) {
  const { url, clients } = system.dev();
  const answer = await http.post(new URL(url).port, path, body, { authorization: `Bearer ${clients.upstream.token}` });
  if (answer.code) throw new Error(answer.detail);
  return answer;
}

function startMany(system, count, workflow, input) {
  const startOne = async (_, n) =>
    (await post(system, "/v1/runs", { workflow, input, labels: { order: `${workflow}-${n}` } })).runId;
  return pMap(Array.from({ length: count }), startOne, { concurrency: IN_FLIGHT });
}

/** The gateway's memory, and its share of one core, after it has had time to settle. */
async function idle(system) {
  const { gateway } = system.pids();
  await sleep(IDLE_MS);
  const before = cpuMsOf(gateway);
  await sleep(IDLE_MS);
  const mb = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${gateway}/status`, "utf8"))[1] / 1000;
  return { mb, cpuPercent: ((cpuMsOf(gateway) - before) * 100) / IDLE_MS };
}

async function sleepers(system) {
  const count = Number(values.sleepers);
  const fresh = await idle(system);
  await startMany(system, 5000, "sleeper", { until: Date.now() });
  const warm = await idle(system);
  const { ms } = await timed(() => startMany(system, count, "sleeper", { until: Date.now() + YEAR_MS }));
  const full = await idle(system);
  report(`${count} sleeping runs`, {
    fresh,
    warm,
    full,
    moreMb: full.mb - warm.mb,
    startedASecond: (count * 1000) / ms,
  });
  await timers(system);
}

/** From a timer's time until its run's outcome has reached the client. The runs have left the gateway's memory. */
async function timers(system) {
  const count = Number(values.due);
  for (let round = 0; round < 3; round++) {
    const until = Date.now() + 15_000;
    const late = await Promise.all(
      Array.from({ length: count }, async () => {
        const outcome = await system.submit("sleeper", { until }, crypto.randomUUID());
        if (outcome?.code || Date.now() < until) throw new Error("A sleep failed, or ended early");
        return Date.now() - until;
      }),
    );
    late.sort((first, second) => first - second);
    report(`${count} timers due together`, { p50Ms: median(late), p99Ms: late[Math.ceil(count * 0.99) - 1] });
  }
}

async function signals(system) {
  const count = 4000;
  const ids = await startMany(system, count, "waiter", {});
  const byId = (n) => post(system, `/v1/runs/${ids[n]}/signals/next`, {});
  const byLabel = (n) => post(system, `/v1/signals/next?label=order=waiter-${n}`, {});
  let next = 0;
  for (const [name, send] of Object.entries({ byId, byLabel })) {
    const p50Ms = await medianMs(200, () => send(next++));
    const { ms } = await timed(() =>
      pMap(Array.from({ length: 1800 }), () => send(next++), { concurrency: IN_FLIGHT }),
    );
    report(`signals ${name}`, { p50Ms, perSecond: 1_800_000 / ms });
  }
}

/** Each signal is sent once the skill has given up its slot, so that every wait is a whole suspension. */
async function resuming(system) {
  const nc = await system.asGateway();
  const commits = nc.subscribe("bureau.event.*")[Symbol.asyncIterator]();
  const released = async () => {
    while (!(await commits.next()).value.string().includes("attempt.released"));
  };
  await nc.flush();
  // The first only warms the gateway.
  for (const count of [300, 10, 100, 1000]) {
    const before = await system.logState();
    const { runId } = await post(system, "/v1/runs", { workflow: "bench.listen", input: { count } });
    const cpu = () => cpuMsOf(system.pids().gateway) + cpuMsOf(system.pids()["worker-listener"]);
    const cpuBefore = cpu();
    const { ms } = await timed(async () => {
      for (let sent = 0; sent < count - 1; sent++) {
        await released();
        await post(system, `/v1/runs/${runId}/signals/next`, { n: 1 });
      }
      await released();
    });
    const cpuMsEachWait = (cpu() - cpuBefore) / count;
    const pid = system.pids()["worker-listener"];
    process.kill(pid, "SIGKILL");
    await waitFor(async () => (await system.submit("bench.listen", { count: 0 }, crypto.randomUUID())).count === 0);
    const fromStart = await timed(async () => {
      await post(system, `/v1/runs/${runId}/signals/next`, { n: 1 });
      return system.admin.call("runs.get", { runId, wait: 60 });
    });
    if (fromStart.value.output?.count !== count) throw new Error("The skill lost count");
    const bytesEachWait = ((await system.logState()).bytes - before.bytes) / count;
    report(`${count} waits`, { msEachWait: ms / count, cpuMsEachWait, bytesEachWait, lastOnNewWorkerMs: fromStart.ms });
  }
  await nc.close();
}

const names = values.only.split(",");
if (names.some((name) => !MEASURES[name])) throw new Error(`--only takes some of ${Object.keys(MEASURES)}`);
for (const name of names) {
  const dir = mkdtempSync(join(tmpdir(), "bureau-waits-"));
  const system = await start({ dir, team: "waits" });
  try {
    for (let more = 1; more < Number(values.gateways); more++) await system.addGateway();
    await MEASURES[name](system);
  } finally {
    await system.stop();
    rmSync(dir, { recursive: true, force: true });
  }
}
http.close();
