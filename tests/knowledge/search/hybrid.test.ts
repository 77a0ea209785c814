import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { KnowledgeSettings } from "../../../contracts/knowledge/settings.js";
import { prepareEncoders } from "../../../knowledge/encoders/open.js";
import { documentOf, openOffice, places } from "../office.js";

const readiness = await prepareEncoders(KnowledgeSettings.parse({}), { ...places, keywordsOnly: false });

const RETURNS = "顾客通过网络购买的商品，可以自收到之日起七日内退货，无需说明理由。";
const LEAVE = "Employees receive fifteen days of paid annual leave each year.";
const PARKING = "Visitors may park in the basement garage for up to three hours.";

describe("with the default models", () => {
  let office;
  beforeAll(async () => {
    if (!readiness.ready) return;
    office = await openOffice({ runtime: { keywordsOnly: false } });
    await office.index(
      "/returns.md",
      documentOf("售后规则", [`${RETURNS}\n门店每天上午九点开门。`, "发票在订单完成后开具。"]),
    );
    await office.index("/handbook.md", documentOf("Staff handbook", [LEAVE, "Laptops are replaced every four years."]));
    const filler = "The building opened in spring and has a lobby with plants and a reception desk. ".repeat(12);
    await office.index("/building.md", documentOf("Building", [filler + PARKING, filler]));
  });
  afterAll(() => office?.close());
  const withModels = (name, run) =>
    test(name, (context) => (readiness.ready ? run() : context.skip(`no models: ${readiness.reason}`)));

  withModels("search is hybrid and reranked, and says so", async () => {
    const { results, ...rest } = await office.search("网购几天内能退货？");
    expect(office.status()).toMatchObject({ search: "hybrid", reranker: true, reason: null });
    expect(rest).toMatchObject({ mode: "hybrid", degraded: false, notice: null });
    expect(results[0]).toMatchObject({ source: "/returns.md", mode: "hybrid" });
    expect(results[0].scores.rerank).toBeGreaterThan(results[1].scores.rerank);
  });

  withModels("an answer quotes the paragraph that holds it, and no other", async () => {
    expect((await office.ask("网购商品几天内可以无理由退货？")).answer).toBe(`${RETURNS} [1]`);
  });

  withModels("a question finds its answer in the other language", async () => {
    expect((await office.ask("员工每年有多少天带薪年假？")).citations).toMatchObject([{ quote: LEAVE }]);
    expect((await office.ask("Within how many days can I return goods bought online?")).answer).toContain(RETURNS);
  });

  withModels("vectors reach past the model's window to the end of a long chunk", async () => {
    const { results } = await office.search("访客在地下车库停车多久？", { rerank: 0, folder: "/building.md" });
    expect(results.map(({ text }) => text.endsWith(PARKING))).toEqual([true, false]);
    expect(results[0].scores.dense - results[1].scores.dense).toBeGreaterThan(0.05);
  });

  withModels("a question about something else is not found", async () => {
    for (const question of [
      "木星有几颗卫星？",
      "Who won the 1998 World Cup?",
      "How much is the staff dental allowance?",
    ]) {
      expect(await office.ask(question)).toMatchObject({ found: false, citations: [] });
    }
  });

  withModels("the longest query allowed is answered", async () => {
    expect(await office.sources("带薪年假 ".repeat(800), { rerank: 2 })).toContain("/handbook.md");
  });
});
