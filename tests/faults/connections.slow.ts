import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { askAll } from "../../bus/connection/ask-all.js";
import { listConnections } from "../../bus/connection/cluster.js";
import { connectBus } from "../../bus/connection/connect.js";
import { createNatsKey } from "../../bus/connection/keys.js";
import {
  GATEWAY_CONNECTIONS,
  mayHaveLostGateway,
  SilentGateways,
  stayAudible,
} from "../../gateway/health/silent-gateways.js";
import { createLogger } from "../../telemetry/log.js";
import { startTestBroker, startTestCluster, type TestBroker } from "../support/broker.js";
import { eventually } from "../support/system.js";

let broker: TestBroker;
beforeAll(async () => {
  broker = await startTestBroker({ provision: false });
});
afterAll(() => broker?.stop());

/** A connection through a proxy, whose `cut` stops the bytes of the present socket without closing it. */
async function throughProxy(name: string, failsOver = false) {
  const sockets: Socket[] = [];
  const proxy = createServer((near) => {
    const far = connect(broker.nodes[0].port, "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const url = `nats://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const nc = await connectBus({ url, seed: broker.seeds.gateway, name, failsOver });
  const reset = () => sockets.splice(0).map((socket) => socket.destroy());
  onTestFinished(async () => {
    await nc.close();
    reset();
    proxy.close();
  });
  const first = nc.info?.client_id;
  return {
    nc,
    reset,
    cut: () => sockets.map((socket) => socket.unpipe().pause()),
    hasReconnected: () => nc.info !== undefined && nc.info.client_id !== first,
  };
}

async function workerOnCluster() {
  const cluster = await startTestCluster({ roles: ["clerk"] });
  onTestFinished(cluster.stop);
  const nc = await connectBus({ url: cluster.url, seed: cluster.seeds.roles.clerk, name: "worker", failsOver: true });
  onTestFinished(() => nc.close());
  const connectionOf = () => `${nc.info?.server_id} ${nc.info?.client_id}`;
  return { cluster, nc, connectionOf, first: connectionOf() };
}

function block(ms: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Each timer is due when the block before it ends, so Node reads no socket in between. */
async function blockRepeatedly(spans: number[]) {
  await sleep(1);
  for (const ms of spans) {
    const due = sleep(ms - 50);
    block(ms);
    await due;
  }
}

test("a silent gateway is put out of its queue group, and an idle gateway or a silent client is not", async () => {
  const [silent, idle, client] = await Promise.all(
    [GATEWAY_CONNECTIONS.main, GATEWAY_CONNECTIONS.relay, "a busy client"].map((name) => throughProxy(name)),
  );
  for (const [subject, { nc }] of Object.entries({ silent, idle, client })) {
    nc.subscribe(subject, { queue: "gateway", callback: (_error, message) => void message.respond() });
    await nc.flush();
  }
  for (const { nc } of [silent, idle]) stayAudible(nc);
  for (const { cut } of [silent, client]) cut();
  const isListening = (subject: string) =>
    broker.nc.request(subject, "", { timeout: 100 }).then(Boolean, (error) => !error.isNoResponders?.());
  const patrol = new SilentGateways(broker.nc, createLogger("test", "silent"));
  await eventually(() => patrol.dropAny().then(async () => !(await isListening("silent"))));
  await patrol.dropAny();
  expect([await isListening("idle"), idle.hasReconnected(), await isListening("client")]).toEqual([true, false, true]);
});

test("a gateway counts as lost while it is silent, and for a time after it has gone, and a client never does", async () => {
  const own = await startTestBroker({ provision: false });
  onTestFinished(own.stop);
  const isLost = (ms = 60_000) => mayHaveLostGateway(own.nc, ms);
  const gateway = await own.connect(own.seeds.gateway, GATEWAY_CONNECTIONS.main);
  expect(await isLost()).toBe(true);
  stayAudible(gateway);
  await (await own.connect(own.seeds.gateway, "a client")).close();
  await eventually(async () => !(await isLost()));
  await gateway.close();
  expect([await isLost(), await isLost(100)]).toEqual([true, false]);
});

test("a connection leaves a silent server, even with more written than the network takes", async () => {
  const { nc, cut, hasReconnected } = await throughProxy("worker", true);
  cut();
  for (let sent = 0; sent < 64; sent++) nc.publish("nowhere", Buffer.alloc(500_000));
  await eventually(hasReconnected);
  await nc.flush();
});

test("a connection comes back although the clock was set back", async () => {
  const { nc, reset, hasReconnected } = await throughProxy("worker");
  const now = Date.now;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() - 3_600_000);
  onTestFinished(() => clock.mockRestore());
  reset();
  await eventually(hasReconnected);
  await nc.flush();
});

test("a worker that blocks its event loop again and again keeps its server", async () => {
  const { nc, connectionOf, first } = await workerOnCluster();
  await blockRepeatedly([1100, 1100, 1100, 1100, 1100, 6000]);
  await nc.flush();
  expect(connectionOf()).toBe(first);

  const listed = listConnections(nc, {}, 1000);
  block(1100);
  expect(await listed).toHaveLength(3);
});

test("a roll call counts every listener, although the asker's event loop is blocked", async () => {
  for (const name of ["first", "second"]) {
    const listener = await broker.asGateway();
    listener.subscribe("roll", {
      callback(_error, message) {
        for (const answer of ["", JSON.stringify(name)]) message.respond(answer);
      },
    });
    await listener.flush();
  }
  const asked = askAll(broker.nc, "roll", {}, 30_000);
  block(1100);
  expect((await asked).reports.toSorted()).toEqual(["first", "second"]);
});

test("after the accounts are reloaded, every server still answers, and a worker keeps its own", async () => {
  const { cluster, nc, connectionOf, first } = await workerOnCluster();
  const joiner = { publicKey: createNatsKey().publicKey, auditor: false };
  for (const node of cluster.nodes) await node.reload({ ...cluster.identities, clients: { joiner } });
  const namesSeenBy = async (asker) =>
    (await listConnections(asker, {}, 1000)).map(({ connections = [] }) => connections.map(({ name }) => name));
  for (const [asker, name] of [
    [nc, "worker"],
    [cluster.nc, "test"],
  ]) {
    const names = await eventually(() => namesSeenBy(asker).then((seen) => seen.length === 3 && seen), 8000);
    expect(names.flat()).toEqual([name]);
  }
  // Longer than it takes to leave a server that is alone.
  await sleep(3000);
  expect(connectionOf()).toBe(first);
});
