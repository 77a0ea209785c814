import { isMoney, measureOf, type Quantity, quantitiesIn, sizeOf, unitAt } from "../../../language/quantities.js";
import { isLone, rangesOf, reaches, type ValueRange } from "../../../language/ranges.js";
import { plain } from "../../../language/script.js";
import type { TreeNode } from "../../tree/tree.js";
import type { QuestionCondition } from "../plan/conditions.js";
import { firstOf, isNamedBy, nameRangesIn } from "../plan/names.js";
import { isFigure } from "../plan/wants.js";
import { cellsOf } from "./passages.js";

/** A range that a text gives, set against a value that the question gives. */
export interface Band {
  condition: QuestionCondition;
  /** The range, as the `plain` text words it. */
  written: string;
  holds: boolean;
}

const HEADER_SCALES: Array<[RegExp, number]> = [
  [/亿/, 1e8],
  [/万/, 1e4],
  [/\bmillions?\b/, 1e6],
  [/千元|'000|\bthousands?\b/, 1e3],
];
const OUT_OF_SCALE = 100;
const SCALED = /[万亿]+$/;

function areAlike(first: Quantity, second: Quantity): boolean {
  return !first.unit || !second.unit || measureOf(first.unit) === measureOf(second.unit);
}

/** A column says its unit once: 金额（万元）, "Weight (kg)", "Years of service". */
function unitOfHeader(header: string): { unit?: string; scale: number } {
  const scale = HEADER_SCALES.find(([pattern]) => pattern.test(header))?.[1] ?? 1;
  const sign = quantitiesIn(`${/[¥$£€]/.exec(header)?.[0] ?? ""}1`)[0]?.unit;
  const [counted] = /天数|年限|人数|[工司]龄/.exec(header) ?? [];
  const implied = counted && { 天: "day", 人: "person" }[counted.charAt(0)];
  const starts = [...header.matchAll(/\([万亿千]?|^(?=[a-z])| in /g)].map(({ 0: lead, index }) => index + lead.length);
  return {
    scale,
    unit: sign ?? starts.map((at) => unitAt(header, at)?.unit).find(Boolean) ?? implied ?? (counted && "year"),
  };
}

function amountBands(condition: QuestionCondition, asked: Quantity, text: string, header: string | undefined): Band[] {
  const column = unitOfHeader(header ?? "");
  return rangesOf(text, quantitiesIn(text).filter(isFigure), areAlike).flatMap((range: ValueRange<Quantity>) => {
    const [low, high] = [range.low?.at, range.high?.at];
    const unit = high?.unit ?? low?.unit ?? column.unit;
    const isComparable =
      unit && asked.unit ? measureOf(unit) === measureOf(asked.unit) : header !== undefined || isMoney(unit) || !unit;
    if (isLone(range) || !isComparable) return [];
    const size = (end: Quantity): [number, number] => {
      // 5-10万元 says its scale once too.
      const shared = end === low && !end.unit && !SCALED.test(end.number) && SCALED.exec(high?.number ?? "")?.[0];
      const scale =
        shared && end.value * (shared === "万" ? 1e4 : 1e8) <= (high as Quantity).value
          ? shared === "万"
            ? 1e4
            : 1e8
          : 1;
      const value = sizeOf(
        end.value * scale * (end.unit || SCALED.test(end.number) ? 1 : column.scale),
        end.unit ?? unit ?? asked.unit,
      );
      return [value, value];
    };
    const value = sizeOf(asked.value, asked.unit ?? unit);
    // Twelve years of service are not what "sick for over two days" speaks of.
    const [bound] = size((high ?? low) as Quantity);
    if (header === undefined && unit !== asked.unit && value > OUT_OF_SCALE * bound) return [];
    return { condition, written: text.slice(range.start, range.end), holds: reaches(range, [value, value], size) };
  });
}

/** The ranges of a `plain` text that a condition could fall in. A table's cell is given with its `header`. */
function bandsIn(condition: QuestionCondition, text: string, header?: string): Band[] {
  if (condition.kind === "amount") return amountBands(condition, condition.amount, text, header);
  if (condition.kind !== "name") return [];
  return nameRangesIn(text)
    .filter((range) => !isLone(range) && firstOf(range).family === condition.name.family)
    .map((range) => ({
      condition,
      written: text.slice(range.start, range.end),
      holds: isNamedBy(condition.name, range),
    }));
}

/** Those of a row's cells and of its header's, or else of the node's `plain` words. */
export function bandsOf(conditions: readonly QuestionCondition[], node: TreeNode, body: string): Band[] {
  if (node.kind !== "row" || !node.parent) return conditions.flatMap((condition) => bandsIn(condition, body));
  const names = cellsOf(node.parent).map(plain);
  const cells = cellsOf(node).map(plain);
  const bandsAt = (text: string, header: string): Band[] => {
    const bands = conditions.flatMap((condition) => bandsIn(condition, text, header));
    // Of several numbers, the one with a unit is the one that was meant.
    const counted = bands.filter(({ condition }) => condition.kind !== "amount" || condition.amount.unit);
    return counted.length > 0 ? counted : bands;
  };
  const rows = node.parent.children;
  const place = cells.some((cell) => /以[上下内]/.test(cell)) ? rows.indexOf(node) : -1;
  const neighbours =
    place < 0 ? [] : [rows[place - 1], rows[place + 1]].flatMap((row) => (row ? [cellsOf(row).map(plain)] : []));
  const claimsEdge = ({ holds, written }: Band): boolean => holds && written.includes("(含");
  // 1万元以下 takes in its edge, unless the next row says 1万元（含）.
  const ownBands = (cell: string, at: number): Band[] => {
    const isClaimed = neighbours.some((row) => bandsAt(row[at] ?? "", names[at] ?? "").some(claimsEdge));
    return bandsAt(cell, names[at] ?? "").map((band) =>
      isClaimed && !claimsEdge(band) ? { ...band, holds: false } : band,
    );
  };
  return [...cells.flatMap(ownBands), ...names.flatMap((name) => bandsAt(name, ""))];
}

/** True when every value that has ranges here falls in one, false when one falls in none. */
export function liesIn(bands: readonly Band[]): boolean | undefined {
  if (bands.length === 0) return undefined;
  return bands.every(({ condition }) => bands.some((band) => band.condition === condition && band.holds));
}
