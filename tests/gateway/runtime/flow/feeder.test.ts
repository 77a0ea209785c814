import { jetstream } from "@nats-io/jetstream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Streams } from "../../../../bus/connection/streams.js";
import { countTasks, lanesIn } from "../../../../bus/queues/lanes.js";
import { Pace } from "../../../../bus/queues/pace.js";
import { subjects } from "../../../../contracts/runtime/subjects.js";
import { Depth } from "../../../../gateway/runtime/flow/depth.js";
import { Feeders } from "../../../../gateway/runtime/flow/feeders.js";
import { Rota } from "../../../../gateway/runtime/flow/rota.js";
import { startTestBroker, type TestBroker } from "../../../support/broker.js";
import { eventually } from "../../../support/system.js";

const LANE_MAX = 40;
const range = (length: number) => Array.from({ length }, (_, at) => at);
const errors: unknown[] = [];
const closers: AbortController[] = [];
let broker: TestBroker;
let bus: Streams;

beforeAll(async () => {
  broker = await startTestBroker({ roles: ["a", "b", "c", "d", "e"], queuedTasksMax: LANE_MAX, ackWaitMs: 60_000 });
  bus = await Streams.open(broker.nc);
});
afterAll(async () => {
  for (const closer of closers) closer.abort();
  await broker?.stop();
  expect(errors).toEqual([]);
});

/** One gateway's part, with a stand-in for a team that has no caps. */
function gatewayOf(role: string, id = `g${closers.length}`) {
  const closer = new AbortController();
  closers.push(closer);
  const control = { team: { manifest: { roles: {} } }, state: { paused: new Map() } };
  const onError = (error: unknown) => errors.push(error);
  const feeders = new Feeders({ bus, control, peers: { id, count: 1 }, closing: closer.signal, onError });
  const send = (client: string, token: number | string) => {
    const task = { runId: `${role}${client}`, token, client: { name: client } };
    const publish = (subject, id) => bus.publish(subject, JSON.stringify(task), { id });
    return feeders.of(role).send(task, subjects.lane(role, client, false), publish);
  };
  return {
    feeder: feeders.of(role),
    send,
    flood: (client: string, count: number) => Promise.all(range(count).map((token) => send(client, token))),
    follow: async () => feeders.of(role).feed(lanesIn(await countTasks(bus, subjects.lanes(role)))),
    die: () => closer.abort(),
  };
}

/** As a worker with one slot, which knows nothing of lanes. */
async function take(role: string, count: number) {
  const queue = await jetstream(await broker.asRole(role)).consumers.get("TASKS", role);
  const taken: string[] = [];
  for (const _ of range(count)) {
    const message = await queue.next();
    taken.push(`${message.json().client.name} ${message.json().token}`);
    await message.ackAck();
  }
  return taken;
}

const lagOf = async (consumer: string) => (await bus.manager.consumers.info("TASKS", consumer)).num_pending;

test("clients take turns, each in its own order, and the two consumers count the whole backlog", async () => {
  const { flood, send } = gatewayOf("a");
  await flood("x", 20);
  await flood("y", 10);
  await send("z", 0);
  expect([await lagOf("a"), await lagOf("a_lanes")]).toEqual([1, 30]);
  const taken = await take("a", 31);
  expect(taken.slice(0, 4)).toContain("z 0");
  expect(taken.slice(0, 22).filter((task) => task.startsWith("y"))).toEqual(range(10).map((at) => `y ${at}`));
  expect(taken.filter((task) => task.startsWith("x"))).toEqual(range(20).map((at) => `x ${at}`));
  await eventually(async () => (await lagOf("a_lanes")) === 0);
});

test("a full lane refuses only its own client", async () => {
  const { flood, send } = gatewayOf("b");
  expect((await flood("x", LANE_MAX + 5)).filter(Boolean)).toHaveLength(1 + LANE_MAX);
  expect(await send("y", 0)).toBe(true);
});

