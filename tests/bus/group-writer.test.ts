import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Streams } from "../../bus/connection/streams.js";
import { GroupWriter } from "../../bus/log/group-writer.js";
import { startTestBroker } from "../support/broker.js";

let broker;
let bus;

beforeAll(async () => {
  broker = await startTestBroker();
  bus = await Streams.open(broker.nc);
});
afterAll(() => broker.stop());

const writesOf = (name, length) =>
  Array.from({ length }, (_, at) => ({ subject: `bureau.event.${name}${at}`, data: `${name} 第${at}`, lastSeq: 0 }));

async function writeAll(writes, writer = new GroupWriter(bus)) {
  const published = await Promise.all(writes.map((write) => writer.write(write)));
  const stored = await Promise.all(
    published.map(({ seq }) => seq && bus.manager.streams.getMessage("EVENTS", { seq })),
  );
  for (const [at, message] of stored.entries())
    if (message) expect([message.subject, message.string()]).toEqual([writes[at].subject, writes[at].data]);
  return { published, batches: stored.map((message) => message?.header.get("Nats-Batch-Id")) };
}

test("commits that are ready together go as one batch, and each learns its own place", async () => {
  const { batches } = await writeAll(writesOf("many", 40));
  expect(new Set(batches).size).toBe(1);
  expect(batches[0]).toBeTruthy();
});

test("a few go singly, and so does a large one", async () => {
  expect((await writeAll(writesOf("few", 3))).batches).toEqual(["", "", ""]);
  const writes = writesOf("mixed", 40);
  writes[7].data = "x".repeat(400_000);
  const { batches } = await writeAll(writes);
  expect(batches.flatMap((id, at) => (id ? [] : at))).toEqual([7]);
});

test("more than the broker takes in one batch are all stored", async () => {
  const { published } = await writeAll(writesOf("flood", 1200));
  expect(new Set(published.map(({ seq }) => seq)).size).toBe(1200);
});

test("a stale run, or a second write to one run, is refused alone, and the rest are stored once", async () => {
  const writes = writesOf("stale", 40);
  await writeAll([writes[5]]);
  writes.push({ ...writes[9], data: "a rival" });
  const before = (await bus.manager.streams.info("EVENTS")).state.messages;
  const { published } = await writeAll(writes);
  expect(published.flatMap(({ refused }, at) => (refused === "conflict" ? at : []))).toEqual([5, 40]);
  expect((await bus.manager.streams.info("EVENTS")).state.messages).toBe(before + 39);
});

test("a batch that gets no answer fails each of its commits, and does not hold up the next", async () => {
  const writer = new GroupWriter(bus);
  const silence = new Error("No answer.");
  vi.spyOn(bus, "publishAtomically").mockRejectedValueOnce(silence);
  const results = await Promise.allSettled(writesOf("lost", 40).map((write) => writer.write(write)));
  expect(results.map(({ reason }) => reason)).toEqual(Array(40).fill(silence));
  expect((await writeAll(writesOf("lost", 40), writer)).published.every(({ seq }) => seq > 0)).toBe(true);
});
