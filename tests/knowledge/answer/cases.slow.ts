import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startSystem } from "../../support/system.js";

const folder = resolve("../shared/cases/questions");
const present = existsSync(folder);
const squeeze = (text) => text.replace(/\s/g, "");

if (!present) test.skip(`skipped: ${folder} is not on this machine`, () => {});

describe.runIf(present)("hard questions, through chat and with the models", () => {
  let system;
  beforeAll(async () => {
    system = await startSystem({ models: true, files: { "bureau.config.ts": 'export default { name: "desk" }' } });
  });
  afterAll(() => system?.stop());

  async function ingest(name) {
    expect((await system.cli("ingest", `${folder}/${name}`)).code).toBe(0);
  }

  async function replyTo(...messages) {
    let reply = {};
    for (const message of messages)
      reply = (await system.http("POST", "/v1/chat", { body: { message, sessionId: reply.sessionId } })).body;
    return squeeze(reply.reply);
  }

  const isDecline = (reply) => /^(?:Notfound|未找到)/.test(reply);

  test("an office's conversations: none is wrong, and nine in ten are right", async ({ skip }) => {
    skip(new Date().getFullYear() !== 2027, "the labels hold in 2027");
    await ingest("office");
    const conversations = readFileSync(`${folder}/office.jsonl`, "utf8").trim().split("\n").map(JSON.parse);
    const [missed, wrong] = [[], []];
    for (const { messages, holds } of conversations) {
      const reply = await replyTo(...messages);
      const held = (holds ?? []).filter((words) => reply.includes(squeeze(words)));
      if (!isDecline(reply) && held.length === 0) wrong.push([messages, reply]);
      else if (holds && held.length < holds.length) missed.push(messages);
    }
    expect(wrong).toEqual([]);
    expect(missed.length, JSON.stringify(missed)).toBeLessThanOrEqual(conversations.length / 10);
  });

  test("versions, scripts and product codes", async () => {
    for (const name of ["versions", "two-scripts", "product-codes"]) await ingest(name);
    expect((await replyTo("How much memory does version 3.2.1 need?")).match(/\d+GB/g)).toEqual([
      expect.stringMatching(/(?<!\d)8GB/),
    ]);
    expect(await replyTo("How much memory does version 3.2.9 need?")).toSatisfy(isDecline);
    expect(await replyTo("發票報銷須在多少天內辦理？")).toContain("六十天");
    expect(await replyTo("会议室预约须于几个营业日前办理？")).toContain("兩個營業日");
    expect(await replyTo("What is the warranty on the KQ4471?")).toContain("24months");
  });
});
