import { createRequire } from "node:module";
import type { CellObject } from "@e965/xlsx";
import type { CellValue } from "exceljs";
import { getOrInsert } from "../../contracts/values/collections.js";
import type { Content } from "../content/model.js";
import { corrupt } from "../content/refusals.js";
import type { CellStyle } from "../office/cell-styles.js";
import { openCompound, summaryOf } from "../office/compound.js";
import { NOT_COMPUTED, WorkbookBuilder } from "../office/workbook-builder.js";
import { keyOf, looksOf } from "./looks.js";

// Only its CommonJS build comes with the code pages that Excel 95 needs.
const SheetJS: typeof import("@e965/xlsx") = createRequire(import.meta.url)("@e965/xlsx");

const PLAIN: CellStyle = {};

function storedValue({ t: type, v: value, w: shown }: CellObject): CellValue {
  return type === "e" ? (shown ?? "#N/A") : value;
}

export function readExcel97(bytes: Buffer): Content {
  const streams = openCompound(bytes);
  const stream = streams("Workbook") ?? streams("Book");
  if (!stream) throw corrupt("it holds no workbook.");
  const { sheets: looks, isBiff8, isComputed } = looksOf(stream);
  const options = { dense: true, cellFormula: false, cellHTML: false, cellNF: !isBiff8 };
  const { SheetNames, Sheets, Workbook } = SheetJS.read(bytes, { type: "buffer", ...options });
  const builder = new WorkbookBuilder();
  const coded = new Map<string, CellStyle>();
  SheetNames.forEach((name, index) => {
    const { cells, lines = [], unread = [], strikes = [], hasComments = false } = looks[index] ?? {};
    const merges = (Sheets[name]?.["!merges"] ?? []).map((range) => SheetJS.utils.encode_range(range));
    const entry = builder.addSheet(name, Boolean(Workbook?.Sheets?.[index]?.Hidden));
    Object.assign(entry, { lines, unread, merges, strikes: strikes.some((rule) => rule.strikes) ? strikes : [] });
    builder.hasComments ||= hasComments;
    const rows: CellObject[][] = Sheets[name]?.["!type"] === "chart" ? [] : (Sheets[name]?.["!data"] ?? []);
    rows.forEach((row, top) => {
      row.forEach((cell, left) => {
        if (cell?.v === undefined) return;
        const { style = PLAIN, richText, isEmptyFormula } = cells?.get(keyOf(top, left)) ?? {};
        // An older file's own number formats are in its code page, so they are taken from the library.
        const code = style.code ?? String(cell.z ?? "");
        const whole = isBiff8
          ? style
          : getOrInsert(coded, `${code} ${style.font} ${style.isStruck}`, () => ({ ...style, code }));
        const value = isEmptyFormula && !isComputed ? NOT_COMPUTED : richText ? { richText } : storedValue(cell);
        builder.set({ row: top + 1, column: left + 1 }, value, whole);
      });
    });
  });
  return { ...summaryOf(streams), ...builder.read(Workbook?.WBProps?.date1904) };
}
