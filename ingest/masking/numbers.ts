import { parsePhoneNumberFromString } from "libphonenumber-js/max";
import type { LabelTopic, MaskSpan, ValueLabel } from "./labels.js";

interface Candidate {
  written: string;
  digits: string;
  /** The lengths of its groups of digits, such as "3-4-4". */
  shape: string;
  /** What its label says that it is. */
  topic?: LabelTopic;
  before: string;
  after: string;
}

const GROUP = /\d+(?:[Xx](?![A-Za-z\d]))?|(?<=\d[ -])[Xx](?![A-Za-z\d])/g;
const SEPARATOR = /^(?:[ ._·-]| - | ?\) ?-?| ?\()$/;
const DIGITS_MAX = 19;
/** What follows an amount. */
export const UNIT =
  /^(?:\.\d{1,2}(?!\d)| ?(?:[万亿]?元|[美港欧]元|%|平方|公斤|吨|(?:yuan|dollars|pounds|euros|usd|gbp|eur|rmb|cny|hkd)\b))/i;
/** What follows a count: "subscribers" or 台, and not "members only" or 台北. */
const COUNTED =
  /^(?: (?:[a-z]{2,}(?:er|or)s|units|devices|handsets|accounts|connections|people|times|minutes)\b(?! only)| ?[万亿]?(?:[台部户人个件次条]|用户|人次)(?!\p{Script=Han}))/u;
export const DATE = /^(?:(?:19|20)\d\d[.-](?:\d\d?[.-]\d\d?|(?:19|20)\d\d)|\d\d?[.-]\d\d?[.-](?:19|20)\d\d)(?!\d)/;
/** A month or a day as it stamps a file's name. */
export const STAMP = /^(?:19|20)\d\d-?(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])?$/;
/** What stands between the values of a list, for all of which the label before the first holds. */
export const LIST_GAP = /^ ?(?:[、,/;或]|,? or|,? and) ?$/;

const SHIPMENT =
  "包裹|快递|快件|运单|物流|顺丰|邮件号|货件|订单|单号|发票|收据|\\b(?:parcel|package|shipment|consignment|waybill|awb|tracking|order|invoice|receipt|booking|barcode|dhl|fedex|ups|usps|dpd)s?\\b";
const PAYMENT =
  /卡|付|款|账|\b(?:card|visa|mastercard|amex|account|pa(?:y|id)|charg|bill|refund|debit|credit|us(?:e|ing))/i;
const LAST_SHIPMENT = new RegExp(`.*(?:${SHIPMENT})((?:[^。;!?.]|\\.(?! [A-Z]))*)$`, "i");
const SHIPMENT_AFTER = new RegExp(`^ ?(?:\\(|is (?:your|the|our) |[是为][您你本]?的?)(?:${SHIPMENT})`, "i");

/** Finds Chinese ID numbers, bank cards and phone numbers in folded text. */
export function findNumbers(text: string, labels: ValueLabel[]): MaskSpan[] {
  const groups = Array.from(text.matchAll(GROUP), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
  }));
  if (groups.length === 0) return [];
  const topics = new Map(
    labels.map(({ end, topic, word }) => [end, /^联[系络]人|contact$/i.test(word) ? "phone" : topic]),
  );
  // A spreadsheet puts thousands separators into a phone number that was typed as a number.
  if (/^(?:1[3-9](?:,\d{3}){3}|[2-9]\d(?:,\d{3}){2})(?:\.0+)?$/.test(text) && topics.get(0) === "phone")
    return [{ start: 0, end: text.length, kind: "PHONE" }];
  const spans: MaskSpan[] = [];
  for (let first = 0; first < groups.length; first++) {
    const sizes: number[] = [];
    const from = groups[first]?.start ?? 0;
    let best: { span: MaskSpan; last: number } | undefined;
    for (let last = first, total = 0; last < groups.length; last++) {
      const { start = 0, end = 0 } = groups[last] ?? {};
      if (last > first && !SEPARATOR.test(text.slice(groups[last - 1]?.end, start))) break;
      sizes.push(end - start);
      total += end - start;
      if (total > DIGITS_MAX) break;
      const span = total < 7 ? undefined : judge(text, from, end, sizes.join("-"), spans.at(-1), topics);
      if (span) best = { span, last };
    }
    if (!best) continue;
    spans.push(best.span);
    first = best.last;
  }
  return spans;
}

