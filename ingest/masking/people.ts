import { MONTH_NAMES } from "../text/months.js";
import { findLabels, isField, isLabelOfValue, type MaskSpan, type ValueLabel } from "./labels.js";
import type { Surroundings } from "./records.js";
import {
  COMMON_SURNAMES,
  DOUBLE_SURNAME,
  fitsName,
  GIVEN_NAMES,
  isOrdinaryWord,
  isTerm,
  MAKER,
  NOT_A_NAME,
  namesNoPerson,
  RARE_SURNAMES,
  THING_OR_SURNAME,
} from "./words.js";

const HAN =
  /^(?:\p{Script=Han}{1,6}(?:[·•‧]\p{Script=Han}{1,6}){1,3}|\p{Script=Han} {1,2}\p{Script=Han}(?!\p{Script=Han}|:)|\p{Script=Han}+)/u;
/** A Korean name, or a Japanese one, whose surname is set apart by a space or goes on in kana. */
const KOREAN_OR_JAPANESE =
  /^(?:[가-힣]{2,4}|[가-힣]{1,2} [가-힣]{1,3}|\p{Script=Han}{2,3}(?: \p{Script=Han}{1,3}| ?[ぁ-ゖァ-ヺー]{2,5}))$/u;
const AFTER_HAN_NAME =
  /先生|女士|小姐|太太|老师|同志|经理|主任|医生|律师|性别|年龄|民族|出生|籍贯|部门|职务|工号|学号|日期|联系|联络|邮箱|电邮|家庭|等$/;
const BODY_OR_POST = /(?:[局处部室厅院会组队店厂所员者人]|公司|中心|企业|机关|银行|大学|[省市县区])$/;
const TITLE = /^(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Sir|Dame|Rev)\.? /i;
const NAME_WORD = String.raw`(?:\p{Lu}\.|(?:[ae]l-|[dl]')?\p{Lu}[\p{Lu}\p{Ll}]*(?:['-][\p{Lu}\p{Ll}]{2,})*)`;
const PARTICLE = "(?:de|del|della|la|da|di|dos|du|van|von|der|den|ter|ten|le|ben|ibn|bin|binti|al|el)";
const LATIN = new RegExp(`^${NAME_WORD}(?:(?:(?<=^[^ ]+),)?[ _](?:${PARTICLE} ){0,2}${NAME_WORD}){0,5}`, "u");
const IS_PARTICLE = new RegExp(`^${PARTICLE}$`);
const PLACE = /^(?:Hong Kong|(?:San|Santa|Los|Las|Sri|Costa|Kuala|Buenos|Rio|Saudi) )/;
const COURTESY = /(?<![\p{Script=Latin}\d])M(?:rs?|s|x)\.? /gu;
/** "Mr President" names a post, and "Mr Mrs Ms" is a form's choice. */
const POST_OR_TITLE = /^(?:M(?:rs?|s|x|iss)|Dr|Other|President|Vice|Speaker|Chair(?:man)?|Secretary|Justice|Mayor)\b/;
const IS_MONTH = new RegExp(`^(?:${MONTH_NAMES})$`);
/** How the name of an act or a quality ends. */
const ABSTRACT = /(?:[st]ion|ment|ness|[ae]nce|it(?:y|ie)|ing)s?$/;
/** What is named after a person. */
const INSTITUTION =
  / (?:Ltd|LL[CP]|Inc|PLC|Limited|Company|Group|Bank|University|College|School|Hospital|Foundation|Trust|Fund|Act|Award|Prize|Street|Road|Avenue|Hotel|Cent(?:re|er)|Partnership)\b/i;
/** The start of the next field, in a line that holds several, or a date. */
const NEXT_FIELD = new RegExp(
  `,?[ _](?:(?:date|place) of [a-z]+|(?:job|start|employee|staff|line) [a-z]+ ?:|[a-z-]+(?: by)? ?:|(?:${MONTH_NAMES})\\.? \\d)`,
  "i",
);

const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

export function isChineseWord(text: string): boolean {
  return segmenter.segment(text).containing(0)?.segment === text;
}

