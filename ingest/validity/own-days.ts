import { addDays, daysBetween } from "../../contracts/values/days.js";
import { DATE } from "./clauses/dates.js";
import type { DateChecker } from "./findings.js";

/** The first and last day that a sentence gives for what it does to another document. */
export type OwnDays = { from?: string; until?: string };
export type DayReader = (text: string) => OwnDays;

const NOT_OF_A_TEXT = "(?![^,;。]{0,20}(?:[发公颁]布|印发|下发|通过|制定|(?:施行|实施|执行|生效)(?:的|以来)))";
const NOT_OF_A_DECISION =
  "(?<!(?:issued|signed|dated|published|adopted|approved|agreed|decided|made|held|meeting|took effect|came into \\w+|was effective|in force) )";
const STARTS = [
  `^\\[?(${DATE})(?=\\]|:| [-–—] )`,
  `(?:[自从于]|^|[,;:(])(${DATE})(?=起|开始|[0零]时)${NOT_OF_A_TEXT}`,
  `\\bnot (?:until|before) (${DATE})`,
  `[自从于](${DATE})(?![之以]?[前后])${NOT_OF_A_TEXT}`,
  `${NOT_OF_A_DECISION}\\b(?:from|effective|as of|as at|starting|beginning|commencing|on (?:or|and) after|(?<=. )on) (?:\\w+day,? )?(${DATE})`,
].map((pattern) => new RegExp(pattern, "i"));
const AFTER = new RegExp(`(${DATE})[之以]?后|(?:执行|适用|有效期?)[至到](${DATE})|\\bafter (${DATE})`, "i");
const PERIOD = new RegExp(`(${DATE})(?:起?[至到]|[~—–-]|,? (?:to|until|through|and) )(${DATE})`, "i");
const UNTIL = new RegExp(`(?<!not )\\b(?:until|through) (${DATE})|(?:暂停.{0,4}|,|^)截?[至到](${DATE})`, "i");
/** The document's own start is weighed with all else that it says of it, corrections included. */
const OWN_START = new RegExp(
  `本[^,;。{}]{1,8}[自从于]${DATE}起?(?:正式|开始)?(?:施行|实施|执行|生效|试行)[^;。{]*(?:,?有效期[^,;。]*)?|\\bthis [\\w ]{1,30}(?:effect|effective|force) (?:on |from |as of )?${DATE}`,
  "gi",
);
/** A day with no year is the next such day, unless it has only just passed. */
const BACKDATED_DAYS_MAX = 90;

/** Reads normalised text. `base` is the document's own day, which gives a missing year. */
export function dayReader(checker: DateChecker, base: string | null): DayReader {
  const read = (token: string | undefined, near = base, edge: "first" | "last" = "first"): string | undefined => {
    if (!token?.startsWith("{-")) return (token && checker.read(token, token, edge).value) || undefined;
    if (!near) return undefined;
    const slack = edge === "first" ? BACKDATED_DAYS_MAX : 0;
    return [-1, 0, 1]
      .flatMap((years) => read(`{${Number(near.slice(0, 4)) + years}${token.slice(1)}`) ?? [])
      .find((day) => daysBetween(day, near) <= slack);
  };
  return (whole) => {
    if (!whole.includes("{")) return {};
    const text = whole.replace(OWN_START, "");
    const [, first, last] = PERIOD.exec(text) ?? [];
    const start = first ?? STARTS.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
    const eve = start ? undefined : read(AFTER.exec(text)?.slice(1).find(Boolean), base, "last");
    const from = eve ? addDays(eve, 1) : read(start);
    const until = read(last ?? UNTIL.exec(text)?.slice(1).find(Boolean), from ?? base, "last");
    return { ...(from && { from }), ...(until && { until }) };
  };
}
