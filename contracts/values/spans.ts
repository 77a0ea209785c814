import ms from "ms";

const CHINESE_UNITS: Record<string, string> = {
  年: "y",
  周: "w",
  星期: "w",
  天: "d",
  日: "d",
  时: "h",
  時: "h",
  分: "m",
  秒: "s",
};
const CHINESE_UNIT = /[个個]?小?(星期|[年周天日时時分秒])[钟鐘]?/g;
/** ISO 8601, but for months, which have no one length. */
const ISO = /^P((?:[\d.]+[YWD])*)(?:T((?:[\d.]+[HMS])+))?$/i;
const PART = /\d*\.?\d+ *[a-z]+/gi;

export const SPAN_WANTED = 'a duration with its unit, such as "30s", "1h30m" or "3d". Give months in days';

/** How long a wait is, as people and other systems write it. Nothing where that is unclear, as with "30" or "1M". */
export function millisOfSpan(span: unknown): number | undefined {
  if (typeof span !== "string") return typeof span === "number" ? span : undefined;
  const text = span
    .normalize("NFKC")
    .trim()
    .replace(ISO, (_all, days, time = "") => days + time.toLowerCase())
    .replace(CHINESE_UNIT, (_all, unit) => CHINESE_UNITS[unit] ?? "");
  const parts = text.length > 100 || /^[\d. ]+M$/.test(text) ? null : text.match(PART);
  if (!parts || !/^(,|and| )*$/.test(text.replace(PART, ""))) return undefined;
  const millis = parts.reduce((sum, part) => sum + ms(part as ms.StringValue), 0);
  return Number.isNaN(millis) ? undefined : millis;
}
