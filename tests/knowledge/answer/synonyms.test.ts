import { describe, expect, test } from "vitest";
import { SynonymGroups } from "../../../contracts/knowledge/synonyms.js";
import { select } from "../../../knowledge/answer/select/select.js";
import { synonymsOf } from "../../../knowledge/terms/synonyms.js";
import { checkSynonyms } from "../../../team/checks/synonyms.js";
import { parseAt } from "../../../team/source/parse.js";
import { Problems } from "../../../team/source/problems.js";
import { deskOf, quotesOf } from "./desk.js";

const synonyms = [
  ["PTO", "annual leave", "年假"],
  ["IT", "service desk"],
  ["laptop", "notebook computer"],
  ["CA", "California"],
  ["CA", "certificate authority"],
  ["饭补", "伙食补助", "meal allowance"],
  ["policy", "rulebook"],
  ["C++", "cpp"],
];

const DOCUMENTS = {
  "/hr/leave.md": `# Time away

## Annual leave

Employees get 25 days of annual leave each year.

Up to 5 days of unused annual leave may be carried over.

## Sick leave

Sick leave needs a doctor's note after 3 days.`,
  "/it/kit.md": `# Equipment

Laptops are replaced every 4 years.

The service desk is open from 8:00 to 18:00.`,
  "/hr/伙食.md": "# 出差规定\n\n伙食补助每人每天100元。\n\n住宿费凭发票报销。",
};

describe("finding synonyms", () => {
  test.each([
    ["my pto, ＰＴＯ and PTOs", ["PTO"]],
    ["Annual-Leave or annual leaves", ["annual leave"]],
    ["it is annual. Leave it", []],
    ["a laptop", ["laptop"]],
    ["ask IT", ["IT"]],
    ["It is its own", []],
    ["HOW DO I RESET IT", []],
    ["IT部门的飯補", ["IT", "饭补"]],
    ["今年假期", []],
    ["我还有年假吗", ["年假"]],
    ["two policies", ["policy"]],
    ["C and C#", []],
    ["c++", ["C++"]],
  ])("%s", (text, found) => {
    expect([...synonymsOf(synonyms).in(text)].map(({ written }) => written)).toEqual(found);
  });

  test("a word in two groups does not join them", () => {
    const compare = (question, other) => synonymsOf(synonyms).inWordsOf(question, other);
    expect(compare("Who is our CA?", "the certificate authority")).toBe("Who is our certificate authority?");
    expect(compare("Taxes in CA", "California")).toBe("Taxes in California");
    expect(compare("Taxes in California", "the certificate authority")).toBe("Taxes in California");
  });
});

describe("a question in the asker's word", () => {
  test.each([
    ["How many days of PTO do I get?", "How many days of annual leave do I get?", "25 days"],
    ["Can unused 年假 be carried over?", "Can unused annual leave be carried over?", "5 days"],
    ["When are notebook computers replaced?", "When are laptops replaced?", "4 years"],
    ["When are notebok computers replaced?", "When are laptops replaced?", "4 years"],
    ["When is IT open?", "When is service desk open?", "8:00"],
    ["飯補每天多少錢？", "伙食补助每天多少钱？", "100元"],
    ["饭捕每天多少钱？", "伙食补助每天多少钱？", "100元"],
    [
      ["How much PTO do I get?", "Can it be carried over?"],
      ["How much annual leave do I get?", "Can it be carried over?"],
      "carried over",
    ],
  ])("%s", async (asked, written, quoted) => {
    const [desk, plain] = await Promise.all([deskOf(DOCUMENTS, { synonyms }), deskOf(DOCUMENTS)]);
    const answer = await desk.ask(asked);
    expect(quotesOf(answer)).toContain(quoted);
    expect(answer.citations).toEqual((await plain.ask(written)).citations);
  });

  test("is not answered from another subject", async () => {
    const desk = await deskOf(DOCUMENTS, { synonyms: [["MTL", "maternity leave"]] });
    expect(await desk.ask("Does MTL need a doctor's note?")).toMatchObject({ found: false, reason: "other_subject" });
  });

  test("is no less sure of its answer because a translation has the synonym", async () => {
    const documents = { ...DOCUMENTS, "/hr/休假.md": "# 休假\n\n员工每年享有年假25天。" };
    const [desk, plain] = await Promise.all([deskOf(documents, { synonyms }), deskOf(documents)]);
    const bestOf = async (office, word) =>
      (await office.search(`How many days of ${word} do employees get?`, { passages: true })).parts[0].candidates[0];
    const [best, before] = await Promise.all([bestOf(desk, "PTO"), bestOf(plain, "annual leave")]);
    expect(best.source).toBe("/hr/leave.md");
    expect(best.score).toBeGreaterThanOrEqual(before.score);
  });

  test("conflicts with a translation's rule on it, and not with the rule beside that", async () => {
    const documents = {
      "/hr/leave.md": "# Leave\n\nEmployees get 25 days of annual leave.",
      "/hr/休假.md": "# 休假\n\n员工每年享有年假10天。\n\n当年未休完的年假最多可结转3天，须在次年6月30日前休完。",
    };
    const quotes = quotesOf(await (await deskOf(documents, { synonyms })).ask("How many days of PTO do I get?"));
    expect(quotes).toContain("25 days");
    expect(quotes).toContain("10天");
    expect(quotes).not.toContain("3天");
  });

  test("answered in another language does not conflict with a passage that lacks the word", async () => {
    const documents = {
      "/hr/leave.md": "# Leave\n\nEmployees get 25 days of annual leave.",
      "/hr/节日.md": "# 节日\n\n2025年春节放假，共8天。",
    };
    const [part] = (await (await deskOf(documents, { synonyms })).search("年假有几天", { passages: true })).parts;
    const [leave, festival] = Object.keys(documents).map((path) =>
      part.candidates.find(({ source }) => source === path),
    );
    // The chances that a reranker gives such passages.
    const candidates = [
      { ...leave, score: 0.65 },
      { ...festival, score: 0.49 },
    ];
    expect(select({ ...part, candidates })).toMatchObject({ chosen: [{ source: "/hr/leave.md" }], conflict: false });
  });

  test("finds each document by the word that it has", async () => {
    const faq = "# Questions\n\nPTO is requested in the staff portal.";
    const desk = await deskOf({ ...DOCUMENTS, "/hr/faq.md": faq }, { synonyms });
    expect(quotesOf(await desk.ask("Where is annual leave requested?"))).toContain("staff portal");
    expect(quotesOf(await desk.ask("How many days of PTO do employees get each year?"))).toContain("25 days");
    const [first, ...others] = await Promise.all(["年假", "pto", "annual leave"].map((query) => desk.search(query)));
    expect(new Set(first.results.map(({ source }) => source))).toEqual(new Set(["/hr/faq.md", "/hr/leave.md"]));
    for (const other of others) expect(other).toEqual(first);
  });
});

test.each([
  [["PTO", "leave"], "write each group as a list"],
  [[["PTO"]], "two words or more"],
  [[["PTO", " "]], "no letter or digit"],
  [[["PTO, vacation", "leave"]], "is a list"],
  [[["it", "service desk"]], "use capitals"],
  [[["PTO", "ｐｔｏ"]], 'already matches as "PTO"'],
  [
    [
      ["a1", "b1"],
      ["B1", "a1"],
    ],
    "same group",
  ],
])("the check names the mistake in %j", (groups, message) => {
  const problems = new Problems(() => ({ file: "" }));
  checkSynonyms(parseAt(SynonymGroups, groups, problems) ?? [], problems);
  expect(problems.found[0].message).toContain(message);
});
