// Measures `bureau audit verify` on a large record. Exits 1 if it fails, or takes 300 MB or more.
// Usage: node bench/audit.mjs [--events N] [--live]
// The engine decides every run, and a script stands in for the worker. Runs are as short as they come, which is
// the worst case for memory. --live puts them in a real broker, and also measures verifying and exporting from it.
import { spawn } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { EMPTY_CHAIN, seal } from "../dist/audit/chain.js";
import { statementLine } from "../dist/audit/lines.js";
import { PartWriter } from "../dist/audit/part.js";
import { checkpointOf, Signer } from "../dist/audit/signer.js";
import { leafOf } from "../dist/audit/tree.js";
import { connectBus } from "../dist/bus/connection/connect.js";
import { Streams } from "../dist/bus/connection/streams.js";
import { withThrowawaySystem } from "../dist/cli/ops/local/local-system.js";
import { BureauClient } from "../dist/client/client.js";
import { encodeCommit } from "../dist/contracts/events/codec.js";
import { Keyring } from "../dist/deploy/keyring.js";
import { decide } from "../dist/engine/decide/decide.js";
import { USUAL_ANSWERS } from "../dist/engine/facts.js";
import { ROOT, runIdOf } from "../dist/engine/run/run.js";
import { loadTeam } from "../dist/team/load.js";

const MEMORY_MAX_MB = 300;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const { values: options } = parseArgs({
  options: { events: { type: "string", default: "1000000" }, live: { type: "boolean" } },
});
const wanted = Number(options.events);
const { hash, manifest } = await loadTeam(here("audit"));

const questions = {
  ...Object.fromEntries(Object.entries(USUAL_ANSWERS).map(([name, answer]) => [name, () => answer])),
  client: () => ({ role: "shop", attributes: {} }),
  site: () => ({ environment: "production", region: null }),
};

/** Each run's decisions, until there are enough events. */
function* runs() {
  for (let events = 0, number = 0; events < wanted; number++) {
    const key = `order-${number}`;
    const chain = runIdOf("shop", key);
    const input = { orderId: key, question: "我的订单发货了吗？Has my order shipped?" };
    const request = { key, input, labels: { customer: `c-${number % 5000}` }, attributes: {}, seed: randomUUID() };
    const answer = { output: { answer: `订单 ${key} 已发货，预计两天内送达。It will arrive within two days.` } };
    let run;
    let head = EMPTY_CHAIN;
    yield [
      { type: "submit", data: { workflow: "orders.status", client: "shop" }, payload: request },
      { type: "succeed", data: { step: ROOT, attempt: 1, nonce: key }, payload: answer },
    ].map((command) => {
      const facts = { now: Date.now(), team: { hash, manifest }, definition: manifest, questions };
      const decided = decide(chain, run, command, facts);
      const stored = seal(decided.events, { chain, head, at: facts.now, basis: decided.basis, salt: randomUUID });
      [run, head] = [decided.run, stored.at(-1)];
      events += stored.length;
      return { chain, events: stored };
    });
    if (run.end?.status !== "succeeded") throw new Error("A run did not succeed.");
  }
}

/** Writes the export that a gateway would, and returns its key. */
function writeExport(file) {
  const issuer = { source: "urn:bureau:bench", signer: new Signer(randomBytes(32)), at: Date.now() };
  const opening = { format: 1, asOf: 0, redacted: false };
  const write = (lines) => appendFileSync(file, `${lines.join("\n")}\n`);
  let [seq, after, head, entries] = [0, 0, EMPTY_CHAIN, []];
  const closePart = (isLast) => {
    const covered = { after: Math.max(0, after - 1), through: seq, leaves: entries.map(leafOf) };
    head = checkpointOf(covered, { head, at: Date.now(), salt: randomUUID }, issuer.signer);
    const part = new PartWriter(issuer.source, opening, after);
    for (const entry of [...entries, { seq: ++seq, events: [head] }]) part.add(entry);
    write(part.seal(issuer, seq, isLast));
    [after, entries] = [seq, []];
  };
  write([
    statementLine(issuer, "export.opened", opening),
    statementLine(issuer, "export.definition", { hash, manifest }),
  ]);
  for (const decisions of runs()) {
    for (const decision of decisions) entries.push({ seq: ++seq, ...decision });
    if (entries.length >= 2000) closePart(false);
  }
  closePart(true);
  return issuer.signer.key;
}

async function measure(name, ...args) {
  const startedAt = performance.now();
  const command = ["--require", here("audit/peak.cjs"), here("../dist/cli/main.js"), "audit", ...args, "--json"];
  const child = spawn(process.execPath, command, { stdio: ["ignore", "pipe", "inherit", "pipe"] });
  const [printed, counted] = await Promise.all([text(child.stdout), text(child.stdio[3]), once(child, "exit")]);
  const seconds = (performance.now() - startedAt) / 1000;
  const [verdict, usage] = [JSON.parse(printed), JSON.parse(counted)];
  const { ok, events, runs } = verdict;
  const peakMb = Math.round((usage.maxRSS * 1024) / 1e6);
  const perCpuSecond = Math.round(events / ((usage.userCPUTime + usage.systemCPUTime) / 1e6));
  console.log(name, {
    ok,
    events,
    runs,
    seconds: Math.round(seconds),
    perSecond: Math.round(events / seconds),
    perCpuSecond,
    peakMb,
  });
  if (!ok) console.log(printed);
  if (!ok || events < wanted || peakMb >= MEMORY_MAX_MB) process.exitCode = 1;
  return verdict;
}

async function fill(dev, dataDir) {
  const nc = await connectBus({ url: dev.natsUrl, seed: new Keyring(join(dataDir, "keys")).gateway(), name: "bench" });
  const streams = await Streams.open(nc);
  const source = runs();
  let last;
  const lane = async () => {
    for (const decisions of source) {
      let lastSeq = 0;
      for (const { chain, events } of decisions) {
        ({ seq: lastSeq } = await streams.publish(`bureau.event.${chain}`, encodeCommit({ events }), {
          lastSeq,
        }));
        last = chain;
      }
    }
  };
  await Promise.all(Array.from({ length: 32 }, lane));
  await nc.close();
  const client = new BureauClient({ url: dev.url, token: dev.clients.admin.token, patienceMs: 600_000 });
  // It answers once the index has caught up.
  await client.call("audit.export", { run: last });
}

if (options.live) {
  await withThrowawaySystem({ config: here("audit") }, async (_system, dev, dataDir) => {
    await fill(dev, dataDir);
    const [file, auditor] = [join(dataDir, "all.jsonl"), ["--data", dataDir, "--as", "auditor"]];
    await measure("verify the running system", "verify", ...auditor);
    const { key } = await measure("export", "export", "--out", file, ...auditor);
    await measure("verify the export", "verify", file, "--key", key);
    const startedAt = performance.now();
    await new BureauClient({ url: dev.url, token: dev.clients.auditor.token }).call("audit.export", {
      label: "customer=c-7",
    });
    console.log("export one customer", { milliseconds: Math.round(performance.now() - startedAt) });
  });
} else {
  const dir = mkdtempSync(join(tmpdir(), "bureau-bench-"));
  try {
    const file = join(dir, "all.jsonl");
    const key = writeExport(file);
    await measure(`verify an export of ${Math.round(statSync(file).size / 1e6)} MB`, "verify", file, "--key", key);
  } finally {
    rmSync(dir, { recursive: true });
  }
}
process.exit();
