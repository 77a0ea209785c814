// The files in saved/ are as LibreOffice writes them, from the sources beside them.
import { readFileSync } from "node:fs";
import CFB from "cfb";
import { strFromU8, unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { keyOf, looksOf } from "../../ingest/excel97/looks.js";
import { recordsIn } from "../../ingest/excel97/records.js";
import { openCompound } from "../../ingest/office/compound.js";
import { fieldText } from "../../ingest/word97/document.js";
import { linesRead, read, zip } from "./fixtures.js";

const saved = (name) => readFileSync(new URL(`saved/${name}`, import.meta.url));
const readSaved = (name) => read(name, saved(name));
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

/** An archive with a piece of one part replaced. */
function edited(name, part, from, to) {
  const parts = unzipSync(saved(name));
  const xml = strFromU8(parts[part]);
  expect(xml).toMatch(from);
  return zip({ ...parts, [part]: xml.replace(from, to) });
}

function patched(name, stream, change) {
  const file = CFB.read(saved(name), { type: "buffer" });
  const entry = CFB.find(file, stream);
  entry.content = Buffer.from(entry.content);
  change(entry.content);
  return CFB.write(file, { type: "buffer" });
}

test.each([
  ["policy.doc", "policy.docx"],
  ["policy.rtf", "policy.docx"],
  ["policy.odt", "policy.docx"],
  ["rates.xls", "rates.xlsx"],
  ["rates.ods", "rates.xlsx"],
  ["deck.odp", "deck.pptx"],
])("%s gives the same tree, origin, dates and warnings as %s", async (name, model) => {
  const [document, expected] = await Promise.all([readSaved(name), readSaved(model)]);
  expect(document.text).not.toContain("GONE");
  expect({ ...document, parser: expected.parser }).toEqual(expected);
});

test("a text keeps its numbers, merges, notes and boxes, and says what was not read", async () => {
  const document = await readSaved("policy.doc");
  expect(document.text.split("\n")).toEqual(
    expect.arrayContaining([
      "Claim within thirty days.",
      "Meals are paid up to €45 at the café “Zoë”.",
      "A room has 20 m² or more.[1]",
      "Write to the travel desk at [EMAIL].",
      "(b) Fly if it is far.",
      "第二条 住宿费按下表报销。",
      "City | Hotel / Staff | Hotel / 经理",
      "上海 | 500 | 750",
      "Junior | Taxi | 20",
      "Night trains are paid too.",
      "1. Suites need approval.",
    ]),
  );
  expect(document).toMatchObject({
    title: "Travel Policy 差旅办法",
    origin: { author: "行政部" },
    validity: { effective: "2025-04-01" },
  });
  expect(codesOf(document)).toEqual(["PICTURES_NOT_READ", "COMMENTS_NOT_READ", "VALUES_MASKED"]);
});

test("a workbook's values are as shown", async () => {
  const document = await readSaved("rates.xls");
  expect(document.text.split("\n").slice(2, 4)).toEqual([
    "Locker 储物柜 | 1,250.50元 | 12.5% | 2025-03-01",
    "Desk 2 m² | -40.00元 |  | 2025-12-31",
  ]);
  expect(codesOf(document)).toEqual(["SHEET_HIDDEN", "COMMENTS_NOT_READ"]);
});

test("formulas that a library wrote with no results are named", async () => {
  const bytes = patched("rates.xls", "Workbook", (stream) => {
    for (const { type, body } of recordsIn(stream)) if (type === 6) body.write("030000000000ffff", 6, "hex");
  });
  expect(codesOf(await read("a.xls", bytes))).toContain("FORMULA_NOT_COMPUTED");
  expect(codesOf(await readSaved("rates.xls"))).not.toContain("FORMULA_NOT_COMPUTED");
});

test("a formula in a record of the older type keeps its number format", async () => {
  const styleOfFormula = (stream) => {
    const { body } = [...recordsIn(stream)].find(({ type }) => type === 6 || type === 0x406);
    const key = keyOf(body.readUInt16LE(0), body.readUInt16LE(2));
    return looksOf(stream).sheets[0].cells.get(key).style;
  };
  const stream = openCompound(saved("rates.xls"))("Workbook");
  const style = styleOfFormula(stream);
  for (const { type, offset } of recordsIn(stream)) if (type === 6) stream.writeUInt16LE(0x406, offset);
  expect(styleOfFormula(stream)).toEqual(style);
});

test("an OpenDocument cell that has only its value is read", async () => {
  const cells = '<table:table-cell office:string-value="Opens"/><table:table-cell office:time-value="PT09H30M00S"/>';
  const bytes = edited("rates.ods", "content.xml", "</table:table>", `<table:table-row>${cells}</table:table-row>$&`);
  expect((await read("a.ods", bytes)).text).toContain("Opens | 09:30:00");
});

test("a Word 97 drop-down with no entries shows nothing of what is stored after it", () => {
  // No name, no choice and five empty texts, and then the entries' count.
  const dropDown = (count) => {
    const data = Buffer.concat([Buffer.alloc(110), Buffer.from("\x03Yes", "utf16le")]);
    data.writeUInt16LE(count, 106);
    return fieldText({ code: " FORMDROPDOWN ", data });
  };
  expect([dropDown(1), dropDown(0)]).toEqual(["Yes", ""]);
});

test("a deck is read slide by slide, in the order of its shapes' places, with its notes", async () => {
  const document = await readSaved("deck.pptx");
  expect(document.chunks.map(({ locator, headingPath, text }) => [locator.slide, headingPath.join(), text])).toEqual([
    [1, "", "For new staff"],
    [
      2,
      "Fire drills",
      "- Drills are held twice a year.\n- Use the stairs.\n1. Raise the alarm.\n2. Leave the building.\nWardens call [PHONE] first.",
    ],
    [4, "Exits", "West door\nLeads to the street.\nEast door\nLeads to the yard.\nMeet at the gate.\nThen wait."],
    [5, "住宿标准", "City | Hotel / Staff | Hotel / 经理\n北京 | 500 | 700\n上海 | 500 | 750"],
    [6, "", "Questions go to the front desk."],
  ]);
  expect(document.warnings.slice(0, 2)).toMatchObject([
    { code: "SLIDE_HIDDEN", locator: { slide: 3 } },
    { code: "PICTURES_NOT_READ", locator: { slide: 4 } },
  ]);
});

test("a slide's chart is named as not read", async () => {
  const chart =
    '<p:graphicFrame><a:graphic><a:graphicData><c:chart r:id="x"/></a:graphicData></a:graphic></p:graphicFrame>';
  const { warnings } = await read("a.pptx", edited("deck.pptx", "ppt/slides/slide1.xml", "</p:spTree>", `${chart}$&`));
  expect(warnings[0]).toMatchObject({
    code: "PART_NOT_READ",
    message: "Text inside charts is not read, and slide 1 has 1.",
  });
});

test("a tick box is read with its state, or named as not read", async () => {
  const box =
    '<field:fieldmark field:type="FORMCHECKBOX"><field:param field:name="Checkbox_Checked" field:value="true"/></field:fieldmark>';
  expect(await linesRead("a.odt", edited("policy.odt", "content.xml", "A charger", `${box}$&`))).toContain(
    "- ☑A charger",
  );
  const stateless = await read("a.rtf", String.raw`{\rtf1{\field{\*\fldinst FORMCHECKBOX}{\fldrslt}}Agreed.}`);
  expect([stateless.text, codesOf(stateless)]).toEqual(["Agreed.", ["PART_NOT_READ"]]);
});

describe("a file is read by what it holds", () => {
  const page = "<html><body><table><tr><td>项目<td>金额<tr><td>午餐<td><s>20</s>25</table>";
  const xml = `<?xml version="1.0"?><Workbook xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
    <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style><Style ss:ID="s"><Font ss:StrikeThrough="1"/></Style></Styles>
    <Worksheet ss:Name="Sheet1"><Table><Row>${["Item", "Rate", "From"].map((text) => `<Cell><Data ss:Type="String">${text}</Data></Cell>`).join("")}</Row>
    <Row><Cell ss:MergeDown="1"><ss:Data ss:Type="String"><S>Old</S>Tea</ss:Data></Cell><Cell ss:StyleID="p"><Data ss:Type="Number">0.5</Data></Cell></Row>
    <Row><Cell ss:Index="2" ss:StyleID="s"><Data ss:Type="Number">9</Data></Cell><Cell><Data ss:Type="DateTime">2025-03-01T00:00:00.000</Data></Cell></Row>
    </Table></Worksheet><Worksheet ss:Name="Draft"><Table><Row><Cell><Data ss:Type="String">Secret</Data></Cell></Row></Table>
    <WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet></Workbook>`;

  test.each([
    ["page.xls", page, ["项目 | 金额", "午餐 | 25"]],
    ["page.doc", page, ["项目 | 金额", "午餐 | 25"]],
    [
      "archive.doc",
      `MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n${page}`,
      ["项目 | 金额", "午餐 | 25"],
    ],
    ["tabs.xls", Buffer.from("\ufeff项目\t金额\r\n午餐\t25\r\n", "utf16le"), ["项目 | 金额", "午餐 | 25"]],
    ["2003.xls", xml, ["Item | Rate | From", "Tea | 50.00%", "Tea |  | 2025-03-01"]],
  ])("%s", async (name, content, lines) => {
    expect(await linesRead(name, content)).toEqual(lines);
  });

  test.each([
    ["policy.rtf", "a.doc"],
    ["policy.docx", "a.doc"],
    ["rates.xlsx", "a.xls"],
  ])("%s named %s", async (name, other) => {
    expect((await read(other, saved(name))).text).toBe((await readSaved(name)).text);
  });
});

describe("RTF, written here as Word and WordPad do", () => {
  const rtf = (body) =>
    String.raw`{\rtf1\ansi\ansicpg936\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset134 \'cb\'ce\'cc\'e5;}{\f2\fcharset2 Wingdings;}{\f3\fcharset204 Arial Cyr;}}${body}}`;

  test.each([
    ["GBK, with a second byte that is a letter", String.raw`\f1 \'c4\'ea\'bc\'d9\'81@`, ["年假丂"]],
    ["GBK in the font for East Asian text", String.raw`\loch\f0\dbch\af1 \'c4\'ea\loch caf\'e9`, ["年café"]],
    ["a font's own code page", String.raw`{\f3 \'c4\'e0}`, ["Да"]],
    ["Unicode and its fallbacks", String.raw`\uc2\u24180\'c4\'ea\uc1\u20551?\u-10174?\u-8265? \{a\}`, ["年假𠮷 {a}"]],
    ["struck, hidden and deleted text", String.raw`a{\strike b}{\v c}{\deleted d\par }\striked1 e\striked0 f`, ["af"]],
    [
      "fields",
      String.raw`{\field{\*\fldinst HYPERLINK "x"}{\fldrslt Help}} {\field{\*\fldinst FORMCHECKBOX {\*\formfield{\ffres1}}}{\fldrslt}}{\f2 \'a8}`,
      ["Help ☑☐"],
    ],
    ["a picture of many lines", `a{\\pict ${`${"0f".repeat(32)}\r\n`.repeat(100_000)}}b`, ["ab"]],
    ["binary data with braces in it", String.raw`a{\pict\bin3 }}{}b`, ["ab"]],
    [
      "cells that are merged by flags",
      String.raw`\trowd\cellx900\cellx1800\cellx2700\intbl Item\cell May\cell June\cell\row\trowd\cellx900\clmgf\cellx1800\clmrg\cellx2700 Tea\cell 5\cell\cell\row\pard End.`,
      ["Item | May | June", "Tea | 5 | 5", "End."],
    ],
  ])("%s", async (_, body, lines) => {
    expect(await linesRead("a.rtf", rtf(body))).toEqual(lines);
  });
});

describe("repeated rows and columns", () => {
  const withRow = (cell) =>
    edited(
      "rates.ods",
      "content.xml",
      "</table:table>",
      `<table:table-row table:number-rows-repeated="1000000">${cell}</table:table-row>$&`,
    );

  test("cost nothing when they are empty", async () => {
    const { text } = await read("a.ods", withRow('<table:table-cell table:number-columns-repeated="16384"/>'));
    expect(text).toBe((await readSaved("rates.ods")).text);
  });

  test("are refused before they are made, when they are filled", async () => {
    const filled = withRow(
      '<table:table-cell table:number-columns-repeated="16384"><text:p>x</text:p></table:table-cell>',
    );
    await expect(read("a.ods", filled)).rejects.toMatchObject({ code: "DOCUMENT_TOO_LARGE" });
  });
});

describe("refusals", () => {
  test.each([".doc", ".rtf", ".xls", ".pptx", ".odt"])("a few words named %s", async (extension) => {
    await expect(read(`a${extension}`, "Not found")).rejects.toMatchObject({ code: "DOCUMENT_CORRUPT" });
  });

  // Each is marked as encrypted, as its format says, and is not in fact encrypted.
  test.each([
    ["a.doc", patched("policy.doc", "WordDocument", (stream) => stream.writeUInt8(stream[11] | 1, 11))],
    ["a.xls", patched("rates.xls", "Workbook", (stream) => stream.writeUInt16LE(0x2f, 20))],
    [
      "a.odt",
      zip({
        "META-INF/manifest.xml": "<m:manifest><m:file-entry><m:encryption-data/></m:file-entry></m:manifest>",
        "content.xml": "\0",
      }),
    ],
  ])("an encrypted %s", async (name, bytes) => {
    await expect(read(name, bytes)).rejects.toMatchObject({ code: "DOCUMENT_ENCRYPTED" });
  });

  test.each(["policy.doc", "policy.rtf", "policy.odt", "rates.xls", "rates.ods", "deck.pptx"])(
    "half of %s",
    async (name) => {
      await expect(read(name, saved(name).subarray(0, saved(name).length / 2))).rejects.toMatchObject({
        code: "DOCUMENT_CORRUPT",
      });
    },
  );
});
