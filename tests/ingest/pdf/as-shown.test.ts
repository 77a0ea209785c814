import { describe, expect, test } from "vitest";
import { draw, linesRead, pdf, read } from "../fixtures.js";

const { text, lines, table, rule } = draw;
const page = (...commands) => linesRead("a.pdf", pdf([commands]));
/** Operators that start at (72, 200), in type of 10 points. A digit is 5.56 wide, and a space 2.78. */
const set = (operators) => `BT /Sans 10 Tf 72 642 Td ${operators} ET`;

test.each([
  ["a rise at the same size", "(Fee $310) Tj 2.4 Ts (4) Tj 0 Ts ( a year) Tj", "Fee $310⁴ a year"],
  ["a smaller size", "(5 x 10) Tj /Sans 6 Tf 4 Ts (-3) Tj /Sans 10 Tf 0 Ts ( g) Tj", "5 x 10⁻³ g"],
  ["a text matrix", "(20) Tj .7 0 0 .7 83.12 647 Tm (1,2) Tj", "20¹,²"],
  ["a letter", "(Up to 40) Tj /Sans 6 Tf 4 Ts (k) Tj", "Up to 40ᵏ"],
  ["a drop", "(Base 101) Tj /Sans 6 Tf -2 Ts (2) Tj", "Base 101₂"],
  ["an ordinal", "(The 3) Tj /Sans 6 Tf 4 Ts (rd) Tj /Sans 10 Tf 0 Ts ( day) Tj", "The 3rd day"],
  ["a mark before a figure", "/Sans 6 Tf 4 Ts (1) Tj /Sans 10 Tf 0 Ts (20 days) Tj", "¹20 days"],
  ["small digits on the line", "(Room 1) Tj /Sans 8 Tf (04) Tj", "Room 104"],
])("marks: %s", async (_, operators, shown) => {
  expect(await page(set(operators))).toEqual([shown]);
});

