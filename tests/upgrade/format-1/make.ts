// Makes this folder's archives with a built checkout of the release: npx jiti make.ts CHECKOUT
// Every key and token in them is made here, for them alone, and guards nothing.
import assert from "node:assert";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { homedir, hostname, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect, nkeyAuthenticator } from "@nats-io/transport-node";
import { startModel } from "../model.js";

const here = import.meta.dirname;
const release = resolve(process.argv[2]);
const main = join(release, "dist/cli/main.js");
const work = await mkdtemp(join(tmpdir(), "bureau-pin-"));
const team = join(work, "team");
const data = join(team, ".bureau");
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(NATS_|QDRANT_|OTEL_|BUREAU_(?!CACHE_DIR))/.test(name)),
);
const exec = (program, args, cwd = team) => promisify(execFile)(program, args, { cwd, env });
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const cli = async (...args) => JSON.parse((await exec(process.execPath, [main, ...args, "--json"])).stdout);
const dev = () => readJson(data, "dev.json");
const model = await startModel();
const stage = (settings) => writeFile(join(team, "stage.json"), JSON.stringify({ endpoint: model.url, ...settings }));

/** What the tests need to know: runs' ids by the key that started them, and chat sessions' ids. */
const pinned = { runs: {}, sessions: {} };
let launcher;

