// Drives runs through a cluster while killing its processes, and checks what a ledger outside it saw.
// Usage: npm run chaos -- [--runs 10000] [--kills 20] [--seed 1] [--brokers 3|1]
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { connectBus } from "#dist/bus/connection/connect.js";
import { Fleet } from "./chaos/fleet.mjs";
import { httpCaller, readLedger, review, Shop } from "./chaos/people.mjs";

const IN_FLIGHT = 100;
/** With no run finishing for this long, those that are left count as lost. */
const STALL_MS = 300_000;

const given = { runs: "10000", kills: "20", seed: "1", brokers: "3" };
const options = Object.fromEntries(
  Object.entries(given).map(([name, value]) => [name, { type: "string", default: value }]),
);
const { runs, kills, seed, brokers } = Object.fromEntries(
  Object.entries(parseArgs({ options }).values).map(([name, value]) => [name, Number(value)]),
);
if (
  ![runs, kills, seed].every((value) => Number.isInteger(value) && value >= 0) ||
  runs === 0 ||
  ![1, 3].includes(brokers)
) {
  console.error("--runs, --kills and --seed take whole numbers, --runs at least 1, and --brokers 3 or 1.");
  process.exit(2);
}
// The team reads it. A lone broker flushes every write, and so keeps its task queues in memory.
process.env.CHAOS_BROKERS = String(brokers);

let draws = 0;
const randomBelow = (limit) => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;

function orderOf(at) {
  const key = `order-${at}`;
  const doomed = at % 20 < 2;
  return { key, doomed, submission: { workflow: at % 20 < 14 ? "purchase" : "errand", input: { order: key, doomed } } };
}

/** Each kind of process is killed `kills` times, at random points among the submissions. */
function planKills(fleet) {
  const planned = Object.entries(fleet.members).flatMap(([kind, members]) =>
    Array.from({ length: kills }, () => ({
      kind,
      at: Math.floor(runs / 10) + randomBelow(Math.ceil(runs * 0.9)),
      member: members[randomBelow(members.length)],
      downMs: randomBelow(3000),
    })),
  );
  return planned.sort((first, second) => first.at - second.at);
}

/** Kinds may be down together, but only one process of a kind, so the cluster can keep its quorum. */
async function drive(fleet, shop, { outcomes, killed, restarting }, fail, signal) {
  const plan = planKills(fleet);
  const inFlight = new Set();
  for (let at = 0; at < runs && !signal.aborted; at++) {
    while (inFlight.size >= IN_FLIGHT) await Promise.race(inFlight);
    const { key, submission } = orderOf(at);
    const flight = (at % 2 ? shop.overHttp(key, submission) : shop.overNats(key, submission))
      .then((outcome) => outcome && outcomes.set(key, { status: outcome.status, code: outcome.error?.code }), fail)
      .finally(() => inFlight.delete(flight));
    inFlight.add(flight);
    while (plan[0]?.at <= at) {
      const { kind, member, downMs } = plan.shift();
      await restarting[kind];
      signal.throwIfAborted();
      killed[kind] = (killed[kind] ?? 0) + 1;
      restarting[kind] = member.crash(downMs).catch(fail);
    }
  }
  await Promise.all(inFlight);
}

async function watchForStall({ outcomes, killed }, signal) {
  for (let seen = 0, movedAt = Date.now(); Date.now() - movedAt < STALL_MS; ) {
    await sleep(10_000, undefined, { signal });
    if (outcomes.size > seen) [seen, movedAt] = [outcomes.size, Date.now()];
    console.error(`${outcomes.size} of ${runs} runs finished, killed ${JSON.stringify(killed)}`);
  }
}

function verifyRecord(fleet) {
  const env = { BUREAU_URL: fleet.gatewayUrls[0], BUREAU_TOKEN: fleet.keyring.client("auditor").token };
  const args = [join(import.meta.dirname, "../dist/cli/main.js"), "audit", "verify", "--json"];
  return new Promise((resolve) =>
    execFile(process.execPath, args, { env, cwd: fleet.dir, maxBuffer: 2 ** 28 }, (_error, stdout, stderr) =>
      resolve(stdout ? JSON.parse(stdout) : { ok: false, error: stderr }),
    ),
  );
}

/** A doomed order fails, paid and refunded. Any other succeeds, paid. */
function judge(accepted, outcomes, ledger) {
  const isWrong = ({ key, doomed }) =>
    outcomes.has(key) &&
    (outcomes.get(key).code !== (doomed ? "DOOMED" : undefined) ||
      !ledger.has(`pay ${key}`) ||
      ledger.has(`refund ${key}`) !== doomed);
  return {
    lost: [...accepted].filter((key) => !outcomes.has(key)),
    onceRepeated: [...ledger].filter(([, count]) => count > 1).map(([line]) => line),
    wrong: Array.from({ length: runs }, (_, at) => orderOf(at))
      .filter(isWrong)
      .map(({ key }) => `${key} ${JSON.stringify(outcomes.get(key))}`),
  };
}

async function storm(fleet) {
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(0, signal);
  const tally = { outcomes: new Map(), killed: {}, restarting: {} };
  const verdicts = {};
  const nc = await connectBus({ url: fleet.natsUrl, seed: fleet.keyring.client("shop").natsSeed, name: "shop" });
  const shop = new Shop(nc, httpCaller(fleet, "shop", signal), signal);
  const startedAt = Date.now();
  try {
    await new Promise((resolve, reject) => {
      process
        .once("SIGINT", () => reject(new Error("Interrupted.")))
        .once("SIGTERM", () => reject(new Error("Stopped.")));
      drive(fleet, shop, tally, reject, signal).then(resolve, reject);
      watchForStall(tally, signal).then(resolve, reject);
      review(httpCaller(fleet, "reviewer", signal), fleet.ledger, verdicts, signal).catch(reject);
    });
  } finally {
    ending.abort();
    await Promise.all([nc.close(), ...Object.values(tally.restarting)]);
  }
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  const ledger = readLedger(fleet.ledger);
  const faults = judge(shop.accepted, tally.outcomes, ledger);
  const diedUnasked = Object.values(fleet.members)
    .flat()
    .filter((member) => member.hasDiedUnasked).length;
  const record = await verifyRecord(fleet);
  // Each key is one run, and each retried dead letter one more.
  const isWhole = record.ok && record.runs === runs + shop.deadLetters.size;
  return {
    ok: isWhole && tally.outcomes.size === runs && diedUnasked === 0 && Object.values(faults).flat().length === 0,
    accepted: shop.accepted.size,
    ...Object.fromEntries(Object.entries(faults).map(([name, list]) => [name, list.length])),
    examples: Object.values(faults).flatMap((list) => list.slice(0, 5)),
    onceEffects: ledger.size,
    killed: tally.killed,
    diedUnasked,
    reviews: verdicts,
    deadLettersRetried: shop.deadLetters.size,
    record,
    seconds,
    seed,
  };
}

const dir = await mkdtemp(join(tmpdir(), "bureau-chaos-"));
const fleet = new Fleet(dir, join(dir, "ledger"));
let report;
try {
  await writeFile(fleet.ledger, "");
  await fleet.start();
  report = await storm(fleet);
  console.log(JSON.stringify(report, null, 2));
} finally {
  await fleet.stop();
  if (report?.ok) await rm(dir, { recursive: true, force: true });
  else console.error(`The brokers' data and logs, and the ledger, are kept in ${dir}.`);
}
process.exit(report.ok ? 0 : 1);
