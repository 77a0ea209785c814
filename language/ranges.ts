/** A place in a text. */
export interface Extent {
  start: number;
  end: number;
}

/** An end that is missing is open. A lone value is both ends. */
export interface ValueRange<Value extends Extent> extends Extent {
  low?: { at: Value; isIncluded: boolean };
  high?: { at: Value; isIncluded: boolean };
}

const TO = /^\p{sc=Han}?? ?(?:\(含\))? ?(?:[-~〜至到]|to|through|up to) ?$/u;
const BETWEEN = /between $/;
/** What may stand between a lower and an upper bound, as in 满1年不满10年 and "over 2 but under 5 years". */
const JOINT = /^[ ,、]*(?:且|但|而|至|到|的?,?但|and|but|to|of service but)?[ ,]*$/;

/** The longer wordings come first, since 不超过 ends in 超过. */
const BEFORE: Array<[RegExp, "low" | "high", isIncluded: boolean]> = [
  [
    /(?:不超过|未超过|不高于|不多于|不大于|最多|≤|<=|\b(?:up to(?: and including)?|not? (?:more than|exceeding|over)|at most)) ?$/,
    "high",
    true,
  ],
  [/(?:不少于|不低于|不小于|至少|≥|>=|\b(?:at least|not? (?:less|fewer) than|from|since)) ?$/, "low", true],
  [
    /(?:[不未]满|不足|不到|未达到?|[低少小早]于|<|\b(?:under|below|before|(?:less|fewer|shorter|earlier|older) than)) ?$/,
    "high",
    false,
  ],
  [
    /(?:超过|超出|[高多大晚]于|>|\b(?:over|above|after|beyond|exceed(?:s|ing)?|(?:more|greater|longer|later) than)) ?$/,
    "low",
    false,
  ],
  [/(?:满|达到?)$/, "low", true],
];
/** It passes over a word that counts, as in 500托及以上 and "20 licences or more". */
const AFTER =
  /^(?:(?![及或以])\p{sc=Han}{1,2}?(?=[及或]?以[上下内]|\(不?含)| ?(?!or|and)[a-z]{2,12}(?= (?:or|and) ))? ?(\(不?含\))?(?:([及或]?(?:以上|以后|之后|更高)|起|\+|(?:or|and) (?:more|above|over|up|longer|later|newer|higher|older)\b|onwards?\b)|([及或]?(?:以下|以内|以前|之前|更早)|(?:or|and) (?:less|fewer|below|under|earlier|lower)\b))?(\(不?含[^)]{0,12}\))?/u;
const LOOK = 28;

function boundOf<Value extends Extent>(text: string, at: Value): ValueRange<Value> {
  const lead = text.slice(Math.max(0, at.start - LOOK), at.start);
  const [before, side, isIncluded = true] = BEFORE.find(([pattern]) => pattern.test(lead)) ?? [];
  const [after = "", early, above, below, late] = AFTER.exec(text.slice(at.end, at.end + LOOK)) ?? [];
  const stated = early ?? late;
  const bound = { at, isIncluded: stated ? !stated.includes("不") : isIncluded };
  const start = at.start - (before?.exec(lead)?.[0].length ?? 0);
  const end = at.end + after.trimEnd().length;
  const only = above ? "low" : below ? "high" : side;
  return only ? { start, end, [only]: bound } : { start, end, low: bound, high: bound };
}

export function isLone<Value extends Extent>({ low, high }: ValueRange<Value>): boolean {
  return low?.at === high?.at;
}

/** Reads the words around the values of a `plain` text: 5-9年, P6至P8, 满1年不满10年, "3.2 or later", "under £500". */
export function rangesOf<Value extends Extent>(
  text: string,
  values: readonly Value[],
  areAlike: (first: Value, second: Value) => boolean,
): ValueRange<Value>[] {
  const ranges: ValueRange<Value>[] = [];
  for (const value of values) {
    const [last, next] = [ranges.at(-1), boundOf(text, value)];
    const isOpen = last?.low && (!last.high || isLone(last)) && next.high && areAlike(last.low.at, value);
    const gap = last ? text.slice(last.end, Math.max(last.end, next.start)) : "";
    const isBetween = gap === " and " && BETWEEN.test(text.slice(Math.max(0, (last?.start ?? 0) - LOOK), last?.start));
    if (last && isOpen && (TO.test(gap) || isBetween || (!next.low && JOINT.test(gap)))) {
      Object.assign(last, { high: next.high, end: next.end });
    } else ranges.push(next);
  }
  return ranges;
}

/** Whether anything from `least` to `most` lies in the range, with each end sized by `span`. */
export function reaches<Value extends Extent>(
  { low, high }: ValueRange<Value>,
  [least, most]: readonly [number, number],
  span: (value: Value) => readonly [number, number],
): boolean {
  const isAbove = !low || (low.isIncluded ? most >= span(low.at)[0] : most > span(low.at)[1]);
  return isAbove && (!high || (high.isIncluded ? least <= span(high.at)[1] : least < span(high.at)[0]));
}