test("gateways that all feed, or take over from a dead one, send each task once", async () => {
  // With one id they take each other's notes for their own, as if all were lost.
  const [first, ...others] = range(3).map(() => gatewayOf("c", "deaf"));
  await first.flood("x", 30);
  const taken = await take("c", 5);
  first.die();
  await Promise.all(others.map(({ follow }) => follow()));
  taken.push(...(await take("c", 25)));
  expect(taken).toEqual(range(30).map((at) => `x ${at}`));
  await eventually(async () => Object.keys(await countTasks(bus, subjects.lanes("c"))).length === 0);
  expect(await lagOf("c")).toBe(0);
});

test("a run keeps its slot unless another client's task waits, whichever gateway sent that", async () => {
  const [here, there] = [gatewayOf("d"), gatewayOf("d")];
  await here.flood("x", 3);
  expect(await here.feeder.mayHandOver("x")).toBe(true);
  await there.send("y", 0);
  await eventually(async () => !(await here.feeder.mayHandOver("x")));
  await take("d", 4);
  await eventually(() => here.feeder.mayHandOver("x"));
});

test("once a backlog is gone, tasks go straight to the queue again", async () => {
  const { flood, feeder } = gatewayOf("e");
  await flood("x", 5);
  await take("e", 5);
  await eventually(async () => Object.keys(await countTasks(bus, subjects.lanes("e"))).length === 0);
  const task = { runId: "e", token: "late", client: { name: "x" } };
  const used = [];
  await feeder.send(task, "lane", async (subject) => ({ seq: used.push(subject) }));
  expect(used).toEqual(["bureau.task.e"]);
});

test("the tasks of a role that has left the team are stored all the same", async () => {
  expect(await gatewayOf("gone").flood("x", 3)).toEqual([true, true, true]);
  expect(await countTasks(bus, subjects.lanes("gone"))).toEqual({ "bureau.task.gone.x": 2 });
});

test("a client's two lanes share one turn", () => {
  const lanes = ["x", "x.call", "y"].map((subject) => ({ subject, client: subject[0], count: 3 }));
  const rota = new Rota();
  const dealt = range(10).flatMap(() => rota.deal(lanes, 1));
  expect(dealt.slice(0, 6).map(({ subject }) => subject)).toEqual(["x", "y", "x.call", "y", "x", "y"]);
  expect(rota.deal(lanes, 100)).toHaveLength(9);
});

test("a queue is as deep as the slots in use, or as what quick workers take in a moment", () => {
  const depth = new Depth();
  depth.see({ inHand: 16, delivered: 16 }, 0);
  expect(depth.at(0)).toBe(16);
  depth.see({ inHand: 16, delivered: 1016 }, 500);
  expect(depth.at(500)).toBe(100);
  expect(depth.at(60_000)).toBe(1);
});

test("it deepens for workers that empty it during each pass, also where the broker makes those slow", () => {
  const depth = new Depth();
  let delivered = 0;
  for (let now = 0; now <= 4000; now += 200) {
    depth.see({ inHand: 0, delivered }, now);
    delivered += depth.at(now);
    depth.notePass(200);
  }
  expect(depth.at(4000)).toBeGreaterThan(100);
});

/** The times that gateways wrote down, by the broker's clock. */
async function watchStarts(role: string) {
  const starts: number[] = [];
  broker.nc.subscribe(`$KV.patrol.pace.${role}`, { callback: (_, message) => void starts.push(message.json().at) });
  await broker.nc.flush();
  return starts;
}

test("gateways that race for a role's starts get none twice, and none beyond what they would wait for", async () => {
  const paces = range(3).map(() => new Pace(bus, "racing"));
  const asked = paces.flatMap((pace) => range(3).map(() => pace.reserve(3_600_000, 5000)));
  expect((await Promise.all(asked)).filter(Boolean)).toHaveLength(1);
});

test("a start that came late moves the later ones back, once for all that were late together", async () => {
  const written = await watchStarts("late");
  const pace = new Pace(bus, "late");
  const [first, second] = await Promise.all([pace.reserve(1, 5000), pace.reserve(1, 5000)]);
  const before = await eventually(() => written[1]);
  pace.noteLate(first, 300);
  pace.noteLate(second, 200);
  expect((await eventually(() => written[2])) - before).toBeCloseTo(300, 1);
});
