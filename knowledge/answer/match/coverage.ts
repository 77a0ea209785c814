import { lazy } from "../../../contracts/values/functions.js";
import { glossesOf, translationsOf } from "../../terms/glosses.js";
import { codeSpellingsOf, type TaggedWord, taggedWordsOf, wordsOf } from "../../terms/terms.js";

/** Things say what a question is about. Its verbs are the words that a document most often puts another way. */
const WEIGHTS: Record<TaggedWord["role"], number> = { thing: 1, action: 0.6, other: 0.3 };
/** A long message asks at its end. */
const KEYWORDS_MAX = 80;
const ONE_CHARACTER_WEIGHT = 0.4;
const SPELT_OUT_CREDIT = 0.8;
const GLOSS_CREDIT = 0.8;
const CHARACTERS_CREDIT = 0.5;
/** Words that come in opposite pairs: import and export, indoor and outdoor, prepaid and postpaid. */
const PAIRED = /^(?:im|ex|in|out|on|off|up|down|pre|post|over|under|inter)([a-z]{4,})$/;

/** A `plain` text, ready to have words looked up in it. */
export interface Vocabulary {
  text: string;
  /** Its English words. */
  words: Set<string>;
  /** The glosses of its Chinese words, whole and word by word. */
  glosses(): Set<string>;
}

export interface Keyword extends TaggedWord {
  /** Those of one question add up to 1. */
  weight: number;
  /** From 0 to 1. */
  creditIn(vocabulary: Vocabulary): number;
}

export function vocabularyOf(text: string): Vocabulary {
  const glossed = (): string[] =>
    wordsOf(text.replace(/\P{Script=Han}+/gu, " "))
      .flatMap(glossesOf)
      .flatMap((gloss) => [`=${gloss.join(" ")}`, ...gloss]);
  return {
    text,
    words: new Set([...wordsOf(text.replace(/\p{Script=Han}+/gu, " ")), ...codeSpellingsOf(text)]),
    glosses: lazy(() => new Set(glossed())),
  };
}

/**
 * A word is nearly there when the text has its translation, a word with the same translation (司机, 驾驶员) or what it
 * abbreviates (低保, 最低生活保障). A Chinese one is partly there when it shares characters with the text.
 */
function creditFor({ word, isHan }: TaggedWord): Keyword["creditIn"] {
  if (!isHan) return ({ words, glosses }) => (words.has(word) ? 1 : GLOSS_CREDIT * Number(glosses().has(word)));
  const characters = [...word];
  const speltOut = new RegExp(characters.join("\\p{Script=Han}{0,3}"), "u");
  const shareOf = (items: string[], has: (item: string) => boolean): number => items.filter(has).length / items.length;
  return ({ text, words, glosses }) => {
    if (text.includes(word)) return 1;
    if (speltOut.test(text)) return SPELT_OUT_CREDIT;
    const translated = glossesOf(word).map((gloss) =>
      glosses().has(`=${gloss.join(" ")}`) ? 1 : shareOf(gloss, (stem) => words.has(stem)),
    );
    return Math.max(
      GLOSS_CREDIT * Math.max(0, ...translated),
      CHARACTERS_CREDIT * shareOf(characters, (character) => text.includes(character)),
    );
  };
}

/** Whether a text has another Chinese word of the same kind, such as 病假 for 产假, or 午餐 for 晚餐. */
export function hasSiblingIn({ text }: Vocabulary, { word }: Keyword): boolean {
  // "Next year" and "the following year" differ in their words only.
  if (glossesOf(word).length === 0 || /[年月日天周]$/.test(word)) return false;
  const others = text.match(new RegExp(`\\p{Script=Han}{${word.length - 1}}${word.slice(-1)}`, "gu")) ?? [];
  return others.some((other) => glossesOf(other).length > 0);
}

/** The English term that a word opens in a question, where a text has another of its kind: "sick leave", "import fee", "full-time". */
export function otherTermIn({ text }: Vocabulary, { written }: Keyword, question: string): string | undefined {
  const [term, head] = new RegExp(`\\b${written}[ -]([a-z]+)`).exec(question) ?? [];
  if (!term) return undefined;
  const meant = translationsOf(`${written} ${head}`);
  const isOfItsKind = ([other, word = ""]: RegExpMatchArray): boolean => {
    if (term.includes("-") && other.includes("-")) return true;
    const translations = translationsOf(`${word} ${head}`);
    if (meant.length > 0 && translations.length > 0) return !translations.some((each) => meant.includes(each));
    return PAIRED.test(written) && word !== written && PAIRED.exec(word)?.[1] === PAIRED.exec(written)?.[1];
  };
  return [...text.matchAll(new RegExp(`\\b([a-z]+)[ -]${head}\\b`, "g"))].some(isOfItsKind) ? term : undefined;
}

/** The words of a text, weighted. Those that are rare among `peers` count for more. */
export function keywordsOf(text: string, peers: readonly Vocabulary[]): Keyword[] {
  const words = new Map(taggedWordsOf(text).map((tagged) => [tagged.word, tagged]));
  const keywords = [...words.values()].slice(-KEYWORDS_MAX).map((tagged) => {
    const creditIn = creditFor(tagged);
    const rarity = 2 - Math.sqrt(peers.filter((peer) => creditIn(peer) === 1).length / Math.max(1, peers.length));
    const size = tagged.isHan && tagged.word.length === 1 ? ONE_CHARACTER_WEIGHT : 1;
    return { ...tagged, creditIn, weight: rarity * size * WEIGHTS[tagged.role] };
  });
  const total = keywords.reduce((sum, { weight }) => sum + weight, 0);
  return keywords.map((keyword) => ({ ...keyword, weight: keyword.weight / total }));
}

/** The share of the keywords that a text holds. */
export function coverageOf(keywords: readonly Keyword[], vocabulary: Vocabulary): number {
  return keywords.reduce((sum, { creditIn, weight }) => sum + weight * creditIn(vocabulary), 0);
}
