import { afterAll, beforeAll, expect, test } from "vitest";
import { post } from "../../bus/connection/outbox.js";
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
  const subscription = nc.subscribe("letters.*", { max: count });
  send();
  for await (const message of subscription) {
    received.push([message.subject, message.reply, message.headers?.get("Note"), message.string()]);
  }
  return received;
}

test("letters of one turn arrive whole and in order, whatever their text", async () => {
  const received = await receive(4, () => {
    post(nc, { subject: "letters.one", data: "" });
    post(nc, { subject: "letters.二", data: "𠮷\r\nPUB letters.forged 0\r\n\r\n", reply: "back" });
    post(nc, { subject: "letters.three", data: Buffer.from("字节"), header: ["Note", "备注"] });
    post(nc, { subject: "letters.four", data: "\ud800", reply: "back", header: ["Note", "1"] });
  });
  expect(received).toEqual([
    ["letters.one", "", undefined, ""],
    ["letters.二", "back", undefined, "𠮷\r\nPUB letters.forged 0\r\n\r\n"],
    ["letters.three", "", "备注", "字节"],
    ["letters.four", "back", "1", "\ufffd"],
  ]);
});

test("a letter that would break the connection is refused, and its neighbours still go", async () => {
  const received = await receive(2, () => {
    post(nc, { subject: "letters.before", data: "" });
    for (const letter of [{ subject: "" }, { subject: "letters.a b" }, { reply: "a\r\nb" }]) {
      expect(() => post(nc, { subject: "letters.bad", data: "", ...letter })).toThrow("one word");
    }
    expect(() => post(nc, { subject: "letters.bad", data: "", header: ["Note", "a\nb"] })).toThrow("one line");
    expect(() => post(nc, { subject: "letters.bad", data: "字".repeat(nc.info.max_payload / 2) })).toThrow(
      "max_payload",
    );
    post(nc, { subject: "letters.after", data: "" });
  });
  expect(received.map(([subject]) => subject)).toEqual(["letters.before", "letters.after"]);
});
