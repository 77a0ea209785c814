import { expect, test } from "vitest";
import { regionNamed } from "../../../knowledge/catalog/regions.js";
import { anchorIn } from "../../../knowledge/links/anchors.js";
import { treeOf } from "../../../knowledge/tree/tree.js";
import { parsed } from "../links/notices.js";
import { officeFor } from "../office.js";
import { startModelEndpoint } from "../servers.js";

const POLICY = `# Travel Policy
Effective date: 2024-01-01
## 1 Meals
1.1 The meal allowance is £30 a day.
1.2 Alcohol is not refunded.
## 2 Hotels
2.1 A hotel may cost £120 a night.`;
const MEMO = `# Finance memo
Effective date: 2025-01-01
1. Kitchens close at nine.
2. Staff now get £45 for food.`;
const NOTICE = `# Notice
Effective date: 2025-01-01
In section 2.1 of the Travel Policy, "£120" is replaced by "£150".`;
const MEALS = "What is the meal allowance?";
const LINK = { action: "amends", clause: "Section 1.1", notice: "/finance/memo.md", noticeClause: "2" };

async function setUp(options) {
  const office = await officeFor(options);
  const put = async (path, text, input) => office.index(path, await parsed(text), input);
  await put("/hr/travel.md", POLICY);
  await put("/finance/memo.md", MEMO);
  const correct = (fields, ctx, path = "/hr/travel.md") =>
    office.call("knowledge.update", { path, action: "correct", reason: "checked", ...fields }, ctx);
  const changes = async (path = "/hr/travel.md", input = {}) =>
    (await office.call("knowledge.get", { path, ...input })).changes.map(
      ({ action, state, by }) => `${action} ${state} ${by?.source}`,
    );
  return { office, put, correct, changes };
}

test.each([
  ["深圳", "440300"],
  ["广东省深圳市", "440300"],
  ["SHENZHEN", "440300"],
  ["４４０３００", "440300"],
  ["南京市鼓楼区", "320106"],
  ["全国", "CN"],
  ["us", "US"],
  ["United States", "US"],
  ["UK", "GB"],
  ["London", "GB/london"],
  ["GB/LONDON", "GB/london"],
])("the region %s is %s", (name, code) => {
  expect(regionNamed(name)).toBe(code);
});

test.each([
  ["鼓楼区", "320106"],
  ["Shenzen", "440300"],
  ["深圳和广州", "one place"],
  ["999999", "one place"],
  ["XQ", "one place"],
])("the region %s is refused", (name, hint) => {
  expect(() => regionNamed(name)).toThrow(hint);
});

test("a clause is found by its number, its heading or its words", async () => {
  const tree = treeOf(
    (await parsed(`${POLICY}\n第五条 年假为十天。\n未休的可以结转。\n第五条之一 婚假为三天。`)).chunks,
  );
  const found = (words) => tree.byId.get(anchorIn(tree, words, "/a").id).text.slice(0, 5);
  const given = [
    "Section 1.2",
    "§ 2.1",
    "1.1",
    "hotels",
    "alcohol",
    "第五条",
    "第5條",
    "Article 5",
    "第五条第二款",
    "第五条之一",
  ];
  expect(given.map(found)).toEqual([
    "1.2 A",
    "2.1 A",
    "1.1 T",
    "2 Hot",
    "1.2 A",
    "第五条 年",
    "第五条 年",
    "第五条 年",
    "未休的可以",
    "第五条之一",
  ]);
  for (const words of ["Section 9", "£", "第九条"]) expect(() => found(words)).toThrow(/no clause|several/);
});

test("a region and a masked title hold in filters, search and citations, until they are dropped", async () => {
  const { office, correct, put } = await setUp({
    masking: [{ name: "staff", placeholder: "[STAFF]", pattern: /E\d{6}/ }],
  });
  const title = "Zebra handbook by [STAFF], [PHONE]";
  const { chunkId } = (await office.search("meal")).results[0];
  expect(await correct({ region: "Shenzhen", title: "Zebra handbook by E700007, 13812345678" })).toMatchObject({
    title,
  });
  const holds = async (path) => {
    expect([...new Set(await office.sources("zebra", { regions: ["440000"] }))]).toEqual([path]);
    expect((await office.ask(MEALS)).citations[0]).toMatchObject({ title, source: path });
  };
  await holds("/hr/travel.md");
  expect((await office.call("knowledge.get", { chunkIds: [chunkId] })).missing).toEqual([]);
  expect((await office.call("knowledge.verify", {})).damaged).toEqual([]);
  expect((await office.ask("What is the meal allowance in Beijing?")).found).toBe(false);
  await put("/hr/travel.md", POLICY, { rebuild: true });
  await holds("/hr/travel.md");
  await office.call("knowledge.delete", { path: "/hr/travel.md" });
  await put("/hr/moved.md", POLICY);
  await holds("/hr/moved.md");
  expect(await correct({ region: "as_read", title: "as_read" }, {}, "/hr/moved.md")).toMatchObject({
    title: "Travel Policy",
    region: null,
  });
  expect(await office.sources("zebra")).toEqual([]);
});

