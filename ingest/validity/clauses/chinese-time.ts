import { chineseNumber, DIGIT, NUMERAL } from "../../../language/numerals.js";
import type { CalendarStep } from "./calendar.js";
import { type Anchor, type Bounds, endOfTerm, onDate, type When } from "./claim.js";
import { DATE } from "./dates.js";

const ANCHORS: Array<[RegExp, Anchor]> = [
  [/印发|下发|发文|下达/, "printed"],
  [/发布|公布|颁布|颁发|公告|公示|发出/, "published"],
  [/签发|签署|签订|签字|盖章|成文/, "signed"],
  [/通过/, "adopted"],
  [/批准|批复|审批/, "approved"],
  [/施行|实施|生效|执行|试行/, "effective"],
  [/即日|今日|即时|立即/, "issued"],
];
const EVENT = ANCHORS.map(([words]) => words.source).join("|");
const COUNT = `${NUMERAL}{1,5}`;
const LENGTH = `(?:${COUNT}(?:个?(?:工作日|自然日)|[日天]|个?半?月|周?年半?(?:零?${COUNT}个月)?|周)|半年|半个月)`;
const CLOCK = "(?: ?(?:凌晨|上午|下午)?[\\d零]{1,2}(?:[时点](?:\\d\\d分)?|(?::\\d\\d){1,2}))?(?:\\([^()]{1,12}\\))?";
const ACTOR = "(?:本.{1,6}?|文件|通知|经?[^{}]{0,10}?(?:政府|[院部局厅委会]|会议|经理|董事长))";
/** A year alone is a date only where a date is expected, so it gets no token beforehand. */
const YEAR = new RegExp(`^(${DIGIT}{4})(?:年度?)?$`);
const POINT = new RegExp(
  `^(?:[同当本今]年)?(?:(${DATE})${CLOCK}|${ACTOR}?(?:正式|公开|审议)?(${EVENT})(?:之?日期?|当[日天])?)?(.*)$`,
);
/** Whether the 30th or the 31st day is meant by 30日后 differs between issuers. */
const DAYS_AFTER_CERTAINTY = 0.75;

function chineseLength(written: string): CalendarStep | null {
  const text = written.replace(/\(\d{1,3}\)/, "").replace(/^(\d)\.5年$/, "$1年半");
  if (!new RegExp(`^${LENGTH}$`).test(text)) return null;
  const [first = 0, second = 0] = (text.match(new RegExp(COUNT, "g")) ?? []).map(chineseNumber);
  const half = text.includes("半") ? 0.5 : 0;
  if (text.includes("年")) return first > 100 ? null : { unit: "month", count: (first + half) * 12 + second };
  if (first > 3000) return null;
  if (text.includes("月")) return half ? { unit: "day", count: first * 30 + 15 } : { unit: "month", count: first };
  if (text.includes("工作日")) return { unit: "workday", count: first };
  return { unit: "day", count: text.includes("周") ? first * 7 : first };
}

function offset(text: string): Pick<When, "steps" | "certainty"> | null {
  if (!text) return { steps: [] };
  if (/^(?:次|翌|第[二2])[日天]$/.test(text)) return { steps: [{ unit: "day", count: 1 }] };
  const nextMonth = new RegExp(`^(?:次|下一?个?)月(?:第?(${COUNT})[日号天]|首日|初)?$`).exec(text);
  if (nextMonth) return { steps: [{ unit: "dayOfNextMonth", day: chineseNumber(nextMonth[1] ?? "1") }] };
  const nextYear = /^(?:次|翌|明|下一?)年度?(?:\{-(\d\d-\d\d)\})?$/.exec(text);
  if (nextYear) return { steps: [{ unit: "dayOfNextYear", monthDay: nextYear[1] ?? "01-01" }] };
  const length = chineseLength(text.replace(/^届?满|^第|(?:届?满)?(?:[之以]?后|之日)?$/g, ""));
  return length && { steps: [length], certainty: DAYS_AFTER_CERTAINTY };
}

/** Reads the whole of a phrase such as {2024-03-01}, 印发之日, 公布之日起30日后 or 次月1日. */
export function chinesePoint(phrase: string): When | null {
  const text = phrase.replace(/^(?:自从?|从|于|在)|起?(?:开始)?$/g, "").replace(/^[^{]{2,12}日\(即?(\{.+\})\)/, "$1");
  if (YEAR.test(text)) return onDate(`{${chineseNumber(text.slice(0, 4))}}`);
  const [, date, event, rest = ""] = POINT.exec(text) ?? [];
  const moved = offset(rest.replace(/^(?:起算?|[之以]?后|的){0,3}/, ""));
  if (!moved || !(date || event || rest)) return null;
  if (date) return { ...onDate(date), ...moved };
  return { from: ANCHORS.find(([words]) => words.test(event ?? ""))?.[1] ?? "issued", ...moved };
}

export function chineseEnd(phrase: string): When | null {
  const text = phrase.replace(/(?:为止|截止|止|结束|届满|期间|[之以]?前)$/, "");
  if (/^(?:[当本今同]年)?年?[底末]$/.test(text)) return onDate("{-12-31}");
  const nextYear = /^[次翌]年(?:年?[底末]|\{-(\d\d-\d\d)\})$/.exec(text);
  if (nextYear) return { from: "effective", steps: [{ unit: "dayOfNextYear", monthDay: nextYear[1] ?? "12-31" }] };
  return text.includes("{") || YEAR.test(text) ? chinesePoint(text) : null;
}

const RANGE = /^(.{2,40}?) ?(?:起?(?:直?至|到)|[~〜—–―]{1,2}|(?<=[} 年]|^\d{4})-{1,2}) ?(.{2,40})$/;
const TERM_FROM = new RegExp(`^(.{2,30}?)(?:起算?|开始)(?:计算|的|为期)?(${LENGTH})内?$`);

/** Reads the whole of a period: X至Y, 至Y, 三年 or 自X起三年. */
export function chinesePeriod(phrase: string): Bounds | null {
  const text = phrase.replace(/\([^()]{1,30}\)$/, "");
  const length = chineseLength(text);
  if (length) return { lastValidDay: endOfTerm(length) };
  const until = /^(?:截止|截)?(?:至|到|止于|截止于?):?(.+)$/.exec(text);
  const end = until?.[1] && chineseEnd(until[1]);
  if (end) return { lastValidDay: end };
  const [, first = "", last = ""] = RANGE.exec(text) ?? [];
  const [effective, lastValidDay] = [chinesePoint(first), chineseEnd(last)];
  if (effective && lastValidDay) return { effective, lastValidDay };
  if (effective && /^长期|另行/.test(last)) return { effective };
  const [, start = "", term = ""] = TERM_FROM.exec(text) ?? [];
  const [from, span] = [chinesePoint(start), chineseLength(term)];
  return from && span ? { effective: from, lastValidDay: endOfTerm(span, from) } : null;
}
