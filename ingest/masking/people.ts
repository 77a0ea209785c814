import { findLabels, isField, type Label, type Span } from "./labels.js";
import { LIST_GAP } from "./numbers.js";
import {
  COMMON_SURNAMES,
  DOUBLE_SURNAME,
  fitsName,
  GIVEN_NAMES,
  isOrdinaryWord,
  isTerm,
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
/** The start of the next field, in a line that holds several. */
const NEXT_FIELD = /,?[ _](?:(?:Date|Place) of [A-Za-z]+|(?:Job|Start|Employee|Staff) [A-Za-z]+ ?:|[A-Za-z-]+ ?:)/;

const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

export function isChineseWord(text: string): boolean {
  return segmenter.segment(text).containing(0)?.segment === text;
}

function chineseName(value: string, label: Label): string | undefined {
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

function isKoreanOrJapanese(value: string, label: Label): boolean {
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

/** How far a value is taken for a name: `sure` after "Surname:", `likely` after "Full name:", `open` after "Name:". */
type Odds = "sure" | "likely" | "open";

function latinName(value: string, odds: Odds): string | undefined {
  const field = value.slice(0, NEXT_FIELD.exec(value)?.index);
  // A name typed in lower case is known only when it is the whole value.
  const isLower = /^[a-z]+(?: [a-z]+){1,2}$/.test(field) && field.split(" ").every(fitsName);
  const name = isLower ? field : LATIN.exec(field)?.[0].replace(/,? I$/, "");
  if (!name) return undefined;
  const rest = field.slice(name.length);
  const words = name
    .toLowerCase()
    .split(/[ _,.]+/)
    .filter((word) => word && !IS_PARTICLE.test(word));
  const [first = ""] = words;
  const isGiven = words.length === 2 && GIVEN_NAMES.has(first) && (odds !== "open" || !isOrdinaryWord(first));
  const isThing = words.some(
    (word) => namesNoPerson(word) && !((isGiven || odds === "sure") && THING_OR_SURNAME.test(word)),
  );
  if (/^(?:[A-Za-z\d@/]|\.\w)/.test(rest) || isThing || words.every((word) => word.length < 2)) return undefined;
  const fitting = words.filter((word) => word.split("-").some(fitsName)).length;
  if (words.length > 1) {
    if (odds === "sure" || (odds === "likely" && fitting * 2 >= words.length)) return name;
    const isOfTerms =
      isTerm(words.at(-1) ?? "") && !words.some((word) => GIVEN_NAMES.has(word) && !isOrdinaryWord(word));
    return isGiven || (fitting === words.length && !isOfTerms && !PLACE.test(name)) ? name : undefined;
  }
  // "Will be given later" and "May 29" start with a name, and go on as something else.
  if (/^ [a-z\d]/.test(rest) && isOrdinaryWord(first)) return undefined;
  if (odds === "sure" || GIVEN_NAMES.has(first)) return name;
  return odds === "likely" && fitting === 1 && !/^[A-Z]{2,4}$/.test(name) ? name : undefined;
}

function oddsOf({ topic, word, end, isProven }: Label, isOfPerson: boolean): Odds {
  if (isProven || (end > 0 && /^(?:first|last|family|given|maiden|sur|fore)/i.test(word))) return "sure";
  return topic === "person" || (topic === "name" && isOfPerson) ? "likely" : "open";
}

function introduces(label: Label): boolean {
  const { topic, lead, word, link } = label;
  // "Product name" and "Name of the scheme" name things.
  if (topic === "name") return isField(label) && !/[a-z][ _-]$/i.test(lead) && !/ (?:of|for) /i.test(link);
  if (topic === "holder") return isField(label) || (/人$/.test(word) && /^(?: |为|是)$/.test(link));
  if (topic !== "person" || /(?:公司|单位|产品|项目|文件)的?$/.test(lead)) return false;
  return isField(label) || /\b(?:is|was)\b|[_-]/.test(link) || /^[姓我户]|人$/.test(word) || /[我他她]的$/.test(lead);
}

/** Finds the names after labels in folded text. `isOfPerson` says that the text around is a person's record. */
export function findPeople(text: string, labels: Label[], isOfPerson: boolean): Span[] {
  return labels.flatMap((label, at) => {
    if (!introduces(label)) return [];
    const spans: Span[] = [];
    const next = labels[at + 1];
    // In a cell, a value that is itself a label is the next column's header.
    const field = text.slice(
      label.end,
      Math.min(label.end + 120, next && isLabelOfValue(next, text) ? next.start : text.length),
    );
    for (let start = 0; ; ) {
      const title = TITLE.exec(field.slice(start))?.[0] ?? "";
      const value = field.slice(start + title.length).trimEnd();
      const name = isKoreanOrJapanese(value, label)
        ? value
        : /^\p{Script=Han}/u.test(value)
          ? chineseName(value, start === 0 ? label : { ...label, topic: "holder", link: "", isProven: false })
          : latinName(value, title ? "sure" : oddsOf(label, isOfPerson));
      if (!name || findLabels(name)[0]?.word === name || (start > 0 && value.charAt(name.length) === ":")) break;
      start += title.length;
      spans.push({ start: label.end + start, end: label.end + start + name.length, kind: "NAME" });
      start += name.length;
      const gap = /^ ?(?:[、/,]|and\b) ?/.exec(field.slice(start))?.[0];
      // After a comma in English come a post or a town as often as another name.
      if (!gap || !LIST_GAP.test(gap) || (gap.includes(",") && /^[A-Za-z]/.test(field.slice(start + gap.length))))
        break;
      start += gap.length;
    }
    return spans;
  });
}

/** Whether a label opens a field of its own, and is not a word such as "Card" or 卡 within a name. */
export function isLabelOfValue(label: Label, text: string): boolean {
  return isField(label) || (label.word.length > 1 && /[\d+]/.test(text.charAt(label.end)));
}
