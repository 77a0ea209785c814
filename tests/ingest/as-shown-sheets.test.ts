import { strFromU8, unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { linesRead, read, relationships, xlsx, zip } from "./fixtures.js";

const book = (value, style = {}, rewrite = undefined) =>
  xlsx(
    {
      Sheet1: [
        ["Item", "Value", "Unit"],
        ["A", value, "each"],
      ],
    },
    (_, sheet) => Object.assign(sheet.getCell("B2"), style),
    rewrite,
  );
const shown = async (...cell) => (await linesRead("a.xlsx", await book(...cell)))[1].split(" | ")[1];

test.each([
  [237000, '0\\.0,"万"', "23.7万"],
  [237000, '0!.0,"万"', "23.7万"],
  [420, "0\\.0000\\万", "0.0420万"],
  [1.2e8, '[>=100000000]0\\.00,,"亿";0', "1.20亿"],
  [15, "0\\%", "15%"],
  [30, "0\\ \\d\\a\\y\\s", "30 days"],
  ["15", '@" days"', "15 days"],
  [45352, "yyyy\\-mm\\-dd", "2024-03-01"],
  [{ formula: 'IF(1,"On request",1)', result: "On request" }, "yyyy-mm-dd", "On request"],
  [{ formula: '"12"', result: "12" }, "yyyy-mm-dd", "12"],
  [{ formula: "1/0", result: { error: "#DIV/0!" } }, "d-mmm-yy", "#DIV/0!"],
  [{ formula: "45351+1", result: 45352 }, "d-mmm-yy", "2024-03-01"],
])("%j in the format %s", async (value, numFmt, text) => {
  expect(await shown(value, { numFmt })).toBe(text);
});

describe("a cell's fonts", () => {
  const rich = (...runs) => ({ richText: runs.map(([text, font]) => ({ text, font })) });
  const [struck, live] = [{ strike: true }, { bold: true }];

  test("raised and lowered runs stay apart from their number", async () => {
    const [up, down] = [{ vertAlign: "superscript" }, { vertAlign: "subscript" }];
    expect(await shown(rich(["$310"], ["4", up], [" 10"], ["-3", up], [" 11"], ["2", down]))).toBe("$310⁴ 10⁻³ 11₂");
  });

  test("a struck cell or run is left out", async () => {
    expect(await shown(60, { font: struck })).toBe("");
    expect(await shown(rich(["60", struck], ["75"]))).toBe("75");
    expect(await shown(rich(["60"], ["75", live]), { font: struck })).toBe("75");
  });

  test("a strike that is switched off strikes nothing", async () => {
    const off = (xml) => xml.replaceAll("<strike/>", '<strike val="false"/>');
    expect(await shown(rich(["6"], ["0", struck]), { font: struck }, off)).toBe("60");
  });

  test("Wingdings gives its tick", async () => {
    expect(await shown("ü", { font: { name: "Wingdings" } })).toBe("✓");
  });

  test("a workbook that is all struck out is a repealed document", async () => {
    const file = await xlsx({ Sheet1: [["Keys cost 5."]] }, (_, sheet) => (sheet.getCell("A1").font = struck));
    expect(await read("a.xlsx", file)).toMatchObject({
      validity: { status: "repealed" },
      warnings: [{ code: "STRUCK_TEXT" }],
    });
  });

  const [header, old, current] = ["Item | Cost | State | Gone", "Tea | 4 | Old | TRUE", "Jam | 6 | New | FALSE"];
  const formula = (text) => ({ type: "expression", formulae: [text] });
  test.each([
    ["A2:D3", formula('$C2="old"'), [current], []],
    ["A2:D3", formula("$D2"), [current], []],
    ["A2:D3", formula("$B2<>$B$2"), [old], []],
    ["B2:B3", { type: "cellIs", operator: "greaterThanOrEqual", formulae: [6] }, [old, "Jam |  | New | FALSE"], []],
    ["A2:D3", formula("$B2<TODAY()"), [old, current], [{ code: "STRIKE_UNCERTAIN" }]],
  ])("a conditional format strikes %s by %j", async (ref, rule, rows, warnings) => {
    const cells = [header.split(" | "), ["Tea", 4, "Old", true], ["Jam", 6, "New", false]];
    const file = await xlsx({ Sheet1: cells }, (_, sheet) =>
      sheet.addConditionalFormatting({ ref, rules: [{ ...rule, style: { font: struck } }] }),
    );
    expect(await read("a.xlsx", file)).toMatchObject({ text: [header, ...rows].join("\n"), warnings });
  });
});

test("a text box on a sheet is read, and a chart is reported", async () => {
  const parts = Object.entries(unzipSync(await book(1))).map(([name, data]) => [name, strFromU8(data)]);
  const file = zip({
    ...Object.fromEntries(parts),
    "xl/worksheets/_rels/sheet1.xml.rels": relationships({ drawing: "../drawing.xml" }),
    "xl/drawing.xml":
      '<wsDr><sp><p><r><t>Add </t></r><r><rPr strike="sngStrike"/><t>5</t></r><r><t>8%.</t></r></p></sp><chart/></wsDr>',
  });
  expect(await read("a.xlsx", file)).toMatchObject({
    text: "Item | Value | Unit\nA | 1 | each\nAdd 8%.",
    warnings: [{ code: "PART_NOT_READ", locator: { sheet: "Sheet1" } }],
  });
});

describe("tables side by side", () => {
  const csv = async (rows) => (await linesRead("a.csv", rows.replaceAll(" ", "\n"))).join(" ").replaceAll(" | ", ",");

  test.each([
    ["of one height", "Room,Seats,,Meal,Price Oak,12,,Tea,3", "Room,Seats Oak,12 Meal,Price Tea,3"],
    ["of words", "Room,Wing,,Meal,Cook Oak,East,,Tea,Al ,,,Lunch,Bo", "Room,Wing Oak,East Meal,Cook Tea,Al Lunch,Bo"],
    [
      "under titles",
      "Rooms,,,Meals, Room,Wing,,Meal,Cook Oak,East,,Tea,Al",
      "Rooms Room,Wing Oak,East Meals Meal,Cook Tea,Al",
    ],
    ["of figures", "Room,Seats,,Years,Days Oak,12,,1,5 Elm,30,,,", "Room,Seats Oak,12 Elm,30 Years,Days 1,5"],
    ["with no gap and one header", "Room,Seats,Room,Seats Oak,12,Elm,30", "Room,Seats Oak,12 Room,Seats Elm,30"],
    ["three", "A,B,,C,D,,E,F a,1,,c,2,,e,3", "A,B a,1 C,D c,2 E,F e,3"],
  ])("%s are read apart", async (_, rows, apart) => {
    expect(await csv(rows)).toBe(apart);
  });

  test.each([
    "Item,,Cost,,Tax Tea,,3,,1 Jam,,4,,2",
    "Item,Q1,Q2,,Q3,Q4 Tea,1,2,,3,4 Jam,5,6,,7,8",
    "Item,,Count,Cost,,Count,Cost Tea,,1,2,,3,4",
    "Item,Cost,,Buyer,Note Tea,3,,Al,Loose",
  ])("the empty columns in %s are only spacers", async (rows) => {
    expect(await csv(rows)).toBe(rows.replaceAll(",,", ","));
  });

  test("each is located by its own cell", async () => {
    const file = await xlsx({
      Sheet1: [
        ["Room", "Seats", null, "Meal", "Price"],
        ["Oak", 12, null, "Tea", 3],
      ],
    });
    expect((await read("a.xlsx", file)).chunks.map(({ locator }) => locator.cell)).toEqual(["A2", "D2"]);
  });
});
