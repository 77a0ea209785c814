import type { RichText } from "exceljs";
import { corrupt, encrypted } from "../content/refusals.js";
import { PICTURES } from "../content/unread.js";
import { type CellStyle, formatCodeOf } from "../office/cell-styles.js";
import type { Area } from "../office/formulas.js";
import type { SheetEntry } from "../office/workbook.js";
import { cleanText } from "../text/clean.js";
import { areasIn, strikeRuleIn } from "./conditions.js";
import { Cursor, recordsIn, type StoredRecord, type StoredText } from "./records.js";

const RECORD = {
  start: 0x809,
  end: 0x0a,
  password: 0x2f,
  font: 0x31,
  numberFormat: 0x41e,
  style: 0xe0,
  sheet: 0x85,
  sharedTexts: 0xfc,
  sharedText: 0xfd,
  numbers: 0xbd,
  formula: 0x06,
  object: 0x5d,
  objectText: 0x1b6,
  conditions: 0x1b0,
  condition: 0x1b1,
};
/** Each begins with its row, its column and its style. Some programs give a formula an older type, 0x206 or 0x406. */
const CELLS = [RECORD.formula, 0x206, 0x406, 0x203, 0x204, 0x205, 0x27e, 0xd6, RECORD.sharedText];
const [BIFF8, COMMENT, EMPTY_RESULT] = [0x600, 0x19, 3];
const OBJECT_KINDS = new Map([
  [5, "charts"],
  [8, PICTURES],
  ...[7, 11, 12, 18].map((kind): [number, string] => [kind, "form controls"]),
]);

export interface SheetLooks extends Pick<SheetEntry, "lines" | "unread" | "strikes"> {
  /** By `keyOf`. */
  cells: Map<number, { style?: CellStyle; richText?: RichText[]; isEmptyFormula?: boolean }>;
  hasComments: boolean;
}

/** Both count from 0. */
export function keyOf(row: number, column: number): number {
  return row * 256 + column;
}

/** What the library that reads the values does not give: strikes, raised text, and what is drawn over each sheet. */
export function looksOf(stream: Buffer): {
  sheets: Array<SheetLooks | undefined>;
  isBiff8: boolean;
  isComputed: boolean;
} {
  const isBiff8 = stream.readUInt16LE(4) === BIFF8;
  const fonts: Array<RichText["font"]> = [];
  const codes = new Map<number, string>();
  const styles: CellStyle[] = [];
  const texts: Array<RichText[] | undefined> = [];
  const offsets: number[] = [];
  const sheets = new Map<number, SheetLooks>();
  // The fifth font's number is never used.
  const fontAt = (index: number): RichText["font"] => fonts[index > 4 ? index - 1 : index];
  const richTextOf = ({ text, runs }: StoredText): RichText[] => [
    { text: text.slice(0, runs[0]?.from) },
    ...runs.map(({ from, font }, index) => ({ text: text.slice(from, runs[index + 1]?.from), font: fontAt(font) })),
  ];

  function readGlobal({ type, body, more }: StoredRecord): void {
    if (type === RECORD.password) throw encrypted();
    if (type === RECORD.sheet) offsets.push(body.readUInt32LE());
    else if (type === RECORD.font) {
      const name = isBiff8 ? new Cursor([body], 14).text(1).text : body.toString("latin1", 15);
      const vertAlign = ([undefined, "superscript", "subscript"] as const)[body.readUInt16LE(8)];
      fonts.push({ name, strike: Boolean(body.readUInt8(2) & 8), vertAlign });
    } else if (type === RECORD.numberFormat && isBiff8)
      codes.set(body.readUInt16LE(), new Cursor([body], 2).text(2).text);
    else if (type === RECORD.style) {
      const [font, id] = [fontAt(body.readUInt16LE()), body.readUInt16LE(2)];
      styles.push({ code: formatCodeOf(id, codes.get(id)), font: font?.name, isStruck: font?.strike });
    } else if (type === RECORD.sharedTexts) {
      for (const cursor = new Cursor([body, ...more], 8); !cursor.isAtEnd && texts.length < body.readUInt32LE(4); ) {
        const text = cursor.text(2);
        texts.push(text.runs.length > 0 ? richTextOf(text) : undefined);
      }
    }
  }

  let areas: Area[] = [];
  let objectKind = 0;
  // A library that computes nothing gives every formula the empty text as its result.
  let isComputed = false;
  function readOfSheet({ type, body, more }: StoredRecord, sheet: SheetLooks): void {
    const word = (at: number): number => body.readUInt16LE(at);
    if (CELLS.includes(type)) {
      const richText = type === RECORD.sharedText ? texts[body.readUInt32LE(6)] : undefined;
      const isEmptyFormula = type === RECORD.formula && body[6] === EMPTY_RESULT && word(12) === 0xffff;
      isComputed ||= type === RECORD.formula && !isEmptyFormula;
      sheet.cells.set(keyOf(word(0), word(2)), { style: styles[word(4)], richText, isEmptyFormula });
    } else if (type === RECORD.numbers) {
      for (let index = 0; 10 + index * 6 < body.length; index++)
        sheet.cells.set(keyOf(word(0), word(2) + index), { style: styles[word(4 + index * 6)] });
    } else if (type === RECORD.object) {
      objectKind = word(4);
      sheet.hasComments ||= objectKind === COMMENT;
      if (OBJECT_KINDS.has(objectKind)) sheet.unread.push(OBJECT_KINDS.get(objectKind) ?? "");
    } else if (type === RECORD.objectText && word(10) > 0 && objectKind !== COMMENT && !OBJECT_KINDS.has(objectKind)) {
      const cursor = new Cursor(more);
      const text = cursor.characters(word(10), cursor.number(1));
      const runs = Array.from({ length: word(12) >> 3 }, () => ({
        from: cursor.number(2),
        font: cursor.number(6) % 65_536,
      }));
      const shown = richTextOf({ text, runs }).map((run) => (run.font?.strike ? "" : run.text));
      sheet.lines.push(
        ...shown
          .join("")
          .split("\n")
          .flatMap((line) => cleanText(line) || []),
      );
    } else if (type === RECORD.conditions) areas = areasIn(body);
    else if (type === RECORD.condition) sheet.strikes.push(strikeRuleIn(body, areas, sheet.strikes.length));
  }

  let [depth, sheet]: [number, SheetLooks?] = [0];
  for (const record of recordsIn(stream)) {
    if (record.type === RECORD.start && depth++ === 0 && record.offset > 0) {
      const isChart = record.body.readUInt16LE(2) === 0x20;
      sheet = { cells: new Map(), lines: [], unread: isChart ? ["charts"] : [], strikes: [], hasComments: false };
      sheets.set(record.offset, sheet);
    } else if (record.type === RECORD.end) depth--;
    // A chart's own records lie deeper.
    else if (depth === 1 && sheet) readOfSheet(record, sheet);
    else if (depth === 1) readGlobal(record);
  }
  if (depth > 0) throw corrupt("its last sheet is cut short.");
  // Some programs write no true offsets.
  return {
    sheets: offsets.map((offset, index) => sheets.get(offset) ?? [...sheets.values()][index]),
    isBiff8,
    isComputed,
  };
}
