// Fairness among clients, and a role's cap. docs/flow-control.md has the method.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import pMap from "p-map";
import { connectBus } from "../dist/bus/connection/connect.js";
import { Requester } from "../dist/bus/connection/requester.js";
import { Keyring } from "../dist/deploy/keyring.js";
import { report, timed } from "./speed/figures.mjs";
import { httpClient } from "./speed/http.mjs";
import { startProgram, waitFor } from "./speed/processes.mjs";
import { median } from "./speed/workload.mjs";

const { values: options, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: { build: { type: "string", default: fileURLToPath(new URL("..", import.meta.url)) } },
});
const TEAM = fileURLToPath(new URL("team/flow", import.meta.url));
const PROBES = 10;
const PATIENCE_MS = 90_000;
const range = (length) => Array.from({ length }, (_, at) => at);

async function connectAs(name, { natsUrl, clients }) {
  const nc = await connectBus({ url: natsUrl, seed: clients[name].natsSeed, name });
  const requester = new Requester(nc);
  const waiting = new Map();
  nc.subscribe(`bureau.done.${name}`, {
    queue: "bureau",
    callback(_error, message) {
      waiting.get(message.json().key)?.();
      message.respond();
    },
  });
  /** Resolves once the broker has it. */
  const submit = async (workflow, input) => {
    const key = randomUUID();
    const ended = new Promise((end) => waiting.set(key, end));
    const body = JSON.stringify({ workflow, input });
    const { error } = (await requester.request(`bureau.submit.${name}`, body, 60_000, ["Idempotency-Key", key])).json();
    if (error) throw new Error(error.description);
    return { ended };
  };
  const flood = (count, ...run) => pMap(range(count), () => submit(...run), { concurrency: 64 });
  return { submit, flood, close: () => nc.close() };
}

