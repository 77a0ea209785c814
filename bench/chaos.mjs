// Drives runs through real processes under faults, and checks what a ledger outside them saw. See docs/durability.md.
// Usage: npm run chaos -- [--faults kill] [--runs 10000] [--rounds 1] [--kills 5] [--hold 10] [--seed 1]
//                         [--brokers 3|1] [--fsync always|interval] [--expect-loss]
import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectBus } from "#dist/bus/connection/connect.js";
import { Balancer } from "./chaos/balancer.mjs";
import { inflict } from "./chaos/faults.mjs";
import { Fleet } from "./chaos/fleet.mjs";
import { Ledger } from "./chaos/ledger.mjs";
import { readOptions } from "./chaos/options.mjs";
import { review, Shop } from "./chaos/people.mjs";
import { Traffic } from "./chaos/traffic.mjs";

/** With no run ending for this long, it gives up. */
const STALL_MS = 150_000;
const WARM_UP_RUNS = 600;

const options = readOptions();

// In namespaces of its own, no mount, loop device or process can outlive it, however it ends.
if (options.hasDisks && !process.env.CHAOS_UNSHARED) {
  const args = ["--mount", "--pid", "--mount-proc", "--kill-child", ...process.argv];
  const inner = spawn("unshare", args, { stdio: "inherit", env: { ...process.env, CHAOS_UNSHARED: "1" } });
  process.on("SIGINT", () => {}).on("SIGTERM", () => inner.kill("SIGKILL"));
  process.exit((await once(inner, "exit"))[0] ?? 1);
}

let draws = 0;
const randomBelow = (limit) =>
  createHash("sha256").update(`${options.seed} ${draws++}`).digest().readUInt32BE() % limit;
const pick = (choices) => choices[randomBelow(choices.length)];

/** The faults in a random order, spread evenly over the runs. One that comes due during another waits for its end. */
function plan({ faults, rounds, kills, runs, hold }) {
  const names = faults.flatMap((name) => Array(name === "kill" ? kills : rounds).fill(name));
  const { length } = names;
  return Array.from({ length }, (_, at) => ({
    name: names.splice(randomBelow(names.length), 1)[0],
    afterRuns: (runs * at) / (length + 1),
    holdMs: hold * (1000 + randomBelow(500)),
  }));
}

async function strike(scene, struck) {
  while (scene.traffic.ended < WARM_UP_RUNS) await sleep(100);
  for (const { name, afterRuns, holdMs } of plan(options)) {
    do await scene.traffic.measureCalm();
    while (scene.traffic.ended < afterRuns);
    console.error(`${name}, after ${scene.traffic.ended} runs, at ${scene.traffic.usualRate} a second`);
    const since = performance.now();
    const measured = await inflict(name, { ...scene, holdMs }).catch((cause) => {
      throw new Error(`${name}: ${cause.message}`, { cause });
    });
    console.error(`  ${JSON.stringify(measured)}, runs a second: ${scene.traffic.ratesSince(since).join(" ")}`);
    struck.push({ name, ...measured });
  }
}

async function watchForStall(traffic, signal) {
  for (let seen = -1; traffic.ended > seen; await sleep(STALL_MS, undefined, { signal })) seen = traffic.ended;
  throw new Error("No run ends any more.");
}

function verifyRecord(fleet) {
  const env = { BUREAU_URL: fleet.gateways[0].running.url, BUREAU_TOKEN: fleet.keyring.client("auditor").token };
  const args = [join(import.meta.dirname, "../dist/cli/main.js"), "audit", "verify", "--json"];
  return new Promise((resolve) =>
    execFile(process.execPath, args, { env, cwd: fleet.dir, maxBuffer: 2 ** 28 }, (_error, stdout, stderr) =>
      resolve(stdout ? JSON.parse(stdout) : { ok: false, error: stderr }),
    ),
  );
}

