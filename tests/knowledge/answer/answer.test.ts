import { describe, expect, test } from "vitest";
import { relationOf } from "../../../knowledge/answer/select/disagreement.js";
import { select } from "../../../knowledge/answer/select/select.js";
import { plain } from "../../../language/script.js";
import { documentOf, officeFor } from "../office.js";
import { deskOf, quotesOf } from "./desk.js";

const NOT_FOUND = { found: false, citations: [] };
const RETURNS = "顾客可以在签收后七日内申请退货。";

async function officeWith(documents) {
  const office = await officeFor();
  for (const [path, document] of Object.entries(documents)) await office.index(path, document);
  return office;
}

describe("what is quoted whole", () => {
  test.for([
    ["怎么申请退款？", "申请退款的步骤如下：\n1. 打开订单。\n2. 上传照片。\n3. 寄出商品。"],
    ["How do I reset the router?", "To reset the router:\nStep 1. Unplug it.\nStep 2. Wait.\nStep 3. Plug it in."],
    ["附加费的费率是多少？", "附加费的费率如下：\n（一）市区为7%；\n（二）县城为5%；\n（三）其他地区为1%。"],
    ["可以开发票吗？", "问：可以开发票吗？\n答：可以。\n请在订单页填写抬头。"],
  ])("%s", async ([question, whole]) => {
    const desk = await deskOf({ "/a": `门店每天九点开门。\n${whole}\n问：有停车场吗？\n答：没有。` });
    expect(quotesOf(await desk.ask(question))).toBe(whole);
  });

  test("the answer under a heading that asks the very question", async () => {
    const text = "点击登录页的“重置”。\n链接十分钟内有效。";
    const desk = await deskOf({ "/a": `# 常见问题\n## 忘记口令了怎么办？\n${text}\n## 怎么注销？\n联系客服。` });
    expect(quotesOf(await desk.ask("忘记口令了怎么办"))).toBe(text);
  });

  test("steps under headings, in order and with their headings", async () => {
    const steps = ["Drain the tank.", "Unscrew the old filter.", "Fit the new filter.", "Refill the tank."];
    const text = steps.map((step, at) => `## Step ${at + 1}\n${step}`).join("\n");
    const desk = await deskOf({ "/a": `# Changing the filter\n${text}` });
    const { citations } = await desk.ask("How do I change the filter?");
    expect(citations.map(({ heading, quote }) => [heading, quote])).toEqual(
      steps.map((step, at) => [`Step ${at + 1}`, step]),
    );
  });

  test("a procedure that fills several chunks", async () => {
    const steps = Array.from(
      { length: 12 },
      (_, at) => `${at + 1}. ${"经办人逐项核对单据上的金额、日期和签章，".repeat(4)}交下一岗位。`,
    );
    const desk = await deskOf({ "/a": `# 财务手册\n## 报销流程\n${steps.join("\n")}\n## 采购\n1. 询价。` });
    const answer = await desk.ask("报销的流程是什么？");
    expect(answer.citations.length).toBeGreaterThan(1);
    expect(quotesOf(answer)).toBe(steps.join("\n"));
  });

  test("a table's row, under its header", async () => {
    const desk = await deskOf({ "/a": "|Product|Warranty|\n|-|-|\n|Laptops|24 months|\n|Batteries|6 months|" });
    expect((await desk.ask("How long is the warranty on batteries?")).answer).toBe(
      "Product | Warranty\nBatteries | 6 months [1]",
    );
  });

  test("for a broad question, each section's heading and first words", async () => {
    const desk = await deskOf({
      "/a": "# Gift policy\n## Giving\nAsk first.\nKeep receipts.\n## Receiving\n|Value|Action|\n|-|-|\n|Low|Keep|\n|High|Return|\n## Raffles\nThey are held yearly.",
    });
    const { citations } = await desk.ask("Give me an overview of the gift policy");
    expect(citations.map(({ heading }) => heading)).toEqual(["Giving", "Receiving", "Raffles"]);
    expect(citations[1].quote).toBe("Low | Keep\nHigh | Return");
  });
});

