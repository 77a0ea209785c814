import { afterAll, beforeAll, expect, test } from "vitest";
import { WEIGHTS } from "../../../knowledge/answer/match/weights.js";
import { FEATURE_NAMES } from "../../../knowledge/answer/why/feature-names.js";
import { parsed } from "../links/notices.js";
import { officeFor, openOffice } from "../office.js";
import { startModelEndpoint } from "../servers.js";

const DOCUMENTS = {
  "/hr/leave.md": `# Leave Policy

Issued: 1 January 2025

## Section 1

Employees get 25 days of annual leave each year.

## Section 2

Up to 5 days of unused annual leave may be carried over.

## Section 3

Sick leave needs a doctor's note after 3 days.`,
  "/hr/notice.md": `# Notice of amendment

Issued: 1 March 2025

Section 2 of the Leave Policy is amended to read: "Up to 8 days of unused annual leave may be carried over."`,
  "/hr/gym.md": "# Gym\n\nValid until 31 December 2024\n\nThe gym subsidy is 30 pounds a month.",
  "/site/rain.md": "# Rain\n\nVisitors may borrow umbrellas at reception.",
  "/site/shop.md": "# Shop\n\nThe shop sells umbrellas to visitors.",
  "/hr/parking.md": "# Parking\n\nParking permits cost 12 pounds a month.",
  "/hr/hotel.md": "# 上海市住宿费标准\n\n上海市出差住宿费每晚600元。",
  "/hr/pets.md": "# Pets (Draft)\n\nStatus: Draft\n\nDogs may be brought to work on Fridays.",
  "/hr/taxi.md": "# Taxis\n\nEffective date: 2026-01-01\n\nTaxi fares are refunded after midnight.",
  "/hr/phone.md": "# Phone Policy\n\nIssued: 1 January 2025\n\n## Section 1\n\nHandsets are replaced every 3 years.",
  "/board/phone.md":
    '# Notice\n\nIssued: 1 March 2025\n\nSection 1 of the Phone Policy is amended to read: "Handsets are replaced every 5 years."',
  "/hr/lockers.md": "# Lockers\n\nLockers are emptied on Mondays.",
  "/hr/badges.md": "# Badges\n\nBadges are printed at reception.",
  "/board/pay.md": "# Directors\n\nDirectors get 40 days of annual leave each year.",
  ...Object.fromEntries(
    Array.from({ length: 20 }, (_, at) => [`/site/${at}.md`, `# Site ${at}\n\nBicycle racks stand by the gate.`]),
  ),
  "/site/shed.md": "# Shed\n\nA bicycle may be left overnight, at its owner's risk, when a guard has been told of it.",
};

let office;
beforeAll(async () => {
  office = await openOffice({ settings: { synonyms: [["PTO", "annual leave"]] } });
  for (const [path, text] of Object.entries(DOCUMENTS)) await office.index(path, await parsed(text));
  await office.index("/hr/lunch.md", await parsed("# Lunch\n\nLunch is free on Fridays."), { trust: "uploaded" });
  await office.call("knowledge.update", { path: "/hr/parking.md", action: "deprecate" });
  await office.call("knowledge.update", { path: "/hr/lockers.md", action: "quarantine" });
  await office.call("knowledge.delete", { path: "/hr/badges.md" });
});
afterAll(() => office.close());

const STAFF = { read: ["/hr/", "/site/"], write: ["/hr/"] };

async function why(asked, ctx = STAFF) {
  return office.call("answer.explain", { asked, trace: await office.call("knowledge.trace", asked, ctx) }, ctx);
}

test.each([
  ["How many days of PTO do employees get?", { words: "25 days" }, "quoted", "quotes"],
  ["How many days of PTO do employees get?", { words: "doctor's note" }, "other_subject", '"annual leave"'],
  ["Can unused PTO be carried over?", { path: "/hr/leave.md", words: "Up to 5 days" }, "amended", "/hr/notice.md"],
  ["What is the gym subsidy?", { path: "/hr/gym.md" }, "expired", "2024-12-31"],
  ["What do parking permits cost?", { words: "permits cost" }, "deprecated", "/hr/parking.md"],
  ["Is lunch free?", { path: "/hr/lunch.md" }, "awaiting_confirmation", "confirmed"],
  ["Is lunch free?", { path: "/hr/canteen.md" }, "not_ingested", "/hr/canteen.md"],
  ["Is lunch free?", { path: "/hr/leave.md", words: "free lunch" }, "words_not_found", "Leave Policy"],
  ["What is my vacation allowance?", { words: "25 days" }, "not_retrieved", '"vacation", "allowance"'],
  ["Where are bicycle racks?", { path: "/site/shed.md" }, "cut_at_retrieval", "number 21"],
  ["Do interns abroad need a sick certificate?", { words: "doctor's note" }, "under_threshold", "needs 60%"],
  ["May dogs be brought to work?", { path: "/hr/pets.md" }, "draft", "Pets"],
  ["Are taxi fares refunded?", { words: "after midnight" }, "not_yet_effective", "2026-01-01"],
  ["When are handsets replaced?", { words: "every 3 years" }, "changed", "cannot be shown"],
  ["When are lockers emptied?", { path: "/hr/lockers.md" }, "quarantined", "Lockers"],
  ["Where are badges printed?", { path: "/hr/badges.md" }, "deleted", "/hr/badges.md"],
  ["北京市出差住宿费多少？", { path: "/hr/hotel.md" }, "other_subject", "问的是“北京市”"],
])("%s, expecting %j", async (question, expected, fate, says) => {
  const explanation = await why({ question, expect: expected });
  expect(explanation.expected.fate).toBe(fate);
  expect(explanation.expected.says).toContain(says);
  expect(explanation.answer).toEqual(await office.ask(question, STAFF));
});