/** A doomed order fails, paid and refunded. Any other succeeds, paid. A booking is reserved too. */
function judge(accepted, orders, effects) {
  const isWrong = ([key, { workflow, input, outcome }]) =>
    outcome &&
    (outcome.status !== (input.doomed ? "failed" : "succeeded") ||
      outcome.code !== (input.doomed ? "DOOMED" : undefined) ||
      !effects.has(`pay ${key}`) ||
      effects.has(`reserve ${key}`) !== (workflow === "booking") ||
      effects.has(`refund ${key}`) !== Boolean(input.doomed));
  return {
    unfinished: [...accepted].filter((key) => !orders.get(key).outcome),
    onceRepeated: [...effects].filter(([, count]) => count > 1).map(([line]) => line),
    wrong: [...orders].filter(isWrong).map(([key, { outcome }]) => `${key} ${JSON.stringify(outcome)}`),
  };
}

/** By fault: how often it struck, and the seconds that each recovery took. */
function summarise(struck) {
  const summary = {};
  for (const { name, recovery, insideBatch } of struck)
    summary[name] = [summary[name], `${recovery} s${insideBatch ? " (inside a batch)" : ""}`]
      .filter(Boolean)
      .join(", ");
  return summary;
}

async function storm(fleet) {
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(0, signal);
  const fail = (error) => ending.abort(error);
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => fail(new Error(`Stopped by ${name}.`)));
  const [url, seed] = [await fleet.natsUrlFor("shop"), fleet.keyring.client("shop").natsSeed];
  const nc = await connectBus({ url, seed, name: "shop", failsOver: true });
  const balancer = new Balancer(fleet, signal);
  const shop = new Shop(nc, balancer.callerFor("shop"), signal);
  const traffic = new Traffic(shop, fail);
  const ledger = new Ledger(fleet.ledger);
  const [struck, forgotten, verdicts] = [[], [], {}];
  const startedAt = performance.now();

  let isStriking = true;
  strike({ fleet, balancer, shop, traffic, forgotten, pick, randomBelow }, struck).then(() => {
    isStriking = false;
  }, fail);
  watchForStall(traffic, signal).catch(fail);
  review(balancer.callerFor("reviewer"), ledger, verdicts, signal).catch(fail);
  const sending = traffic.sendWhile(() => !signal.aborted && (isStriking || traffic.orders.size < options.runs));
  await Promise.race([sending, once(signal, "abort")]);
  const error = signal.reason?.message;
  ending.abort();
  await nc.close();

  const seconds = Math.round((performance.now() - startedAt) / 1000);
  const { unfinished, ...found } = judge(shop.accepted, traffic.orders, ledger.read());
  // After an error, the runs that were open had no time to end.
  const flaws = { [error ? "unfinished" : "lost"]: unfinished, ...found, forgotten };
  const diedUnasked = fleet.members.filter((member) => member.hasDiedUnasked).map(({ name }) => name);
  const record = error ? undefined : await verifyRecord(fleet);
  // Each key is one run, and each retried dead letter one more.
  const isWhole = record?.ok === true && record.runs === traffic.orders.size + shop.deadLetters.size;
  return {
    ok: isWhole && [diedUnasked, ...Object.values(flaws)].every((list) => list.length === 0),
    error,
    accepted: shop.accepted.size,
    ...Object.fromEntries(Object.entries(flaws).map(([name, list]) => [name, list.length])),
    examples: Object.values(flaws).flatMap((list) => list.slice(0, 5)),
    onceEffects: ledger.read().size,
    recovery: summarise(struck),
    usualRate: traffic.usualRate,
    diedUnasked,
    reviews: verdicts,
    deadLettersRetried: shop.deadLetters.size,
    record,
    seconds,
    seed: options.seed,
  };
}

const dir = await mkdtemp(join(tmpdir(), "bureau-chaos-"));
const fleet = new Fleet(dir, options);
let hasPassed = false;
try {
  await fleet.start();
  const report = await storm(fleet);
  console.log(JSON.stringify(report, null, 2));
  hasPassed = options.expectsLoss ? report.forgotten > 0 : report.ok;
  if (options.expectsLoss) console.error(hasPassed ? "Accepted runs were lost, as expected." : "No loss was shown.");
} finally {
  await fleet.stop();
  if (hasPassed) await rm(dir, { recursive: true, force: true });
  else console.error(`The brokers' data and logs, and the ledger, are kept in ${dir}.`);
}
process.exit(hasPassed ? 0 : 1);
