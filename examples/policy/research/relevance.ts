import { foldForms } from "bureau";
import type { Term } from "../glossary.js";
import type { Subject, Topic } from "../question/topic.js";
import { findTerms, guardedTerms, isAboutRival } from "../text/glossary.js";
import type { Passage } from "../text/passages.js";

const TITLE_COVERAGE_MIN = 0.6;
const PASSAGE_COVERAGE_MIN = 0.7;
const ABBREVIATED = 0.8;
const HAN = /\p{Script=Han}/u;

export function isChinese(text: string): boolean {
  return HAN.test(text);
}

function creditFor(word: string, text: string): number {
  if (!isChinese(word)) {
    const stem = word.length > 5 ? word.replace(/(?:ies|ing|ed|es|s|y|e)$/, "") : word.replace(/s$/, "");
    return Number(text.split(/[^a-z\d]+/).some((each) => each === word || (stem.length > 2 && each.startsWith(stem))));
  }
  if (text.includes(word)) return 1;
  const letters = [...word].filter(isChinese);
  // 低保 is short for 最低生活保障, and 公租房 for 公共租赁住房.
  if (new RegExp(letters.join("\\p{Script=Han}{0,2}"), "u").test(text)) return ABBREVIATED;
  return (0.5 * letters.filter((letter) => text.includes(letter)).length) / letters.length;
}

/** The share of the words that a text holds. Words with no spelling in the text's language are not counted. */
export function coverage(words: string[][], written: string): number {
  const plain = foldForms(written);
  const text = [plain, ...findTerms(plain).flatMap(({ term }) => [term.zh, term.en])].join(" ").toLowerCase();
  let [held, total] = [0, 0];
  for (const spellings of words) {
    const [first = ""] = spellings;
    const isTerm = findTerms(first)[0]?.written === first;
    // A term is there or not: 电动车 is no part of 电动汽车.
    const credit = isTerm
      ? Number(findTerms(plain).some(({ term }) => term.zh === first))
      : Math.max(...spellings.map((spelling) => creditFor(spelling, text)));
    if (credit < 1 && !spellings.some((spelling) => isChinese(spelling) === isChinese(plain))) continue;
    const weight = isChinese(first) ? Math.min(first.length, 4) : 2;
    held += weight * credit;
    total += weight;
  }
  return total > 0 ? held / total : 0;
}

export function wantedTerms({ subjects }: Topic): Term[] {
  return guardedTerms(subjects.flatMap(({ words }) => words.map(([first]) => first)).join(" "));
}

/** The issuer's name is left out, or every notice of a housing bureau would be about housing. */
export function titleMatches({ subjects }: Topic, title: string): boolean {
  const name = title.replace(/^.*?[局厅府委室会部院心]\s?关于/, "");
  return subjects.length === 0 || subjects.some(({ words }) => coverage(words, name) >= TITLE_COVERAGE_MIN);
}

function subjectMatches({ words, aspects }: Subject, title: string, { context, text }: Passage): boolean {
  const whole = `${title} ${context} ${text}`;
  return coverage(words, whole) >= PASSAGE_COVERAGE_MIN && aspects.every((aspect) => coverage([aspect], whole) === 1);
}

export function passageMatches(topic: Topic, title: string, passage: Passage): boolean {
  return (
    !isAboutRival(passage.terms, wantedTerms(topic)) &&
    topic.subjects.some((subject) => subjectMatches(subject, title, passage))
  );
}
