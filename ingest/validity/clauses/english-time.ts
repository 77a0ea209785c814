import { ENGLISH_NUMBER, englishNumber } from "../../../language/numerals.js";
import type { CalendarStep } from "./calendar.js";
import { type Anchor, type Bounds, dayBefore, endOfTerm, onDate, type When } from "./claim.js";
import { DATE } from "./dates.js";

const ANCHORS: Array<[string, Anchor]> = [
  ["publication|published|promulgation|posting|release", "published"],
  ["signature|signing|signed|execution", "signed"],
  ["adoption|adopted|enactment|passage", "adopted"],
  ["approval|approved", "approved"],
  ["effective date|commencement|that date|then", "effective"],
  ["issuance|issued?|date of this|date hereof|today|immediately|immediate effect", "issued"],
];
const LENGTH = `(${ENGLISH_NUMBER})(?: \\(\\d+\\))?[- ](?:(calendar|business|working) )?(day|week|month|year)s?`;
const CLOCK =
  /^(?:at |as of )?(midnight|noon|(?:the )?(?:close|end) of (?:business|the day)|\d{1,2}(?::\d\d)? ?[ap]\. ?m\.?|\d{1,2}(?::\d\d)? ?[ap]m|\d\d:\d\d)[^{]{0,40}(?=\{)/i;
const LEAD =
  /^(?:(?:on and after|on or after|on|upon|from|as of|as from|at|with effect from|with|starting|beginning|after) ){0,2}/i;
const EVENT = new RegExp(
  `^(?:the |its |their )?(?:(?:date|day|that) (?:of |on which |that )?(?:its |their |the |it is )?)??(?:board )?(${ANCHORS.map(([words]) => words).join("|")})\\b`,
  "i",
);
const AFTER = new RegExp(`^(?:the )?${LENGTH} (?:after|from|following) (.+)`, "i");

function lengthOf([, number = "", kind, unit = ""]: RegExpExecArray): CalendarStep {
  const count = englishNumber(number);
  if (/year|month/i.test(unit)) return { unit: "month", count: /year/i.test(unit) ? count * 12 : count };
  if (kind && !/calendar/i.test(kind)) return { unit: "workday", count };
  return { unit: "day", count: /week/i.test(unit) ? count * 7 : count };
}

function moved(when: When | null, step: CalendarStep): When | null {
  return when && { ...when, steps: [...when.steps, step] };
}

/** Reads the start of a phrase such as "on {2024-03-01}", "upon publication" or "30 days after signing". */
export function englishPoint(phrase: string): When | null {
  const text = phrase
    .replace(CLOCK, "")
    .replace(LEAD, "")
    .replace(/^(?:mon|tues|wednes|thurs|fri|satur|sun)day,? /i, "");
  const date = new RegExp(`^${DATE}`).exec(text);
  if (date) return onDate(date[0]);
  const after = AFTER.exec(text);
  if (after) return moved(englishPoint(after[4] ?? ""), lengthOf(after));
  const nextDay = /^the day (?:after|following) (.+)/i.exec(text);
  if (nextDay) return moved(englishPoint(nextDay[1] ?? ""), { unit: "day", count: 1 });
  const nextMonth =
    /^the (?:first|1st)(?: day)? of the (?:(?:next|following) month|month (?:after|following) (.+))/i.exec(text);
  if (nextMonth) return moved(englishPoint(nextMonth[1] ?? "issue"), { unit: "dayOfNextMonth", day: 1 });
  const event = EVENT.exec(text)?.[1];
  const anchor = event && ANCHORS.find(([words]) => new RegExp(`^(?:${words})$`, "i").test(event));
  return anchor ? { from: anchor[1], steps: [] } : null;
}

/** Reads when something expires. "Two years after X" is a term, and ends on the day before the anniversary. */
export function englishEnd(phrase: string): When | null {
  const after = AFTER.exec(phrase.replace(LEAD, ""));
  const from = after && englishPoint(after[4] ?? "");
  if (after && from) return { ...endOfTerm(lengthOf(after), from), certainty: 0.75 };
  const length = new RegExp(`^(?:after|in) ${LENGTH}`, "i").exec(phrase);
  if (length) return endOfTerm(lengthOf(length));
  const when = englishPoint(phrase);
  if (!when?.from.startsWith("{")) return null;
  const endsAsDayStarts = /^(?:from|as of|effective|with effect)|^(?:at )?(?:12:0[01] ?a|00:0[01])/i.test(phrase);
  return endsAsDayStarts ? dayBefore(when) : when;
}

const UNTIL = "(?:until|till|through|thru|to|up to)(?: and including)?";

/** Reads "from X to Y", "until Y", "for two years" and "for one year from X". */
export function englishPeriod(phrase: string): Bounds | null {
  const until = new RegExp(`^${UNTIL} (.+)`, "i").exec(phrase);
  if (until) {
    const lastValidDay = englishEnd(until[1] ?? "");
    return lastValidDay && { lastValidDay };
  }
  const term = new RegExp(
    `^(?:for )?(?:an? (?:trial |initial )?(?:period|term) of |an? (?=\\w+-))?${LENGTH}(?: (?:trial )?(?:period|term))?(?:,? (?:from|beginning|starting|commencing|after|following) (.+)|(?! \\w+ (?:of|the)))`,
    "i",
  ).exec(phrase);
  if (term && (/^for /i.test(phrase) || !term[4] || /\bfrom\b/i.test(phrase))) {
    const from = term[4] ? englishPoint(term[4]) : undefined;
    if (from === null) return null;
    return { ...(from && { effective: from }), lastValidDay: endOfTerm(lengthOf(term), from) };
  }
  const range = new RegExp(
    `^(?:between )?(.{2,60}?)(?:,? (?:${UNTIL}|and(?= \\{)) | ?[–—~] ?|(?<=\\}) ?- ?)(.+)`,
    "i",
  ).exec(phrase);
  const [effective, lastValidDay] = [englishPoint(range?.[1] ?? ""), englishEnd(range?.[2] ?? "")];
  return effective && lastValidDay ? { effective, lastValidDay } : null;
}
