import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Streams } from "../../../../bus/connection/streams.js";
import { turnOverRaftLog } from "../../../../bus/queues/rewrite.js";
import { verifySystem } from "../../../../cli/audit/verify.js";
import { BureauClient } from "../../../../client/client.js";
import { Deployer, identitiesOf } from "../../../../deploy/apply.js";
import { startChild } from "../../../../deploy/dev/child.js";
import { Keyring } from "../../../../deploy/keyring.js";
import { loadTeam } from "../../../../team/load.js";
import { startTestCluster, type TestBroker } from "../../../support/broker.js";
import { filesHolding, secret } from "../../../support/disk.js";
import { collectOutcomes, environmentWith, eventually, ROOT } from "../../../support/system.js";

let cluster: TestBroker;
let keyring: Keyring;
let teamDir: string;
let client: BureauClient;
const children = [];

async function start(seed: string, ...args: string[]) {
  const env = environmentWith({ NATS_URL: cluster.url, BUREAU_NATS_SEED: seed, BUREAU_LOG_LEVEL: "error" });
  const data = join(cluster.dir, `data-${children.length}`);
  children.push(await startChild([...args, "--data", data, "--config", teamDir], env));
  return children.at(-1);
}
const run = (workflow: string, text: string, customer: string, wait = 60) =>
  client.call("runs.start", { wait, workflow, input: { text }, labels: { customer } });
const erase = (customer: string) => client.call("audit.erase", { label: `customer=${customer}` });

beforeAll(async () => {
  cluster = await startTestCluster();
  teamDir = join(cluster.dir, "team");
  cpSync(join(ROOT, "tests/teams/audit"), teamDir, { recursive: true });
  const config = join(teamDir, "bureau.config.ts");
  const replicated = "knowledge: false, broker: { replicas: 3, queuedTasksMax: 3 },";
  writeFileSync(config, readFileSync(config, "utf8").replace("knowledge: false,", replicated));
  keyring = new Keyring(join(cluster.dir, "keys"));
  keyring.kept("gateway", () => ({ natsSeed: cluster.seeds.gateway }));
  const team = await loadTeam(teamDir);
  for (const node of cluster.nodes) await node.reload(identitiesOf(team.manifest, keyring));
  await (await Deployer.open(cluster.nc)).apply(team, keyring, "test");
  const { url } = await start(keyring.gateway(), "gateway", "--port", "0");
  await start(keyring.gateway(), "gateway", "--port", "0");
  await start(keyring.role("writer"), "worker", "--role", "writer");
  client = new BureauClient({ url, token: keyring.client("admin").token });
});
afterAll(async () => {
  await Promise.all(children.map((child) => child.stop()));
  await cluster?.stop();
});

test("an erasure leaves nothing on any node, Raft logs included, and others' queued work is still done", async () => {
  const text = secret();
  const nc = await cluster.connect(keyring.client("shop").natsSeed);
  const submit = (workflow: string, words: string, customer: string) =>
    jetstream(nc).publish(
      "bureau.submit.shop",
      JSON.stringify({ workflow, input: { text: words }, labels: { customer } }),
    );
  const queued = async (stream: string) =>
    (await (await jetstreamManager(cluster.nc)).streams.info(stream)).state.messages;
  const waiting = ["one", "two", "three"];
  for (const words of waiting) await submit("mail.post", words, "lin");
  await submit("text.echo", "unread", "lin");
  await submit("text.echo", text, "mei");
  await run("text.file", text, "mei");
  await run("text.cached", text, "mei");
  await run("text.echo", `${text} `.repeat(40_000), "mei");
  await eventually(async () => (await queued("OUTCOMES")) === 2 && (await queued("TASKS")) === 3);
  const inRaftLogs = filesHolding(text, cluster.dir).filter((file) => file.includes("_js_"));
  expect(new Set(inRaftLogs.map((file) => file.split("/")[0])).size).toBe(3);

  expect(await erase("mei")).toMatchObject({ ok: true, open: [], unfinished: [], erased: { length: 4 } });
  expect(filesHolding(text, cluster.dir)).toEqual([]);
  expect((await verifySystem(client)).findings).toEqual([]);

  // The role has no code of its own, so the test takes its tasks.
  await eventually(async () => (await queued("TASKS")) === 3);
  const tasks = await (await jetstream(cluster.nc).consumers.get("TASKS", "mailroom")).fetch({ max_messages: 3 });
  const inputs = [];
  for await (const task of tasks) inputs.push(task.json().input.text);
  expect(inputs.sort()).toEqual(waiting.sort());
  const outcomes = await collectOutcomes(nc, "shop");
  expect((await eventually(() => outcomes[0])).output).toEqual({ text: "unread" });
});

test("with a node down it is not ok and names the node, and it finishes once the node is back", async () => {
  const text = secret();
  await run("text.file", text, "ann");
  await eventually(() => filesHolding(text, join(cluster.dir, "node-2")).length > 0);
  await cluster.kill(2);
  const atOnce = await erase("ann").catch(({ code }) => code);
  if (atOnce !== "BROKER_UNAVAILABLE") expect(atOnce).toMatchObject({ ok: false });
  const manager = await jetstreamManager(cluster.nc, { checkAPI: false });
  const hasLeaders = async () =>
    (await manager.streams.list().next()).every(({ cluster: { leader } }) => leader && leader !== "node-2");
  await eventually(() => hasLeaders().catch(() => false));
  const partial = await eventually(() => erase("ann").catch(() => undefined));
  expect(partial).toMatchObject({ ok: false, unfinished: expect.arrayContaining([expect.stringContaining("node-2")]) });
  expect((await erase("ann")).ok).toBe(false);

  // As the leaders do every few minutes. The node then catches up from their state, and not from their logs.
  for (const stream of ["EVENTS", "OBJ_blobs"]) await turnOverRaftLog(await Streams.open(cluster.nc), stream);
  await cluster.restart(2);
  await eventually(async () => (await erase("ann").catch(() => undefined))?.ok, 120_000);
  expect(filesHolding(text, cluster.dir)).toEqual([]);
  expect((await verifySystem(client)).findings).toEqual([]);
});
