import { describe, expect, test } from "vitest";
import { EMPTY_CHAIN, seal } from "../../audit/chain.js";
import { toCsv } from "../../console/base/csv.js";
import { compareDocuments } from "../../console/knowledge/differences.js";
import { appliesTo, belongsTo } from "../../console/knowledge/grid.js";
import { locate } from "../../console/knowledge/highlight.js";
import { marksOf } from "../../console/knowledge/passage.js";
import { quotationsOf } from "../../console/knowledge/quotations.js";
import { arrange } from "../../console/runs/arrange.js";
import { checkChain } from "../../gateway/features/runs/run-handlers.js";
import { treeOf } from "../../knowledge/tree/tree.js";
import { read } from "../ingest/fixtures.js";

const treeIn = async (source, name = "a.md") => treeOf((await read(name, source)).chunks);

test("an answer is cut at its own marks, and not at a footnote's that it quotes", () => {
  const citations = [
    { source: "/a", heading: "Fees", quote: "Pay £5 [2].\n\nKeep the ticket." },
    { source: "/b", quote: "Pay £3." },
  ];
  const answer = "Amendment: Fees\nPay £5 [2].\n\nKeep the ticket. [1] (A, undated)\n\nPay £3. [2]\n\nAsk us.";
  expect(quotationsOf(answer, citations)).toMatchObject([
    { before: "Amendment:", after: "(A, undated)" },
    { before: "", after: "Ask us." },
  ]);
  expect(quotationsOf("It costs £5 [1], and was £3 [2].", citations)).toBeUndefined();
});

describe("highlighting", () => {
  const marked = (pieces, quotation, from = 0) =>
    [...locate(pieces, quotation, from)].map(([index, span]) => [index, pieces[index].slice(...span)]);

  test("ignores spacing, width and case, and a trailing ellipsis", () => {
    expect(marked(["𠮷野：每辆补贴４０００元（EV）。"], "补贴 4000 元(ev)…")).toEqual([[0, "补贴４０００元（EV）"]]);
  });

  test("runs across a table's cells", () => {
    expect(marked(["City", "Hotel", "Beijing ", " 600"], "Beijing | 600")).toEqual([
      [2, "Beijing"],
      [3, "600"],
    ]);
  });

  test("prefers the cited chunk, and marks nothing that is absent", () => {
    expect(marked(["ten days", "ten days"], "ten days", 1)).toEqual([[1, "ten days"]]);
    expect(marked(["ten days"], ".*")).toEqual([]);
    expect(marked(["ten days"], " ")).toEqual([]);
  });
});

describe("a citation's link", () => {
  const markedIn = (tree, cited) => [...marksOf(tree, cited).keys()].map(({ locator }) => locator.line);

  test("marks its own node, chunk or line, where the same words stand elsewhere", async () => {
    const tree = await treeIn(
      "## Cars\n\nBook first. Pay at the gate.\n\n## Vans\n\nBook first. Pay at the gate.\n\nPay at the gate.\n\nPay at the gate.",
    );
    const quotation = "Pay at the gate.";
    expect(markedIn(tree, { quotation })).toEqual([3]);
    expect(markedIn(tree, { quotation: "Book first.", chunk: "ab-1" })).toEqual([7]);
    expect(markedIn(tree, { quotation, chunk: "ab-1" })).toEqual([9]);
    expect(markedIn(tree, { quotation, chunk: "ab-1", node: tree.nodes.at(-1).id })).toEqual([11]);
    expect(markedIn(tree, { quotation: "Vans" })).toEqual([5]);
    expect(markedIn(tree, { quotation: "Pay by card.", chunk: "ab-1", node: tree.nodes.at(-1).id })).toEqual([]);
  });

  test("marks a wide row that is quoted by its last columns", async () => {
    const cells = (name) => Array.from({ length: 200 }, (_, at) => `${name}${at}`);
    const tree = await treeIn(`${cells("指标")}\n${cells("")}`, "a.csv");
    const last = tree.chunks.length - 1;
    expect(markedIn(tree, { quotation: tree.chunks[last].text.split("\n")[1], chunk: `ab-${last}` })).toEqual([2]);
  });
});

test("clauses line up around an added one, and only the changed words are marked", async () => {
  const pairs = compareDocuments(
    await treeIn("1. Dealers apply within 30 days.\n2. The grant is 3,000 yuan a car."),
    await treeIn("1. Dealers apply within 30 days.\n2. Buses are excluded.\n3. The grant is 4,000 yuan a car."),
  );
  const changed = (parts) => parts.filter(({ differs }) => differs).map(({ text }) => text);
  expect(pairs.map(({ left, right }) => [changed(left), changed(right)])).toEqual([
    [[], []],
    [[], ["2. Buses are excluded."]],
    [["3,000"], ["4,000"]],
  ]);
});

test("a policy is compared in each year that it was in force, and in the places that it covers", () => {
  const dates = { issued: "2022-12-01", amended: null, effective: "2023-01-01", lastValidDay: "2024-06-30" };
  const policy = { source: "/a", title: "", region: "320000", dates };
  expect(["2021", "2022", "2023", "2024", "2025", ""].filter((year) => belongsTo(policy, year))).toEqual([
    "2022",
    "2023",
    "2024",
  ]);
  expect(["320000", "320100", "330000"].filter((code) => appliesTo(policy, code))).toEqual(["320000", "320100"]);
});

test("CSV keeps formulas as text, and numbers as numbers", () => {
  expect(toCsv([["=1+2", " @x", "=a\nb", -3, 'a,"b"', null]])).toBe(`\uFEFF"'=1+2","' @x","'=a\nb",-3,"a,""b""",\r\n`);
});

test("a graph puts steps after what they need, and folds a wide fan-out", () => {
  const step = (id, ...needs) => ({ id, name: id, origin: "step" as const, needs });
  const items = Array.from({ length: 100 }, (_, at) => ({ ...step(`b[${at}]`), origin: "item" as const, parent: "b" }));
  const placed = arrange([step("d", "a", "b", "c"), step("a"), step("b", "a"), step("c", "a"), ...items]);
  expect(["a", "b", "c", "d"].map((id) => placed.get(id)?.column)).toEqual([0, 1, 1, 2]);
  expect(placed.get("b")?.folded).toBe(97);
  expect(placed.get("d")?.needs).toEqual(["b", "c"]);
  expect(new Set([...placed.values()].map(({ column, row }) => `${column} ${row}`)).size).toBe(7);
});

test("the chain check names the first event that was changed or removed", () => {
  const plain = [1, 2, 3].map((payload) => ({ type: "x", data: {}, payload }));
  const events = seal(plain, { chain: "c", head: EMPTY_CHAIN, at: 0, salt: () => "s" });
  expect(checkChain(events)).toEqual({ events: 3, fault: null });
  expect(checkChain(events.with(1, { ...events[1], sealed: { salt: "s", payload: 9 } })).fault?.n).toBe(2);
  expect(checkChain(events.slice(1)).fault?.n).toBe(1);
});
