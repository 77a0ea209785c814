import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { clusterQuestions, meaningOf, profileOf } from "../../../knowledge/health/clusters.js";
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

test("a model may take another word for the same, but never excuses an added or a telling one", async () => {
  // A stand-in that finds everything alike.
  const embedder = { embedQuery: async () => Float32Array.of(1) };
  const pinned = [
    { entry: { path: "", pinnedAnswer: { questions: ["Can I borrow an umbrella?"], confirmedOn: "2025-01-01" } } },
  ];
  const matcher = new PinnedMatcher({ synonyms: synonymsOf(), asOf: "2025-01-01", embedder });
  const asked = ["Can I borrow a brolly?", "Can I borrow a golf umbrella?", "Can I lend an umbrella?"];
  expect(await Promise.all(asked.map((question) => matcher.matches(question, pinned)))).toEqual([pinned, [], []]);
});

test("questions are grouped by words, synonyms and vectors, and not across places", async () => {
  const expected = [
    ["Where can I park my bike?", "bicycle parking", "自行车停在哪里"],
    ["What is the hotel limit in Shanghai?"],
    ["What is the hotel limit in Beijing?"],
    ["Can I sell PTO?", "selling annual leave"],
    ["Is there a creche?", "Who minds toddlers?"],
    ["What is the wifi password?"],
    ["How do I reset my password?"],
  ];
  const synonyms = synonymsOf([["PTO", "annual leave"]]);
  const members = expected.flat().map((question) => {
    const meaning = expected[4].includes(question) ? meaningOf(Int8Array.of(9, -9, 5)) : undefined;
    return { question, profile: { ...profileOf(question, synonyms), meaning } };
  });
  const groups = await clusterQuestions(members, "question");
  expect(groups.map((group) => group.members.map(({ question }) => question))).toEqual(expected);
});