async function eventually(probe) {
  for (const giveUpAt = Date.now() + 120_000; Date.now() < giveUpAt; await sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${probe}`);
}

async function launch() {
  const args = [main, "dev", "--port", "0", "--keywords-only"];
  launcher = spawn(process.execPath, args, { cwd: team, env, stdio: "ignore" });
  await eventually(() => assert.equal(launcher.exitCode, null) || existsSync(join(data, "dev.json")));
}

const halt = () => launcher?.exitCode === null && Promise.all([once(launcher, "exit"), launcher.kill("SIGINT")]);

async function request(path, { as = "admin", body, key }) {
  const headers = { authorization: `Bearer ${dev().clients[as].token}`, ...(key && { "idempotency-key": key }) };
  const payload = Buffer.isBuffer(body) ? body : JSON.stringify(body);
  return fetch(`${dev().url}/v1/${path}`, { method: body ? "POST" : "GET", headers, body: payload });
}

async function api(path, body, options) {
  const response = await request(path, { body, ...options });
  const answer = await response.json();
  assert(response.ok, `${path}: ${JSON.stringify(answer)}`);
  return answer;
}

/** Waits until the run has this status, or its record this type of event. */
const reach = (key, goal) =>
  eventually(async () => {
    const path = `runs/${pinned.runs[key]}`;
    const [run, { events }] = [await api(path), await api(`${path}/events`)];
    if (run.status === goal || events.some(({ type }) => type === goal)) return run;
    assert(run.durationMs === undefined || goal.startsWith("outcome"), `${key}: ${JSON.stringify(run)}`);
  });

async function run(key, workflow, input, goal = "succeeded", { as = "shop", ...rest } = {}) {
  const answer = await (await request("runs", { as, key, body: { workflow, input, ...rest } })).json();
  pinned.runs[key] = answer.runId ?? assert.fail(`${key}: ${JSON.stringify(answer)}`);
  return reach(key, goal);
}

async function decide(key, action, output) {
  const { id } = (await api("reviews")).reviews.find(({ runId }) => runId === pinned.runs[key]);
  await api(`reviews/${id}`, { action, output }, { as: "reviewer" });
}

async function overNats(seed, use) {
  const nc = await connect({ servers: dev().natsUrl, authenticator: nkeyAuthenticator(Buffer.from(seed)) });
  await use(nc).finally(() => nc.close());
}

const submit = (client, key, text) =>
  overNats(dev().clients[client].natsSeed, (nc) =>
    jetstream(nc).publish(`bureau.submit.${client}`, JSON.stringify({ workflow: "text.echo", input: { text } }), {
      msgID: key,
    }),
  );

const upload = (text) => api("files", Buffer.from(text));
const pause = (role) => api(`roles/${role}/pause`, { reason: "Stocktaking" });

/** A system that was restored once, and has archived a run. */
async function earlyHistory() {
  await stage({ tier: "silver" });
  await cli("lock");
  await launch();
  await run("restored", "approval", { text: "before the restore" }, "review.escalated");
  await cli("backup", join(work, "early"));
  await halt();
  await rm(data, { recursive: true });
  await cli("restore", join(work, "early"), "--keywords-only");
  await stage({ audit: { keepRuns: "2s" } });
  await launch();
  await api("roles/clerk/resume", {});
  await run("archived", "text.echo", { text: "long ago" });
  await eventually(async () => (await request(`runs/${pinned.runs.archived}`, {})).status === 410);
  await halt();
  await stage({});
  await launch();
}

async function documents() {
  const ingest = (...args) => cli("ingest", ...args, "--to", "/policy/", "--source", "handbook");
  const current = readFileSync(join(team, "documents/退货政策.md"), "utf8");
  await mkdir(join(work, "earlier"));
  await writeFile(join(work, "earlier/退货政策.md"), current.replace("十五日", "七日"));
  await ingest(join(work, "earlier"));
  await run("asked-earlier", "ask", { question: "几天内可以无理由退货？" });
  await ingest("documents");
  await cli("documents", "correct", "/policy/退货政策.md", "--effective", "2024-04-01", "--reason", "推迟施行");
  assert((await request("documents/original?path=/policy/warranty.md", {})).ok);
  await run("asked", "ask", { question: "How long is the warranty on a laptop?" });
  await api(`runs/${pinned.runs.asked}/feedback`, { rating: 5, comment: "Exactly" }, { as: "shop" });
  await run("declined", "ask", { question: "Who won the cup?" });
}

async function finishedRuns() {
  const text = { text: "tea" };
  await run("order", "order", { items: ["tea", "cups"] }, "succeeded", { onBehalfOf: "ann", labels: { shop: "east" } });
  await run("denied", "order", { items: ["gift"] }, "failed");
  await run("invalid", "text.echo", { text: 1 }, "failed");
  await run("bad-expression", "order", { items: [] }, "failed");
  await run("compensated", "doomed", text, "failed");
  pinned.runs.retry = (await api(`runs/${pinned.runs.denied}/retry`, {})).runId;
  await reach("retry", "failed");
  await run("cancelled", "doomed", { text: "slow", ms: 2000 }, "attempt.claimed");
  await api(`runs/${pinned.runs.cancelled}/cancel`, {});
  await reach("cancelled", "cancelled");
  await run("overdue", "hurried", text, "failed");
  await run("relayed", "desk.relay", text);
  await run("forgiven", "desk.forgive", text);
  await run("corrected", "unsure", { text: "guess", sure: 0.5 }, "needs_human_review");
  await decide("corrected", "correct", text);
  await run("agent", "agent.advise", text);
  await run("drafted", "brief", { text: "good" });
  await run("draft-restored", "brief", { text: "bad" });
  await run("cached", "text.cached", text);
  await api("deployment/needs");
  await run("from-cache", "text.cached", text);
  await run("large", "text.length", { text: "long ".repeat(110_000) });
  await run("file", "text.copy", { file: await upload("An uploaded file.") }, "succeeded", { as: "admin" });
  for (const key of ["down-1", "down-2"]) await run(key, "text.down", text, "failed");
  await api("deployment/needs");
  await run("probe", "text.down", { text: "up" });
  await api("breakers/text.down/reset", {});
  await run("erased", "text.echo", { text: "private" }, "succeeded", { labels: { customer: "c-1042" } });
  await cli("audit", "erase", "--label", "customer=c-1042");
}

async function clientsAndKeys() {
  for (const name of ["added", "rotated", "revoked"]) await cli("clients", "add", name, "--role", "shop");
  pinned.tokens = Object.fromEntries(["added", "rotated", "revoked"].map((name) => [name, dev().clients[name].token]));
  await cli("clients", "rotate", "rotated");
  await cli("clients", "revoke", "revoked");
  assert.equal((await request("clients", { as: "shop" })).status, 403);
  await cli("audit", "checkpoint", "--out", join(here, "kept.checkpoint"));
  pinned.firstKey = (await cli("audit", "key")).key;
  await cli("audit", "rotate-key");
  pinned.lastKey = (await cli("audit", "key")).key;
}

/** The shop's queue holds one outcome, so its second is deferred. The kiosk's second submission waits for its rate. */
async function queues() {
  for (const key of ["outcome-1", "outcome-2"]) await run(key, "text.echo", { text: key });
  for (const key of ["outcome-1", "outcome-2"]) await submit("shop", key, key);
  await reach("outcome-2", "outcome.deferred");
  await overNats(dev().clients.shop.natsSeed, async (nc) => {
    for await (const message of nc.subscribe("bureau.done.shop", { queue: "bureau", max: 2 })) message.respond();
    await nc.flush();
  });
  await submit("kiosk", "admitted", "admitted");
  await submit("kiosk", "waiting", "submitted before the upgrade");
}

async function chats() {
  for (const [name, message, awaiting] of [
    ["input", "I want a refund", "input"],
    ["confirmation", "refund my order A1001", "confirmation"],
    ["topic", "How long is the warranty on a laptop?", undefined],
  ]) {
    const answer = await api("chat", { message }, { as: "shop", key: `chat-${name}` });
    assert.equal(answer.awaiting, awaiting);
    pinned.sessions[name] = answer.sessionId;
  }
}

async function waitingRuns() {
  await run("review", "approval", { text: "reviewed" }, "review.escalated");
  await run("child-review", "desk.delegate", { text: "delegated" }, "attempt.released");
  await run("in-doubt", "card.crash", { text: "lost" }, "needs_human_review");
  await run("queued", "mailing", { items: ["a", "b", "c", "d"] }, "attempt.deferred");
  await pause("archivist");
  await run("paused", "archive.file", { text: "filed" }, "attempt.held");
  await run("paused-agent", "agent.advise", { text: "Where is it?" }, "attempt.released");
  // Stopped before each of their steps, so that the next release gets what this one's steps gave.
  for (const role of ["answer-validator", "composer", "librarian"]) {
    await pause(role);
    await run(`before-${role}`, "ask", { question: "How long is the warranty on a phone?" }, "attempt.held");
  }
  for (const [role, file] of [
    ["indexer", "# Parking\n\nVisitors park on level 3 of the garage.\n"],
    ["parser", "# Canteen\n\nThe canteen opens at 11:30 on weekdays.\n"],
  ]) {
    await pause(role);
    const input = { path: `/policy/before-${role}.md`, file: await upload(file) };
    await run(`before-${role}`, "shelve", input, "attempt.held", { as: "admin" });
  }
  // Last, since their timers must not run out before the system has stopped.
  await run("expiring", "expiring", { text: "nobody came" }, "needs_human_review");
  await run("timer", "patient", { text: "second try" }, "attempt.failed");
}

/** The broker would drop chat sessions after a day. This is the one thing that the release did not store by itself. */
const keepChats = () =>
  overNats(readJson(data, "keys/gateway.json").natsSeed, async (nc) =>
    (await jetstreamManager(nc)).streams.update("KV_chats", { max_age: 0 }),
  );

async function pack(name, dir) {
  const local = [work, release, homedir(), `"${hostname()}"`, `${hostname()}:/`];
  for (const file of readdirSync(dir, { recursive: true }).map((path) => join(dir, path))) {
    const found = statSync(file).isFile() && local.find((text) => readFileSync(file).includes(text));
    assert(!found, `${file} holds ${found}`);
  }
  const anonymous = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner"];
  await exec("tar", ["-c", "-I", "xz -9e", "-f", join(here, `${name}.tar.xz`), ...anonymous, "."], dir);
}

try {
  await cp(join(here, "team"), team, { recursive: true, filter: (path) => !path.endsWith("bureau.lock") });
  for (const part of [earlyHistory, documents, finishedRuns, clientsAndKeys, queues, chats, keepChats, waitingRuns]) {
    console.log(part.name);
    await part();
  }
  await mkdir(join(work, "export"));
  await cli("audit", "export", "--out", join(work, "export/export.jsonl"));
  await cli("backup", join(work, "backup"));
  for (const key of ["expiring", "timer"]) assert.equal((await api(`runs/${pinned.runs[key]}`)).durationMs, undefined);
  await halt();

  // The launcher writes these anew at each start, and they name this machine's folders.
  for (const file of ["nats.conf", "nats.log", "broker.json"]) await rm(join(data, "broker", file), { force: true });
  await pack("data", data);
  await pack("backup", join(work, "backup"));
  await pack("export", join(work, "export"));
  await cp(join(team, "bureau.lock"), join(here, "team/bureau.lock"));
  const declared = readFileSync(join(release, "contracts/events.ts"), "utf8").match(/(?<=")[a-z]+\.[a-zA-Z]+(?=")/g);
  pinned.eventTypes = [...new Set([...declared, "checkpoint.signed", "key.rotated", "run.removed"])].sort();
  pinned.commit = (await exec("git", ["rev-parse", "HEAD"], release)).stdout.trim();
  await writeFile(join(here, "pinned.json"), `${JSON.stringify(pinned, null, 2)}\n`);
} finally {
  await halt();
  await model.stop();
  await rm(work, { recursive: true, force: true });
}
