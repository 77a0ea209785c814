import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { start } from "../speed/bureau.mjs";
import { medianMs, mediansOf, report, timed } from "../speed/figures.mjs";
import { peakMbOf, waitFor } from "../speed/processes.mjs";
import { drive, IN_FLIGHT } from "../speed/workload.mjs";
import { measureLoad } from "./gateways.mjs";

const FILL_STEP = 50_000;
const WANTED_PER_SECOND = 10_000;

/** Each run has a subject, and so have a few chains of the system's own. */
async function runsIn(system) {
  return (await system.logState()).num_subjects;
}

function memoryOf(system) {
  const { gateway, broker } = system.pids();
  return { gatewayMb: peakMbOf(gateway), brokerMb: peakMbOf(broker) };
}

async function fill(dir, runs) {
  const system = await start({ dir });
  try {
    for (let stored = await runsIn(system); stored < runs; stored = await runsIn(system)) {
      const { perSecond } = await drive(system.run, { inFlight: IN_FLIGHT, count: Math.min(FILL_STEP, runs - stored) });
      report("filling", { from: stored, perSecond, ...memoryOf(system) });
    }
  } finally {
    await system.stop();
  }
}

/** From `kill -9` until a new run has ended over HTTP. The launcher starts the process again. */
async function restartMs(system, name) {
  const pid = system.pids()[name];
  const { ms } = await timed(async () => {
    process.kill(pid, "SIGKILL");
    await waitFor(() => (system.pids()[name] ?? pid) !== pid);
    await waitFor(() => drive(system.post, { inFlight: 1, count: 1 }));
  });
  return ms;
}

/** A full log against an empty one, both freshly started and then warmed, in rounds that take turns. */
export async function log({ dir, open, rounds, count, runs, keep = join(dir, "full") }) {
  await fill(keep, runs);
  const rows = [];
  for (const options of [{}, { dir: keep }]) {
    const { value: system, ms: startMs } = await timed(() => open(options));
    rows.push({ system, startMs, stored: await runsIn(system), figures: [] });
    await drive(system.run, { inFlight: IN_FLIGHT, count });
  }
  for (let round = 0; round < rounds; round++)
    for (const { system, figures } of rows) figures.push(await measureLoad(system, count));
  for (const { system, startMs, stored, figures } of rows) {
    const middle = mediansOf(figures);
    const list = () => Promise.all([system.admin.call("runs.list", {}), system.admin.call("reviews.list", {})]);
    report(system.dir === keep ? `a log of ${stored} runs` : "an empty log", {
      rateToEmpty: middle.perSecond / mediansOf(rows[0].figures).perSecond,
      ...middle,
      ...memoryOf(system),
      listMs: await medianMs(9, list),
      startMs,
      gatewayRestartMs: await restartMs(system, "gateway"),
      brokerRestartMs: await restartMs(system, "broker"),
    });
  }
}

function bytesUnder(dir) {
  const sizes = readdirSync(dir, { recursive: true }).map((name) => statSync(join(dir, name)).size);
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** What a run takes, and by plain multiplication what 10,000 a second would. */
export async function cost({ open, rounds, count }) {
  const system = await open();
  const sizes = async () => [(await system.logState()).bytes, bytesUnder(join(system.dir, "gateway"))];
  await drive(system.run, { inFlight: IN_FLIGHT, count });
  const before = await sizes();
  const figures = [];
  while (figures.length < rounds) figures.push(await measureLoad(system, count));
  const [logBytes, indexBytes] = (await sizes()).map((bytes, at) => (bytes - before[at]) / (rounds * count));
  const { perSecond: _perSecond, ...cpu } = mediansOf(figures);
  report("a run", { logBytes, indexBytes, ...cpu });
  const { cpuUs, broker, gateway } = cpu;
  const cores = (us) => (us * WANTED_PER_SECOND) / 1e6;
  const gbADay = (bytes) => (bytes * WANTED_PER_SECOND * 86_400) / 1e9;
  report(`${WANTED_PER_SECOND} runs a second, by multiplication`, {
    cores: cores(cpuUs),
    brokerCores: cores(broker),
    gatewayCores: cores(gateway),
    logMbASecond: (logBytes * WANTED_PER_SECOND) / 1e6,
    logGbADayEachReplica: gbADay(logBytes),
    indexGbADayEachGateway: gbADay(indexBytes),
  });
}
