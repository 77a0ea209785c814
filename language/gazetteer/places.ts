import { isChinese, simplified } from "../script.js";
import { BETTER_KNOWN } from "./china.js";
import { covers, GROUPS, isDivision } from "./codes.js";
import { canBePlace, hasCue, opensPhrase } from "./cues.js";
import { chineseNames, latinNames, type NameSpan } from "./scan.js";

/** A place's name where it stands in a text. */
export interface PlaceMention {
  /** "320500" (GB/T 2260), "DE", "GB/london", "US/texas/austin" or "group/east-china". */
  code: string;
  start: number;
  end: number;
  /** Every place of this name, `code` first, when the text does not tell which is meant: 鼓楼区, Taizhou. */
  candidates?: string[];
}

/** What may stand between two places in a list. */
const JOINER = /^\s*(?:[和与及跟或、/&]|, |以及|还有|对比|,? ?(?:and|or|with|vs\.?|versus))\s*$/i;
const TRAILER =
  /^(?:地区|区域|一带|各省市?|各地市?|[省市]内|全[省市]|[省市州](?![民场政值级长])|\s(?:province|city|municipality|district|region|area|sheng|shi)\b)/i;

/** In Simplified characters, each where it stood. */
function folded(text: string): string {
  return text.replace(/\p{Script=Han}+/gu, (run) => {
    const plain = simplified(run);
    return plain.length === run.length ? plain : run;
  });
}

function within(outer: NameSpan, inner: NameSpan): string[] {
  return inner.codes.filter((code) => outer.codes.some((each) => each !== code && covers(each, code)));
}

/** 广东省深圳市坪山区 and "Suzhou, Anhui" each name one place. */
function narrowed(text: string, first: NameSpan, second: NameSpan): NameSpan | undefined {
  const between = text.slice(first.end, second.start);
  if (between.length > 8) return undefined;
  const inner = /^(?:[省市]|地区)?(?:的|['’]s)?\s?$/.test(between) ? within(first, second) : [];
  const isAddress = /^(?:,| in)? $/.test(between) && !isChinese(text.charAt(second.start));
  const codes = inner.length === 0 && isAddress && !GROUPS.has(second.codes[0] ?? "") ? within(second, first) : inner;
  return codes.length > 0 ? { codes, kind: "firm", start: first.start, end: second.end } : undefined;
}

/** Of places that share a name, the one in the same city or province as another that the text names. */
function nearest(codes: string[], settled: Set<string>): string | undefined {
  const near = (digits: number): string[] =>
    codes.filter((code) => isDivision(code) && settled.has(code.slice(0, digits)));
  return [near(4), near(2)].find((fitting) => fitting.length === 1)?.[0];
}

/**
 * Every place that a text names, in order. A name that is also a word (开封, "turkey") counts only beside a cue.
 * `isExpected` says that the text is meant to name a place, so that such a name may stand in for want of a surer one.
 */
export function placesIn(source: string, { isExpected = false } = {}): PlaceMention[] {
  const text = folded(source);
  const names: NameSpan[] = [];
  for (const name of [...chineseNames(text), ...latinNames(text)].sort((a, b) => a.start - b.start)) {
    if (!canBePlace(text, name)) continue;
    const last = names.at(-1);
    const both = last && narrowed(text, last, name);
    if (both) names[names.length - 1] = both;
    else names.push(name);
  }
  const isSure = (name: NameSpan): boolean => name.kind === "firm" || name.kind === "adjective" || hasCue(text, name);
  const sure = new Set(names.filter(isSure));
  const isListed = (first?: NameSpan, second?: NameSpan): boolean =>
    first !== undefined &&
    second !== undefined &&
    (isExpected || sure.has(first) || sure.has(second)) &&
    JOINER.test(text.slice(first.end, second.start));
  const meant = names.filter(
    (name, at) =>
      sure.has(name) ||
      isListed(names[at - 1], name) ||
      isListed(name, names[at + 1]) ||
      (isExpected && sure.size === 0 && opensPhrase(text, name)),
  );
  const settled = new Set(
    meant.flatMap(({ codes: [code = "", rival] }) => (rival ? [] : [code.slice(0, 2), code.slice(0, 4)])),
  );
  return meant.map(({ codes, start, end: nameEnd }, at) => {
    const trailer = TRAILER.exec(text.slice(nameEnd, Math.min(nameEnd + 14, meant[at + 1]?.start ?? text.length)));
    const end = nameEnd + (trailer?.[0].length ?? 0);
    const told = codes.length === 1 ? codes[0] : nearest(codes, settled);
    if (told) return { code: told, start, end };
    const candidates = codes.toSorted((a, b) => Number(BETTER_KNOWN.has(b)) - Number(BETTER_KNOWN.has(a)));
    return { code: candidates[0] ?? "", start, end, candidates };
  });
}
