import { readFileSync } from "node:fs";
import { pinyin } from "pinyin-pro";
import wordListPath from "word-list";
import { lazy } from "../../../contracts/values/functions.js";
import { placesIn } from "../../../language/gazetteer/places.js";
import { STOP_WORDS, segmentsOf, taggedWordsOf } from "../../terms/terms.js";

/** A shorter word is one slip away from too many others. */
const WORD = /(?<![a-z\d'-])[a-z]{4,24}(?![a-z\d'])/g;
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

const english = lazy(() => new Set(readFileSync(wordListPath, "utf8").split("\n")));

function isEnglish(word: string): boolean {
  return english().has(word);
}

/** The likelier slips first: two letters swapped, one left out, one too many, one wrong. */
function slipsOf(word: string): string[] {
  const cuts = Array.from({ length: word.length + 1 }, (_, at) => [word.slice(0, at), word.slice(at)] as const);
  return [
    ...cuts.map(([head, tail]) => head + tail.charAt(1) + tail.charAt(0) + tail.slice(2)),
    ...cuts.flatMap(([head, tail]) => LETTERS.map((letter) => head + letter + tail)),
    ...cuts.map(([head, tail]) => head + tail.slice(1)),
    ...cuts.slice(1).flatMap(([head, tail]) => LETTERS.map((letter) => head + letter + tail.slice(1))),
  ];
}

function strangeWordsIn(text: string): string[] {
  const places = placesIn(text).map(({ start, end }) => text.slice(start, end));
  return [...new Set(text.match(WORD))].filter(
    (word) => !isEnglish(word) && !places.some((name) => name.includes(word)),
  );
}

/** Each strange word of a `plain` text, and all that is one slip away from it. */
export function slipsIn(text: string): string[] {
  return strangeWordsIn(text).flatMap((word) => [word, ...slipsOf(word)]);
}

/** The English words that a `plain` text may have meant, to search for beside its own. */
export function likelyMeant(text: string): string[] {
  return slipsIn(text).filter(isEnglish);
}

export function soundOf(text: string): string {
  return pinyin(text, { toneType: "none", type: "array" }).join(" ");
}

/** Typing by sound picks a wrong character now and then, which leaves a pair that is no word: 报消 for 报销. */
function withRightCharacters(text: string, documents: string, terms: readonly string[]): string {
  const segments = segmentsOf(text);
  let mended = text;
  for (const [at, segment] of segments.entries()) {
    if (!/^\p{sc=Han}$/u.test(segment) || STOP_WORDS.has(segment)) continue;
    const [before = "", after = ""] = [segments[at - 1]?.at(-1), segments[at + 1]?.at(0)];
    if ([before + segment, segment + after].some((pair) => pair.length === 2 && documents.includes(pair))) continue;
    for (const [left, right] of [
      [before, ""],
      ["", after],
    ] as const) {
      const typed = left + segment + right;
      const isAlone = segments[left ? at - 1 : at + 1]?.length === 1;
      if (!isAlone || !/^\p{sc=Han}{2}$/u.test(typed) || taggedWordsOf(`${segment} ${left}${right}`).length < 2)
        continue;
      const near = new Set(documents.match(new RegExp(`${left}\\p{sc=Han}${right}`, "gu")));
      const isWord = (pair: string): boolean => segmentsOf(pair).length === 1 || terms.includes(pair);
      const meant = [...near].find((pair) => soundOf(pair) === soundOf(typed) && isWord(pair));
      if (meant) mended = mended.replace(typed, meant);
    }
  }
  return mended;
}

/** A `plain` text with its slips mended, where the documents' own words or the team's `terms` show what was meant. */
export function respelt(text: string, written: string, terms: readonly string[] = []): string {
  const documents = [written, ...terms].join("\n");
  const strange = strangeWordsIn(text);
  const known = new Set(strange.length > 0 ? documents.match(/[a-z]+/g) : []);
  const meant = (word: string): string =>
    strange.includes(word) && !known.has(word)
      ? (slipsOf(word).find((slip) => known.has(slip) || STOP_WORDS.has(slip)) ?? word)
      : word;
  return withRightCharacters(text.replace(WORD, meant), documents, terms);
}