test("names the pinned answer that a passage lost to", async () => {
  const question = "When does sick leave need a note?";
  const path = await office.pin(question, "From the first day.", { to: "/hr/" });
  const { expected } = await why({ question, expect: { words: "doctor's note" } });
  await office.call("knowledge.delete", { path });
  expect(expected).toMatchObject({ fate: "pinned_answer", rival: { source: path } });
});

test("names what outranked the passage, and what weighed", async () => {
  const question = "Where may visitors borrow umbrellas?";
  const { expected, parts } = await why({ question, expect: { words: "sells umbrellas" }, language: "zh" }, {});
  expect(expected).toMatchObject({ fate: "outranked", lacks: ["borrow"], rival: { source: "/site/rain.md" } });
  expect(expected.says).toContain("输给了");
  const [winner] = parts[0].scored;
  expect(winner).toMatchObject({ outcome: "quoted", isExpected: false });
  expect(winner.weighed[0].effect).toBeGreaterThan(0);
  expect(parts[0].scored.filter(({ isExpected }) => isExpected)).toHaveLength(1);
});

async function expectedAt(desk, question, path) {
  const asked = { question, expect: { path } };
  return (await desk.call("answer.explain", { asked, trace: await desk.call("knowledge.trace", asked) })).expected;
}

test("names the more trusted document that came first", async () => {
  const desk = await officeFor();
  await desk.index("/own.md", await parsed("# Sauna\n\nThe sauna opens at 7:00 for members."));
  await desk.index("/web.md", await parsed("# Sauna\n\nThe sauna opens at 7:00 for members."), { trust: "crawled" });
  expect(await expectedAt(desk, "When does the sauna open?", "/web.md")).toMatchObject({
    fate: "less_trusted",
    rival: { source: "/own.md" },
  });
});

test.each([
  ["cut_at_candidates", false],
  ["cut_at_reranker", true],
])("a passage behind a dozen better ones is %s", async (fate, hasModels) => {
  const models = hasModels && { settings: (await startModelEndpoint()).settings(), runtime: { keywordsOnly: false } };
  const desk = await officeFor({ ...models });
  for (let at = 0; at < 12; at++) await desk.index(`/${at}.md`, await parsed(DOCUMENTS["/site/0.md"]));
  await desk.index("/shed.md", await parsed(DOCUMENTS["/site/shed.md"]));
  const expected = await expectedAt(desk, "Where are bicycle racks?", "/shed.md");
  expect(expected).toMatchObject({ fate, rank: 13, limit: hasModels ? 10 : 6, lacks: ["racks"] });
});

test("shows the plan", async () => {
  const { mended, synonyms, parts } = await why({ question: "How much PTO do emplyees get in 2025? Is lunch free?" });
  expect(mended).toEqual([{ typed: "emplyees", meant: "employees" }]);
  expect(synonyms).toEqual([{ typed: "PTO", searched: ["annual leave"] }]);
  expect(parts.map(({ conditions }) => conditions)).toEqual([[{ kind: "name", written: "2025" }], []]);
  expect(parts[0].searches[0].keywords[0]).toMatchObject({ rank: 1, source: "/hr/leave.md" });
});

test.each([
  ["the caller's scope", {}, STAFF],
  ["an asker's folders", { within: ["/hr/"] }, {}],
  ["the caller's scope, whatever the asker's", { within: ["/"] }, STAFF],
])("a document outside %s is as one that does not exist", async (_, input, ctx) => {
  const asked = { question: "How much annual leave do directors get?", ...input };
  const [hidden, absent] = await Promise.all(
    ["/board/pay.md", "/board/none.md"].map((path) => why({ ...asked, expect: { path } }, ctx)),
  );
  expect(JSON.stringify(hidden).replaceAll("pay.md", "none.md")).toBe(JSON.stringify(absent));
  const byWords = await why({ ...asked, expect: { words: "40 days" } }, ctx);
  expect(byWords.expected.fate).toBe("words_not_found");
  expect(JSON.stringify(byWords)).not.toContain("/board/");
});

test("only a document's keepers learn that it is deprecated", async () => {
  const asked = { question: "What do permits cost?", expect: { path: "/hr/parking.md" } };
  expect((await why(asked, { read: ["/"], write: [] })).expected.fate).toBe("not_ingested");
});

test("each feature that the scorer weighs has words", () => {
  expect(["bias", ...Object.keys(FEATURE_NAMES)].sort()).toEqual(Object.keys(WEIGHTS).sort());
});