describe("a line and text", () => {
  const figures = set("(11 22 33 days) Tj");
  const [from, to] = [85.9, 97];
  /** Four parts of a line that starts at `from`. Heights count from the foot of the page, and the baseline is at 642. */
  const parts = (part, count = 4, start = from) =>
    Array.from({ length: count }, (_, at) => part(start + at * 2.8, at % 2 ? 1 : -1)).join(" ");
  const zigzag = (y) => `0.5 w ${from} ${y} m ${parts((x, side) => `${x + 2.8} ${y + side * 1.2} l`)} S`;
  const wave = (y, count = 4, start = from) =>
    `${start} ${y} m ${parts((x, side) => `${x + 1} ${y + side * 2} ${x + 2} ${y + side * 2} ${x + 2.8} ${y} c`, count, start)} S`;
  const dashes = (y, length, ...rest) => parts((x) => `${x} ${y} ${length} 0.8 re f`, ...rest);
  const picture = (y, height) => `q 11.1 0 0 ${height} ${from} ${y} cm BI /W 1 /H 1 /BPC 8 /CS /G ID 0 EI Q`;

  test.each([
    ["a stroke", rule(from, 197, to, 197)],
    ["a thin filled box", `${from} 644.5 11.1 0.6 re f`],
    ["two strokes", `0.4 w ${rule(from, 196, to, 196)} ${rule(from, 198, to, 198)}`],
    ["a zigzag", zigzag(645)],
    ["a wave", wave(645)],
    ["a long wave that is clipped", `q ${from} 640 11.1 10 re W n ${wave(645, 12, 75)} Q`],
    [
      "a wave's outline",
      `${from} 644 m 89 646.5 l 93 644 l 97 646.5 l 97 647.2 l 93 644.7 l 89 647.2 l ${from} 644.7 l f`,
    ],
    ["a picture of a wave", picture(643, 4)],
    ["a row of dashes", dashes(645, 1.7)],
    ["a row of dots", dashes(645, 0.8)],
    ["a row of slashes", text("////", from, 200, 10)],
  ])("%s through part of a run strikes that part", async (_, line) => {
    expect(await read("a.pdf", pdf([[figures, line]]))).toMatchObject({
      text: "11 33 days",
      warnings: [{ code: "STRUCK_TEXT", locator: { page: 1 } }],
    });
  });

  test("so does a reviewer's strike-out", async () => {
    const annotations = `<< /Subtype /StrikeOut /Rect [${from} 640 ${to} 651] /QuadPoints [${from} 651 ${to} 651 ${from} 640 ${to} 640] >>`;
    expect(await linesRead("a.pdf", pdf([[figures]], { annotations }))).toEqual(["11 33 days"]);
  });

  test("narrow letters, kerning and Chinese do not move the cut", async () => {
    expect(await page(set("[(iiiiiiiiii) -1000 (59)] TJ"), rule(104.2, 197, 109.7, 197))).toEqual(["iiiiiiiiii 9"]);
    expect(await page(text("年假五十天。", 72, 200, 10), rule(92, 196.5, 102, 196.5))).toEqual(["年假十天。"]);
  });

  test.each([
    ["an underline", [figures, rule(from, 201.5, to, 201.5)]],
    ["a wavy underline", [figures, wave(640.5)]],
    ["a dotted underline", [figures, dashes(640.5, 0.8)]],
    ["a chart's dashed grid", [dashes(645, 1.7, 100, 40), figures]],
    ["a stippled background", [dashes(645, 0.8), figures]],
    ["a low picture behind", [picture(643, 4), figures]],
    ["a ring", [figures, `85 645 m 85 654 98 654 98 645 c S 85 645 m 85 637 98 637 98 645 c S`]],
    ["a rule just above", [figures, rule(72, 192, 140, 192)]],
    ["a highlighter", [`q 1 1 0 RG 11 w ${rule(from, 197, to, 197)} Q`, figures]],
    ["a form's line that was typed over", [rule(40, 197, 400, 197), figures]],
  ])("%s strikes nothing", async (_, commands) => {
    expect(await read("a.pdf", pdf([commands]))).toMatchObject({ text: "11 22 33 days", warnings: [] });
  });

  test("a scribble that is taller than a strike is reported", async () => {
    const scribble = `72 645 m ${parts((x, side) => `${x + 2.8} ${645 + side * 3.5} l`, 8, 72)} S`;
    expect(await read("a.pdf", pdf([[figures, scribble]]))).toMatchObject({
      text: "11 22 33 days",
      warnings: [{ code: "STRIKE_UNCERTAIN" }],
    });
  });

  test("slashes and crosses that stand by themselves are text", async () => {
    expect(await page(set("(See a://b, size XXL) Tj"))).toEqual(["See a://b, size XXL"]);
  });

  test("a mark goes with struck text, and stays with underlined text", async () => {
    const marked = (rise) => set(`(11) Tj /Sans 6 Tf ${rise} Ts (2) Tj /Sans 10 Tf 0 Ts ( 33) Tj`);
    expect(await page(marked(4), rule(72, 197, 86.5, 197))).toEqual(["33"]);
    expect(await page(marked(-3), rule(72, 201, 86.5, 201))).toEqual(["11₂ 33"]);
  });

  test("a table's rule that runs through text is reported, and strikes nothing", async () => {
    const borders = [rule(68, 180, 68, 220), rule(140, 180, 140, 220), rule(68, 197, 140, 197)];
    expect(await read("a.pdf", pdf([[figures, ...borders]]))).toMatchObject({
      text: "11 22 33 days",
      warnings: [{ code: "STRIKE_UNCERTAIN" }],
    });
  });

  test("a struck cell stays empty, and an underlined one is read once", async () => {
    const rows = ["Zone Old New", "EU 12 15", "US 20 25"].map((row) => row.split(" "));
    const marks = [rule(202, 231, 218, 231), rule(202, 256, 218, 256)];
    expect(await page(table(rows, [72, 200, 330, 460], 200), ...marks)).toEqual([
      "Zone | Old | New",
      "EU |  | 15",
      "US | 20 | 25",
    ]);
  });

  test("a page that is all struck is not read again as a scan", async () => {
    const file = pdf([[figures, rule(72, 197, 135, 197)], [text("In force.", 72, 200)]]);
    expect(await read("a.pdf", file)).toMatchObject({ text: "In force.", warnings: [{ code: "STRUCK_TEXT" }] });
  });
});

describe("short columns", () => {
  const visitors = ["Visitors sign the book at the gate and", "wear a badge on the site."];
  const drivers = ["Drivers leave their lorry in the yard for", "20 minutes at the most."];

  test.each([
    ["two lines each", visitors, drivers],
    [
      "a long one and a single line",
      [visitors[0], "wear a badge for as long as they are on", "the site."],
      ["Drivers wait in the yard."],
    ],
    ["one that does not wrap", ["The gate opens at seven.", "The yard closes at six."], drivers],
    ["Chinese", ["访客进入厂区前须在门卫处登记并", "佩戴访客证。"], ["货车司机须将车辆停放在指定区域", "等候装卸。"]],
  ])("%s", async (_, left, right) => {
    const found = await page(lines(left, 60, 200), lines(right, 320, 200), text("Thank you.", 60, 300));
    expect(found.join("").replaceAll(" ", "")).toBe([...left, ...right, "Thank you."].join("").replaceAll(" ", ""));
  });

  test("they start over under a picture", async () => {
    const band = (y) => [lines(visitors, 60, y), lines(drivers, 320, y)];
    const once = [...visitors, ...drivers];
    expect((await page(...band(200), ...band(500))).join(" ")).toBe([...once, ...once].join(" "));
  });

  test("a table of long cells is still read by its rows", async () => {
    const left = ["Parking for visitors and guests", "Parking for staff on the site", "Parking for lorries and vans"];
    const right = ["Free for the first two hours.", "Free with a yearly permit.", "Ten pounds for each day."];
    expect(await page(lines(left, 60, 200), lines(right, 320, 200))).toEqual(
      left.map((cell, at) => `${cell} | ${right[at]}`),
    );
  });
});

