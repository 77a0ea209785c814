import { strFromU8, unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { linesRead, read, relationships, xlsx, zip } from "../fixtures.js";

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

  test("a workbook that is all struck out is a repealed document, whatever its struck text says", async () => {
    const lines = [
      ["Valid until: 2090-12-31"],
      ["This order revokes Executive Order 12034."],
      [rich(["Keys cost 5.", struck])],
    ];
    const strike = (_, sheet) => sheet.eachRow((row) => (row.getCell(1).font = struck));
    const live = await read("a.xlsx", await xlsx({ Sheet1: lines }));
    expect(live.validity).toMatchObject({ lastValidDay: "2090-12-31", repeals: { length: 1 } });
    expect(await read("a.xlsx", await xlsx({ Sheet1: lines }, strike))).toMatchObject({
      text: `${live.text}\nKeys cost 5.`,
      validity: { status: "repealed", lastValidDay: null, repeals: [] },
      warnings: [{ code: "STRUCK_TEXT" }],
    });
  });

  const [header, old, current] = ["Item | Cost | State | Gone", "Tea | 4 | Old | TRUE", "Jam | 6 | New | FALSE"];
  const stock = (adjust = (_sheet) => {}, rewrite = undefined) =>
    xlsx(
      { Sheet1: [header.split(" | "), ["Tea", 4, "Old", true], ["Jam", 6, "New", false]], "Sold out": [["jam"]] },
      (_, sheet) => adjust(sheet),
      rewrite,
    );
  const formula = (text) => ({ type: "expression", formulae: [text] });
  test.each([
    ["A2:D3", formula('$C2="old"'), [current], []],
    ["A2:D3", formula("$D2"), [current], []],
    ["A2:D3", formula("$B2<>$B$2"), [old], []],
    ["B2:B3", { type: "cellIs", operator: "greaterThanOrEqual", formulae: [6] }, [old, "Jam |  | New | FALSE"], []],
    ["A2:D3", formula('OR($C2="Void",AND($B2*2<10,NOT(ISBLANK($A2))))'), [current], []],
    ["A2:D3", formula('ISNUMBER(SEARCH("ol",$C2))'), [current], []],
    ["A2:D3", formula('LEFT(TRIM($C2),1)&"x"="Nx"'), [old], []],
    ["A2:D3", formula("COUNTIF('Sold out'!$A:$A,$A2)>0"), [old], []],
    ["A2:D3", formula("MATCH($A2,'Sold out'!$A$1:$A$9,0)"), [old], []],
    ["A:D", formula('$C1="Old"'), [current], []],
    ["C3:D3 A2:B3", formula('$C2="New"'), [old], []],
    ["B2:B3", { type: "cellIs", operator: "between", formulae: [5, 9] }, [old, "Jam |  | New | FALSE"], []],
    ["A2:D3", formula("($B2-4)*99999<TODAY()"), [current], [{ code: "STRIKE_UNCERTAIN" }]],
    ["A2:D3", formula('INDIRECT("D"&ROW())'), [old, current], [{ code: "STRIKE_UNCERTAIN", locator: { cell: "A2" } }]],
    ["F2:F3", formula('INDIRECT("D"&ROW())'), [old, current], []],
  ])("a conditional format strikes %s by %j", async (ref, rule, rows, warnings) => {
    const file = await stock((sheet) =>
      sheet.addConditionalFormatting({ ref, rules: [{ ...rule, style: { font: struck } }] }),
    );
    expect(await read("a.xlsx", file)).toMatchObject({
      text: [header, ...rows, "Sold out", "jam"].join("\n"),
      warnings,
    });
  });

  const dxf = "<x14:dxf><font><strike/></font></x14:dxf>";
  const rule = (attributes, condition, format = dxf) =>
    `<x14:cfRule ${attributes}><xm:f>${condition}</xm:f>${format}</x14:cfRule>`;
  test.each([
    ["by itself", rule('type="expression"', "$A2='Sold out'!$A$1"), [old]],
    [
      "unless an earlier one stops it",
      rule('type="expression" priority="2"', "TRUE") + rule('type="expression" priority="1" stopIfTrue="1"', "$D2", ""),
      [old],
    ],
    ["where values repeat", rule('type="duplicateValues"', ""), [old, current]],
    ["where they do not", rule('type="uniqueValues"', ""), []],
  ])("a rule that is stored as an extension strikes %s", async (_, rules, rows) => {
    const extension = `<extLst><ext><x14:conditionalFormattings><x14:conditionalFormatting>${rules}<xm:sqref>A2:D3</xm:sqref></x14:conditionalFormatting></x14:conditionalFormattings></ext></extLst>`;
    const file = await stock(undefined, (xml, name) =>
      name.endsWith("sheet1.xml") ? xml.replace("</worksheet>", () => `${extension}</worksheet>`) : xml,
    );
    const document = await read("a.xlsx", file);
    expect(document.text.split("\n").slice(1, -2)).toEqual(rows);
    expect(document.warnings).toEqual([]);
  });
});

test("a formula whose result is an empty text was computed", async () => {
  const file = await book({ formula: 'IF(1,"",2)', result: "gone" }, {}, (xml) => xml.replace("gone", ""));
  expect(await read("a.xlsx", file)).toMatchObject({ text: "Item | Value | Unit\nA |  | each", warnings: [] });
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

  const [rooms, meals] = [
    ["Room,Wing", "Oak,East", "Elm,West"],
    ["Meal,Cook", "Tea,Al", "Lunch,Bo"],
  ];
  const beside = (left, right, gap) => left.map((row, at) => `${row}${gap}${right[at]}`);
  const shownAs = (rows) => rows.join("\n").replaceAll(",", " | ");
  const repeating = ["Cook,Shift", "Al,Early", "Al,Late"];
  const notes = ["Notes,Keeper", "Quiet,Al", "Bright,Bo"];

  test.each([
    [
      "are parted",
      meals,
      [...rooms, ...meals],
      [{ code: "TABLES_UNCERTAIN", message: expect.stringContaining("read as two") }],
    ],
    [
      "stay one if the second repeats its labels",
      repeating,
      beside(rooms, repeating, ","),
      [{ message: expect.stringContaining("read as one") }],
    ],
    ["stay one if the second holds notes", notes, beside(rooms, notes, ","), []],
  ])("words of one height with no titles %s", async (_, right, rows, warnings) => {
    expect(await read("a.csv", beside(rooms, right, ",,").join("\n"))).toMatchObject({ text: shownAs(rows), warnings });
  });

  const declare = (sheet, ref, [names, ...rows]) =>
    sheet.addTable({
      name: `T_${ref}`,
      ref,
      columns: names.split(",").map((name) => ({ name })),
      rows: rows.map((row) => row.split(",")),
    });

  test.each(["C1", "D1"])("a workbook's own tables are apart, with the second at %s", async (ref) => {
    const file = await xlsx({ Sheet1: [] }, (_, sheet) => [declare(sheet, "A1", rooms), declare(sheet, ref, meals)]);
    expect(await read("a.xlsx", file)).toMatchObject({ text: shownAs([...rooms, ...meals]), warnings: [] });
  });

  test("a filter across the gap makes one table", async () => {
    const cells = beside(rooms, meals, ",,").map((row) => row.split(","));
    const file = await xlsx({ Sheet1: cells }, (_, sheet) => (sheet.autoFilter = "A1:E3"));
    expect(await read("a.xlsx", file)).toMatchObject({ text: shownAs(beside(rooms, meals, ",")), warnings: [] });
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