describe("several sources", () => {
  test("copies are quoted once", async () => {
    const desk = await deskOf({ "/a": `第三条 ${RETURNS}`, "/b": "第九条 顾客可以在签收后7日内申请退货" });
    expect(await desk.ask("签收后几天内可以申请退货？")).toMatchObject({ conflict: false, citations: [{}] });
  });

  test("sources that differ are both shown with their dates, the newer first", async () => {
    const office = await officeWith({
      "/a": documentOf("网店规则", [RETURNS.replace("七", "十五")], { issued: "2023-01-05" }),
      "/b": documentOf("门店规则", [RETURNS], { effective: "2025-03-01" }),
    });
    expect(await office.ask("签收后几天内可以申请退货？")).toMatchObject({
      conflict: true,
      answer: `${RETURNS} [1] (门店规则, 施行日期2025-03-01)\n\n顾客可以在签收后十五日内申请退货。 [2] (网店规则, 发布日期2023-01-05)`,
      notice: expect.stringContaining("不一致"),
    });
  });

  test.for([
    ["The fee is 1,200 yuan a year.", "The fee is 1200 yuan a year.", "duplicate"],
    ["Returns are accepted within seven days.", "Returns are accepted within 7 days.", "duplicate"],
    ["Claims are paid in forty-five days.", "Claims are paid in 45 days.", "duplicate"],
    ["Claims are paid in 14 days.", "Claims are paid in two weeks.", "duplicate"],
    ["Claims are paid in 3 days.", "Claims are paid in 3 weeks.", "conflict"],
    ["Returns are accepted within seven days.", "Returns are accepted within 30 days.", "conflict"],
    ["Opened software may be returned to the shop.", "Opened software may not be returned to the shop.", "conflict"],
    ["车间内可以佩戴耳机。", "车间内严禁佩戴耳机。", "conflict"],
    [RETURNS, "员工每年享有十日带薪年假。", "unrelated"],
  ])("%s, then %s: %s", ([chosen, later, relation]) => {
    expect(relationOf(plain(chosen), plain(later))).toBe(relation);
  });

  test("the place asked about decides, and with none the national rule comes first", async () => {
    const office = await officeWith({
      "/a-shanghai": documentOf("上海市退货规定", [RETURNS.replace("七", "十")], { region: "310000" }),
      "/national": documentOf("全国通用的商品退货管理规定", [RETURNS], { region: "CN" }),
    });
    const sourcesFor = async (place) =>
      (await office.ask(`按${place}规定，顾客签收后几天内可以申请退货？`)).citations.map(({ source }) => source);
    expect(await sourcesFor("")).toEqual(["/national", "/a-shanghai"]);
    expect((await sourcesFor("上海"))[0]).toBe("/a-shanghai");
    expect(await sourcesFor("杭州")).toEqual(["/national"]);
  });
});

describe("not found", () => {
  test.for([
    [{ lastValidDay: "2025-05-31" }, "expired", "已失效（有效至2025-05-31）"],
    [{ status: "repealed" }, "expired", "已失效"],
    [{ effective: "2025-06-02" }, "not_yet_effective", "自2025-06-02起才生效"],
    [{ status: "draft" }, "draft", "草案"],
  ])("a rule that is not in force is named and not quoted: %j", async ([validity, reason, why]) => {
    const office = await officeWith({ "/a": documentOf("", [RETURNS], validity) });
    expect(await office.ask("签收后几天内可以申请退货？")).toMatchObject({
      ...NOT_FOUND,
      reason,
      notice: expect.stringContaining(why),
    });
  });

  test("another subject, in the language of the question", async () => {
    const office = await officeWith({ "/a": documentOf("", [RETURNS, "Orders ship at a time that we choose."]) });
    expect(await office.ask("顾客最喜欢哪颗行星？")).toMatchObject({
      ...NOT_FOUND,
      answer: expect.stringMatching(/^未找到/),
    });
    expect(await office.ask("What time is it?")).toMatchObject({
      ...NOT_FOUND,
      answer: expect.stringMatching(/^Not found/),
    });
  });

  test.for([
    ["2019年放假安排", "国庆节放假七天。", "#年国庆节放假几天？", "2019", "2023"],
    [
      "2021—2025年规划",
      "每年新建公办学校十所，扩建幼儿园五所。",
      "#年新建公办学校、扩建幼儿园多少所？",
      "2023",
      "2027",
    ],
    [
      "Order 12201",
      "The Board regulates consumer credit.",
      "Who regulates consumer credit under Order #?",
      "12201",
      "14028",
    ],
  ])("another year or number than that of %s", async ([title, text, question, same, other]) => {
    const office = await officeWith({ "/a": documentOf(title, [text]) });
    expect((await office.ask(question.replace("#", same))).found).toBe(true);
    expect(await office.ask(question.replace("#", other))).toMatchObject(NOT_FOUND);
  });

  test("offers the closest documents", async () => {
    const desk = await deskOf({ "/a": "# Parking\nThe car park closes at nine." });
    expect(await desk.ask("Is there a shower for cyclists near the car park?")).toMatchObject({
      ...NOT_FOUND,
      reason: "no_match",
      closest: [{ source: "/a", title: "Parking" }],
      notice: expect.stringContaining('Closest documents: "Parking" (/a)'),
    });
  });

  test("a team's threshold decides", async () => {
    const foundAt = async (threshold) =>
      (await (await deskOf({ "/a": RETURNS }, { threshold })).ask("签收后几天内可以申请退货？")).found;
    expect([await foundAt(0.1), await foundAt(1)]).toEqual([true, false]);
  });
});

