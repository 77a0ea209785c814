import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { headers, type NatsConnection } from "@nats-io/transport-node";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { relayReads } from "../../bus/connection/relay.js";
import { createIdentities, provisionAll, startTestBroker, type TestBroker } from "../support/broker.js";
import { sharedAccount, startConfigured } from "./configured.js";

// One name is both a role and a client, and one name starts with another.
const roles = ["a", "ab"];
const clients = ["a", "c", "audit"];
const names = [...new Set([...roles, ...clients, "dispatcher", "intake"])];
const streams = [
  "EVENTS",
  "TASKS",
  "OUTCOMES",
  "ALERTS",
  "KV_catalog",
  "OBJ_blobs",
  ...clients.map((name) => `SUBMIT_${name}`),
];
const identities = [...roles.map((name) => `role ${name}`), ...clients.map((name) => `client ${name}`)];

const acks = (stream: string, name: string) => [
  `$JS.ACK.${stream}.${name}.1.1.1.1.0`,
  `$JS.ACK._.hash.${stream}.${name}.1.1.1.1.0`,
];
const dataSubjects = [
  ...["submit", "api", "outcome", "push", "done", "task", "work", "event", "alert"].flatMap((kind) =>
    names.map((name) => `bureau.${kind}.${name}`),
  ),
  ...names.map((name) => `bureau.work.${name}.g1`),
  "$KV.catalog.key",
  "$O.blobs.C.chunk",
  "_INBOX.someone",
  "bureau.read.audit.$JS.API.DIRECT.GET.TASKS",
];
const allSubjects = [
  ...dataSubjects,
  ...["INFO", "STREAM.NAMES", "STREAM.LIST"].map((call) => `$JS.API.${call}`),
  ...streams.flatMap((stream) => [
    ...["INFO", "CREATE", "UPDATE", "DELETE", "PURGE", "SNAPSHOT", "MSG.GET", "MSG.DELETE"].map(
      (call) => `$JS.API.STREAM.${call}.${stream}`,
    ),
    `$JS.API.DIRECT.GET.${stream}`,
    `$JS.API.CONSUMER.CREATE.${stream}`,
    `$JS.API.CONSUMER.LIST.${stream}`,
    ...names.flatMap((name) => [
      ...["INFO", "CREATE", "DURABLE.CREATE", "DELETE", "PAUSE", "RESET", "MSG.NEXT"].map(
        (call) => `$JS.API.CONSUMER.${call}.${stream}.${name}`,
      ),
      ...acks(stream, name),
    ]),
  ]),
];

/** The client library's own wait is one second. */
const patiently = { timeout: 30_000 };

/** Written out here on purpose, not derived from the generator. */
function allowed(identity: string) {
  const [kind, name] = identity.split(" ");
  if (kind === "role") {
    const consumer = ["INFO", "MSG.NEXT"].map((call) => `$JS.API.CONSUMER.${call}.TASKS.${name}`);
    return [`bureau.work.${name}`, `bureau.work.${name}.g1`, "$JS.API.INFO", ...consumer, ...acks("TASKS", name)];
  }
  const reads = ["STREAM.INFO", "STREAM.MSG.GET", "DIRECT.GET"]
    .map((call) => `bureau.read.audit.$JS.API.${call}.EVENTS`)
    .concat("$JS.API.INFO");
  return [`bureau.submit.${name}`, `bureau.api.${name}`, ...acks("OUTCOMES", name), ...(name === "audit" ? reads : [])];
}

function connectAs(broker: TestBroker, identity: string) {
  const [kind, name] = identity.split(" ");
  return kind === "role" ? broker.asRole(name) : broker.asClient(name);
}