test("a table inside a cell keeps its rows", async () => {
  const outer = [
    ...[200, 220, 280].map((y) => rule(72, y, 460, y)),
    ...[72, 200, 460].map((x) => rule(x, 200, x, 280)),
  ];
  const labels = draw.cells([["Item", "Rates"], ["Van"]], [72, 200], 200);
  const inner = table(
    [
      ["Day", "Week"],
      ["40", "200"],
    ],
    [210, 330, 450],
    230,
  );
  expect(await page(...outer, labels, inner)).toEqual(["Item | Rates", "Van", "Van | Day | Week", "Van | 40 | 200"]);
});

test("tables without lines that stand side by side are read apart", async () => {
  const rows = ["Room Seats Meal Price", "Oak 12 Tea 3", "Elm 30 Lunch 9"].map((row) => row.split(" "));
  expect(await page(draw.cells(rows, [60, 130, 340, 410], 200))).toEqual([
    "Room | Seats",
    "Oak | 12",
    "Elm | 30",
    "Meal | Price",
    "Tea | 3",
    "Lunch | 9",
  ]);
});

test("a figure that touches the next column stays under its own header", async () => {
  const row = (y, [item, cost, state]) => [text(item, 60, y), text(cost, 186.9, y, 10), text(state, 200, y, 10.1)];
  const header = [text("Item", 60, 200), text("Cost", 130, 200), text("State", 200, 200)];
  expect(await page(...header, ...row(215, ["Tea", "12", "new"]), ...row(230, ["Jam", "13", "old"]))).toEqual([
    "Item | Cost | State",
    "Tea | 12 | new",
    "Jam | 13 | old",
  ]);
});

test("a form's tick boxes are read", async () => {
  const box = (x, state) =>
    `<< /Subtype /Widget /FT /Btn /T (b${x}) /V /${state} /AS /${state} /AP << /N << /Yes << >> /Off << >> >> >> /Rect [${x} 640 ${x + 10} 651] >>`;
  const file = pdf([[text("Day", 86, 200), text("Night", 126, 200)]], {
    annotations: box(72, "Off") + box(112, "Yes"),
  });
  expect(await linesRead("a.pdf", file)).toEqual(["☐ Day ☑ Night"]);
});

describe("a box that is only drawn", () => {
  const square = "72 641 10 10 re";
  const ring = (r, x = 77, y = 646, k = r * 0.55) =>
    `${x + r} ${y} m ${x + r} ${y + k} ${x + k} ${y + r} ${x} ${y + r} c ${x - k} ${y + r} ${x - r} ${y + k} ${x - r} ${y} c ` +
    `${x - r} ${y - k} ${x - k} ${y - r} ${x} ${y - r} c ${x + k} ${y - r} ${x + r} ${y - k} ${x + r} ${y} c`;
  const tick = "74 646 m 76 643 l 80 649 l S";

  test.each([
    ["empty", `${square} S`, "☐ Night"],
    ["crossed", `${square} S 72 641 m 82 651 l S 72 651 m 82 641 l S`, "☑ Night"],
    ["ticked", `${square} S ${tick}`, "☑ Night"],
    ["ticked in white on a colour", `q 0 0 1 rg ${square} f 1 1 1 RG ${tick} Q`, "☑ Night"],
    ["with a typed cross", `${square} S ${text("X", 74, 200, 9)}`, "☑ Night"],
    ["a radio button", `${ring(5)} S ${ring(3)} f`, "☑ Night"],
    ["a chart's key", `q 1 0 0 rg ${square} B Q`, "Night"],
    ["a hollow bullet", `${ring(4)} S`, "Night"],
    ["a frame around a number", `${square} S ${text("7", 74, 200, 9)}`, "7 Night"],
    ["a row of cells to write in", `62 641 10 10 re ${square} S`, "Night"],
    ["far from any text", "300 641 10 10 re S", "Night"],
  ])("%s", async (_, drawn, shown) => {
    expect(await page(drawn, text("Night", 86, 200))).toEqual([shown]);
  });
});
