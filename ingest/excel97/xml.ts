import { type AnyNode, type Element, isTag, isText } from "domhandler";
import { textContent } from "domutils";
import type { CellValue, RichText } from "exceljs";
import type { Content } from "../content/model.js";
import { parseMarkup } from "../html/dom.js";
import { attributeOf, childOf, childrenOf, findAll, localName } from "../office/archive.js";
import { ANY_DATE, type CellStyle } from "../office/cell-styles.js";
import { UNKNOWN_FORMULA } from "../office/conditional-strikes.js";
import { COLUMNS_MAX, NOT_COMPUTED, rangeOf, serialOf, WorkbookBuilder } from "../office/workbook-builder.js";

const NAMED_FORMATS: Record<string, string> = {
  ...{ Fixed: "0.00", Standard: "#,##0.00", Percent: "0.00%", Currency: "#,##0.00", "Euro Currency": "€#,##0.00" },
  ...{ "General Number": "General", Scientific: "General", "Yes/No": "General", "True/False": "General" },
  ...{ "General Date": ANY_DATE, "Short Date": ANY_DATE, "Medium Date": ANY_DATE, "Long Date": ANY_DATE },
  ...{ "Short Time": "h:mm", "Medium Time": "h:mm", "Long Time": "h:mm:ss" },
};
const RUN_FONTS: Record<string, RichText["font"]> = {
  S: { strike: true },
  Sup: { vertAlign: "superscript" },
  Sub: { vertAlign: "subscript" },
};

function runsIn(node: AnyNode, font?: RichText["font"]): RichText[] {
  if (!isTag(node)) return isText(node) ? [{ text: node.data, font }] : [];
  const own = RUN_FONTS[localName(node.name)];
  return node.children.flatMap((child) => runsIn(child, own ? { ...font, ...own } : font));
}

function valueIn(data: Element): CellValue {
  const [type, text] = [attributeOf(data, "Type"), textContent(data)];
  if (type === "Number" && text.trim() && Number.isFinite(Number(text))) return Number(text);
  if (type === "Boolean") return text === "1";
  if (type === "DateTime") return serialOf(text) ?? text;
  return data.children.some(isTag) ? { richText: runsIn(data) } : text;
}

/** Excel 2003's XML, which many systems export. */
export function readExcelXml(xml: string): Content {
  const [workbook] = findAll(parseMarkup(xml, { xmlMode: true }), "Workbook");
  const styles = new Map<string | undefined, CellStyle>([[undefined, {}]]);
  for (const style of childrenOf(childOf(workbook, "Styles"), "Style")) {
    const [parent, font] = [styles.get(attributeOf(style, "Parent")), childOf(style, "Font")];
    const code = attributeOf(childOf(style, "NumberFormat"), "Format");
    styles.set(attributeOf(style, "ID"), {
      code: code ? (NAMED_FORMATS[code] ?? code) : parent?.code,
      font: attributeOf(font, "FontName"),
      isStruck: font ? attributeOf(font, "StrikeThrough") === "1" : parent?.isStruck,
    });
  }
  const builder = new WorkbookBuilder();
  const numberIn = (element: Element, name: string): number => Number(attributeOf(element, name)) || 0;
  for (const sheet of childrenOf(workbook, "Worksheet")) {
    const visibility = textContent(childOf(childOf(sheet, "WorksheetOptions"), "Visible") ?? []);
    const entry = builder.addSheet(attributeOf(sheet, "Name") ?? "", /Hidden/.test(visibility));
    const conditions = childrenOf(sheet, "ConditionalFormatting").flatMap((each) => findAll(each, "Format"));
    if (conditions.some((format) => /line-through:\s*(?!none)\w/.test(attributeOf(format, "Style") ?? ""))) {
      const areas = [{ top: 1, left: 1, bottom: Infinity, right: Infinity }];
      entry.strikes.push({
        areas,
        origin: { row: 1, column: 1 },
        formula: UNKNOWN_FORMULA,
        strikes: true,
        priority: 0,
      });
    }
    // By column, the last row that a merge from above covers.
    const covered: number[] = [];
    let row = 0;
    for (const line of childrenOf(childOf(sheet, "Table"), "Row")) {
      row = numberIn(line, "Index") || row + 1;
      let column = 0;
      for (const cell of childrenOf(line, "Cell")) {
        do column++;
        while ((covered[column] ?? 0) >= row);
        column = numberIn(cell, "Index") || column;
        const [data, across, down] = [
          childOf(cell, "Data"),
          numberIn(cell, "MergeAcross"),
          numberIn(cell, "MergeDown"),
        ];
        const style = styles.get(attributeOf(cell, "StyleID") ?? attributeOf(line, "StyleID")) ?? {};
        const isBareDate = attributeOf(data, "Type") === "DateTime" && !/[dyh]/i.test(style.code ?? "");
        if (data) builder.set({ row, column }, valueIn(data), isBareDate ? { ...style, code: ANY_DATE } : style);
        else if (attributeOf(cell, "Formula")) builder.set({ row, column }, NOT_COMPUTED, style);
        if (across || down) entry.merges.push(rangeOf({ row, column }, down + 1, across + 1));
        builder.hasComments ||= childOf(cell, "Comment") !== undefined;
        for (let at = column; down > 0 && at <= Math.min(column + across, COLUMNS_MAX); at++) covered[at] = row + down;
        column += across;
      }
      row += numberIn(line, "Span");
    }
  }
  const property = (name: string): string => textContent(childOf(childOf(workbook, "DocumentProperties"), name) ?? []);
  return { author: property("Author"), modified: property("LastSaved"), ...builder.read() };
}
