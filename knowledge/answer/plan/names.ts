import { chineseNumber } from "../../../language/numerals.js";
import { unitAt } from "../../../language/quantities.js";
import { type Extent, rangesOf, reaches, type ValueRange } from "../../../language/ranges.js";
import { STOP_WORDS } from "../../terms/terms.js";

/** A number that names one of a family and counts nothing: a year, a version, a model, a grade. */
export interface Name extends Extent {
  /** "year", "version", or the letters or word that go with the number, such as "kq" and "severity". */
  family: string;
  /** All that it stands for. Version 3.2 stands for 3.2.9 too. */
  span: readonly [number, number];
  /** X200S is not X200. */
  suffix: string;
  /** A word and a number may stand together by chance, as in "claim 300". */
  isCertain: boolean;
}

const YEAR = /(?<![\d.,¥$£€〔[]|[a-z]-?)(?:fy ?)?((?:19|20)\d\d)(?![\d]|[.,]\d{3})(?:年度?)?/g;
const CODE =
  /(?<![a-z\d.,¥$£€])(?:([a-z]{1,14})([-_ ]?)|(版本))?(\d{1,12}(?:\.(?:\d{1,6}|x\b)){0,3})([a-z]{0,3})(?![a-z\d]|[,:]\d)/g;
const RANK = /([一二三四五六七八九十]{1,2}|\d{1,2})(级|类|档|等|号线|号楼|号门)/g;
const VERSION_WORD = /^(?:v|ver|version|release|firmware|版本)$/;
const NO_FAMILY =
  /^(?:sections?|sec|articles?|clauses?|paragraphs?|steps?|rmb|cny|usd|aud|cad|hkd|nzd|sgd|gbp|eur|fy|over|under|up|about|within|after|before|than|least|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july|august|september|october|november|december)$/;
const VERSION_PARTS = 4;
const PART_MAX = 9999;

function versionSpan(written: string): [number, number] {
  const parts = written.split(".").filter((part) => part !== "x");
  const filled = (rest: number): number =>
    Array.from({ length: VERSION_PARTS }, (_, at) => Number(parts[at] ?? rest)).reduce(
      (sum, part) => sum * (PART_MAX + 1) + part,
    );
  return [filled(0), filled(PART_MAX)];
}

export function exactly(family: string, value: number, start: number, end: number, isCertain = true): Name {
  return { family, span: [value, value], suffix: "", start, end, isCertain };
}

function yearsIn(text: string): Name[] {
  return [...text.matchAll(YEAR)].flatMap(({ 0: whole, 1: year, index }) => {
    const unit = unitAt(text, index + whole.length)?.unit;
    const counts = unit !== undefined && !whole.includes("年");
    return counts ? [] : exactly("year", Number(year), index, index + whole.length);
  });
}

function codesIn(text: string): Name[] {
  return [...text.matchAll(CODE)].flatMap((match): Name | [] => {
    const { 0: whole, 1: letters, 2: joint, 3: chinese, 4: number = "", 5: suffix = "", index } = match;
    const [word, end] = [letters ?? chinese ?? "", index + whole.length];
    const isLoose = joint === " " || word === "";
    const counts = unitAt(text, end - suffix.length) !== undefined || /^[万亿]/.test(text.charAt(end));
    if (NO_FAMILY.test(word) && !number.includes(".")) return [];
    const isVersion = VERSION_WORD.test(word) || text[end] === "版" || /\..*\.|x/.test(number);
    if (!isVersion && isLoose && (counts || suffix !== "")) return [];
    if (isVersion || (number.includes(".") && !NO_FAMILY.test(word))) {
      const start = VERSION_WORD.test(word) ? index : end - suffix.length - number.length;
      return { family: "version", span: versionSpan(number), suffix, start, end, isCertain: isVersion };
    }
    if (!word || NO_FAMILY.test(word) || (isLoose && (STOP_WORDS.has(word) || /^(19|20)\d\d$/.test(number)))) return [];
    return { ...exactly(word, Number(number), index, end, !isLoose), suffix };
  });
}

/** The names in a `plain` text, in order. */
export function namesIn(text: string): Name[] {
  const ranks = [...text.matchAll(RANK)].map(({ 0: whole, 1: number = "", 2: family = "", index }) =>
    exactly(family, chineseNumber(number), index, index + whole.length, false),
  );
  return [...yearsIn(text), ...codesIn(text), ...ranks].sort((left, right) => left.start - right.start);
}

/** With the words around them read too: P6-P8, "2025 onwards", 3.2及以上. */
export function nameRangesIn(text: string): ValueRange<Name>[] {
  const names = namesIn(text).flatMap((name) => {
    // "P6-8" and "2026/27" say the family once.
    const [tail, short] = /^(?: ?[-~至到/] ?| to )(\d{1,2})(?![-/.\d])/.exec(text.slice(name.end, name.end + 8)) ?? [];
    const value = Number(short) + (name.family === "year" ? name.span[0] - (name.span[0] % 100) : 0);
    const isShort = tail && name.family !== "version" && value > name.span[0];
    return isShort ? { ...name, span: [name.span[0], value] as const, end: name.end + tail.length } : name;
  });
  return rangesOf(text, names, (first, second) => first.family === second.family);
}

export function firstOf({ low, high }: ValueRange<Name>): Name {
  return (low ?? high)?.at as Name;
}

export function isNamedBy(asked: Name, range: ValueRange<Name>): boolean {
  const { family, suffix } = firstOf(range);
  return family === asked.family && suffix === asked.suffix && reaches(range, asked.span, ({ span }) => span);
}
