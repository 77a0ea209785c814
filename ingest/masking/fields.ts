import type { MaskingSpan } from "../../contracts/knowledge/masking.js";
import { simplified } from "../../language/script.js";
import { fold } from "./fold.js";

const FIELD_LENGTH_MAX = 120;
const SAMPLE_ROWS = 8;
const REMARK = String.raw`[(\[【][^()\[\]【】\d]{1,40}[)\]】]`;
const NUMBER_WORD = String.raw`号码?|编号|(?:no|number)\b\.?`;
const TRIMMINGS = new RegExp(String.raw`${REMARK}|[\s_*:#.-]`, "g");
/** After a label: what may lead to its value, and whether that says for sure that a value follows. */
const LINK = new RegExp(
  String.raw`(?:[ _*#-]|${REMARK}|${NUMBER_WORD}){0,8}([:=|]|就?是|为|(?<= )(?:is|was)\b:?)?[ *]{0,8}`,
  "iy",
);
/** To the end of the sentence, or to the next field on the line. */
const VALUE =
  /[^;。|\t]+?(?= ?(?:[;。|\t]|\.(?: |$)|$)|,\s?\p{L}[\p{L} ]{0,24}:| \p{Script=Han}{2,8}:| {2}\S{1,24}:)/uy;
const CODE = /(?=[A-Za-z/-]{0,12}\d)[A-Za-z\d]+(?:[./-][A-Za-z\d]*\d[A-Za-z\d]*){0,8}/y;

/** A team's label may have any character, and not only those that `fold` knows. Offsets must hold. */
function inOneScript(folded: string): string {
  const text = simplified(folded);
  return text.length === folded.length ? text : folded;
}

/** One spelling for a field's name, whatever its case, width, colon or remark. */
export function fieldKey(text: string): string {
  return text.length > FIELD_LENGTH_MAX ? "" : inOneScript(fold(text)).toLowerCase().replace(TRIMMINGS, "");
}

function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

/** Finds the values that these labels introduce in a folded line. With no colon, that is a code, unless `isLoose`. */
export function labelledValues(labels: readonly string[], isLoose: boolean): (text: string) => MaskingSpan[] {
  const words = labels
    .toSorted((left, right) => right.length - left.length)
    .map((label) =>
      inOneScript(fold(label))
        .replace(/[ :]+$/, "")
        .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
        .replace(/[\s_-]+/g, "[ _-]?"),
    );
  const pattern = new RegExp(
    words.map((word) => word.replace(/^(?=[a-z])/i, "(?<![a-z[])").replace(/(?<=[a-z])$/i, "(?![a-z])")).join("|"),
    "gi",
  );
  return (text) => {
    const spans: MaskingSpan[] = [];
    for (const { 0: label, index } of inOneScript(text).matchAll(pattern)) {
      if (index < (spans.at(-1)?.end ?? 0)) continue;
      LINK.lastIndex = index + label.length;
      const [link = "", sign] = LINK.exec(text) ?? [];
      const start = index + label.length + link.length;
      const end = endOf(isLoose || /[:=|]/.test(sign ?? "") ? VALUE : CODE, text, start);
      if (end > start) spans.push({ start, end });
    }
    return spans;
  };
}

/**
 * For each cell, the labels among `keys` whose value it is. A form has the value beside its label, and a list under it.
 * Where a table may be either, both are taken.
 */
export function fieldsOfCells(
  rows: string[][],
  keys: ReadonlySet<string>,
  isOtherLabel: (cell: string) => boolean,
): (row: number, column: number) => string[] {
  const beside = new Map<string, string>();
  const heads = new Map<number, Map<string, number>>();
  const hasDigit = (cell = ""): boolean => /\p{Nd}/u.test(cell);
  const widthOf = (cells: string[]): number => new Set(cells.filter(Boolean)).size;
  const first = rows.findIndex((cells) => widthOf(cells) > 1);
  for (const [at, cells] of keys.size > 0 ? rows.entries() : []) {
    for (const [column, cell] of cells.entries()) {
      const key = fieldKey(cell);
      if (!keys.has(key)) continue;
      const next = cells.findIndex((other, place) => place > column && other !== "" && other !== cell);
      const right = cells[next];
      const below = rows.slice(at + 1, at + 1 + SAMPLE_ROWS).flatMap((row) => row[column] || []);
      const isList = below.filter(hasDigit).length > below.length / 2;
      const isTop = at <= first || first < 0;
      const isHeader = isList || (isTop && widthOf(cells) % 2 === 1);
      const isSurelyBeside = right !== undefined && ((hasDigit(right) && !isList) || /[:：]\s*$/.test(cell));
      const isBeside =
        right !== undefined &&
        !keys.has(fieldKey(right)) &&
        (isSurelyBeside || hasDigit(right) || !(isHeader || isOtherLabel(right)));
      if (isBeside) beside.set(`${at} ${next}`, key);
      if (isTop ? !(isBeside && isSurelyBeside) : !isBeside && (column > 0 || isList || right !== undefined))
        heads.set(column, new Map([[key, at], ...(heads.get(column) ?? [])]));
      else if (hasDigit(rows[at + 1]?.[column])) beside.set(`${at + 1} ${column}`, key);
    }
  }
  return (row, column) => {
    if (keys.size === 0 || keys.has(fieldKey(rows[row]?.[column] ?? ""))) return [];
    const above = [...(heads.get(column) ?? [])].flatMap(([key, at]) => (at < row ? key : []));
    return [...above, beside.get(`${row} ${column}`) ?? []].flat();
  };
}