/** Stands in for an outside API, and notes each call as it arrives. */
async function startLedger() {
  const calls = [];
  const server = createServer((request, response) => {
    calls.push({ at: performance.now(), client: request.url.slice(1) });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { calls, url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** A real `bureau dev` of the chosen build, with more gateways and workers beside it. */
async function withSystem({ role = {}, gateways = 1, workers = 1 }, work) {
  const dist = join(resolve(options.build), "dist");
  const { startChild } = await import(pathToFileURL(join(dist, "deploy/dev/child.js")));
  const dir = mkdtempSync(join(tmpdir(), "bureau-flow-"));
  const env = { BUREAU_LOG_LEVEL: "warn", NATS_URL: "", BENCH_ROLE: JSON.stringify(role) };
  const args = [join(dist, "cli/main.js"), "dev", "--config", TEAM, "--data", dir, "--port", "0"];
  const launcher = startProgram(process.execPath, args, env);
  const extras = [];
  const http = httpClient();
  const ledger = await startLedger();
  const closing = [http];
  try {
    const dev = await waitFor(() => JSON.parse(readFileSync(join(dir, "dev.json"), "utf8")));
    const keyring = new Keyring(join(dir, "keys"));
    const add = async (command, seed) => {
      const own = { ...process.env, ...env, NATS_URL: dev.natsUrl, BUREAU_NATS_SEED: seed };
      extras.push(await startChild([...command, "--config", TEAM, "--data", join(dir, `${extras.length}`)], own));
    };
    for (const _ of range(gateways - 1)) await add(["gateway", "--port", "0"], keyring.gateway());
    for (const _ of range(workers - 1)) await add(["worker", "--role", "clerk"], keyring.role("clerk"));
    const urls = [dev.url, ...extras.flatMap(({ url }) => url ?? [])];
    const as = (name) => ({ authorization: `Bearer ${dev.clients[name].token}` });
    const get = async (name, path) => (await fetch(dev.url + path, { headers: as(name) })).json();
    let posted = 0;
    const post = (name, body) => http.post(new URL(urls[posted++ % urls.length]).port, "/v1/runs", body, as(name));
    const backlog = async () => (await get("admin", "/v1/roles")).roles.find(({ name }) => name === "clerk").backlog;
    const [flood, other] = await Promise.all(["flood", "other"].map((name) => connectAs(name, dev)));
    closing.push(flood, other);
    return await work({ flood, other, post, backlog, ledger });
  } finally {
    await Promise.all([...closing.map((each) => each.close()), ...extras.map((extra) => extra.stop())]);
    await launcher.stop();
    ledger.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Until the gateways have made runs of all that was submitted. */
async function untilQueued(backlog) {
  for (let before = -1, now = await backlog(); now > before; now = await backlog()) before = await sleep(500, now);
}

/** Another client's single runs, over HTTP and NATS in turn, alone and then behind 5,000. */
function behindFlood({ ms, workflow = "work", ...system }) {
  return withSystem(system, async ({ flood, other, post, backlog }) => {
    const overHttp = async (key = randomUUID()) => {
      for (let run = {}; run.status !== "succeeded"; ) {
        run = await post("other", { workflow: "work", input: { ms }, key, wait: 25 });
        if (run.code) throw new Error(run.code);
      }
    };
    const overNats = async () => (await other.submit("work", { ms })).ended;
    const probe = async (at) => (await timed(at % 2 ? overNats : overHttp)).ms;
    const alone = await pMap(range(PROBES), probe, { concurrency: 1 });
    await flood.flood(5000, workflow, { ms });
    await untilQueued(backlog);
    const queued = await backlog();
    const giveUp = sleep(PATIENCE_MS, Infinity, { ref: false });
    // Each starts on time, whether or not the last has ended.
    const spaced = (at) => sleep(at * Math.max(500, 3 * ms)).then(() => Promise.race([probe(at), giveUp]));
    const behind = await Promise.all(range(PROBES).map(spaced));
    const shown = (time) => (Number.isFinite(time) ? time : "gave up");
    return { queued, aloneMs: median(alone), medianMs: shown(median(behind)), worstMs: shown(Math.max(...behind)) };
  });
}

function fullQueue() {
  return withSystem({ role: { concurrency: 1 } }, async ({ flood, post, backlog }) => {
    await flood.flood(10_200, "work", { ms: 4000 });
    await waitFor(async () => (await backlog()) >= 10_000);
    await sleep(2000);
    const isRefused = async (name) => (await post(name, { workflow: "work", input: { ms: 0 } })).code === "QUEUE_FULL";
    // Spread out, since there is room for a moment whenever a task ends.
    const refusals = async (name) =>
      (await Promise.all(range(PROBES).map((at) => sleep(400 * at).then(() => isRefused(name))))).filter(Boolean);
    return { refusedOfOther: (await refusals("other")).length, refusedOfFlood: (await refusals("flood")).length };
  });
}

function shareOfOther(calls) {
  return calls.filter(({ client }) => client === "other").length / calls.length;
}

/** The second client comes later, and the first has workflows, whose steps could be handed over. */
function twoBacklogs() {
  const system = { role: { concurrency: 4 }, gateways: 2, workers: 2 };
  return withSystem(system, async ({ flood, other, backlog, ledger }) => {
    const input = { ms: 50, ledger: ledger.url };
    await flood.flood(3000, "three-steps", input);
    await other.flood(1500, "work", input);
    await untilQueued(backlog);
    const from = ledger.calls.length;
    await sleep(5000);
    const calls = ledger.calls.slice(from);
    return { tasksPerSecond: calls.length / 5, shareOfOther: shareOfOther(calls) };
  });
}

/** From the first submission to the last outcome. */
function loneClient({ ms, runs, role }) {
  return withSystem({ role }, async ({ flood }) => {
    const finish = async (count) => Promise.all((await flood.flood(count, "work", { ms })).map(({ ended }) => ended));
    await finish(runs / 5);
    return { runsPerSecond: (runs * 1000) / (await timed(() => finish(runs))).ms };
  });
}

function capped(callsPerSecond) {
  const system = { role: { callsPerSecond }, gateways: 2, workers: 3 };
  return withSystem(system, async ({ flood, other, ledger }) => {
    const input = { ms: 10, ledger: ledger.url };
    const runs = Math.ceil(callsPerSecond * 10);
    await Promise.all([flood.flood(runs, "three-steps", input), other.flood(3 * runs, "work", input)]);
    await sleep(20_000);
    const times = ledger.calls.map(({ at }) => at);
    const inSecondFrom = (from) => times.filter((at) => at >= from && at < from + 1000).length;
    return {
      peakInOneSecond: Math.max(...times.map(inSecondFrom)),
      perSecond: ((times.length - 1) * 1000) / (times.at(-1) - times[0]),
      shareOfOther: shareOfOther(ledger.calls),
    };
  });
}

const ROWS = {
  "behind-10ms": () => behindFlood({ ms: 10, role: { concurrency: 1 } }),
  "behind-10ms-spread": () =>
    behindFlood({ ms: 10, workflow: "three-steps", role: { concurrency: 1 }, gateways: 2, workers: 3 }),
  "behind-1s": () => behindFlood({ ms: 1000 }),
  "full-queue": fullQueue,
  "two-backlogs": twoBacklogs,
  "lone-0ms": () => loneClient({ ms: 0, runs: 5000 }),
  "lone-10ms": () => loneClient({ ms: 10, runs: 500, role: { concurrency: 1 } }),
  "lone-50ms": () => loneClient({ ms: 50, runs: 2500 }),
  "cap-0.5": () => capped(0.5),
  "cap-10": () => capped(10),
  "cap-100": () => capped(100),
};

for (const [name, measure] of Object.entries(ROWS))
  if (chosen.length === 0 || chosen.some((start) => name.startsWith(start))) report(name, await measure());
