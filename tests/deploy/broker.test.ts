import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectBus } from "../../bus/connection/connect.js";
import { createNatsKey } from "../../bus/connection/keys.js";
import { relayReads } from "../../bus/connection/relay.js";
import { type BrokerOptions, startBroker } from "../../deploy/broker/broker.js";
import { createLogger } from "../../telemetry/log.js";
import { createIdentities, natsBinary, provisionAll, startTestBroker } from "../support/broker.js";

const patiently = { timeout: 30_000, interval: 20 };

async function brokerOptions(overrides: Partial<BrokerOptions> = {}) {
  const dir = await mkdtemp(join(tmpdir(), 'bureau $HOME "数据" '));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return { binary: await natsBinary(), dir, port: 0, identities: createIdentities().identities, ...overrides };
}

async function start(options: BrokerOptions) {
  const broker = await startBroker(options);
  onTestFinished(broker.stop);
  return broker;
}

test("it listens on loopback, in a process group of its own, in a folder with an awkward name", async () => {
  const { identities, seeds } = createIdentities();
  const broker = await start(await brokerOptions({ identities, syncAlways: true }));
  const nc = await connectBus({ url: broker.url, seed: `${seeds.gateway}\r\n`, name: "test" });
  expect(nc.info).toMatchObject({ host: "127.0.0.1", port: broker.port, jetstream: true, auth_required: true });
  await nc.close();
  // Only the leader of a group can be reached by its negated id.
  expect(process.kill(-broker.pid, 0)).toBe(true);
  await broker.stop();
  expect(() => process.kill(broker.pid, 0)).toThrow("ESRCH");
});

test("a busy port, a folder in use and a missing program each have their own error", async () => {
  const options = await brokerOptions();
  const { port } = await start(options);
  await expect(startBroker(await brokerOptions({ port }))).rejects.toMatchObject({
    code: "PORT_IN_USE",
    message: expect.stringContaining(`port ${port}`),
  });
  await expect(startBroker(options)).rejects.toMatchObject({ code: "BROKER_ALREADY_RUNNING" });
  await expect(startBroker(await brokerOptions({ binary: join(options.dir, "absent") }))).rejects.toMatchObject({
    code: "BROKER_START_FAILED",
    message: expect.stringContaining("ENOENT"),
  });
});

test("after kill -9 and a restart, the data is there and connections come back", async () => {
  const broker = await startTestBroker();
  onTestFinished(broker.stop);
  await jetstream(broker.nc).publish("bureau.event.a", "kept");
  const jsm = await jetstreamManager(broker.nc, { timeout: 500 });
  await broker.kill();
  const attempt = { url: broker.url, seed: broker.seeds.gateway, name: "late" };
  await expect(connectBus(attempt)).rejects.toMatchObject({ code: "BROKER_UNREACHABLE", retryable: true });
  const log = createLogger("test", "silent");
  const warn = vi.spyOn(log, "warn");
  const waiting = connectBus({ ...attempt, log, waitForBroker: true });
  await vi.waitFor(() => expect(warn).toHaveBeenCalled(), patiently);
  await broker.restart();
  await (await waiting).close();
  const stored = await vi.waitFor(() => jsm.streams.getMessage("EVENTS", { seq: 1 }), patiently);
  expect(stored?.string()).toBe("kept");
});

test("a broker left by a killed launcher is stopped before its folder is used again", async () => {
  const options = await brokerOptions();
  const entry = pathToFileURL(createRequire(import.meta.url).resolve("#dist/deploy/broker/broker.js"));
  const script = `const { startBroker } = await import("${entry}");
    process.stdout.write(String((await startBroker(${JSON.stringify(options)})).port));`;
  const launcher = spawn(process.execPath, ["--input-type=module", "-e", script]);
  const port = Number(await once(launcher.stdout, "data"));
  launcher.kill("SIGKILL");
  await once(launcher, "exit");
  expect((await start({ ...options, port })).port).toBe(port);
});

test("a reload admits a new client at once, drops a removed one, and refuses bad identities", async () => {
  const broker = await startTestBroker({ clients: ["old"] });
  onTestFinished(broker.stop);
  const old = await broker.asClient("old");
  const dropped = (async () => {
    for await (const { type } of old.status()) if (type === "disconnect") return true;
  })();
  const { seed, publicKey } = createNatsKey();
  await expect(broker.connect(seed)).rejects.toMatchObject({ code: "BROKER_REFUSED_KEY" });

  await provisionAll(broker.nc, { ...broker.settings, clients: ["new"] });
  const bad = { ...broker.identities, roles: { "a.>": publicKey } };
  await expect(broker.nodes[0].reload(bad)).rejects.toMatchObject({ code: "IDENTITIES_INVALID" });
  await broker.nodes[0].reload({ ...broker.identities, clients: { new: { publicKey, auditor: false } } });

  const added = await broker.connect(seed);
  expect(await jetstream(added).publish("bureau.submit.new", "{}")).toMatchObject({ stream: "SUBMIT_new" });
  await jetstream(broker.nc).publish("bureau.outcome.new", "outcome");
  for await (const message of added.subscribe("bureau.done.new", { queue: "bureau", max: 1 })) {
    expect(message.string()).toBe("outcome");
  }
  expect(await dropped).toBe(true);
  await expect(broker.asClient("old")).rejects.toMatchObject({ code: "BROKER_REFUSED_KEY" });
});

test("a reload gives and takes the right to read the log, on a connection that stays open", async () => {
  const broker = await startTestBroker({ clients: ["c"] });
  onTestFinished(broker.stop);
  relayReads(broker.nc, async () => true);
  const jsm = await jetstreamManager(await broker.asClient("c"), { checkAPI: false });
  const setAuditor = (auditor: boolean) =>
    broker.nodes[0].reload({ ...broker.identities, clients: { c: { ...broker.identities.clients.c, auditor } } });
  await setAuditor(true);
  for (let read = 0; read < 50; read++) expect((await jsm.streams.info("EVENTS")).config.name).toBe("EVENTS");
  await setAuditor(false);
  await expect(jsm.streams.info("EVENTS")).rejects.toThrow();
});
