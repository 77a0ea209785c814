import { describe, expect, test } from "vitest";
import { draw, linesRead, pdf, read } from "../fixtures.js";

const { text, lines, table, cells, rule } = draw;

test("Chinese in a font that is not embedded is read, and look-alike radicals are folded", async () => {
  expect(await linesRead("a.pdf", pdf([[text("新能源汽车补贴\u2f42件。", 72, 200)]]))).toEqual([
    "新能源汽车补贴文件。",
  ]);
});

test("running headers and page numbers are dropped and reported, and their dates still count", async () => {
  const pages = ["Alpha", "Beta", "Gamma"].map((name, index) => [
    text("Owner: Finance Effective Date: 2024-03-01", 72, 40),
    text(`${name} is the rule.`, 72, 200),
    text(`- ${index + 1} -`, 290, 810),
  ]);
  expect(await read("a.pdf", pdf(pages))).toMatchObject({
    text: "Alpha is the rule.\nBeta is the rule.\nGamma is the rule.",
    dropped: [
      { reason: "running-header", lines: 3 },
      { reason: "page-number", lines: 3 },
    ],
    validity: { effective: "2024-03-01" },
  });
});

test("headings come from type size, and chunks name their page", async () => {
  const pages = [
    [
      text("Warranty", 72, 150, 24),
      text("Cover", 72, 200, 16),
      text("Parts are covered for two years from delivery.", 72, 230),
    ],
    [text("Claims", 72, 200, 16), text("Send the receipt with every claim that you make.", 72, 230)],
  ];
  expect(await read("a.pdf", pdf(pages, { info: "/Author (Legal) /ModDate (D:20240506120000Z)" }))).toMatchObject({
    title: "Warranty",
    origin: { author: "Legal", modified: "2024-05-06" },
    validity: { issued: null },
    chunks: [
      { headingPath: ["Cover"], locator: { page: 1 } },
      { headingPath: ["Claims"], locator: { page: 2 } },
    ],
  });
});

test("two columns are read one after the other", async () => {
  const column = (side) => [1, 2, 3, 4, 5].map((line) => `the ${side} side runs on through its line ${line}`);
  const { text: found } = await read("a.pdf", pdf([[lines(column("west"), 60, 200), lines(column("east"), 320, 200)]]));
  expect(found.replaceAll("\n", " ")).toBe([...column("west"), ...column("east")].join(" "));
});

describe("tables", () => {
  const xs = [72, 200, 330, 460];
  const header = ["地区", "职级", "上限"];

  test("one that goes over a page keeps one header, and its merged label", async () => {
    const first = [
      ...[200, 220, 260].map((y) => rule(72, y, 460, y)),
      rule(200, 240, 460, 240),
      ...xs.map((x) => rule(x, 200, x, 260)),
      cells([header, ["华北", "经理", "600"], ["", "专员", "400"]], xs, 200),
    ];
    const second = [table([header, ["", "助理", "0"], ["华南", "经理", "500"]], xs, 200)];
    expect(await linesRead("a.pdf", pdf([first, second]))).toEqual([
      "地区 | 职级 | 上限",
      "华北 | 经理 | 600",
      "华北 | 专员 | 400",
      "华北 | 助理 | 0",
      "华南 | 经理 | 500",
    ]);
  });

  test("one without lines, its headers at the left and its figures at the right", async () => {
    const page = [
      cells([["Zone", "Fee", "Days"]], xs, 200),
      cells(
        [
          ["EU", "9", "3"],
          ["US", "0", "5"],
        ],
        [72, 290, 420],
        220,
      ),
    ];
    expect(await linesRead("a.pdf", pdf([page]))).toEqual(["Zone | Fee | Days", "EU | 9 | 3", "US | 0 | 5"]);
  });
});

test("what was filled into a form or typed over the page is read in its place", async () => {
  const annotations =
    "<< /Subtype /Widget /FT /Tx /T (days) /V (twenty) /Rect [160 637 260 655] >> " +
    "<< /Subtype /FreeText /Contents (Shenzhen only.) /Rect [72 540 300 560] >> " +
    "<< /Subtype /Text /Contents (A remark in the margin.) /Rect [500 540 520 560] >>";
  const file = pdf([[text("Maximum days:", 72, 200), text("Send it to HR.", 72, 400)]], { annotations });
  expect(await linesRead("a.pdf", file)).toEqual(["Maximum days: twenty", "Shenzhen only.", "Send it to HR."]);
});

test("a limit on pages is reported", async () => {
  const file = pdf([[text("One.", 72, 200)], [text("Two.", 72, 200)]]);
  expect(await read("a.pdf", file, {}, { pdfPagesMax: 1 })).toMatchObject({
    text: "One.",
    warnings: [{ code: "PAGES_LIMITED", locator: { page: 2 } }],
  });
});

test("the date under a signature does not run into the next page", async () => {
  const body = "第一条 在本省购买新能源汽车的，按照本办法所附的标准给予一次性补贴。";
  const pages = [
    [text(body, 72, 200), text("2023年6月15日", 330, 260)],
    [text("附表", 72, 200), text(body, 72, 260)],
  ];
  expect(await linesRead("a.pdf", pdf(pages))).toContain("2023年6月15日");
});