function chineseName(value: string, label: ValueLabel): string | undefined {
  const run = HAN.exec(value)?.[0] ?? "";
  if (/[·•‧]/.test(run)) return isField(label) ? run : undefined;
  const stop = AFTER_HAN_NAME.exec(run.slice(1));
  const name = stop ? run.slice(0, stop.index + 1) : run.replace(/(?<=^.{3})[男女]$/, "");
  const letters = name.replaceAll(" ", "");
  const { length } = [...letters];
  if (length > 4 || (length < 2 && !stop) || NOT_A_NAME.test(letters) || /[的或及与须请]/.test(letters))
    return undefined;
  if (label.isProven || DOUBLE_SURNAME.test(letters)) return name;
  const isWord = (part: string): boolean => part.length > 1 && isChineseWord(part);
  if (label.topic === "holder" && (BODY_OR_POST.test(letters) || (length > 2 && isWord(letters)))) return undefined;
  // A rank also heads what it is allowed, as in 经理：高档酒店.
  if (/^(?:经理|主管)$/.test(label.word) && isWord(letters.slice(0, 2))) return undefined;
  const isOutright = label.word.startsWith("姓") && label.end > 0 && isField(label);
  if (length === 4) {
    // A married woman may put her husband's surname before her own, and some peoples use none.
    const isJoined = [...letters.slice(0, 2)].every((letter) => COMMON_SURNAMES.includes(letter));
    return isJoined || (isOutright && `${COMMON_SURNAMES}阿艾买热古迪努巴扎卓格次山佐铃`.includes(letters.charAt(0)))
      ? name
      : undefined;
  }
  if (COMMON_SURNAMES.includes(letters.charAt(0))) return name;
  const isRare = RARE_SURNAMES.includes(letters.charAt(0)) && isField(label) && !BODY_OR_POST.test(letters);
  return isRare && (isOutright || (!isWord(letters.slice(0, 2)) && !/[为是]/.test(letters))) ? name : undefined;
}

function isKoreanOrJapanese(value: string, label: ValueLabel): boolean {
  if (!KOREAN_OR_JAPANESE.test(value) || !isField(label) || !(label.isProven || label.topic === "person")) return false;
  // What starts as a Chinese name does is one, with a title or the next field after it.
  const [surname = ""] = value.split(" ");
  return (
    !NOT_A_NAME.test(value) &&
    !AFTER_HAN_NAME.test(value) &&
    findLabels(value).length === 0 &&
    !(value.includes(" ") && COMMON_SURNAMES.includes(surname.charAt(0)))
  );
}

/**
 * How far a value is taken for a name: `sure` after "Surname:", `evident` among a person's fields, `likely` after
 * "Full name:", `open` after "Name:", and `slight` in a thing's record or in a sentence.
 */
type Odds = "sure" | "evident" | "likely" | "open" | "slight";

/** A given name that is no ordinary word, and no month. */
function isPlainlyGiven(word: string): boolean {
  return GIVEN_NAMES.has(word) && !isOrdinaryWord(word) && !IS_MONTH.test(word);
}

function areName(words: string[], odds: Odds): boolean {
  const [first = "", second = ""] = words;
  // "Will Power" may be a person, and "Max Retries", "June Budget" or "Bill Payment" hardly.
  const qualifies = first === "max" || IS_MONTH.test(first);
  const isAbstract = ABSTRACT.test(second) && !fitsName(second);
  const mayBeGiven = odds === "open" ? !qualifies && !isAbstract : odds !== "slight";
  const isGiven = words.length === 2 && (isPlainlyGiven(first) || (GIVEN_NAMES.has(first) && mayBeGiven));
  if (words.some((word) => namesNoPerson(word) && !((isGiven || odds === "sure") && THING_OR_SURNAME.test(word))))
    return false;
  if (MAKER.test(first) || words.every((word) => word.length < 2)) return false;
  if (odds === "sure" || isGiven || (odds === "evident" && words.length === 2 && !isAbstract)) return true;
  const fitting = words.filter((word) => word.split("-").some(fitsName)).length;
  if (odds === "evident" || odds === "likely") return fitting * 2 >= words.length;
  if (fitting < words.length) return false;
  if (words.length === 1) return odds === "open" ? GIVEN_NAMES.has(first) : isPlainlyGiven(first);
  if (odds === "slight") return words.some(isPlainlyGiven) || (GIVEN_NAMES.has(first) && !qualifies);
  return words.some(isPlainlyGiven) || !isTerm(words.at(-1) ?? "");
}

function wordsOf(name: string): string[] {
  return name
    .toLowerCase()
    .split(/[ _,.]+/)
    .filter((word) => word && !IS_PARTICLE.test(word));
}

function latinName(value: string, odds: Odds): string | undefined {
  const field = value.slice(0, NEXT_FIELD.exec(value)?.index);
  // A name typed in lower case is known only when it is the whole value.
  const isLower = /^[a-z]+(?: [a-z]+){1,2}$/.test(field) && field.split(" ").every(fitsName);
  const name = isLower ? field : LATIN.exec(field)?.[0].replace(/,? I$/, "");
  if (!name) return undefined;
  const rest = field.slice(name.length);
  if (/^(?:[A-Za-z\d@/]|\.\w)/.test(rest) || (odds === "open" && PLACE.test(name))) return undefined;
  const words = wordsOf(name);
  const [first = ""] = words;
  if (words.length === 1) {
    // "Will be given later" and "May 29" start with a name, and go on as something else.
    if (/^ [a-z\d]/.test(rest) && isOrdinaryWord(first)) return undefined;
    // "Completed by: April" gives a date.
    if (IS_MONTH.test(first) && (odds === "open" || odds === "slight")) return undefined;
    if (odds !== "sure" && /^[A-Z]{2,4}$/.test(name) && !GIVEN_NAMES.has(first)) return undefined;
  }
  if (areName(words, odds)) return name;
  // A post or a department may follow with nothing between: "Jane Doe HR Manager".
  const [pair = "", given = "", family = ""] = /^(\S+) (?:\p{Lu}\.? )?([^ ,]+)(?= )/u.exec(name) ?? [];
  const isPair = isPlainlyGiven(given.toLowerCase()) && fitsName(family.toLowerCase());
  return isPair && !INSTITUTION.test(name) ? pair : undefined;
}