test.each([
  ["amends", "amended"],
  ["replaces", "amended"],
  ["repeals", "repealed"],
])("a clause that a person says another %s is quoted with it, and the validator insists", async (action, role) => {
  const { office, correct } = await setUp();
  const before = await office.ask(MEALS);
  await correct({ links: [{ ...LINK, action }] });
  expect((await office.ask(MEALS)).citations.map(({ role, quote }) => [role, quote])).toEqual([
    ["amendment", "2. Staff now get £45 for food."],
    [role, "1.1 The meal allowance is £30 a day."],
    [undefined, "1.2 Alcohol is not refunded."],
  ]);
  expect((await office.call("answer.validate", { answer: before })).errors).toMatchObject([{ code: "CHANGE_OMITTED" }]);
  const outsider = await office.ask(MEALS, { read: ["/hr/"] });
  expect([outsider.found, JSON.stringify(outsider)]).toEqual([false, expect.not.stringMatching(/£45|memo/i)]);
  await correct({ links: [{ action: "as_read", clause: "1.1" }] });
  expect((await office.ask(MEALS)).citations).toEqual(before.citations);
});

test("a link starts on its day, and follows both documents to new names and readings", async () => {
  const { office, correct, changes, put } = await setUp();
  await correct({ links: [{ ...LINK, from: "2025-09-01" }] });
  expect(await changes()).toEqual(["substitutes coming /finance/memo.md"]);
  for (const [from, to, text] of [
    ["/finance/memo.md", "/finance/2025.md", MEMO],
    ["/hr/travel.md", "/hr/moved.md", POLICY],
  ]) {
    await put(to, text);
    await office.call("knowledge.delete", { path: from });
  }
  // The same file, as other masking rules read it.
  const { original } = (await office.catalog.entries()).get("/hr/moved.md").entry;
  await put("/hr/moved.md", POLICY.replace("£30", "[SUM]"), { original, rebuild: true });
  expect(await changes("/hr/moved.md", { asOf: "2025-09-01" })).toEqual(["substitutes in_force /finance/2025.md"]);
});

test.each([
  ["an edit of another clause", ["Alcohol", "Wine"], "440300", 1, []],
  ["an edit of the linked clause", ["£30", "£50"], "440300", 0, ["links"]],
  ["a new edition", ["2024-01-01", "2025-03-01"], null, 0, ["region and links"]],
])("what corrections outlast %s", async (_, edit, region, links, dropped) => {
  const { office, correct, changes, put } = await setUp();
  await correct({ region: "Shenzhen", links: [LINK] });
  const { warnings } = await put("/hr/travel.md", POLICY.replace(...edit));
  expect(warnings.map(({ message }) => /corrected (.*) in an/.exec(message)[1])).toEqual(dropped);
  expect((await office.call("knowledge.get", { path: "/hr/travel.md" })).document.region).toBe(region);
  expect(await changes()).toHaveLength(links);
});

test("a link lasts while its notice has the clause, and a warning says when it ends", async () => {
  const { correct, changes, put } = await setUp();
  await correct({ links: [LINK] });
  expect((await put("/finance/memo.md", MEMO.replace("nine", "ten"))).warnings).toEqual([]);
  expect(await changes()).toHaveLength(1);
  const { warnings } = await put("/finance/memo.md", MEMO.replace("Staff now get £45 for food", "Lifts are shut"));
  expect([await changes(), warnings]).toMatchObject([[], [{ code: "CORRECTION_DROPPED" }]]);
});

test.each([[{}], [{ clause: "2.1" }], [{ noticeClause: "is replaced by" }]])(
  "a link that the reader found can be called wrong: %j",
  async (places) => {
    const { correct, changes, put } = await setUp();
    await put("/hr/notice.md", NOTICE);
    await correct({ links: [{ action: "wrong", notice: "/hr/notice.md", clause: "1.1" }] });
    expect(await changes()).toEqual(["substitutes in_force /hr/notice.md"]);
    await correct({ links: [{ action: "wrong", notice: "/hr/notice.md", ...places }] });
    expect(await changes()).toEqual([]);
    await correct({ links: [{ action: "as_read", notice: "/hr/notice.md" }] });
    expect(await changes()).toHaveLength(1);
  },
);

test("a link needs the right to write the one document and to read the other", async () => {
  const { correct, put } = await setUp();
  await put("/finance/web.md", `${MEMO}\n3. From the web.`, { trust: "crawled" });
  const codeOf = (link, ctx) =>
    correct({ links: [{ ...LINK, ...link }] }, ctx).then(
      () => "done",
      ({ code }) => code,
    );
  expect(await codeOf({}, { write: ["/finance/"] })).toBe("OUT_OF_SCOPE");
  for (const notice of ["/finance/memo.md", "/finance/none.md"])
    expect(await codeOf({ notice }, { read: ["/hr/"] })).toBe("OUT_OF_SCOPE");
  expect(await codeOf({ notice: "/finance/web.md" })).toBe("INVALID_INPUT");
  expect(await codeOf({ clause: "Section 7" })).toBe("CLAUSE_NOT_FOUND");
  expect(await codeOf({}, { write: ["/hr/"] })).toBe("done");
});

test("a new title keeps a document's vectors in use, and the ids of its chunks", async () => {
  const endpoint = await startModelEndpoint();
  const { office, correct } = await setUp({ settings: endpoint.settings(), runtime: { keywordsOnly: false } });
  const { chunkId } = (await office.search("meal allowance")).results[0];
  await correct({ title: "Zebra handbook" });
  const { results, degraded } = await office.search("zebra meal allowance");
  expect([results[0], degraded]).toMatchObject([{ chunkId, title: "Zebra handbook", mode: "hybrid" }, false]);
  expect(await office.call("knowledge.verify", {})).toEqual({ damaged: [], outdated: [] });
});
