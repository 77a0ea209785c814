import { describe, expect, test } from "vitest";
import { listNodes } from "../../ingest/chunks/draft-chunk.js";
import { ancestorsOf, treeOf } from "../../knowledge/tree/tree.js";
import { read } from "./fixtures.js";

const treeIn = async (name, source) => treeOf((await read(name, source)).chunks);

/** Each line of a drawing is a node: its depth, its kind with any number, and its words as the file has them. */
async function expectTree(name, drawing, written = (lines) => lines.join("\n\n")) {
  const lines = drawing.split("\n").slice(1);
  const { nodes } = await treeIn(name, written(lines.map((line) => line.split(" = ")[1])));
  const drawn = nodes.map((node) => {
    const number = node.numbering ? ` ${node.numbering.unit} ${node.numbering.number}` : "";
    return `${"  ".repeat(ancestorsOf(node).length)}${node.kind}${number} = ${node.text}`;
  });
  expect(drawn).toEqual(
    lines.map((line) => line.replace(/= #+ |(?<== )\*\*|\*\*$/g, (mark) => (mark[0] === "=" ? "= " : ""))),
  );
}

describe("shapes", () => {
  test("every heading is a section, also a bare, a repeated and a trailing one", () =>
    expectTree(
      "a.md",
      `
section = # Gym rules
  section section 2 = ## 2. Visitors
    section section 2.1 = ### 2.1 Hours
      paragraph = Guests leave by nine.
  section = ## Notes
  section = ## Notes
    paragraph = None yet.
  section step 3 = ## Step 3: Pay
  section article 5-1 = ## 第五条之一 加班费
    paragraph = 按日计算。
  clause article 6 = 第六条 另行规定。
  section chapter 4 = ## Chapter IV Fees
  section annex 2 = ## 附件2`,
    ));

  test("an article holds its paragraphs and nested items, and not the signature", () =>
    expectTree(
      "a.txt",
      `
section = 食堂管理办法
  section chapter 1 = 第一章 总则
    clause article 1 = 第一条 食堂供应三餐。
      paragraph = 下列人员可以就餐：
        item item 1 = （一）员工，包括：
          item item 1 = 1.正式员工；
            item item 1 = （1）总部员工；
          item item 2 = 2.实习生。
        item item 2 = （二）访客。
      paragraph = 访客应当登记。
    clause article 12 = 第十二条 本办法自发布之日起施行。
  paragraph = 后勤保障部
  paragraph = 2025年3月1日`,
    ));

  test("plain English has headings, numbered clauses, letters above numerals, and questions", () =>
    expectTree(
      "a.txt",
      `
section = Site handbook
  section section 4 = 4. Badges
    clause section 4.1 = 4.1 Staff must wear a badge in these places:
      item item a = (a) the yard, including:
        item item i = (i) the gate;
        item item ii = (ii) the dock;
      item item b = (b) the plant.
    clause section 4.2 = 4.2 Staff must report a lost badge.
      paragraph = A new one costs $5.
  section = Common questions
    clause = Can I lend my badge?
      paragraph = No, never.
    clause = Q: Who prints badges?
      paragraph = A: Reception does.`,
    ));

  test("a bold line holds what follows, and a step keeps its paragraphs", () =>
    expectTree(
      "a.md",
      `
section = # Printers
  section = **Adding one**
    item step 1 = Step 1: Open the settings.
      paragraph = They are in the menu.
    item step 2 = Step 2: Choose the printer.
      paragraph = Its name is on its lid.
  section = **Removing one**
    paragraph = Ask the desk.`,
    ));

  test("quoted articles belong to the item that makes the change", async () => {
    await expectTree(
      "a.txt",
      `
section = 关于修改《食堂管理办法》的决定
  clause section 1 = 一、将第五条修改为：“第五条 下列人员免费：
    item item 1 = “（一）值班人员；
    item item 2 = “（二）访客。”
  clause section 2 = 二、增加一条，作为第六条：
    paragraph = 第六条 禁止浪费。
    paragraph = 浪费的，予以通报。
  clause section 3 = 三、删去第七条。
  paragraph = 后勤保障部
  paragraph = 二〇二五年三月一日`,
    );
    await expectTree(
      "a.txt",
      `
section = Amendment to the site handbook
  item item 1 = 1. Section 2 is replaced with the following:
    paragraph = Section 2. Visitors sign in at the gate.
  item item 2 = 2. Section 3 is deleted.`,
    );
  });

  test("only a change to a document's part quotes, and only until the next change", () =>
    expectTree(
      "a.txt",
      `
section = Changes to the site handbook
  paragraph = Section 2 is replaced with the following:
    paragraph = Section 2. Visitors sign in at the gate.
  paragraph = Section 3 is deleted.
  paragraph = Lost badges are replaced by reception, as follows:
    item = - within a day for staff;
  clause question 1 = 1. Must I sign in again?
    paragraph = No.
  clause question 2 = 2. Who keeps the book?
    paragraph = The guard does.`,
    ));

  test("a file's own nesting decides, whatever the markers", async () => {
    const { nodes } = await treeIn(
      "a.md",
      "Do this:\n\n1. Open\n   1. Tap\n      - Twice\n   2. Wait\n\n   It opens.\n2. Print\n\nDone.",
    );
    expect(nodes.map(({ text, parent }) => [text, parent?.text])).toEqual([
      ["Do this:", undefined],
      ["1. Open", "Do this:"],
      ["1. Tap", "1. Open"],
      ["- Twice", "1. Tap"],
      ["2. Wait", "1. Open"],
      ["It opens.", "1. Open"],
      ["2. Print", "Do this:"],
      ["Done.", undefined],
    ]);
  });
});

describe("nodes in chunks", () => {
  test("a long table is one node, with its header in each chunk", async () => {
    const rows = Array.from({ length: 300 }, (_, at) => `型号${at % 200} | 5`);
    const { roots, chunks } = await treeIn("a.csv", ["品名 | 单价", ...rows].join("\n").replaceAll(" | ", ","));
    expect(roots.map(({ text, spans }) => [text, spans.length])).toEqual([["品名 | 单价", chunks.length]]);
    expect(roots[0].children.map(({ text, locator }) => [text, locator.line])).toEqual(
      rows.map((row, at) => [row, at + 2]),
    );
  });

  test("a row or paragraph that is cut comes back whole", async () => {
    const cells = (name) => Array.from({ length: 200 }, (_, at) => `${name}${at}`);
    const wide = await treeIn("a.csv", `${cells("指标")}\n${cells("")}`);
    expect(wide.nodes.map(({ text }) => text)).toEqual([cells("指标").join(" | "), cells("").join(" | ")]);
    for (const long of ["经营者应当如实记录。".repeat(200), "Keep a record. ".repeat(400).trim()]) {
      const { nodes, chunks } = await treeIn("a.md", long);
      expect([nodes.map(({ text }) => text), chunks.length > 1]).toEqual([[long], true]);
    }
  });

  test("a huge document lists only its first nodes, and its tree still has every line", () => {
    const nodes = Array.from({ length: 101_000 }, (_, at) => ({
      id: `n${at}`,
      kind: "paragraph",
      text: `${at}`,
      locator: {},
    }));
    const drafts = Array.from({ length: 101 }, (_, at) => ({
      kind: "text",
      headingPath: [],
      locator: {},
      parts: nodes.slice(at * 1000, (at + 1) * 1000).map((node) => ({ node, text: node.text })),
    }));
    const chunks = listNodes(drafts as never, nodes as never);
    expect(chunks.slice(-2).map((chunk) => chunk.nodes?.length)).toEqual([1000, undefined]);
    expect(
      treeOf(chunks)
        .nodes.map(({ text }) => text)
        .join(),
    ).toBe(nodes.map(({ text }) => text).join());
  });

  test("ids survive an insertion that renumbers what follows", async () => {
    const idsOf = async (items) =>
      (await treeIn("a.md", `# Fees\n\n${items.map((item, at) => `${at + 1}. ${item}`).join("\n")}`)).nodes.map(
        ({ id }) => id,
      );
    const after = await idsOf(["Vans pay $9.", "Cars pay $5.", "Bikes are free."]);
    expect(await idsOf(["Cars pay $5.", "Bikes are free."])).toEqual(after.toSpliced(1, 1));
  });
});
