import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { Kvm } from "@nats-io/kv";
import { Objm } from "@nats-io/obj";
import { expect, onTestFinished, test, vi } from "vitest";
import { renderAccounts } from "../../bus/connection/accounts.js";
import { provisionTasks } from "../../bus/provision/task-queues.js";
import { checkExternalBroker } from "../../deploy/broker/external.js";
import {
  createIdentities,
  provisionAll,
  startTestBroker,
  startTestCluster,
  type TestBrokerOptions,
} from "../support/broker.js";
import { startConfigured } from "./configured.js";

async function start(options: TestBrokerOptions, starter = startTestBroker) {
  const broker = await starter({ roles: ["a", "b"], clients: ["c", "d"], ...options });
  onTestFinished(broker.stop);
  return { broker, js: jetstream(broker.nc), jsm: await jetstreamManager(broker.nc, { checkAPI: false }) };
}

test("racing gateways with different settings both succeed, and the next run settles them", async () => {
  const { broker, jsm } = await start({ provision: false });
  const changed = { ...broker.settings, ackWaitMs: 7_000, queuedTasksMax: 5, queuedSubmissionsMax: 6 };
  await Promise.all([provisionAll(broker.nc, broker.settings), provisionAll(await broker.asGateway(), changed)]);
  await provisionAll(broker.nc, broker.settings);
  await provisionAll(broker.nc, changed);

  expect((await jsm.consumers.info("TASKS", "a")).config).toMatchObject({ ack_wait: 7e9, max_deliver: -1 });
  expect((await jsm.streams.info("TASKS")).config).toMatchObject({ max_msgs_per_subject: 5, duplicate_window: 120e9 });
  expect((await jsm.streams.info("SUBMIT_c")).config).toMatchObject({ max_msgs: 6, duplicate_window: 100e6 });
  expect((await jsm.streams.info("OUTCOMES")).config.max_age).toBe(7 * 86_400e9);
  expect((await jsm.streams.info("EVENTS")).config.allow_atomic).toBe(true);
  expect((await jsm.consumers.info("SUBMIT_d", "intake")).config.ack_wait).toBe(5e9);
  for (const bucket of ["catalog", "uploads"])
    expect(await (await new Kvm(broker.nc).open(bucket)).put("k", "v")).toBe(1);
  expect((await (await new Objm(broker.nc).open("blobs")).putBlob({ name: "n" }, new Uint8Array(3))).size).toBe(3);
});

test("a second run with the same settings only reads", async () => {
  const { broker } = await start({});
  const request = vi.spyOn(broker.nc, "request");
  await provisionAll(broker.nc, broker.settings);
  const asked = request.mock.calls.map(([subject]) => subject);
  expect(asked).toContain("$JS.API.STREAM.INFO.TASKS");
  expect(asked.filter((subject) => !subject.includes(".INFO"))).toEqual([]);
});

test.each([
  ["TASKS", "bureau.task.a", "bureau.task.b"],
  ["OUTCOMES", "bureau.outcome.c", "bureau.outcome.d"],
  ["SUBMIT_c", "bureau.submit.c", "bureau.submit.d"],
])("a full queue in %s refuses more, blocks nobody else, and survives a lower cap", async (stream, full, other) => {
  const caps = (cap: number) => ({ queuedTasksMax: cap, queuedOutcomesMax: cap, queuedSubmissionsMax: cap });
  const { broker, js, jsm } = await start(caps(3));
  for (const body of ["1", "2", "3"]) await js.publish(full, body);
  await expect(js.publish(full, "4")).rejects.toMatchObject({ code: 10077 });
  await js.publish(other, "5");
  await provisionAll(broker.nc, { ...broker.settings, ...caps(1) });
  expect((await jsm.streams.info(stream, { subjects_filter: full })).state.subjects).toEqual({ [full]: 3 });
});

