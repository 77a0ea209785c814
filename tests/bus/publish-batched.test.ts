import { afterAll, beforeAll, expect, test } from "vitest";
import { publishBatched } from "../../bus/connection/publish-batched.js";
import { startTestBroker } from "../support/broker.js";

let broker;
let nc;

beforeAll(async () => {
  broker = await startTestBroker();
  nc = broker.nc;
});

afterAll(() => broker.stop());

async function receive(count, send) {
  const received = [];
  const subscription = nc.subscribe("messages.*", { max: count });
  send();
  for await (const message of subscription) {
    received.push([message.subject, message.reply, message.headers?.get("Note"), message.string()]);
  }
  return received;
}

test("messages of one turn arrive whole and in order, whatever their text", async () => {
  const received = await receive(4, () => {
    publishBatched(nc, { subject: "messages.one", data: "" });
    publishBatched(nc, { subject: "messages.二", data: "𠮷\r\nPUB messages.forged 0\r\n\r\n", reply: "back" });
    publishBatched(nc, { subject: "messages.three", data: Buffer.from("字节"), headers: [["Note", "备注"]] });
    publishBatched(nc, { subject: "messages.four", data: "\ud800", reply: "back", headers: [["Note", "1"]] });
  });
  expect(received).toEqual([
    ["messages.one", "", undefined, ""],
    ["messages.二", "back", undefined, "𠮷\r\nPUB messages.forged 0\r\n\r\n"],
    ["messages.three", "", "备注", "字节"],
    ["messages.four", "back", "1", "\ufffd"],
  ]);
});

test("a message that would break the connection is refused, and its neighbours still go", async () => {
  const received = await receive(2, () => {
    publishBatched(nc, { subject: "messages.before", data: "" });
    for (const message of [{ subject: "" }, { subject: "messages.a b" }, { reply: "a\r\nb" }]) {
      expect(() => publishBatched(nc, { subject: "messages.bad", data: "", ...message })).toThrow("one word");
    }
    expect(() => publishBatched(nc, { subject: "messages.bad", data: "", headers: [["Note", "a\nb"]] })).toThrow(
      "one line",
    );
    expect(() => publishBatched(nc, { subject: "messages.bad", data: "字".repeat(nc.info.max_payload / 2) })).toThrow(
      "max_payload",
    );
    publishBatched(nc, { subject: "messages.after", data: "" });
  });
  expect(received.map(([subject]) => subject)).toEqual(["messages.before", "messages.after"]);
});
