import { describe, expect, test } from "vitest";
import { coverageOf, keywordsOf, vocabularyOf } from "../../../knowledge/answer/match/coverage.js";
import { deskOf, quotesOf } from "./desk.js";

const table = (...rows) =>
  [rows[0], rows[0].replace(/[^|]+/g, "-"), ...rows.slice(1)].map((row) => `|${row}|`).join("\n");

describe("a value and its range", () => {
  const BONUS = `# Loyalty bonus\n${table("Years of service|Bonus", "Under 2|£100", "2-5|£250", "6 or more|£600")}`;
  const SIGNING = `# 合同审批\n${table("合同金额（万元）|审批人", "5以下|经理", "5-20|总监", "20以上|总裁")}`;
  const POWER = `# 电价\n${table("用电量|电价", "0-200度|0.5元", "201-400度|0.6元", "401度及以上|0.8元")}`;

  test.for([
    ["What is the loyalty bonus after 4 years of service?", BONUS, "2-5 | £250"],
    ["What is the loyalty bonus after 18 months of service?", BONUS, "Under 2 | £100"],
    ["What is the loyalty bonus after eleven years of service?", BONUS, "6 or more | £600"],
    ["120,000元的合同审批人是谁？", SIGNING, "5-20 | 总监"],
    ["三十万元的合同审批人是谁？", SIGNING, "20以上 | 总裁"],
    [
      "金额3万元的审批人是谁？",
      table("金额|审批人", "3万元以下|经理", "3万元（含）至9万元|总监"),
      "3万元（含）至9万元 | 总监",
    ],
    ["用电量450度的电价是多少？", POWER, "401度及以上 | 0.8元"],
    ["What is the loyalty bonus?", BONUS, "Under 2 | £100\n2-5 | £250\n6 or more | £600"],
  ])("%s", async ([question, text, rows]) => {
    expect(quotesOf(await (await deskOf({ "/a": text })).ask(question))).toBe(rows);
  });

  test("in a column's header, which the notice points out", async () => {
    const desk = await deskOf({
      "/a": `# Allowances\n${table("Allowance|G1-G3|G4-G6", "Phone|£10|£25", "Car|£0|£300")}`,
    });
    expect(await desk.ask("What is the phone allowance for G5?")).toMatchObject({
      citations: [{ quote: "Phone | £10 | £25" }],
      notice: expect.stringContaining('"G5" falls under "G4-G6"'),
    });
  });

  test("in prose", async () => {
    const lines = [
      "包裹不超过2公斤的，运费为8元。",
      "包裹超过2公斤、不超过10公斤的，运费为15元。",
      "包裹超过10公斤的，运费为30元。",
    ];
    const desk = await deskOf({ "/a": `# 运费\n${lines.join("\n")}` });
    expect((await desk.ask("包裹6公斤运费多少钱？")).citations[0].quote).toBe(lines[1]);
  });
});

describe("what the question names must match", () => {
  test.for([
    ["# Leave in France\nAdoption leave is 16 weeks.", "How long is adoption leave in #?", "France", "Spain"],
    ["# Leave\nStaff get 39 weeks of maternity leave.", "How long is # leave?", "maternity", "paternity"],
    ["# Fees\nThe import fee is $15 a parcel.", "How much is the # fee?", "import", "export"],
    ["# Leave\nFull-time staff get 22 days of leave.", "How much leave do # staff get?", "full-time", "part-time"],
    ["# 食堂\n早餐七点供应。", "#几点供应？", "早餐", "晚餐"],
    ["# Setup\nVersion 2.4.1 needs 6 GB of disk.", "How much disk does version # need?", "2.4.1", "2.4.7"],
    ["# Pumps\nThe ZR-310 has a warranty of 18 months.", "What is the warranty on the #?", "ZR310", "ZR-320"],
    ["# 2024年高温补贴通知\n高温补贴为每月300元。", "#高温补贴每月多少元？", "去年", "今年"],
  ])("%j", async ([text, question, same, other]) => {
    const desk = await deskOf({ "/a": text });
    expect((await desk.ask(question.replace("#", same))).found).toBe(true);
    expect(await desk.ask(question.replace("#", other))).toMatchObject({ found: false, reason: "other_subject" });
  });
});

test.for([
  ["手套", "gloves are provided", "helmets are provided"],
  ["gloves", "提供手套", "提供头盔"],
  ["司机", "驾驶员须休息", "厨师须休息"],
])("%s is found in %s, and not in %s", ([word, ...texts]) => {
  expect(texts.map((text) => coverageOf(keywordsOf(word, []), vocabularyOf(text)))).toEqual([0.8, 0]);
});

describe("a question as it was typed", () => {
  const DOCUMENTS = {
    "/stores": "# Stores\nGloves are replaced every 3 months.\nVisitors sign the register at reception.",
    "/dorm": "# 宿舍須知\n宿舍押金為伍佰元。\n訪客須於晚間十時前離開。",
    "/travel": "# 差旅\n北京的住宿费上限为600元。\n成都的住宿费上限为400元。\n报销应当在十日内提交。",
  };

  test.for([
    ["how often are golves replaced", ["3 months"]],
    ["报消应当几天内提交", ["十日"]],
    ["宿舍押金为多少元？", ["伍佰元"]],
    ["成都的住宿費上限為多少？", ["400元"]],
    ["您好，麻烦问一下，宿舍押金多少元？谢谢", ["伍佰元"]],
    ["宿舍押金多少元？报销几天内提交？", ["伍佰元", "十日"]],
    ["北京和成都的住宿费上限分别是多少？", ["600元", "400元"]],
    [["北京的住宿费上限是多少？", "那成都呢？"], ["400元"]],
  ])("%s", async ([messages, wanted]) => {
    const { citations } = await (await deskOf(DOCUMENTS)).ask(messages);
    expect(citations.map(({ quote }) => quote)).toEqual(wanted.map((words) => expect.stringContaining(words)));
  });

  test("a new subject is not answered from the question before", async () => {
    const desk = await deskOf({ "/a": "# 假期\n员工每年有6天病假。\n员工每年有12天年假。" });
    expect(await desk.ask(["病假有几天？", "丧假有几天？"])).toMatchObject({ found: false });
  });

  test("a follow-up without words is declined in the conversation's language", async () => {
    const desk = await deskOf({ "/a": "# 2024年补贴通知\n高温补贴为每月300元。" });
    expect((await desk.ask(["2024年高温补贴多少？", "2019?"])).answer).toMatch(/^未找到/);
  });

  test("says which of two questions has no answer", async () => {
    const answer = await (await deskOf(DOCUMENTS)).ask("How often are gloves replaced? Who won the chess final?");
    expect(answer).toMatchObject({ found: true, notice: expect.stringContaining('No answer was found to "') });
    expect(answer.notice).toContain("chess final");
  });
});
