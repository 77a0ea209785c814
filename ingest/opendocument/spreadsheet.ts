import { parseA1Range } from "@borgar/fx";
import { type AnyNode, type Element, isTag, isText } from "domhandler";
import type { CellValue, RichText } from "exceljs";
import { getOrInsert } from "../../contracts/values/collections.js";
import { type Content, linesOf } from "../content/model.js";
import { htmlToBlocks } from "../html/blocks.js";
import { childOf, childrenOf, findAll } from "../office/archive.js";
import type { CellStyle } from "../office/cell-styles.js";
import { comparisonOf, type StrikeRule, UNKNOWN_FORMULA } from "../office/conditional-strikes.js";
import { areaOf } from "../office/formulas.js";
import type { SheetEntry } from "../office/workbook.js";
import { COLUMNS_MAX, NOT_COMPUTED, rangeOf, serialOf, WorkbookBuilder } from "../office/workbook-builder.js";
import { positionOf } from "../tables/addresses.js";
import { lookWith, type Styles, type TextLook } from "./styles.js";
import { countIn, linesOfTable, type OpenDocument, TextReader } from "./text.js";

/** The ranges in a list such as `Fees.A2:Fees.C9 'Old fees'.E2`, without their sheets. */
function rangesIn(addresses = ""): string[] {
  return addresses
    .replace(/\$?('([^']|'')*'|[^\s:.']*)\./g, "")
    .replaceAll("$", "")
    .split(" ")
    .filter(Boolean);
}

/** Writes references and argument lists as Excel does. */
function excelFormula(formula: string): string {
  return formula.replace(/"[^"]*"|\[[^\]]*\]|;/g, (part) => {
    if (!part.startsWith("[")) return part === ";" ? "," : part;
    return part
      .slice(1, -1)
      .replace(/^\./, "")
      .replace(":.", ":")
      .replace(/^\$(.+)\./, "$1!");
  });
}

function formulaOf(condition: string, cell: string): string {
  const [, kind, inner = ""] = /^([a-z-]+)\((.*)\)$/s.exec(excelFormula(condition)) ?? [];
  const [first = "", second] = inner.split(",");
  if (kind === "formula-is") return inner;
  if (kind === "contains-text") return `SEARCH(${inner},${cell})`;
  if (kind === "between" || kind === "not-between") return comparisonOf(cell, kind.replace("-b", "B"), first, second);
  return /^[<>=!]/.test(condition) ? cell + excelFormula(condition).replace(/^!=/, "<>") : UNKNOWN_FORMULA;
}

function strikeRulesOf(table: Element, styles: Styles): StrikeRule[] {
  const rules = childrenOf(childOf(table, "conditional-formats"), "conditional-format").flatMap((format) => {
    const ranges = rangesIn(format.attribs["calcext:target-range-address"]);
    const areas = ranges.flatMap((range) => parseA1Range(range) ?? []).map((range) => areaOf(range));
    return childrenOf(format, "condition").map(({ attribs }, priority) => {
      const [cell = "A1"] = rangesIn(attribs["calcext:base-cell-address"]);
      const strikes = Boolean(lookWith({}, styles.of("table-cell", attribs["calcext:apply-style-name"])).isStruck);
      return {
        areas,
        origin: positionOf(cell),
        formula: formulaOf(attribs["calcext:value"] ?? "", cell),
        strikes,
        priority,
      };
    });
  });
  return rules.some(({ strikes }) => strikes) ? rules : [];
}

function runsIn(node: AnyNode, styles: Styles, look: TextLook): RichText[] {
  if (isText(node)) {
    const vertAlign = look.script && (look.script === "raised" ? "superscript" : "subscript");
    return look.isHidden ? [] : [{ text: node.data, font: { name: look.font, strike: look.isStruck, vertAlign } }];
  }
  if (!isTag(node) || !node.name.startsWith("text:")) return [];
  if (/:(s|tab|line-break)$/.test(node.name)) return [{ text: " " }];
  const own = node.name === "text:span" ? lookWith(look, styles.of("text", node.attribs["text:style-name"])) : look;
  return node.children.flatMap((child) => runsIn(child, styles, own));
}

/** PT09H30M00S is 09:30:00. */
function timeOf(duration = ""): string {
  return duration.replace(/^PT(\d+)H(\d\d)M([\d.]+)S$/, "$1:$2:$3");
}

