import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jetstreamManager } from "@nats-io/jetstream";
import { expect, onTestFinished, test } from "vitest";
import { BureauClient } from "../../client/client.js";
import { identitiesOf } from "../../deploy/apply.js";
import { startBroker } from "../../deploy/broker/broker.js";
import { startChild } from "../../deploy/dev/child.js";
import { Keyring } from "../../deploy/keyring.js";
import { loadTeam } from "../../team/load.js";
import { startConfigured } from "../bus/configured.js";
import { publish } from "../faults/team.js";
import { freePorts, natsBinary } from "../support/broker.js";
import { bureau, collectOutcomes, environmentWith, eventually } from "../support/system.js";

/** A team whose runs wait for a review, so that it needs no worker. */
function writeTeam(dir: string, settings: object) {
  const team = {
    name: "own",
    knowledge: false,
    roles: { upstream: { calls: ["*"] }, slow: { calls: ["*"], rateLimit: 2 } },
    clients: { shop: { role: "upstream" } },
    workflows: { wait: { steps: { gate: { review: {} } } } },
    ...settings,
  };
  writeFileSync(join(dir, "bureau.config.ts"), `export default ${JSON.stringify(team)};`);
}

function operatorOf(settings: object = {}) {
  const dir = mkdtempSync(join(tmpdir(), "bureau-own-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  writeTeam(dir, settings);
  const keyring = new Keyring(join(dir, "keys"));
  const env: Record<string, string> = {};
  const cli = async (...args: string[]) => (await bureau([...args, "--json"], { cwd: dir, env })).json;
  return {
    dir,
    keyring,
    env,
    cli,
    apply: () => cli("apply", "--keys", "keys"),
    accounts: async () => (await cli("apply", "--keys", "keys", "--accounts")).accounts,
    async startGateway() {
      const variables = { ...env, BUREAU_NATS_SEED: keyring.gateway(), BUREAU_LOG_LEVEL: "silent" };
      const gateway = await startChild(["gateway", "--port", "0", "--data", dir], environmentWith(variables));
      onTestFinished(gateway.stop);
      Object.assign(env, { BUREAU_URL: gateway.url, BUREAU_TOKEN: keyring.client("admin").token });
      return Object.assign(new BureauClient({ url: env.BUREAU_URL, token: env.BUREAU_TOKEN }), { child: gateway });
    },
  };
}

async function startOwn(settings: object = {}) {
  const operator = operatorOf(settings);
  const server = await startConfigured(await operator.accounts(), { limits: "sync_interval: always" });
  operator.env.NATS_URL = server.url;
  expect((await operator.apply()).ok).toBe(true);
  return { ...operator, server, admin: await operator.startGateway() };
}

const ask = async (nc, client: string, request: object) =>
  (await nc.request(`bureau.api.${client}`, JSON.stringify(request), { timeout: 10_000 })).json();

test.for(["rotate", "revoke"])(
  "after %s, an old key does nothing, though the broker still knows it",
  async (action) => {
    const { server, keyring, admin, cli, accounts } = await startOwn();
    const old = await server.connect(keyring.client("shop").natsSeed);
    const heard = await collectOutcomes(old, "shop");
    await publish(old, "shop", "before", "wait");
    const { runId } = await eventually(() => heard[0]);

    let secrets = await cli("clients", action, "shop");
    await expect(publish(old, "shop", "after", "wait")).rejects.toThrow();
    expect(await ask(old, "shop", { op: "runs.cancel", runId })).toMatchObject({ error: { code: "UNAUTHENTICATED" } });
    await admin.call("runs.cancel", { runId });
    const { streams } = await jetstreamManager(await server.connect(keyring.gateway()));
    const { first_seq } = await eventually(async () => {
      const { state } = await streams.info("OUTCOMES");
      return state.messages === 1 && state;
    });
    await expect(
      old.request(`$JS.ACK.OUTCOMES.shop.1.${first_seq}.2.0.0`, "+ACK", { timeout: 1000 }),
    ).rejects.toThrow();
    expect(heard).toHaveLength(1);
    expect((await admin.call("runs.list", {})).runs).toHaveLength(1);

    if (action === "revoke") secrets = await cli("clients", "rotate", "shop");
    await server.reload(await accounts());
    const renewed = await server.connect(secrets.natsSeed);
    const outcomes = await collectOutcomes(renewed, "shop");
    await publish(renewed, "shop", "renewed", "wait");
    await eventually(() => outcomes.length === 2);
    expect(outcomes.map(({ key, status }) => `${key} ${status}`)).toEqual([
      "before cancelled",
      "renewed needs_human_review",
    ]);
    expect((await ask(renewed, "shop", { op: "runs.get", runId })).value.status).toBe("cancelled");
  },
);

test("what a rotated key left waiting is refused on the record, and a revoked auditor reads no more", async () => {
  const { server, keyring, admin, cli } = await startOwn({ clients: { shop: { role: "slow" } } });
  const old = await server.connect(keyring.client("shop").natsSeed);
  for (let n = 0; n < 20; n++) await publish(old, "shop", `k${n}`, "wait");
  // Not through the command, which may take longer to start than the queue does to empty.
  await admin.call("clients.rotate", { name: "shop" });
  const started = (await admin.call("runs.list", { status: "needs_human_review" })).runs.length;
  const runs = await eventually(async () => {
    const listed = (await admin.call("runs.list", {})).runs;
    return listed.length === 20 && listed;
  });
  expect(started).toBeLessThan(20);
  expect(runs.filter(({ code }) => code === "UNAUTHENTICATED")).toHaveLength(20 - started);

  const nc = await server.connect(keyring.client("auditor").natsSeed);
  const auditor = (timeout: number) => jetstreamManager(nc, { timeout, checkAPI: false });
  const read = [];
  for await (const { seq } of await (await auditor(60_000)).direct.getBatch("EVENTS", { seq: 2, batch: 3 }))
    read.push(seq);
  expect(read).toEqual([2, 3, 4]);
  await cli("clients", "revoke", "auditor");
  await expect((await auditor(2000)).streams.getMessage("EVENTS", { seq: 1 })).rejects.toThrow();
});

test("a client that a rollback dropped returns with its team, and one that a person revoked does not", async () => {
  const { dir, server, keyring, env, cli, apply, accounts } = await startOwn();
  const deploy = async (clients: object) => {
    writeTeam(dir, { clients });
    await server.reload(await accounts());
    expect((await apply()).ok).toBe(true);
  };
  const headers = { authorization: `Bearer ${keyring.client("shop").token}` };
  const becomes = (status: number) =>
    eventually(async () => (await fetch(`${env.BUREAU_URL}/v1/runs`, { headers })).status === status);
  await deploy({});
  await becomes(401);
  await deploy({ shop: { role: "upstream" } });
  await becomes(200);
  const shop = await server.connect(keyring.client("shop").natsSeed);
  const outcomes = await collectOutcomes(shop, "shop");
  await eventually(() => publish(shop, "shop", "back", "wait").catch(() => undefined));
  expect((await eventually(() => outcomes[0])).status).toBe("needs_human_review");

  await deploy({});
  await cli("clients", "revoke", "shop");
  await deploy({ shop: { role: "upstream" } });
  expect((await cli("clients", "list")).clients).toContainEqual(
    expect.objectContaining({ name: "shop", revoked: true }),
  );
});

test("a lone broker that does not flush serves only a team that accepts it", async () => {
  const { dir, env, apply, accounts, startGateway } = operatorOf();
  const { url } = await startConfigured(await accounts());
  env.NATS_URL = url;
  expect((await apply()).error.code).toBe("BROKER_NOT_SYNCING");
  writeTeam(dir, { broker: { fsync: "interval" } });
  expect((await apply()).ok).toBe(true);
  const admin = await startGateway();
  await eventually(async () => (await admin.readiness()).ready);
});

async function startBrokers({ dir, keyring, env }, members: number, flushes = true) {
  const identities = identitiesOf((await loadTeam(dir)).manifest, keyring);
  const ports = await freePorts(2 * members);
  const urls = ports.map((port) => `nats://127.0.0.1:${port}`);
  const start = async (at: number, syncAlways = flushes) => {
    const cluster = { name: "own", serverName: `node-${at}`, port: ports[members + at], routes: urls.slice(members) };
    const options = {
      binary: await natsBinary(),
      dir: join(dir, `node-${at}`),
      port: ports[at],
      identities,
      syncAlways,
    };
    const node = await startBroker(members > 1 ? { ...options, cluster } : options);
    onTestFinished(node.stop);
    return node;
  };
  env.NATS_URL = urls.slice(0, members).join();
  return { start, nodes: await Promise.all(urls.slice(0, members).map((_, at) => start(at))) };
}

test("a gateway stops deciding when its broker comes back without flushing", async () => {
  const operator = operatorOf();
  const { nodes, start } = await startBrokers(operator, 1);
  await operator.apply();
  const admin = await operator.startGateway();
  await nodes[0].stop();
  await start(0, false);
  await eventually(async () => (await admin.readiness()).problems.join().includes("sync_interval: always"));
  const refused = await fetch(`${operator.env.BUREAU_URL}/v1/runs`, {
    method: "POST",
    headers: { authorization: `Bearer ${operator.env.BUREAU_TOKEN}` },
    body: '{"workflow":"wait"}',
  });
  expect([refused.status, (await refused.json()).code]).toEqual([503, "BROKER_NOT_SYNCING"]);
});

test("a gateway that is told to stop while its broker is away does not wait for what it holds", async () => {
  const operator = operatorOf();
  const { nodes } = await startBrokers(operator, 1);
  await operator.apply();
  const { child } = await operator.startGateway();
  const headers = { authorization: `Bearer ${operator.env.BUREAU_TOKEN}`, expect: "100-continue" };
  const endless = request(`${child.url}/v1/runs`, { method: "POST", headers });
  const cutOff = once(endless, "error");
  await once(endless, "continue");
  await nodes[0].stop();
  process.kill(child.pid);
  await child.exited;
  expect(await cutOff).toMatchObject([{ code: "ECONNRESET" }]);
});

test("with one of three servers dead, readiness, the doctor and the metrics name it, and work goes on", async () => {
  const operator = operatorOf({ broker: { replicas: 3 } });
  const { nodes, start } = await startBrokers(operator, 3);
  await eventually(async () => (await operator.apply()).ok);
  const admin = await operator.startGateway();
  const becomes = (status: string) =>
    eventually(async () => {
      const readiness = await admin.readiness();
      return readiness.ready && readiness.broker.status === status && readiness.broker;
    });
  await becomes("ok");
  process.kill(nodes[1].pid, "SIGKILL");
  // A new leader may not yet have heard from the other server either.
  await expect
    .poll(() => becomes("degraded"), { timeout: 120_000 })
    .toEqual({ status: "degraded", servers: 3, down: ["node-1"], unflushed: false });
  const headers = { authorization: `Bearer ${operator.env.BUREAU_TOKEN}` };
  const metrics = async () => (await fetch(`${operator.env.BUREAU_URL}/metrics`, { headers })).text();
  await eventually(async () => /^bureau_broker_servers_down 1$/m.test(await metrics()));
  await eventually(async () =>
    (await operator.cli("doctor")).checks.some(
      ({ status, message }) => status === "fail" && message.includes("node-1"),
    ),
  );
  expect((await admin.run("wait", {})).status).toBe("needs_human_review");
  await start(1);
  await becomes("ok");
});

test("a cluster that does not flush is served, and readiness and the doctor say so", async () => {
  const operator = operatorOf({ broker: { replicas: 3 } });
  await startBrokers(operator, 3, false);
  await eventually(async () => (await operator.apply()).ok);
  const admin = await operator.startGateway();
  await eventually(async () => {
    const { ready, broker } = await admin.readiness();
    return ready && broker.unflushed;
  });
  await eventually(async () =>
    (await operator.cli("doctor")).checks.some(
      ({ status, message }) => status === "warn" && message.includes("does not flush"),
    ),
  );
});
