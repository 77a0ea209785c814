import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT, startSystem } from "../../support/system.js";

describe.each([true, false])("with models: %s", (models) => {
  let system;
  beforeAll(async () => {
    system = await startSystem({ team: "examples/support", models });
    await system.cli("ingest", join(ROOT, "examples/support/documents/policy"), "--to", "/policy/");
  }, 600_000);
  afterAll(() => system?.stop());

  test.each([
    ["How do I make a complaint?", "To make a complaint"],
    ["怎么投诉？", "如需投诉"],
    ["What if it arrives broken?", "If an item arrives broken"],
    ["What happens if I cancel?", "To cancel an order"],
    ["要是到货坏了怎么办", "收到的商品坏了"],
    ["How do I change my password?", "do not answer"],
    ["怎么修改收货地址？", "没有找到"],
  ])("%s gets %s", async (message, words) => {
    const { body } = await system.http("POST", "/v1/chat", { as: "support", body: { message } });
    expect(body.reply).toContain(words);
  });

  test.each([
    ["How long is the warranty?", "Does it cover accidents?", "accidental damage"],
    ["几天内可以无理由退货？", "那耳机呢？", "耳机不能无理由退货"],
    ["退货运费谁承担？", "电器保修多久？", "12个月"],
  ])("after %s, %s gets %s", async (first, message, words) => {
    const chat = async (body) => (await system.http("POST", "/v1/chat", { as: "support", body })).body;
    const { sessionId } = await chat({ message: first });
    expect((await chat({ message, sessionId })).reply).toContain(words);
  });
});