test("waiting submissions are capped by bytes, and a first cap deletes none that are waiting", async () => {
  const { broker, js, jsm } = await start({});
  const large = new Uint8Array(400_000);
  expect((await jsm.streams.info("SUBMIT_c")).config.max_bytes).toBe(128 * 2 ** 20);
  await jsm.streams.update("SUBMIT_c", { max_bytes: -1 });
  for (let sent = 0; sent < 4; sent++) await js.publish("bureau.submit.c", large);
  await provisionAll(broker.nc, { ...broker.settings, queuedSubmissionBytesMax: 2 ** 20 });
  expect((await jsm.streams.info("SUBMIT_c")).state.messages).toBe(4);

  for (let sent = 0; sent < 2; sent++) await js.publish("bureau.submit.d", large);
  await expect(js.publish("bureau.submit.d", large)).rejects.toMatchObject({ code: 10077 });
  expect((await jsm.streams.info("SUBMIT_d")).state.messages).toBe(2);
});

async function startOwn(limits: string) {
  const { identities, seeds } = createIdentities({ roles: ["a"], clients: ["c", "d", "e"] });
  const nc = await (await startConfigured(renderAccounts(identities), { limits })).connect(seeds.gateway);
  const caps = { queuedTasksMax: 9, queuedOutcomesMax: 9, queuedSubmissionsMax: 9 };
  const settings = { roles: ["a"], clients: ["c", "d", "e"], replicas: 1, ackWaitMs: 1000, ...caps };
  return { nc, settings, jsm: await jetstreamManager(nc) };
}

test("on a small disk, all clients get the same smaller cap", async () => {
  const { nc, settings, jsm } = await startOwn("max_file_store: 100MB");
  await provisionAll(nc, settings);
  for (const client of settings.clients)
    expect((await jsm.streams.info(`SUBMIT_${client}`)).config.max_bytes).toBe(32 * 2 ** 20);
});

test("a broker with no memory store keeps its task stream, and the tasks in it", async () => {
  const { nc, settings, jsm } = await startOwn("max_memory_store: 0");
  await provisionAll(nc, { ...settings, fsync: "interval" });
  await jetstream(nc).publish("bureau.task.a", "task");
  await provisionAll(nc, { ...settings, fsync: "always" });
  expect(await jsm.streams.info("TASKS")).toMatchObject({ config: { storage: "file" }, state: { messages: 1 } });
  expect((await jsm.streams.names().next()).filter((name) => name.startsWith("TASKS"))).toEqual(["TASKS"]);
});

test("a task stream stays when its replacement is refused", async () => {
  const { nc, settings, jsm } = await startOwn("");
  await provisionAll(nc, { ...settings, fsync: "always" });
  await jetstream(nc).publish("bureau.task.a", "task");
  await expect(provisionTasks(jsm, { ...settings, replicas: 3 })).rejects.toMatchObject({ code: "PROVISION_FAILED" });
  expect(await jsm.streams.info("TASKS")).toMatchObject({ config: { storage: "memory" }, state: { messages: 1 } });
});

test("bad settings and a clash with another stream are refused by name", async () => {
  const { broker, jsm } = await start({ provision: false });
  await expect(provisionAll(broker.nc, { ...broker.settings, queuedTasksMax: 0 })).rejects.toThrow("queuedTasksMax");
  await jsm.streams.add({ name: "OTHER", subjects: ["bureau.submit.c"] });
  await expect(provisionAll(broker.nc, broker.settings)).rejects.toMatchObject({
    code: "PROVISION_FAILED",
    message: expect.stringContaining("SUBMIT_c"),
  });
});

test("on three servers, racing gateways replicate everything and a task reaches its role", async () => {
  const { broker, js, jsm } = await start({ provision: false }, startTestCluster);
  await Promise.all([
    provisionAll(broker.nc, broker.settings),
    provisionAll(await broker.asGateway(), broker.settings),
  ]);
  const all = await jsm.streams.list().next();
  expect(all.map(({ config }) => config.name)).toEqual(expect.arrayContaining(["EVENTS", "KV_chats", "OBJ_blobs"]));
  expect(all.filter(({ config }) => config.num_replicas !== 3)).toEqual([]);
  await checkExternalBroker(broker);
  await js.publish("bureau.task.a", "task");
  const consumer = await jetstream(await broker.asRole("a")).consumers.get("TASKS", "a");
  const task = await consumer.next();
  expect(task?.string()).toBe("task");
  expect(await task?.ackAck()).toBe(true);
});
