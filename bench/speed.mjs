// Runs a second with 64 in flight, and latency with 1, for Bureau and its peers. See docs/speed.md.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { mediansOf, report } from "./speed/figures.mjs";
import { withCpu } from "./speed/processes.mjs";
import { drive, IN_FLIGHT, median } from "./speed/workload.mjs";

const BUREAU = "./speed/bureau.mjs";
const BULLMQ = "./peers/bullmq.mjs";
const RESTATE = "./peers/restate.mjs";

/** Every write is on disk before it is acknowledged, unless a row says `interval`. With `roles`, each step has its own process. */
const USUAL = {
  bureau: { module: BUREAU },
  bullmq: { module: BULLMQ },
  restate: { module: RESTATE },
  "bureau-roles": { module: BUREAU, roles: true },
  "bullmq-roles": { module: BULLMQ, roles: true },
  "restate-roles": { module: RESTATE, roles: true },
};
const SYSTEMS = {
  ...USUAL,
  "bureau-http": { module: BUREAU, overHttp: true },
  "bureau-idempotent": { module: BUREAU, workflow: "three-effects" },
  "bureau-replicas": { module: BUREAU, replicas: 3 },
  "bureau-50kb": { module: BUREAU, bodyBytes: 50_000 },
  "bullmq-50kb": { module: BULLMQ, bodyBytes: 50_000 },
  "restate-50kb": { module: RESTATE, bodyBytes: 50_000 },
  "bureau-interval": { module: BUREAU, fsync: "interval" },
  "bullmq-interval": { module: BULLMQ, fsync: "interval" },
  jetstream: { module: "./speed/jetstream.mjs", fsync: "interval" },
  mastra: { module: "./peers/mastra.mjs" },
};

/** Each of Bureau's rows, and the rows that it is compared with. */
const COMPARED = {
  bureau: ["bullmq", "restate"],
  "bureau-roles": ["bullmq-roles", "restate-roles"],
  "bureau-http": ["bureau", "restate"],
  "bureau-idempotent": ["bureau"],
  "bureau-replicas": ["bureau"],
  "bureau-50kb": ["bullmq-50kb", "restate-50kb"],
  "bureau-interval": ["bullmq-interval", "jetstream", "mastra"],
};
const COLUMNS = { perSecond: "runs/s", p50: "p50 ms", p95: "p95 ms", cpuUs: "CPU µs a run" };

/** Restate asks GitHub for its newest release at every start, and no setting stops that. Linux only. */
const LOOPBACK_ONLY = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"];

const { values } = parseArgs({
  options: {
    only: { type: "string", default: Object.keys(USUAL).join() },
    rounds: { type: "string", default: "3" },
    seconds: { type: "string", default: "8" },
    measure: { type: "string" },
  },
});
const seconds = Number(values.seconds);

async function measure(name) {
  const { module, bodyBytes, ...options } = SYSTEMS[name];
  const dir = mkdtempSync(join(tmpdir(), "bureau-bench-"));
  const { run, stop, setting, pids } = await (await import(module)).start({ dir, ...options });
  const load = (inFlight, share) => drive(run, { inFlight, seconds: seconds * share, bodyBytes });
  try {
    await load(IN_FLIGHT, 1 / 2);
    const { perSecond, cpuUs, cpuUsOf } = await withCpu(pids?.() ?? {}, () => load(IN_FLIGHT, 1));
    const { p50, p95 } = await load(1, 1 / 4);
    return { setting, perSecond, p50, p95, cpuUs, cpuUsOf: pids && cpuUsOf };
  } finally {
    await stop();
    rmSync(dir, { recursive: true, force: true });
  }
}

function compare(names) {
  const peers = fileURLToPath(new URL("peers", import.meta.url));
  if (names.some((name) => SYSTEMS[name].module.includes("peers")) && !existsSync(join(peers, "node_modules"))) {
    execFileSync("npm", ["ci", "--ignore-scripts"], { cwd: peers, stdio: ["ignore", 2, 2] });
  }
  const rounds = Object.fromEntries(names.map((name) => [name, []]));
  // Interleaved, and each in a fresh process, so that a slow minute or a warm heap favours none.
  for (let round = 1; round <= Number(values.rounds); round++) {
    for (const name of names) {
      const args = [fileURLToPath(import.meta.url), "--measure", name, "--seconds", values.seconds];
      const prefix = SYSTEMS[name].module === RESTATE ? LOOPBACK_ONLY : [];
      const [program, ...rest] = [...prefix, process.execPath, ...args];
      const printed = execFileSync(program, rest, { stdio: ["ignore", "pipe", 2], encoding: "utf8" });
      rounds[name].push(JSON.parse(printed.trim().split("\n").at(-1)));
      console.error(`Round ${round}, ${name}: ${Math.round(rounds[name].at(-1).perSecond)} runs/s`);
    }
  }
  print(rounds);
}

function print(rounds) {
  const middle = (name, figure) => median(rounds[name].map((each) => each[figure]));
  const row = (value) =>
    Object.fromEntries(Object.entries(COLUMNS).map(([figure, title]) => [title, Number(value(figure).toFixed(2))]));
  const rowOf = (name) => ({
    ...row((figure) => middle(name, figure)),
    "runs/s": Math.round(middle(name, "perSecond")),
    durability: rounds[name][0].setting,
  });
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}. Medians of ${values.rounds} rounds.`);
  console.table(Object.fromEntries(Object.keys(rounds).map((name) => [name, rowOf(name)])));
  const ratios = {};
  for (const name of Object.keys(rounds).filter((each) => COMPARED[each])) {
    report(`CPU µs a run of ${name}`, mediansOf(rounds[name].map(({ cpuUsOf }) => cpuUsOf)));
    for (const peer of COMPARED[name].filter((each) => rounds[each]))
      ratios[`${name} to ${peer}`] = row((figure) => middle(name, figure) / middle(peer, figure));
  }
  if (Object.keys(ratios).length > 0) console.table(ratios);
}

if (values.measure) {
  console.log(JSON.stringify(await measure(values.measure)));
  process.exit();
}
const names = values.only === "all" ? Object.keys(SYSTEMS) : values.only.split(",");
if (names.some((name) => !SYSTEMS[name])) throw new Error(`--only takes "all", or some of ${Object.keys(SYSTEMS)}`);
compare(names);
