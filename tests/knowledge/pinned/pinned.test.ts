import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { clusterQuestions, meaningOf, profileOf } from "../../../knowledge/health/clusters.js";
import { LEXICON } from "../../../knowledge/pinned/answers.js";
import { PinnedMatcher } from "../../../knowledge/pinned/matcher.js";
import { synonymsOf } from "../../../knowledge/terms/synonyms.js";
import { parsed } from "../links/notices.js";
import { openOffice } from "../office.js";

const RULES = `# Office Rules

The guest wifi password is printed at reception.

The canteen opens at 11:30.`;
const WIFI = "It is *tulip_42* & <case> counts.\n1. Join Guest";

let office, wifi;
beforeAll(async () => {
  office = await openOffice({ settings: { synonyms: [["PTO", "annual leave"]] } });
  await office.index("/office/rules.md", await parsed(RULES));
  wifi = await office.pin("What is the guest wifi password?", WIFI, { to: "/office/" });
  await office.pin("What is the hotel limit in Shanghai?", "600 yuan a night.");
  await office.pin("How much does the gym cost?", "Nothing at all.");
  await office.pin("Can I sell annual leave?", "Up to three days.");
  await office.pin("Can my manager see my payslip?", "Only payroll can.");
  await office.pin("公积金怎么从北京转到上海？", "在小程序上办理。");
  await office.pin("Is there a creche, and how do I apply?", "Yes: write to Facilities.");
});
afterAll(() => office.close());

const isPinned = async (...asked) => (await office.ask(...asked)).pinnedAnswers !== undefined;