/** Publishes on every subject, and lists for each listener the subjects on which it heard that. */
async function heard(sender: NatsConnection, listeners: NatsConnection[], subjects: string[]) {
  // Not JSON, so the JetStream API refuses it even from the gateway.
  const probe = "probe";
  const taps = listeners.map((nc) => {
    const seen = new Set<string>();
    const callback = (_: unknown, message: { subject: string; string(): string }) => {
      if (message.string() === probe) seen.add(message.subject);
    };
    return { seen, subscription: nc.subscribe(">", { callback }) };
  });
  await Promise.all(listeners.map((nc) => nc.flush()));
  for (const subject of subjects) sender.publish(subject, probe, { reply: "nobody" });
  await sender.flush();
  await Promise.all(listeners.map((nc) => nc.flush()));
  for (const { subscription } of taps) subscription.unsubscribe();
  return taps.map(({ seen }) => [...seen].sort());
}

describe(`each identity against ${allSubjects.length} subjects`, () => {
  let broker: TestBroker;
  beforeAll(async () => {
    broker = await startTestBroker({ roles, clients: ["a", "c"], auditors: ["audit"] });
  });
  afterAll(() => broker.stop());

  test.each(identities)("%s reaches its own subjects, and no other identity", async (identity) => {
    const others = await Promise.all(
      identities.filter((each) => each !== identity).map((each) => connectAs(broker, each)),
    );
    const [gateway, ...rest] = await heard(await connectAs(broker, identity), [broker.nc, ...others], allSubjects);
    expect(gateway).toEqual(allowed(identity).sort());
    expect(rest.flat()).toEqual([]);
  });

  test("of all that the gateway says, a client hears its outcomes and a role nothing", async () => {
    const listeners = await Promise.all(identities.map((each) => connectAs(broker, each)));
    const [control, ...rest] = await heard(await broker.asGateway(), [broker.nc, ...listeners], allSubjects);
    expect(control).toEqual([...allSubjects].sort());
    expect(rest).toEqual([[], [], ["bureau.done.a"], ["bureau.done.c"], ["bureau.done.audit"]]);
  });
});

describe("reply subjects", () => {
  const targets = ["bureau.event.x", "bureau.task.ab", "bureau.outcome.c", "bureau.submit.c", "$KV.catalog.key"];

  /** Has each answer sent to each target, then writes to each target and returns the sequence that it got. */
  async function storedThroughReplies(sender: NatsConnection, gateway: NatsConnection, subject: string, traced = true) {
    const responder = gateway.subscribe(subject, { callback: (_, message) => void message.respond("answer") });
    await gateway.flush();
    const sent = subject.replace("bureau.read.audit.", "");
    for (const target of targets) {
      const trace = headers();
      if (traced) trace.set("Nats-Trace-Dest", target);
      sender.publish(sent, "", { reply: target, headers: trace });
    }
    await sender.request(sent, "", patiently);
    responder.unsubscribe();
    // A stream stores in order, so once this is acknowledged any earlier write is counted.
    return Promise.all(targets.map(async (target) => (await jetstream(gateway).publish(target)).seq));
  }

  test("no request of a role, client or auditor can put its answer into a stream", async () => {
    const broker = await startTestBroker({ roles, clients: ["a", "c"], auditors: ["audit"] });
    onTestFinished(broker.stop);
    relayReads(broker.nc, async () => true);
    let ownWrites = 0;
    for (const identity of ["role a", "client a", "client audit"]) {
      const nc = await connectAs(broker, identity);
      for (const subject of allowed(identity)) {
        ownWrites++;
        expect(await storedThroughReplies(nc, broker.nc, subject), subject).toEqual(targets.map(() => ownWrites));
      }
    }
  });

  test("control: in one shared account the same requests do write, despite permissions", async () => {
    const { seeds, identities } = createIdentities({ roles: ["a"] });
    const server = await startConfigured(sharedAccount(identities));
    const gateway = await server.connect(seeds.gateway);
    const caps = { queuedTasksMax: 99, queuedOutcomesMax: 99, queuedSubmissionsMax: 99 };
    await provisionAll(gateway, { roles, clients, replicas: 1, ackWaitMs: 1_000, ...caps });
    const role = await server.connect(seeds.roles.a);
    await expect(role.request("bureau.event.x", "", patiently)).rejects.toThrow("Permissions Violation");
    expect(await storedThroughReplies(role, gateway, "bureau.work.a", false)).toEqual(targets.map(() => 2));
  });
});

