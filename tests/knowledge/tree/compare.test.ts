import { expect, test } from "vitest";
import { compareTrees } from "../../../knowledge/tree/compare.js";
import { treeOf } from "../../../knowledge/tree/tree.js";
import { read } from "../../ingest/fixtures.js";

async function differences(before, after, name = "a.md") {
  const [one, other] = await Promise.all(
    [before, after].map(async (lines) =>
      treeOf((await read(name, lines.join(name === "a.md" ? "\n\n" : "\n"))).chunks),
    ),
  );
  const pairs = compareTrees(one, other);
  expect(pairs.flatMap((pair) => pair.after ?? [])).toEqual(other.nodes);
  expect(pairs.flatMap((pair) => pair.before?.order ?? []).sort((a, b) => a - b)).toEqual([...one.nodes.keys()]);
  return pairs
    .filter(({ status, isMoved }) => status !== "same" || isMoved)
    .map((pair) => [
      pair.status === "same" ? "moved" : pair.status,
      ...[pair.before, pair.after].flatMap((node) => node?.text ?? []),
    ]);
}

test("an inserted item is one addition, though it renumbers the rest and takes an amount from one", async () => {
  expect(
    await differences(
      ["第一条 住宿标准如下：", "（一）省会城市每晚400元；", "（二）其他城市每晚300元。"],
      [
        "第一条 出差须经批准。",
        "第二条 住宿标准如下：",
        "（一）一线城市每晚400元；",
        "（二）省会城市每晚450元；",
        "（三）其他城市每晚300元；",
      ],
    ),
  ).toEqual([
    ["added", "第一条 出差须经批准。"],
    ["added", "（一）一线城市每晚400元；"],
    ["changed", "（一）省会城市每晚400元；", "（二）省会城市每晚450元；"],
  ]);
});

test("a changed heading is a change, and so are amounts that swap headings", async () => {
  const page = (first, gold, silver) => [
    "# Perks",
    `## ${first}`,
    "Parking is free.",
    "## Gold",
    `The fee is $${gold}.`,
    "## Silver",
    `The fee is $${silver}.`,
  ];
  expect(await differences(page("Students", 10, 20), page("Retired members", 20, 10))).toEqual([
    ["changed", "Students", "Retired members"],
    ["changed", "The fee is $10.", "The fee is $20."],
    ["changed", "The fee is $20.", "The fee is $10."],
  ]);
});

test("an item that goes to another list is not the same, and steps that swap are moved", async () => {
  expect(
    await differences(
      [
        "## Allowed",
        "- Water\n- Laptops\n- Dogs",
        "## Banned",
        "- Knives\n- Glass",
        "## Entry",
        "1. Sign in.\n2. Pay.\n3. Get a badge.",
      ],
      [
        "## Allowed",
        "- Water\n- Laptops",
        "## Banned",
        "- Knives\n- Glass\n- Dogs",
        "## Entry",
        "1. Get a badge.\n2. Sign in.\n3. Pay.",
      ],
    ),
  ).toEqual([
    ["removed", "- Dogs"],
    ["added", "- Dogs"],
    ["moved", "3. Get a badge.", "1. Get a badge."],
  ]);
});

test("articles are found under new chapters", async () => {
  const [first, second] = ["第一条 员工应当佩戴工牌。", "第二条 访客应当在前台登记。"];
  expect(
    await differences(["# 守则", first, second], ["# 守则", "## 第一章 总则", first, "## 第二章 来访", second]),
  ).toEqual([
    ["added", "第一章 总则"],
    ["added", "第二章 来访"],
  ]);
});

test("a table aligns by row, whatever its serial numbers and however many rows change", async () => {
  const table = (rows) => ["No.,Part,Price", ...rows.map((row, at) => `${at + 1},${row}`)];
  const rows = (rise) => Array.from({ length: 400 }, (_, at) => `KQ-${at},${at + rise}`);
  const found = await differences(table([...rows(0), "Hinge,7"]), table(["Valve,7", ...rows(1)]), "a.csv");
  expect(found).toEqual([
    ["added", "1 | Valve | 7"],
    ...rows(0).map((_, at) => ["changed", `${at + 1} | KQ-${at} | ${at}`, `${at + 2} | KQ-${at} | ${at + 1}`]),
    ["removed", "401 | Hinge | 7"],
  ]);
});