function oddsOf(label: ValueLabel, value: string, { isOfPerson, subject }: Surroundings): Odds {
  const { topic, lead, word, end, isProven } = label;
  if (isProven || (end > 0 && /^(?:first|last|family|given|maiden|sur|fore)/i.test(word))) return "sure";
  // A journey has these labels too.
  if (/^(?:from|to)$/i.test(word)) return subject === "message" || value.includes("@") ? "open" : "slight";
  if (topic === "holder")
    return isField(label) || word.endsWith("人") || (lead === "" && /by$/i.test(word)) ? "open" : "slight";
  if (subject === "person") return "evident";
  if (topic === "person" || isOfPerson) return "likely";
  return subject === "thing" ? "slight" : "open";
}

function introduces(label: ValueLabel, text: string): boolean {
  const { topic, lead, word, link } = label;
  // "Product name" and "Name of the scheme" name things.
  if (topic === "name") return isField(label) && !/[a-z][ _-]$/i.test(lead) && !/ (?:of|for) /i.test(link);
  if (topic === "holder") {
    if (isField(label) || (/人$/.test(word) && /^(?: |为|是)$/.test(link))) return true;
    return /(?:by|assigned to|dear)$/i.test(word)
      ? /^[ _]$/.test(link)
      : /^\p{Script=Han}{2,3}(?:先生|女士|小姐)/u.test(text.slice(label.end, label.end + 5));
  }
  if (topic !== "person" || /(?:公司|单位|产品|项目|文件)的?$/.test(lead)) return false;
  return isField(label) || /\b(?:is|was)\b|[_-]/.test(link) || /^[姓我户]|人$/.test(word) || /[我他她]的$/.test(lead);
}

/** Finds the names after labels in folded text. */
export function findPeople(text: string, labels: ValueLabel[], around: Surroundings): MaskSpan[] {
  return labels.flatMap((label, at) => {
    if (!introduces(label, text)) return [];
    const spans: MaskSpan[] = [];
    const next = labels[at + 1];
    // In a cell, a value that is itself a label is the next column's header.
    const field = text.slice(
      label.end,
      Math.min(label.end + 120, next && isLabelOfValue(next, text) ? next.start : text.length),
    );
    for (let start = 0, isAfterComma = false; ; ) {
      // After one name and a comma come a post or a town as often as another name.
      const odds = isAfterComma && spans.length === 1 ? "slight" : oddsOf(label, field, around);
      const title = TITLE.exec(field.slice(start))?.[0] ?? "";
      const value = field.slice(start + title.length).trimEnd();
      const name = isKoreanOrJapanese(value, label)
        ? value
        : /^\p{Script=Han}/u.test(value)
          ? chineseName(value, start === 0 ? label : { ...label, topic: "holder", link: "", isProven: false })
          : latinName(value, title ? "sure" : odds);
      if (!name || findLabels(name)[0]?.word === name || (start > 0 && value.charAt(name.length) === ":")) break;
      start += title.length;
      spans.push({ start: label.end + start, end: label.end + start + name.length, kind: "NAME" });
      start += name.length;
      const gap = /^ ?(?:[、/,;&]|and\b) ?/.exec(field.slice(start))?.[0];
      if (!gap) break;
      isAfterComma = /[,;]/.test(gap);
      start += gap.length;
    }
    return spans;
  });
}

/** Finds the names that need no label, since a title such as "Mrs" stands before them. */
export function findTitled(text: string): MaskSpan[] {
  return Array.from(text.matchAll(COURTESY)).flatMap(({ 0: title, index }): MaskSpan[] => {
    const start = index + title.length;
    const words =
      LATIN.exec(text.slice(start, start + 80))?.[0]
        .replace(/,.*| I$/, "")
        .split(" ") ?? [];
    // The capitals of a heading run on past the name.
    const stop = words.findIndex((word, at) => at > 0 && !wordsOf(word).every(fitsName));
    const name = words.slice(0, stop < 0 ? undefined : stop).join(" ");
    return /\p{L}{2}/u.test(name) && !POST_OR_TITLE.test(name)
      ? [{ start, end: start + name.length, kind: "NAME" }]
      : [];
  });
}
