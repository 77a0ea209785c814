import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Blobs } from "../../../bus/blobs/blobs.js";
import { unavailable } from "../../../bus/connection/requester.js";
import { Streams } from "../../../bus/connection/streams.js";
import {
  advanceDispatchCursor,
  dispatchCursor,
  inheritDispatchCursor,
  openDispatchCursor,
  saveDispatchCursor,
} from "../../../bus/log/dispatch-cursor.js";
import { EventLog } from "../../../bus/log/event-log.js";
import { linkTo, NO_CHAIN } from "../../../gateway/control/chains.js";
import { Outbox } from "../../../gateway/runtime/outbox.js";
import { startTestBroker } from "../../support/broker.js";

let broker;
let bus;
let events;
let commits;

beforeEach(async () => {
  broker = await startTestBroker();
  bus = await Streams.open(broker.nc);
  events = new EventLog(bus, await Blobs.open(broker.nc));
  commits = [];
  for (const chain of "abcdef")
    commits.push(await events.append(chain, linkTo(chain, NO_CHAIN, [{ type: "noted", data: {} }], 1), 0));
});
afterEach(() => {
  vi.restoreAllMocks();
  return broker.stop();
});

/** An outbox whose dispatcher is a stand-in that lists the chains it was given. */
async function outboxWith(fails = (_chain) => false) {
  const sent = [];
  const dispatch = async ({ chain }) => {
    if (fails(chain)) throw unavailable("The queue is away.");
    sent.push(chain);
  };
  const watch = { lastSeq: commits.length, prove: async () => {} };
  const outbox = new Outbox(events, watch, dispatch, console, await openDispatchCursor(bus));
  const takeOver = () => outbox.takeOver(new AbortController().signal);
  const takeOverLater = async () => {
    await takeOver();
    const later = performance.now() + 5000;
    vi.spyOn(performance, "now").mockReturnValue(later);
    await takeOver();
  };
  return { outbox, sent, takeOver, takeOverLater };
}

test("only what nobody has accounted for is taken over, and only once it is overdue", async () => {
  const { outbox, sent, takeOver, takeOverLater } = await outboxWith();
  await outbox.send(commits[0]);
  outbox.noteDone(3);
  outbox.noteDone(6);
  vi.spyOn(performance, "now").mockReturnValue(performance.now());
  await takeOver();
  expect([sent, outbox.lag]).toEqual([["a"], 3]);
  await takeOverLater();
  expect([sent, outbox.lag]).toEqual([["a", "b", "d", "e"], 0]);
});

test("the saved cursor never passes a commit that failed, and the next gateway starts there", async () => {
  const first = await outboxWith((chain) => chain === "c");
  expect(await Promise.all(commits.map((commit) => first.outbox.send(commit)))).toEqual(
    commits.map(({ chain }) => chain !== "c"),
  );
  await first.takeOverLater();
  await first.outbox.save();
  expect(await dispatchCursor(bus)).toBe(2);

  const second = await outboxWith();
  await second.takeOverLater();
  await second.outbox.save();
  expect([second.sent, await dispatchCursor(bus)]).toEqual([["c", "d", "e", "f"], 6]);
});

test("what another gateway has saved as dispatched is not sent again", async () => {
  const { sent, takeOverLater } = await outboxWith();
  await saveDispatchCursor(bus, 4);
  await takeOverLater();
  expect(sent).toEqual(["e", "f"]);
});

test("a gateway that comes back does not move the saved cursor back, and sends nothing again", async () => {
  const { outbox, sent, takeOverLater } = await outboxWith();
  await outbox.send(commits[0]);
  await saveDispatchCursor(bus, 6);
  await outbox.save();
  await takeOverLater();
  expect([sent, await dispatchCursor(bus)]).toEqual([["a"], 6]);
});

test("of gateways that save at once, the furthest stands", async () => {
  await Promise.all([5, 2, 3].map((through) => advanceDispatchCursor(bus, through)));
  expect(await dispatchCursor(bus)).toBe(5);
});

test("a gateway that takes nothing over still gets past a receipt that it missed", async () => {
  const { outbox } = await outboxWith();
  for (const seq of [2, 3, 4, 5, 6]) outbox.noteDone(seq);
  await saveDispatchCursor(bus, 3);
  await outbox.save();
  expect(outbox.lag).toBe(0);
});

test("commits that a cluster's deposed leader does not know are not taken for empty places", async () => {
  const { outbox, sent, takeOver, takeOverLater } = await outboxWith();
  // Stand-ins for that leader's answers. The stream's state still comes from the real one.
  broker.nc.info.cluster = "healing";
  const deposed = [
    vi.spyOn(bus, "after").mockImplementation(async function* () {}),
    vi.spyOn(bus, "first").mockResolvedValue(undefined),
  ];
  await takeOverLater();
  expect(outbox.lag).toBe(6);
  for (const answer of deposed) answer.mockRestore();
  await takeOver();
  expect(sent).toEqual([..."abcdef"]);
});

test("empty places are passed over, at the log's start, middle and end", async () => {
  for (const seq of [1, 2, 4, 6]) await bus.manager.streams.deleteMessage("EVENTS", seq, false);
  const { outbox, sent, takeOverLater } = await outboxWith();
  await takeOverLater();
  expect([sent, outbox.lag]).toEqual([["c", "e"], 0]);
});

test("a cursor beyond the end of a log that was cut is moved back, for every gateway", async () => {
  await saveDispatchCursor(bus, 50);
  expect([await openDispatchCursor(bus), await dispatchCursor(bus)]).toEqual([6, 6]);
});

test("the cursor starts where the dispatcher of 0.1.0 had acked everything", async () => {
  await bus.manager.consumers.add("EVENTS", { durable_name: "dispatcher", ack_policy: "explicit" });
  const consumer = await bus.js.consumers.get("EVENTS", "dispatcher");
  for await (const message of await consumer.fetch({ max_messages: 4 })) if (message.seq !== 3) await message.ackAck();
  await inheritDispatchCursor(bus);
  expect(await openDispatchCursor(bus)).toBe(2);
  expect(await bus.manager.consumers.list("EVENTS").next()).toEqual([]);
});
