import { areaList } from "@vant/area-data";
import type { SearchResult } from "../../contracts/knowledge.js";
import { foldForms } from "../../contracts/text.js";
import { regionCovers } from "../catalog/regions.js";

const SUFFIX = /(?:壮族|回族|维吾尔)?自治区$|特别行政区$|[省市]$/;
/** Cities whose names are everyday words too. */
const EVERYDAY = new Set([
  "开封",
  "日照",
  "来宾",
  "安康",
  "大同",
  "长治",
  "朝阳",
  "白银",
  "四平",
  "三明",
  "中卫",
  "资阳",
]);

const PLACES = Object.entries({ ...areaList.province_list, ...areaList.city_list })
  .filter(([, name]) => SUFFIX.test(name))
  .map(([code, name]) => ({ code, name: name.replace(SUFFIX, "") }))
  .filter(({ name }) => !EVERYDAY.has(name));

const YEARS = /(?<![\d.,-])(?:19|20)\d\d(?![\d.,]*\d| ?[元块万公米人名]| (?:yuan|dollar))/g;
const SERIAL_NUMBERS = /(?<![\d.,])\d{5,}(?![\d.,]*\d| ?[元块万公米人名]| (?:yuan|dollar))/g;

function wordingOf({ title, headingPath, text }: SearchResult): string {
  return foldForms([title, ...headingPath, text].join("\n"));
}

/** Whether a local rule is one for a place that the question names. A national or unplaced one is "general". */
export function placeFitOf(question: string, result: SearchResult): "general" | "unasked" | "same" | "other" {
  const { region } = result;
  if (!region || !/^\d{6}$/.test(region)) return "general";
  const named = PLACES.filter(({ name }) => question.includes(name));
  if (named.length === 0) return "unasked";
  const wording = wordingOf(result);
  const fits = named.some(
    ({ code, name }) => regionCovers(region, code) || regionCovers(code, region) || wording.includes(name),
  );
  return fits ? "same" : "other";
}

/** True when the title gives a year or a document number, and the question gives another that the chunk never does. */
export function namesAnotherEdition(question: string, result: SearchResult): boolean {
  const numbersIn = (text: string, pattern: RegExp): number[] =>
    (text.normalize("NFKC").match(pattern) ?? []).map(Number);
  const wording = wordingOf(result);
  const differs = (pattern: RegExp, isCovered: (asked: number, titled: number[]) => boolean): boolean => {
    const [asked, titled] = [numbersIn(question, pattern), numbersIn(result.title, pattern)];
    const isMet = asked.some((number) => wording.includes(String(number)) || isCovered(number, titled));
    return asked.length > 0 && titled.length > 0 && !isMet;
  };
  const lastYear = Number(result.dates.lastValidDay?.slice(0, 4) ?? 0);
  // A plan for 2021–2025 covers 2023, and the 2025 rates cover the next year until they end.
  const isInSpan = (year: number, years: number[]): boolean =>
    year >= Math.min(...years) && year <= Math.max(...years, lastYear, ...numbersIn(result.title, /(?<=-)20\d\d/g));
  return differs(YEARS, isInSpan) || differs(SERIAL_NUMBERS, () => false);
}
