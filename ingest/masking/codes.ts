import type { MaskKind } from "../../contracts/knowledge/document.js";
import { isField, type LabelTopic, type MaskSpan, type ValueLabel } from "./labels.js";
import { DATE, LIST_GAP, STAMP, UNIT } from "./numbers.js";
import { isOrdinaryWord } from "./words.js";

const KINDS: Partial<Record<LabelTopic, MaskKind>> = {
  id: "ID_NUMBER",
  passport: "PASSPORT",
  card: "BANK_CARD",
  bank: "BANK_ACCOUNT",
  account: "BANK_ACCOUNT",
};
/** Groups that each hold a digit, with any letters of a series before them and a check character after. */
const CODE =
  /(?:[A-Z]{1,3}[ -]|\(\d{3}\) ?)?(?:[A-Z]{0,5}|[a-z]{1,2})\d[A-Za-z\d]{0,30}(?:[ .-](?:[A-Z]{0,4}\d[A-Z\d]{0,20})(?![a-z年月日天个:]|,\d{3}\b)){0,7}(?: [A-D](?![\w'])| ?\([\dA]\))?/y;
const ISSUER =
  /^(?:\p{Script=Han}{1,20}(?:银行|[工农中建交招支分]行|邮局|信用社)|(?:(?:[A-Z][A-Za-z]+|of) ){0,3}[A-Z][A-Za-z]{3,}(?=[ ,]))[ ,]{0,3}/u;
const IBAN = /(?<![A-Za-z\d])[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?)(?![A-Za-z\d])/g;
const NATIONAL_ID =
  /(?<![A-Za-z\d-])(?:[A-Z][1289]\d{8}|[A-Z]{1,2}\d{6} ?\([\dA]\)|[A-Z]{2} \d\d \d\d \d\d [A-D])(?![A-Za-z\d])/g;

/** The numbers that the US gives out, to citizens and to other taxpayers. */
const SSN =
  /(?<![A-Za-z\d]|[A-Z\d][./-])(?!000|666|9\d\d-[0-4])\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![A-Za-z\d]|[./-]\d|-[A-Z])/g;
/** What else is numbered in groups of three, two and four, and the words that lead from it to its number. */
const NUMBERED_THING = new RegExp(
  "(?:(?:料|型|货|图|批|件|单|编|案|文)号|编码|代码|零件|配件|物料|产品|订单|发票|(?<![a-z])(?:part|p/n|item|model|product|article|sku|catalog(?:ue)?|" +
    "serial|lot|batch|drawing|bulletin|sb|revision|form|document|section|standard|order|po|invoice|ticket|case|docket|claim|policy|contract|permit|" +
    "parcel|asset|ref(?:erence)?|code|ledger|account|cost cent(?:re|er)|project)s?)(?:[ :#.(*_]|nos?|numbers?|id|is|are|为|是){0,6}$",
  "i",
);
const HANDLE = /[A-Za-z](?=[A-Za-z]{0,19}[\d_])[\w-]{5,19}(?![\w@-])/y;

function isIban(written: string): boolean {
  const code = written.replaceAll(" ", "");
  const values = [...(code.slice(4) + code.slice(0, 4))].map((character) => Number.parseInt(character, 36));
  return code.length >= 15 && values.reduce((rest, value) => (rest * (value > 9 ? 100 : 10) + value) % 97, 0) === 1;
}

/** Hong Kong's and the UK's forms are plain from their shape. Taiwan's looks like any order number, but for its check digit. */
function isNationalId(written: string): boolean {
  if (!/^[A-Z]\d{9}$/.test(written)) return true;
  const digits = `${"ABCDEFGHJKLMNPQRSTUVXYWZIO".indexOf(written.charAt(0)) + 10}${written.slice(1)}`;
  return [1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1].reduce((sum, weight, at) => sum + weight * Number(digits[at]), 0) % 10 === 0;
}

/** The length of the bank's or country's name that a field gives before its number. */
function issuerLength(text: string, label: ValueLabel): number {
  const [issuer = ""] = (isField(label) && ISSUER.exec(text.slice(label.end, label.end + 60))) || [];
  const last = /([a-z]+)\W*$/i.exec(issuer)?.[1]?.toLowerCase();
  return last && (label.topic === "account" || (last !== "bank" && isOrdinaryWord(last))) ? 0 : issuer.length;
}

function codeAt(text: string, start: number, { topic, word, link }: ValueLabel): number | undefined {
  CODE.lastIndex = start;
  const written = CODE.exec(text)?.[0];
  if (!written || DATE.test(written) || /^\d+\.\d+$/.test(written)) return undefined;
  if (STAMP.test(written) && !/[:#号]|no|number/i.test(word + link)) return undefined;
  const end = start + written.length;
  const digits = written.replace(/\D/g, "").length;
  // A bare "account" may be a ledger's, whose codes are short.
  const isVague = topic === "account" && !/号|no|number|#/i.test(word + link);
  const least = isVague ? 8 : /^[A-Z]/.test(written) ? 5 : 6;
  if (isVague && /^\d{4}-\d{4}$/.test(written)) return undefined;
  const isAmount = UNIT.test(text.slice(end, end + 10)) || /^(?:RMB|CNY|USD|HKD|GBP|EUR|NTD?)/.test(written);
  return digits >= least && !isAmount ? end : undefined;
}

/** Finds US Social Security numbers by their shape. `captions` are what the cells or the line before call the text. */
export function findSocialSecurity(text: string, captions: readonly string[]): MaskSpan[] {
  const spans: MaskSpan[] = [];
  let lastThing = Number.NEGATIVE_INFINITY;
  for (const { 0: written, index: start } of text.matchAll(SSN)) {
    const end = start + written.length;
    // "Part 412-55-7810 replaces 412-55-7809" has two parts.
    const followsThing = start - lastThing <= 24 && !/[.:;。]/.test(text.slice(lastThing, start));
    const before = start === 0 ? captions : [text.slice(Math.max(0, start - 40), start)];
    if (followsThing || before.some((words) => NUMBERED_THING.test(words.slice(-40)))) lastThing = end;
    else spans.push({ start, end, kind: "ID_NUMBER" });
  }
  return spans;
}

/** Finds ID, passport and account numbers after their labels, and those that need none, in folded text. */
export function findCodes(text: string, labels: ValueLabel[]): MaskSpan[] {
  const spans: MaskSpan[] = [];
  const topics = new Map(labels.map(({ end, topic }) => [end, topic]));
  for (const { 0: found, index: start } of text.matchAll(IBAN)) {
    // The last group may be the next word, such as "EUR" or "BIC".
    const groups = found.split(" ");
    const valid = groups.map((_, less) => groups.slice(0, groups.length - less).join(" ")).find(isIban);
    const written = valid ?? (topics.get(start) === "bank" ? found.replace(/(?: [A-Z]+)+$/, "") : undefined);
    if (written) spans.push({ start, end: start + written.length, kind: "BANK_ACCOUNT" });
  }
  const ibans = new Set(spans.map(({ start }) => start));
  for (const label of labels) {
    HANDLE.lastIndex = label.end;
    const isOwnChat =
      /^(?:微信|wechat)$/i.test(label.word) && !/官方|公众|客服|企业|official/i.test(label.lead + label.link);
    if (isOwnChat && isField(label) && HANDLE.test(text))
      spans.push({ start: label.end, end: HANDLE.lastIndex, kind: "ID_NUMBER" });
    const kind = KINDS[label.topic];
    if (!kind || ibans.has(label.end) || (/^(?:card|卡)$/i.test(label.word) && label.topic === "account")) continue;
    // The label took the bracket of a bank's code, as in "(822) 1234…".
    const hasBracket = /^\(\d{3}\)/.test(text.slice(label.end - 1, label.end + 4));
    const first = label.end + (hasBracket ? -1 : issuerLength(text, label));
    for (let start = first, end = codeAt(text, start, label); end; end = codeAt(text, start, label)) {
      spans.push({ start, end, kind });
      const gap = /^[^\dA-Z]{0,6}/.exec(text.slice(end, end + 6))?.[0] ?? "";
      if (!LIST_GAP.test(gap)) break;
      start = end + gap.length;
    }
  }
  for (const { 0: written, index: start } of text.matchAll(NATIONAL_ID)) {
    if (topics.get(start) !== "reference" && isNationalId(written))
      spans.push({ start, end: start + written.length, kind: "ID_NUMBER" });
  }
  return spans;
}