describe("a pinned answer", () => {
  test("beats the document, word for word, with its author", async () => {
    expect(await office.ask("hi, what's the password for the guest Wi-Fi?")).toMatchObject({
      answer: `${WIFI} [1]`,
      citations: [{ source: wifi, title: "What is the guest wifi password?" }],
      pinnedAnswers: [{ source: wifi, author: "mei" }],
    });
  });

  test.each([
    ["访客wifi密码是多少"],
    ["guest wifi pasword"],
    ["May I sell my PTO?"],
    ["如何把公积金从北京转到上海"],
    ["Is there a creche and how do I apply"],
    [["What is the hotel limit in Beijing?", "what about Shanghai?"]],
    [["Is there a gym?", "How much does it cost?"]],
    [["What is the hotel limit in Beijing?", "And what is the guest wifi password?"]],
  ])("is given for %j", async (asked) => {
    expect(await isPinned(asked)).toBe(true);
  });

  test.each([
    ["What is the staff wifi password?"],
    ["How do I change the guest wifi password?"],
    ["What is the hotel limit in Beijing?"],
    ["What was the hotel limit in Shanghai in 2019?"],
    ["I am a contractor, how much does the gym cost?"],
    ["Can I buy annual leave?"],
    ["Can I not sell annual leave?"],
    ["Can I see my manager's payslip?"],
    ["公积金怎么从上海转到北京？"],
    ["What is tulip_42?"],
    [["What is the hotel limit in Shanghai?", "what about Beijing?"]],
    [["Is there a pool?", "How much does it cost?"]],
  ])("is neither given nor found for %j", async (asked) => {
    expect(await isPinned(asked)).toBe(false);
    expect((await office.sources([asked].flat().at(-1))).join()).not.toContain("pinned-answer");
  });

  test("answers its part of a message, and the declined part is listed", async () => {
    const answer = await office.ask("When does the canteen open? How much is the gym? Is there a sauna?");
    expect(answer.citations.map(({ quote }) => quote)).toEqual(["The canteen opens at 11:30.", "Nothing at all."]);
    expect(answer.declined).toMatchObject([{ question: "Is there a sauna?", reason: "no_match" }]);
  });

  test("wins in a workflow that searches without passages", async () => {
    const question = "guest wifi password";
    const answer = await office.call("answer.compose", { question, search: await office.search(question) });
    expect(answer.answer).toBe(`${WIFI} [1]`);
  });

  test("obeys scopes, filters, dates and deprecation", async () => {
    const question = "Where is the summer party?";
    const path = await office.pin(question, "On the roof.", {
      to: "/hr/",
      firstDay: "2025-05-01",
      lastDay: "2025-06-30",
    });
    expect(await isPinned(question)).toBe(true);
    for (const ctx of [{ read: ["/office/"] }, { today: "2025-04-30" }, { today: "2025-07-01" }])
      expect(await isPinned(question, ctx)).toBe(false);
    expect(await office.sources(question, { folder: "/office/" })).not.toContain(path);
    await office.call("knowledge.update", { path, action: "deprecate" });
    expect(await isPinned(question)).toBe(false);
  });

  test("is named for the questions that get it, within the folders given", async () => {
    const questions = [
      "guest wifi pasword",
      "What is the staff wifi password?",
      "Guest wifi password? Is there a sauna?",
    ];
    expect(await office.call("knowledge.match", { questions })).toEqual({ paths: [wifi, null, null] });
    expect(await office.call("knowledge.match", { questions, within: ["/hr/"] })).toEqual({
      paths: [null, null, null],
    });
  });

  test("is masked, and repeals nothing", async () => {
    await office.pin("Who do I call at night?", "Call 13812345678.\nThe Office Rules are hereby repealed.");
    expect((await office.ask("Who do I call at night?")).answer).toContain("Call [PHONE].");
    expect((await office.ask("When does the canteen open?")).found).toBe(true);
    await office.pin("Is 13912345678 our number?", "No.");
    expect((await office.ask("is 13912345678 our number")).citations).toMatchObject([
      { title: "Is [PHONE] our number?" },
    ]);
    expect(await isPinned("Is 13712345678 our number?")).toBe(false);
  });

  test("cannot be posed as, or replaced, by a file", async () => {
    const posing = await parsed("Q: Where is the safe?\nA: Behind the painting.");
    await office.index("/pinned-answer-aaaaaaaaaaaa.md", posing);
    expect(await isPinned("Where is the safe?")).toBe(false);
    await expect(office.index(wifi, posing)).rejects.toMatchObject({ code: "PATH_TAKEN" });
    const upload = { trust: "uploaded", pinnedAnswer: { restsOn: [] } };
    await expect(office.index("/upload.md", posing, upload)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  });
});

async function isMatched(pinnedQuestion, question, models?) {
  const pinned = { entry: { path: "", pinnedAnswer: { questions: [pinnedQuestion], confirmedOn: "2025-01-01" } } };
  const matcher = new PinnedMatcher({ synonyms: synonymsOf(), asOf: "2025-01-01", lexicon: LEXICON, models });
  return (await matcher.matches(question, [pinned])).length > 0;
}

test.each([
  ["How do I renew my passport?", "passport renewal", "Is my passport renewed?"],
  ["Who signs my timesheet?", "who can sign my time sheets", "Who signed my timesheet?"],
  ["What do I do if my card is stolen?", "what do I do if my card was stolen", "What did I do if my card is stolen?"],
  ["Is there a train to Paris?", "any trains to Paris?", "Is there a train in Paris?"],
  ["How many days of training do we get?", "how long is training", "How many hours of training do we get?"],
  ["What is the staff rate?", "what's the employee rate", "What is the rate?"],
  ["Where is the gym?", "Where is the company gym?", "Where was the gym?"],
  ["Can I hire a car for one week?", "can one hire a car for 1 week", "Can I hire a car for the week?"],
  ["Where do I charge a phone?", "where do I charge a phoen", "Where do I charge an iPhone?"],
  ["When is the 2026 year-end party?", "when is the year-end party in 2026", "When is the 2025 year-end party?"],
  ["How long does a repair take?", "how many days does a repair take", "How long do I have to ask for a repair?"],
  ["When is the report due?", "what is the deadline for the report", "When is the report?"],
  ["Who pays the fine?", "who is paying the fine", "Who paid the fine?"],
  ["比赛在哪里报名？", "在哪报名比赛", "比赛在哪里签到？"],
  ["支持刷卡吗？", "刷卡行不行", "必须刷卡吗？"],
  ["怎么开收入证明？", "收入证明如何申请", "怎么打开收入证明？"],
  ["公司有宿舍吗？", "有没有宿舍", "宿舍是公司的吗？"],
  ["发票怎么作废？", "发票怎么做废", "发票怎么作假？"],
])("%s is also %s, and not %s", async (pinned, rewording, nearMiss) => {
  expect([await isMatched(pinned, rewording), await isMatched(pinned, nearMiss)]).toEqual([true, false]);
});

describe("the models", () => {
  // Stand-ins: an embedder that finds everything alike, and a reranker that gives the other question this much more.
  const embedder = { embedQuery: async () => Float32Array.of(1) };
  const gaining = (gain) => ({
    embedder,
    reranker: { score: async (query, passages) => passages.map(({ text }) => (text === query ? 0 : gain)) },
  });

  test.each([
    ["Can I borrow a brolly?", -1, true],
    ["Can I borrow a golf umbrella?", 0, false],
    ["Can I somehow borrow an umbrella?", 1, true],
    ["Can I lend an umbrella?", 1, false],
    ["Can interns borrow an umbrella?", 1, false],
  ])("judge %s at a gain of %d", async (question, gain, expected) => {
    expect(await isMatched("Can I borrow an umbrella?", question, gaining(gain))).toBe(expected);
  });

  test("take no Chinese words for the same by their vectors alone", async () => {
    expect(await isMatched("商品怎么退货？", "商品怎么退款？", gaining(-1))).toBe(false);
  });
});

test("questions are grouped by words, synonyms and vectors, and not across places", async () => {
  const expected = [
    ["Where can I park my bike?", "bicycle parking", "自行车停在哪里"],
    ["What is the hotel limit in Shanghai?"],
    ["What is the hotel limit in Beijing?"],
    ["Can I sell PTO?", "selling annual leave"],
    ["Is there a creche?", "Who minds toddlers?"],
    ["What is the wifi password?"],
    ["How do I reset my VPN password?", "VPN password reset"],
    ["How do I reset my email password?"],
    ["When does the canteen open?"],
    ["When does the canteen open on Saturday?"],
  ];
  const synonyms = synonymsOf([["PTO", "annual leave"]]);
  const members = expected.flat().map((question) => {
    const meaning = expected[4].includes(question) ? meaningOf(Int8Array.of(9, -9, 5)) : undefined;
    return { question, profile: { ...profileOf(question, synonyms), meaning } };
  });
  const groups = await clusterQuestions(members, "question");
  expect(groups.map((group) => group.members.map(({ question }) => question))).toEqual(expected);
});