function judge(
  text: string,
  from: number,
  end: number,
  shape: string,
  previous: MaskSpan | undefined,
  topics: Map<number, LabelTopic>,
): MaskSpan | undefined {
  const opener = text.slice(from, end).match(/[()]/)?.[0] === ")" ? /(?:\(\+?|\+\(?)$/ : /\+$/;
  const start = from - (opener.exec(text.slice(Math.max(0, from - 2), from))?.[0].length ?? 0);
  const written = text.slice(start, end);
  const before = text.slice(Math.max(0, start - 80), start);
  const after = text.slice(end, end + 30);
  const continuesList =
    previous?.kind === "PHONE" &&
    start - previous.end <= 16 &&
    LIST_GAP.test(text.slice(previous.end, start).replace(/^ $| ?\(\D+\) ?,?/, ","));
  const topic = continuesList ? "phone" : (topics.get(start) ?? topics.get(start + 1));
  const candidate = { written, digits: written.replace(/[^\dXx]/g, ""), shape, topic, before, after };
  if (isIdNumber(candidate) && !/信用代码/.test(before.slice(-30))) return { start, end, kind: "ID_NUMBER" };

  const isLabelled = topic === "phone" || topic === "card" || topic === "account" || topic === "bank";
  const inCode = /(?:[A-Z]{2}-?|\d-|(?<!\d)0\.)$/.test(before.slice(-3)) && previous?.end !== start - 1;
  const isAmount = UNIT.test(after) || (/^[1-9]\d{6,9}$/.test(written) && COUNTED.test(after));
  if (!isLabelled && (inCode || topic === "reference" || isAmount)) return undefined;
  if (isCard(candidate) && !/\d\.$/.test(before.slice(-2))) return { start, end, kind: "BANK_CARD" };
  // Such a label names another kind, whatever the number looks like.
  if (topic === "id" || topic === "passport" || topic === "bank") return undefined;
  const mayBeAmount = isAmount && candidate.digits.length < 11;
  return isPhone(mayBeAmount ? { ...candidate, topic: undefined } : candidate)
    ? { start, end, kind: "PHONE" }
    : undefined;
}

const ID_SHAPE = /^[1-8]\d{5}(?:18|19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{3}[\dX]$/i;

/** GB 11643: the last character is an ISO 7064 MOD 11-2 check. The 15-digit form has none, so it needs its label. */
function isIdNumber({ digits, topic, before }: Candidate): boolean {
  if (/^[1-8]\d{14}$/.test(digits)) return /身份证/.test(before.slice(-30));
  if (!ID_SHAPE.test(digits)) return false;
  // After its label, a wrong check digit is a slip of the typist or of OCR, and the rest is still private.
  if (topic === "id" || /\bID:? ?$/.test(before)) return true;
  return [...digits].reduce((sum, digit) => (sum * 2 + (/x/i.test(digit) ? 10 : Number(digit))) % 11, 0) === 1;
}

/** Whether its sentence speaks of a parcel or an order, and not of paying for it. One in ten passes the Luhn check. */
function isShipment({ before, after, shape }: Candidate): boolean {
  const between = LAST_SHIPMENT.exec(before)?.[1];
  if (between === undefined) return SHIPMENT_AFTER.test(after);
  // Cards are written in fours, and an order that has had its number has no other.
  const isFar = shape.includes("-") ? between.length > 12 : /(?<!\d)\d{1,12}(?!\d)/.test(between);
  return !PAYMENT.test(between) && (!isFar || /(?:\bis |为|是)$/.test(between));
}

function isCard(candidate: Candidate): boolean {
  const { written, digits, shape, topic } = candidate;
  if (!/^\d{13,19}$/.test(digits) || /[.()+]/.test(written)) return false;
  if (!/^(?:\d\d|(?:4-){3,4}[1-7]|4-6-[45]|6-1[0-3]|(?:1-)+1)$/.test(shape)) return false;
  if (topic === "card" || (topic === "account" && shape === "4-4-4-4")) return true;
  const isIssued = /^(?:3[47]\d{13}|3[0689]\d{12}|(?:35|[45]\d|2[2-7])\d{14}|(?:[46]\d|9[5-9])\d{14,17})$/.test(digits);
  const isLabelled = topic === "account" || topic === "bank";
  if (!isLabelled && (!isIssued || ID_SHAPE.test(digits))) return false;
  const luhn = [...digits].reverse().map((digit, index) => Number(digit) * (index % 2 ? 2 : 1));
  const passes = luhn.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
  return passes && (isLabelled || !isShipment(candidate));
}

/** Free and shared-cost numbers, and short codes such as 12315 or 95588 behind an area code, belong to no person. */
function isServiceLine(national: string): boolean {
  return /^(?:[48]00\d{7}|1?8(?:00|33|44|55|66|77|88)\d{7}|0(?:10|2\d|[3-9]\d\d)(?:1\d{4}|9[56]\d{3,4})|95\d{3,6}|10[01]\d{5}|080[08]\d{6,7}|0(?:30[03]|33[03]|34[45]|84[45])\d{7})$/.test(
    national,
  );
}

/** Where a number is dialled with a leading 0. The plans of some others, such as Germany, fit almost any digits. */
const TRUNK_REGIONS = ["GB", "TW", "AU", "NZ", "IE", "FR", "JP", "KR", "MY", "IN"] as const;

/** A number as it is written within its country, which needs no label. */
function isNational({ written, digits, shape, before, after }: Candidate): boolean {
  const standsAlone = !/\d[ .-]$|[A-Za-z/]$/.test(before.slice(-2)) && !/^[ .-]\d|^[A-Za-z]/.test(after);
  // Hong Kong's two groups of four also fit a pair of years or of round amounts.
  if (/^[2-9]\d{3} \d{4}$/.test(written))
    return standsAlone && !/0\b|\b(?:19|20)/.test(written) && !!parsePhoneNumberFromString(digits, "HK")?.isValid();
  if (!/^0[1-9]\d{7,9}$/.test(digits) || /[A-Za-z]$/.test(before.slice(-1))) return false;
  const isMobile = /^(?:07[1-9]\d{8}|09\d{8})$/.test(digits);
  if (isMobile && /^(?:1[01]|5-6|5-3-3|4-3-[34]|4-[67])$/.test(shape)) return true;
  if (
    !/^(?:[2-5]-(?:[34]-[34]|[6-8])|2-2-2-2-2)$/.test(shape) ||
    /^0\d\./.test(written) !== /^(?:\d\d\.){4}/.test(written)
  )
    return false;
  return (
    /^0[12]\d{9}$/.test(digits) || TRUNK_REGIONS.some((region) => parsePhoneNumberFromString(digits, region)?.isValid())
  );
}

function isPhone(candidate: Candidate): boolean {
  const { written, digits, shape, topic, before, after } = candidate;
  if (/x/i.test(digits)) return false;
  const national = digits.replace(/^(?:00)?86(?=\d{10})/, "");
  const isLabelled = topic === "phone";
  const mobileShape = /(?:^|^[24]-)(?:11|3-4-4|3-8|7-4|4-4-3|4-3-4|3-3-5|3-5-3)$|^(?:13|15|5-4-4|(?:1-)+1)$/.test(
    shape,
  );
  // 188 0012 3456 is a mobile number, while 1-880-012-3456 has the same digits.
  if (
    /^1[3-9]\d{9}$/.test(national) &&
    !/^\(?\+1/.test(written) &&
    (mobileShape || (isLabelled && !/^1-3/.test(shape)))
  )
    return true;
  // Taiwan's 03-5712121 has the digits of a short code behind a mainland area code.
  if (isServiceLine(national) && !(shape.startsWith("2-") && /^0[1-9]/.test(digits))) return false;
  if (/^\(?(?:\+|00[1-9])/.test(written)) {
    const number = parsePhoneNumberFromString(`+${digits.replace(/^00/, "")}`);
    const isPublic = /TOLL_FREE|SHARED_COST/.test(number?.getType() ?? "");
    if (
      written.includes("+")
        ? number?.isPossible() && !/^\+\d+\.\d+$/.test(written)
        : number?.isValid() && shape.includes("-")
    )
      return !isPublic;
  }
  if (
    /^0(?:10|2\d|[3-9]\d\d)[2-9]\d{6,7}$/.test(national) &&
    /^(?:[24]-)?(?:[34]-(?:[78]|[34]-4)|1[12])$/.test(shape)
  ) {
    if (shape.includes("-") || parsePhoneNumberFromString(national, "CN")?.isValid()) return true;
  }
  if (/^-\d/.test(after) && !isLabelled) return false;
  if (/^(?:1[ .-]?)?(?:\([2-9]\d\d\) ?-?\d{3}[ .-]?|[2-9]\d\d([.-])\d{3}\1)\d{4}$/.test(written)) return true;
  if (/^[2-9]\d\d \d{3} \d{4}$/.test(written) && parsePhoneNumberFromString(digits, "US")?.isValid()) return true;
  if (isNational(candidate)) return true;
  if (!isLabelled || DATE.test(written) || /^[012]?\d\.?[03]0-[012]\d\.?[03]0$/.test(written)) return false;
  if (before.endsWith("_") && STAMP.test(written.replaceAll("_", ""))) return false;
  // Seven or eight digits may also be a range of amounts, and a lone first group of that size is followed by another thing.
  if (digits.length <= 8)
    return /^(?:[78]|[34]-4|2-2-2-2|2-3-3|3-2-2|3-5)$/.test(shape) && !/^\d+00-\d+00$/.test(written);
  return digits.length <= 12 && !/^(?:[78]-|4-4-[12]$)/.test(shape);
}
