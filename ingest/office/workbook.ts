import { corrupt } from "../content/refusals.js";
import { columnName, positionOf } from "../tables/addresses.js";
import { attributeOf, findAll, mainPartOf, type OfficeParts, pack, relationsOf } from "./archive.js";
import { type CellStyle, numberedStyles, readStyles } from "./cell-styles.js";
import { type StrikeRule, strikeRules } from "./conditional-strikes.js";
import { readSheetDrawing } from "./drawings.js";

export interface SheetEntry {
  name: string;
  hidden: boolean;
  /** Ranges such as "A2:A5". */
  merges: string[];
  /** The text in its text boxes and diagrams. */
  lines: string[];
  /** The kind of each part that is not read. */
  unread: string[];
  strikes: StrikeRule[];
  /** The ranges that the file itself calls tables, or filters as one. */
  tables: string[];
}

export interface PlainWorkbook {
  archive: Buffer;
  /** The sheet at position n has the id n + 1. */
  sheets: SheetEntry[];
  /** A cell's number format is its position here. */
  styles: CellStyle[];
  date1904: boolean;
}

const UNREAD_KINDS = new Map([
  ["ctrlProp", "form controls"],
  ["control", "ActiveX controls"],
  ["oleObject", "embedded objects"],
  ["package", "embedded objects"],
]);

/**
 * Rewrites a workbook as nothing but its cells, in the one spelling that exceljs reads. It fails on namespace
 * prefixes, on unusual part names and on many drawings and tables, and its merging takes quadratic time.
 */
export function plainWorkbook(parts: OfficeParts): PlainWorkbook {
  const main = mainPartOf(parts, "workbook");
  const relations = relationsOf(parts, main);
  const plain: OfficeParts = new Map();
  const related = (kind: string): string | undefined =>
    parts.get(relations.find(({ type }) => type === kind)?.path ?? "");
  const [styles, strings] = [readStyles(related("styles")), related("sharedStrings")];
  plain.set("xl/styles.xml", numberedStyles(styles));
  if (strings) plain.set("xl/sharedStrings.xml", plainXml(strings));
  const sheets = findAll(parts.get(main), "sheet").map((sheet, index): SheetEntry => {
    const path = relations.find(({ id }) => id === attributeOf(sheet, "id"))?.path ?? "";
    const source = parts.get(path);
    if (source === undefined && attributeOf(sheet, "id"))
      throw corrupt(`sheet ${index + 1} is missing from the archive.`);
    const xml = plainXml(source ?? "");
    plain.set(`xl/worksheets/sheet${index + 1}.xml`, `<worksheet>${plainCells(section(xml, "sheetData"))}</worksheet>`);
    const attached = source ? relationsOf(parts, path) : [];
    const drawings = attached
      .filter(({ type }) => type === "drawing")
      .map((each) => readSheetDrawing(parts, each.path));
    return {
      lines: drawings.flatMap(({ lines }) => lines),
      unread: [
        ...drawings.flatMap(({ unread }) => unread),
        ...attached.flatMap(({ type }) => UNREAD_KINDS.get(type) ?? []),
      ],
      strikes: strikeRules(xml, styles.conditional),
      tables: [
        ...attached.flatMap(({ type, path }) => (type === "table" ? findAll(parts.get(path), "table") : [])),
        ...findAll(/<autoFilter\b[^<>]*>/.exec(xml)?.[0], "autoFilter"),
      ].map(({ attribs }) => attribs.ref ?? ""),
      name: sheet.attribs.name ?? "",
      hidden: /hidden/i.test(sheet.attribs.state ?? ""),
      merges: findAll(section(xml, "mergeCells"), "mergeCell").map(({ attribs }) => attribs.ref ?? ""),
    };
  });
  const each = (write: (id: number) => string): string => sheets.map((_, index) => write(index + 1)).join("");
  const entries = each((id) => `<sheet name="s${id}" sheetId="${id}" r:id="r${id}"/>`);
  const links = each((id) => `<Relationship Id="r${id}" Target="worksheets/sheet${id}.xml"/>`);
  plain.set("xl/workbook.xml", `<workbook><workbookPr/><sheets>${entries}</sheets></workbook>`);
  plain.set("xl/_rels/workbook.xml.rels", `<Relationships>${links}</Relationships>`);
  const date1904 = /^(1|true)$/.test(findAll(parts.get(main), "workbookPr")[0]?.attribs.date1904 ?? "");
  return { archive: pack(plain), sheets, styles: styles.cells, date1904 };
}

/** exceljs takes a strike that is switched off for one that is on. */
function plainXml(xml: string): string {
  return xml.replace(/<(\/?)[\w.-]+:/g, "<$1").replace(/<strike\s+val=["'](?:0|false)["']\s*(?:\/>|><\/strike>)/g, "");
}

function section(xml: string, name: string): string {
  const end = xml.indexOf(`</${name}>`);
  return end < 0 ? "" : xml.slice(xml.indexOf(`<${name}`), end + name.length + 3);
}

/** Rows and cells may leave out their position, and a cell may hold an ISO date. A formula gives way to its result. */
function plainCells(xml: string): string {
  let row = 0;
  let column = 0;
  const values = xml
    .replace(/<f\b[^<>]*(?:\/>|>[^<]*<\/f>)\s*(?=<v\b[^<>/]*>[^<]|<is>)/g, "")
    // Only a formula that was computed has the type of its result, which may be an empty text.
    .replace(/( t="str"[^<>]*>)\s*<f\b[^<>]*(?:\/>|>[^<]*<\/f>)\s*(?=<v\b)/g, "$1");
  return values.replace(/<(row|c)(?=[\s/>])([^<>]*)>/g, (_, tag: string, attributes: string) => {
    const stated = /\sr=["'](\w+)/.exec(attributes)?.[1];
    if (tag === "row") [row, column] = [stated ? Number(stated) : row + 1, 0];
    else column = stated ? positionOf(stated).column : column + 1;
    const position = stated ? "" : ` r="${tag === "c" ? columnName(column) : ""}${row}"`;
    return `<${tag}${position}${attributes.replace(' t="d"', ' t="str"')}>`;
  });
}
