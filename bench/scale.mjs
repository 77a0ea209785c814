// How Bureau's cost grows with workers, gateways, stored runs, backlog and steps. Linux only. See docs/speed.md.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { jetstreamManager } from "@nats-io/jetstream";
import { connectBus } from "../dist/bus/connection/connect.js";
import { BureauClient } from "../dist/client/client.js";
import { Keyring } from "../dist/deploy/keyring.js";
import { MAIN, start } from "./speed/bureau.mjs";
import { report, timed } from "./speed/figures.mjs";
import { cpuMsOf, peakMbOf, startProgram, waitFor } from "./speed/processes.mjs";
import { drive, IN_FLIGHT, median } from "./speed/workload.mjs";

const total = Number(parseArgs({ options: { runs: { type: "string", default: "100000" } } }).values.runs);
const dir = mkdtempSync(join(tmpdir(), "bureau-scale-"));

async function medianMs(times, work) {
  const all = [];
  while (all.length < times) all.push((await timed(work)).ms);
  return median(all);
}

async function storedRuns(system, admin) {
  for (const [stored, count] of [
    [total / 10, total / 10],
    [total, total * 0.9],
  ]) {
    const { perSecond } = await drive(system.run, { inFlight: IN_FLIGHT, count });
    const { pids } = system.dev();
    const [gatewayMb, workerMb, brokerMb] = [pids.gateway, pids["worker-stepper"], pids.broker].map(peakMbOf);
    const listMs = await medianMs(9, () => Promise.all([admin.call("runs.list", {}), admin.call("reviews.list", {})]));
    const { ms: restartMs } = await timed(async () => {
      process.kill(pids.gateway, "SIGKILL");
      await waitFor(() => (system.dev().pids.gateway ?? pids.gateway) !== pids.gateway);
    });
    report(`${stored} runs stored`, { perSecond, gatewayMb, workerMb, brokerMb, listMs, restartMs });
  }
  const nc = await connectBus({
    url: system.dev().natsUrl,
    seed: new Keyring(join(dir, "keys")).gateway(),
    name: "bench",
  });
  const { state } = await (await jetstreamManager(nc)).streams.info("EVENTS");
  await nc.close();
  report("stored", { bytesEachRun: state.bytes / total });
}

async function stepsInARun(system) {
  for (const count of [200, 2000]) {
    const items = Array.from({ length: count }, (_, n) => ({ id: "item", n, pad: "" }));
    const ms = await medianMs(3, async () => {
      if ((await system.submit("wide", { items }, crypto.randomUUID())) !== count)
        throw new Error("The wide run failed");
    });
    report(`${count} steps in a run`, { msEachStep: ms / count });
  }
}

/** The worker is frozen while its queue fills. */
async function backlog(system, admin) {
  for (const count of [900, 9000]) {
    const pid = system.dev().pids["worker-stepper"];
    process.kill(pid, "SIGSTOP");
    const runs = Array.from({ length: count }, (_, n) =>
      system.submit("bench.advance", { id: crypto.randomUUID(), n, pad: "" }),
    );
    await waitFor(
      async () => (await admin.call("roles.list", {})).roles.find(({ name }) => name === "stepper").backlog >= count,
    ).finally(() => process.kill(pid, "SIGCONT"));
    report(`a backlog of ${count}`, {
      msEachTask: (await timed(() => Promise.all(runs))).ms / count,
      gatewayMb: peakMbOf(system.dev().pids.gateway),
    });
  }
}

async function workers(system) {
  const rate = async () =>
    (await drive((input) => system.submit("bench.wait", input), { inFlight: IN_FLIGHT, seconds: 6, steps: 0 }))
      .perSecond;
  const one = await rate();
  for (let more = 0; more < 3; more++) await system.addWorker("waiter");
  await rate();
  const four = await rate();
  report("workers with a 50 ms skill", { one, four, ratio: four / one });
}

async function gateways(system) {
  const cpuEachRun = async (pids) => {
    const used = () => pids.reduce((sum, pid) => sum + cpuMsOf(pid), 0);
    await drive(system.run, { inFlight: IN_FLIGHT, count: 4000 });
    const before = used();
    await drive(system.run, { inFlight: IN_FLIGHT, count: 10_000 });
    return (used() - before) / 10_000;
  };
  const { broker, gateway, "worker-stepper": worker } = system.dev().pids;
  const one = await cpuEachRun([broker, gateway, worker]);
  const two = await cpuEachRun([broker, gateway, worker, (await system.addGateway()).pid]);
  report("CPU ms a run, in broker, gateways and worker", { one, two, ratio: two / one });
}

async function startUp() {
  const readyMs = [];
  for (let round = 0; round < 4; round++) {
    const startedAt = performance.now();
    const dev = startProgram(process.execPath, [MAIN, "dev", "--data", join(dir, "built-in"), "--port", "0"], {
      BUREAU_LOG_LEVEL: "error",
      NATS_URL: "",
    });
    await waitFor(() => existsSync(join(dir, "built-in/dev.json")));
    readyMs.push(performance.now() - startedAt);
    await dev.stop();
  }
  const helpMs = await medianMs(9, () => execFileSync(process.execPath, [MAIN, "--help"]));
  report("start-up", { warmDevMs: median(readyMs.slice(1)), helpMs });
}

const system = await start({ dir, fsync: "interval" });
try {
  const admin = new BureauClient({ url: system.dev().url, token: system.dev().clients.admin.token });
  for (const measure of [storedRuns, stepsInARun, backlog, workers, gateways]) await measure(system, admin);
} finally {
  await system.stop();
}
await startUp().finally(() => rmSync(dir, { recursive: true, force: true }));