describe("the validator", () => {
  async function setUp() {
    const office = await officeWith({ "/shop/a": documentOf("规则", [RETURNS], { lastValidDay: "2025-12-31" }) });
    const answer = await office.ask("签收后几天内可以申请退货？");
    async function codesFor(changes, input = {}, ctx = {}) {
      const { valid, errors } = await office.call(
        "answer.validate",
        { answer: { ...answer, ...changes }, ...input },
        ctx,
      );
      expect(valid).toBe(errors.length === 0);
      return errors.map(({ code }) => code);
    }
    return { office, citation: answer.citations[0], codesFor };
  }

  test("refuses an answer that says anything its sources do not", async () => {
    const { citation, codesFor } = await setUp();
    const quote = RETURNS.replace("七", "二十");
    const cited = (changes) => ({ citations: [{ ...citation, ...changes }] });
    expect(await codesFor({})).toEqual([]);
    expect(await codesFor({ ...cited({ quote }), answer: `${quote} [1]` })).toEqual(["QUOTE_NOT_IN_SOURCE"]);
    expect(await codesFor({ ...cited({ quote: "" }), answer: " [1]" })).toEqual(["QUOTE_NOT_IN_SOURCE"]);
    expect(await codesFor({ ...cited({ header: "免费" }), answer: `免费\n${RETURNS} [1]` })).toEqual([
      "QUOTE_NOT_IN_SOURCE",
    ]);
    expect(await codesFor({ answer: `${RETURNS} [1] 运费全免。` })).toEqual(["UNSUPPORTED_TEXT"]);
    expect(await codesFor(cited({ source: "/law" }))).toEqual(["CITATION_MISMATCH"]);
    expect(await codesFor(cited({ chunkId: "made-up" }))).toEqual(["CITATION_UNKNOWN"]);
    expect(await codesFor({ citations: [] })).toContain("CITATION_MISSING");
    expect(await codesFor({ found: false })).toContain("CITATION_UNEXPECTED");
  });

  test("refuses a source that has expired, is out of scope or was replaced", async () => {
    const { office, codesFor } = await setUp();
    expect(await codesFor({}, { asOf: "2026-01-01" })).toEqual(["SOURCE_NOT_IN_FORCE"]);
    expect(await codesFor({}, {}, { read: ["/hr"] })).toEqual(["CITATION_UNKNOWN"]);
    await office.index("/shop/a", documentOf("规则", ["概不退货。"]));
    expect(await codesFor({})).toEqual(["CITATION_UNKNOWN"]);
  });
});

test("passages that share the chance are quoted together, if each is clearly relevant", () => {
  const chosenAt = (logit, unknown = 0) => {
    const candidates = ["The council draws up the plan.", "Each ward office lists its own projects."].map(
      (quote, at) => ({
        ...{
          source: "/a",
          trust: "internal",
          score: 0.45,
          features: { logit, unknown },
          matched: plain(quote),
          notes: [],
        },
        citations: [{ source: "/a", chunkId: `a-${at}`, quote }],
      }),
    );
    return select({ question: "", shape: "fact", candidates }, 0.6).chosen.length;
  };
  expect([chosenAt(8), chosenAt(1), chosenAt(8, 1)]).toEqual([2, 0, 0]);
});