describe("with a stock client", () => {
  let broker: TestBroker;
  beforeAll(async () => {
    broker = await startTestBroker({ roles, clients: ["a", "c"], auditors: ["audit"] });
  });
  afterAll(() => broker.stop());
  const queued = async (stream: string) =>
    (await (await jetstreamManager(broker.nc)).streams.info(stream)).state.messages;

  test("a role pulls its task, and only it can acknowledge that", async () => {
    await jetstream(broker.nc).publish("bureau.task.a", "task");
    const [owner, other] = [await broker.asRole("a"), await broker.asRole("ab")];
    await expect(jetstream(other).consumers.get("TASKS", "a")).rejects.toThrow();
    const task = await (await jetstream(owner).consumers.get("TASKS", "a")).next();
    expect(task?.string()).toBe("task");
    await expect(
      other.request((task as unknown as { msg: { reply: string } }).msg.reply, "", patiently),
    ).rejects.toThrow("no responders");
    expect(await queued("TASKS")).toBe(1);
    await task?.ackAck();
    await expect.poll(() => queued("TASKS"), patiently).toBe(0);
  });

  test("two clients may use one key, and a client gets the outcome that it missed", async () => {
    for (const client of ["a", "c"]) {
      const ack = await jetstream(await broker.asClient(client)).publish(`bureau.submit.${client}`, "{}", {
        msgID: "key",
      });
      expect(ack).toMatchObject({ stream: `SUBMIT_${client}`, duplicate: false });
    }
    await jetstream(broker.nc).publish("bureau.outcome.c", "outcome");
    const nc = await broker.asClient("c");
    for await (const message of nc.subscribe("bureau.done.c", { queue: "bureau", max: 1 })) {
      expect(message.string()).toBe("outcome");
      message.respond();
    }
    await expect.poll(() => queued("OUTCOMES"), patiently).toBe(0);
  });

  test("an auditor reads the log from any point, and changes nothing", async () => {
    for (const [index, run] of ["x", "y", "x", "y"].entries())
      await jetstream(broker.nc).publish(`bureau.event.${run}`, `e${index + 1}`);
    relayReads(broker.nc, async (natsName) => natsName === "audit");
    const own = await jetstreamManager(broker.nc);
    const before = await own.streams.info("EVENTS");
    const nc = await broker.asClient("audit");
    const jsm = await jetstreamManager(nc);
    const read = async (from: Parameters<typeof jsm.direct.getBatch>[1]) => {
      const bodies = [];
      for await (const message of await jsm.direct.getBatch("EVENTS", from)) bodies.push(message.string());
      return bodies;
    };
    expect(await read({ seq: 3, batch: 10 })).toEqual(["e3", "e4"]);
    expect(await read({ start_time: new Date(0), next_by_subj: "bureau.event.x", batch: 10 })).toEqual(["e1", "e3"]);
    expect((await jsm.streams.getMessage("EVENTS", { seq: 2 }))?.string()).toBe("e2");
    expect((await jsm.direct.getMessage("EVENTS", { last_by_subj: "bureau.event.x" }))?.string()).toBe("e3");

    const changes = await Promise.allSettled([
      jetstream(nc).publish("bureau.event.x", "forged"),
      jsm.streams.deleteMessage("EVENTS", 1),
      jsm.streams.purge("EVENTS"),
      jsm.streams.update("EVENTS", { max_msgs: 1 }),
      jsm.consumers.add("EVENTS", { durable_name: "mine", ack_policy: "none" }),
      jsm.consumers.delete("EVENTS", "any"),
      jsm.streams.delete("EVENTS"),
    ]);
    expect(changes.map(({ status }) => status)).toEqual(Array(7).fill("rejected"));
    expect(await own.streams.info("EVENTS")).toMatchObject({ config: before.config, state: before.state });
  });
});
