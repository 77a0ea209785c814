import { chineseNumber, DIGIT, NUMERAL } from "../../../language/numerals.js";
import { MONTH_NAMES } from "../../text/months.js";
import { daysInMonth, formatDay } from "./calendar.js";

/**
 * Every written date becomes one token, so that no rule has to know how dates are spelt:
 * {2024-03-01}, a month {2024-03}, a day with no year {-03-01}, or two readings {2024-01-02?2024-02-01}.
 * A token may name an impossible day. That is reported only if the date turns out to matter.
 */
export const DATE = "\\{[-\\d?]+\\}";
export const FULL_DATE = "\\{\\d{4}-\\d\\d-\\d\\d[-\\d?]*\\}";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = `(${MONTH_NAMES})\\b\\.?`;
const ORDINAL = "(\\d{1,2})(?:st|nd|rd|th)?";
const YEAR = "((?:19|2\\d|99)\\d\\d)";
const ZH_YEAR = `((?:${DIGIT} ?){4})年`;
const ZH_SMALL = `(${NUMERAL}(?: ?${NUMERAL}){0,2})`;

type Rule = [pattern: RegExp, token: (...groups: string[]) => string];

function monthNumber(name: string): number {
  return MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1;
}

function chineseDay(year: string, month: string, day: string): string {
  return formatDay(chineseNumber(year), chineseNumber(month), chineseNumber(day));
}

function monthEnd(year: number, month: number): string {
  return formatDay(year, month, daysInMonth(year, month));
}

function eitherOrder(first: string, _separator: string, second: string, year: string): string {
  const [monthFirst, dayFirst] = [formatDay(+year, +first, +second), formatDay(+year, +second, +first)];
  if (+first > 12) return dayFirst;
  return +second > 12 || monthFirst === dayFirst ? monthFirst : `${monthFirst}?${dayFirst}`;
}

function rule(pattern: string, token: Rule[1], flags = "gi"): Rule {
  // The first alternative steps over tokens that an earlier rule made.
  return [new RegExp(`${DATE}|${pattern}`, flags), token];
}

const RULES: Rule[] = [
  rule(`${ZH_YEAR}${ZH_SMALL}月${ZH_SMALL}[日号曰]`, chineseDay, "g"),
  rule(`${ZH_YEAR}${ZH_SMALL}月(\\d{1,2})(?=$|[起止至,。)])`, chineseDay, "g"),
  rule(`${ZH_YEAR}${ZH_SMALL}月[底末]`, (year, month) => monthEnd(chineseNumber(year), chineseNumber(month)), "g"),
  rule(`${ZH_YEAR}年?[底末]`, (year) => monthEnd(chineseNumber(year), 12), "g"),
  rule(`${ZH_YEAR}${ZH_SMALL}月份?`, (year, month) => chineseDay(year, month, "1").slice(0, -3), "g"),
  rule(`${ZH_SMALL}月${ZH_SMALL}[日号]`, (month, day) => chineseDay("0", month, day).slice(1), "g"),
  rule(`(?<![\\d/])${YEAR} ?([-/.–]) ?(\\d{1,2}) ?\\2 ?(\\d{1,2})(?!\\d)日?`, (y, _, m, d) => formatDay(+y, +m, +d)),
  rule(`(?<![\\d/.])(\\d{1,2})([-/.])(\\d{1,2})\\2${YEAR}(?!\\d)`, eitherOrder),
  rule(`\\b${MONTH} ?${ORDINAL}(?: ?, ?| )${YEAR}\\b`, (m, d, y) => formatDay(+y, monthNumber(m), +d)),
  rule(`\\b(?:the )?${ORDINAL}(?: day)?(?: of)?[- ]${MONTH},?[- ]${YEAR}\\b`, (d, m, y) =>
    formatDay(+y, monthNumber(m), +d),
  ),
  rule(`\\b${YEAR}[- ]${MONTH}[- ](\\d{1,2})\\b(?!,? \\d)`, (y, m, d) => formatDay(+y, monthNumber(m), +d)),
  rule(`\\b(?:the )?end of ${MONTH},? ${YEAR}\\b`, (m, y) => monthEnd(+y, monthNumber(m))),
  rule(`\\b(?:the )?end of ${YEAR}\\b`, (y) => monthEnd(+y, 12)),
  rule(`\\b${MONTH},? ${YEAR}\\b`, (m, y) => formatDay(+y, monthNumber(m), 1).slice(0, -3)),
  rule(`\\b${MONTH} ${ORDINAL}\\b`, (m, d) => formatDay(0, monthNumber(m), +d).slice(1)),
  rule(`\\b${ORDINAL} ${MONTH}`, (d, m) => formatDay(0, monthNumber(m), +d).slice(1)),
];

const MAY_HOLD_DATE = new RegExp(`[年月]|\\d ?[-/.–] ?\\d{1,2} ?[-/.–]|\\b${MONTH}|end of`, "i");

export function markDates(text: string): string {
  let marked = text.replace(/[{}]/g, "");
  if (!MAY_HOLD_DATE.test(marked)) return marked;
  for (const [pattern, token] of RULES) {
    marked = marked.replace(pattern, (match, ...groups: string[]) =>
      match.startsWith("{") ? match : `{${token(...groups)}}`,
    );
  }
  return marked;
}

/** The order of day and month that the document's own unambiguous dates, such as 25/03/2024, agree on. */
export function dateOrder(text: string): "dayFirst" | "monthFirst" | null {
  const orders = new Set<"dayFirst" | "monthFirst">();
  for (const [, first, , second] of text.matchAll(/(?<![\d/.])(\d{1,2})([-/.])(\d{1,2})\2(?:19|20)\d\d(?!\d)/g)) {
    if (Number(first) > 12 !== Number(second) > 12) orders.add(Number(first) > 12 ? "dayFirst" : "monthFirst");
  }
  return orders.size === 1 ? ([...orders][0] ?? null) : null;
}