export function readSpreadsheet(body: Element, file: OpenDocument): Content {
  const { styles } = file;
  const builder = new WorkbookBuilder();
  const reader = new TextReader(file);
  const known = new Map<string, CellStyle>();

  /** The file holds each cell as it is shown. A number keeps its value too, for the conditional formats. */
  function cellOf(cell: Element, styleName: string | undefined): [CellValue, CellStyle] | undefined {
    const { attribs } = cell;
    const settings = styles.of("table-cell", styleName);
    const look = lookWith({}, settings);
    const styled = (value: CellValue, code?: string): [CellValue, CellStyle] => [
      value,
      getOrInsert(known, `${styleName} ${code}`, () => ({ code, font: look.font, isStruck: look.isStruck })),
    ];
    const paragraphs = childrenOf(cell, "p");
    const richText = paragraphs.flatMap((each, index) => [
      ...(index > 0 ? [{ text: "\n" }] : []),
      ...runsIn(each, styles, look),
    ]);
    // A library may write a cell's value alone.
    const stored = attribs["office:string-value"] ?? timeOf(attribs["office:time-value"]);
    const shown = paragraphs.length > 0 ? richText.map(({ text }) => text).join("") : stored;
    const dataStyle = settings["style:data-style-name"];
    const day = attribs["office:date-value"] && serialOf(attribs["office:date-value"]);
    if (day) return styled(day, styles.dateCode(dataStyle));
    const number = Number(attribs["office:value"] ?? Number.NaN);
    if (attribs["office:boolean-value"]) return styled(attribs["office:boolean-value"] === "true");
    if (Number.isFinite(number) && attribs["calcext:value-type"] !== "error") {
      const isPlain = paragraphs.length === 0 || /\dE[+-]\d|^#+$/.test(shown) || shown === String(number);
      return styled(
        number,
        isPlain
          ? undefined
          : Array(2)
              .fill(`"${shown.replaceAll('"', "″")}"`)
              .join(";"),
      );
    }
    if (!shown)
      return attribs["table:formula"] && paragraphs.length === 0 && !attribs["office:value-type"]
        ? styled(NOT_COMPUTED)
        : undefined;
    return styled(paragraphs.some((each) => childOf(each, "span")) ? { richText } : shown);
  }

  function readDrawn(holder: Element | undefined, sheet: SheetEntry): void {
    for (const child of holder?.children.filter(isTag).filter(({ name }) => !name.startsWith("text:")) ?? [])
      sheet.lines.push(...htmlToBlocks({ children: reader.render(child, {}) }).flatMap(linesOf));
    sheet.unread.push(...reader.unread.splice(0));
  }

  const filtered = findAll(childOf(body, "database-ranges"), "database-range").map(
    ({ attribs }) => attribs["table:target-range-address"] ?? "",
  );
  for (const table of childrenOf(body, "table")) {
    const name = table.attribs["table:name"] ?? "";
    const sheet = builder.addSheet(
      name,
      styles.of("table", table.attribs["table:style-name"])["table:display"] === "false",
    );
    sheet.strikes = strikeRulesOf(table, styles);
    sheet.tables = filtered.filter((range) => range.replaceAll("'", "").startsWith(`${name}.`)).flatMap(rangesIn);
    const columnStyles: Array<string | undefined> = [];
    for (const column of linesOfTable(table, "column")) {
      const end = Math.min(columnStyles.length + countIn(column, "columns-repeated"), COLUMNS_MAX);
      while (columnStyles.length < end) columnStyles.push(column.attribs["table:default-cell-style-name"]);
    }
    readDrawn(childOf(table, "shapes"), sheet);
    let row = 1;
    for (const line of linesOfTable(table, "row")) {
      const height = countIn(line, "rows-repeated");
      let column = 1;
      for (const cell of line.children.filter(isTag)) {
        const width = countIn(cell, "columns-repeated");
        const stated = cell.attribs["table:style-name"] ?? line.attribs["table:default-cell-style-name"];
        const isFilled = cell.name === "table:table-cell" && cellOf(cell, stated) !== undefined;
        if (isFilled) reader.countRepeats(width * height - 1);
        for (let across = 0; isFilled && across < width; across++) {
          const [value, style = {}] = cellOf(cell, stated ?? columnStyles[column + across - 1]) ?? [];
          for (let down = 0; down < height; down++)
            builder.set({ row: row + down, column: column + across }, value, style);
        }
        const [rows, columns] = [countIn(cell, "rows-spanned"), countIn(cell, "columns-spanned")];
        if (rows * columns > 1) sheet.merges.push(rangeOf({ row, column }, rows, columns));
        readDrawn(cell, sheet);
        column += width;
      }
      row += height;
    }
  }
  builder.hasComments = reader.hasComments;
  return builder.read();
}
