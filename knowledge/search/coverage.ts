import { foldForms } from "../../contracts/text.js";
import { subjectOf } from "../answer/question.js";
import { type TaggedWord, taggedWordsOf, wordsOf } from "../terms.js";

/** Things say what a question is about. Its verbs are the words that a document most often puts another way. */
const WEIGHTS: Record<TaggedWord["role"], number> = { thing: 1, action: 0.6, other: 0.3 };
const ONE_CHARACTER_WEIGHT = 0.4;
const SPELT_OUT_CREDIT = 0.8;
const CHARACTERS_CREDIT = 0.5;

interface Reading {
  text: string;
  words: Set<string>;
}

function readingOf(raw: string): Reading {
  const text = foldForms(raw);
  return { text, words: new Set(wordsOf(text.replace(/\p{Script=Han}+/gu, " "))) };
}

/** A Chinese word is partly there when it abbreviates the text's (低保, 最低生活保障) or shares characters with it. */
function creditFor({ word, isHan }: TaggedWord): (reading: Reading) => number {
  if (!isHan) return ({ words }) => Number(words.has(word));
  const characters = [...word];
  const speltOut = new RegExp(characters.join("\\p{Script=Han}{0,3}"), "u");
  return ({ text }) => {
    if (text.includes(word)) return 1;
    if (speltOut.test(text)) return SPELT_OUT_CREDIT;
    return (CHARACTERS_CREDIT * characters.filter((character) => text.includes(character)).length) / characters.length;
  };
}

/** Gives the share of the query's words that a text holds. Words that are rare among `peers` count for more. */
export function coverageOf(query: string, peers: readonly string[]): (text: string) => number {
  const readings = peers.map(readingOf);
  const words = new Map(taggedWordsOf(subjectOf(query)).map((tagged) => [tagged.word, tagged]));
  const weighted = [...words.values()].map((tagged) => {
    const credit = creditFor(tagged);
    const rarity = 2 - readings.filter((peer) => credit(peer) === 1).length / Math.max(1, peers.length);
    const size = tagged.isHan && tagged.word.length === 1 ? ONE_CHARACTER_WEIGHT : 1;
    return { credit, weight: rarity * size * WEIGHTS[tagged.role] };
  });
  const total = weighted.reduce((sum, { weight }) => sum + weight, 0) || 1;
  return (text) => {
    const reading = readingOf(text);
    return weighted.reduce((sum, { credit, weight }) => sum + weight * credit(reading), 0) / total;
  };
}
