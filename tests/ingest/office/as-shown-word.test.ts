import { describe, expect, test } from "vitest";
import { docx, linesRead, read, word } from "../fixtures.js";

const { paragraph, style, styled, table } = word;
const run = (text, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const line = (...runs) => `<w:p>${runs.join("")}</w:p>`;
const shown = (body, options) => linesRead("a.docx", docx(body, options));
const mark = (type, inner = "") => `<w:r><w:fldChar w:fldCharType="${type}">${inner}</w:fldChar></w:r>`;
const field = (code, form = "", result = "") =>
  `${mark("begin", `<w:ffData>${form}</w:ffData>`)}<w:r><w:instrText>${code}</w:instrText></w:r>${result}${mark("end")}`;

test.each([
  ["a form field", field("FORMCHECKBOX", '<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☑"],
  [
    "one that was cleared",
    field("FORMCHECKBOX", '<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>', mark("separate")),
    "☐",
  ],
  [
    "a content control",
    `<w:sdt xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr><w:sdtContent>${run("☒")}</w:sdtContent></w:sdt>`,
    "☑",
  ],
  ["a symbol", '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Wingdings" w:char="00A8"/></w:r>', "☑☐"],
  ["letters in Wingdings", run("\uf0fe ý o", '<w:rFonts w:ascii="Wingdings"/>'), "☑ ☒ ☐"],
  ["a tick printed over a box", field("eq \\o\\ac(□,√)"), "☑"],
  [
    "a drop-down",
    field(
      "FORMDROPDOWN",
      '<w:ddList><w:result w:val="1"/><w:listEntry w:val="No "/><w:listEntry w:val="Yes "/></w:ddList>',
    ),
    "Yes ",
  ],
])("a choice made with %s", async (_, xml, text) => {
  expect(await shown(line(xml, run("Cover")))).toEqual([`${text}Cover`]);
});

test("text is struck or raised by its run, its style or its paragraph's style", async () => {
  const styles =
    style("Gone", "Gone", "<w:rPr><w:strike/></w:rPr>") +
    style("Old", "Old", '<w:basedOn w:val="Gone"/>') +
    style("Note", "Note", '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>');
  const body = [
    line(
      run("Pay "),
      run("7", "<w:dstrike/>"),
      run("8", '<w:rStyle w:val="Old"/>'),
      run("90"),
      run("1", '<w:rStyle w:val="Note"/>'),
    ),
    line(`<w:pPr>${styled("Old")}</w:pPr>`, run("Never. "), run("Always.", '<w:strike w:val="0"/>')),
    line(run("10"), run("4", '<w:position w:val="8"/>'), run(" and 11"), run("2", '<w:vertAlign w:val="subscript"/>')),
    line(run("Room ", '<w:position w:val="8"/>'), run("12", '<w:position w:val="8"/>')),
  ];
  expect(await shown(body.join(""), { styles })).toEqual(["Pay 90¹", "Always.", "10⁴ and 11₂", "Room 12"]);
});

describe("an embedded file", () => {
  const body = `${paragraph("Before.")}<w:altChunk xmlns:r="r" r:id="part"/>${paragraph("After.")}`;
  const html = '<style>i { text-decoration: line-through }</style><p class="a">押金<i>50</i>80元。</p>';
  const archive = (encoding, content) =>
    `MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\nContent-Type: text/html; charset="utf-8"\r\nContent-Transfer-Encoding: ${encoding}\r\n\r\n${content}\r\n--b--\r\n`;

  test.each([
    ["part.html", html],
    ["part.htm", Buffer.from(`\ufeff${html}`, "utf16le")],
    ["part.mht", archive("quoted-printable", encodeURIComponent(html).replaceAll("%", "=").replace("=E9", "=\r\n=E9"))],
    ["part.dat", archive("base64", Buffer.from(html).toString("base64"))],
    [
      "part.mhtml",
      archive("base64", Buffer.from(`\ufeff${html}`, "utf16le").toString("base64")).replace("utf-8", "unicode"),
    ],
    ["part.txt", "押金80元。"],
    ["part.docx", docx(paragraph("押金80元。"))],
  ])("%s is read in its place", async (name, part) => {
    expect(await read("a.docx", docx(body, { parts: { [name]: part } }))).toMatchObject({
      text: "Before.\n押金80元。\nAfter.",
      warnings: [],
    });
  });

  test.each([
    ["RTF", { "part.rtf": "{\\rtf1 Deposit}" }],
    ["damaged", { "part.docx": "PK and no more" }],
    ["missing", {}],
  ])("one that is %s is reported", async (kind, parts) => {
    expect(await read("a.docx", docx(body, { parts }))).toMatchObject({
      text: "Before.\nAfter.",
      warnings: [{ code: "PART_NOT_READ", message: expect.stringContaining(kind) }],
    });
  });
});

const drawing = (inner) =>
  line(`<w:r><w:drawing xmlns:d="d" xmlns:r="r"><d:inline>${inner}</d:inline></w:drawing></w:r>`);

test("SmartArt is read in the order that it shows", async () => {
  const point = (id, text) => `<pt modelId="${id}"><t><p><r><t>${text}</t></r></p></t></pt>`;
  const link = (from, to, order) => `<cxn srcId="${from}" destId="${to}" srcOrd="${order}"/>`;
  const points = `<pt modelId="0" type="doc"/>${point(1, "Pay")}${point(2, "Approve")}${point(3, "Within 3 days")}`;
  const data = `<dataModel><ptLst>${points}</ptLst><cxnLst>${link(0, 1, 1)}${link(0, 2, 0)}${link(2, 3, 0)}</cxnLst></dataModel>`;
  const body = paragraph("Steps:") + drawing('<d:relIds r:dm="data"/>') + paragraph("Done.");
  expect(await shown(body, { parts: { "data.xml": data } })).toEqual([
    "Steps:",
    "- Approve",
    "- Within 3 days",
    "- Pay",
    "Done.",
  ]);
});

test("a text box is read, and a chart is reported", async () => {
  const body = drawing(`<w:txbxContent>${paragraph("Keys cost 5.")}</w:txbxContent>`) + drawing('<d:chart r:id="c"/>');
  expect(await read("a.docx", docx(body))).toMatchObject({
    text: "Keys cost 5.",
    warnings: [{ code: "PART_NOT_READ", message: "Text inside charts is not read, and the file has 1." }],
  });
});

test("a table in a cell keeps its rows, and a row that starts late its columns", async () => {
  const inner = table([["Size", "Day", "Week"], ["Small", "", "200"], ["70"]]).replace(
    /<w:tr>(?!.*<w:tr>)/,
    '<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>',
  );
  const outer = table([
    ["Item", "Rates"],
    ["Van", "INNER"],
  ]).replace(paragraph("INNER"), inner);
  expect(await shown(outer)).toEqual([
    "Item | Rates",
    "Van",
    "Van | Size | Day | Week",
    "Van | Small |  | 200",
    "Van |  | 70",
  ]);
});
