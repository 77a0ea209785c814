import { stemmer } from "stemmer";

const RUNS = /\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{N}])+|\?/gu;
/** Politeness and particles, which say nothing of what is wanted. */
const FILLER =
  /你好|您好|请问|麻烦|谢谢|一下|[的了啊呀吧哦嘛请]|\b(?:hi|hello|hey|please|thanks?|the|an?|just|kindly)\b|['’]/g;
const WORD_LENGTH_MAX = 30;
const PIECE = 4;
/** A word's pieces share this much weight. They match what is misspelt or inflected. */
const PIECES_WEIGHT = 0.8;
const PAIR_WEIGHT = 0.7;
const CHARACTER_WEIGHT = 0.7;
/** A few phrases cannot show that these words are common, so they are listed. */
const COMMON = new Set([
  ...`? i me my we our you your it its this that is are am was were be been do does did have has had will would can
  could to of for in on at with and or but so if what how want need like id im ive get there about`.split(/\s+/),
  ..."我你您们这那个是在有要想能可以会就都还也很把给帮吗呢么什怎一不没",
]);
const COMMON_WEIGHT = 0.4;

function weightOf(word: string): number {
  return COMMON.has(word) ? COMMON_WEIGHT : 1;
}

/** Words and their pairs and pieces, and Chinese characters and their pairs, with weights. It needs no dictionary. */
export function featuresOf(text: string): Map<string, number> {
  const features = new Map<string, number>();
  let [previous, last] = ["^", "?"];
  for (const [run] of text.normalize("NFKC").toLowerCase().replace(FILLER, "").matchAll(RUNS)) {
    if (/\p{Script=Han}/u.test(run)) {
      const characters = [...run];
      for (const [at, character] of characters.entries()) {
        features.set(character, CHARACTER_WEIGHT * weightOf(character));
        const before = characters[at - 1];
        if (before) features.set(before + character, (weightOf(before) + weightOf(character)) / 2);
      }
      continue;
    }
    // Numbers and ids are inputs, and say nothing of the intent.
    if (/\d/.test(run)) continue;
    const word = stemmer(run.slice(0, WORD_LENGTH_MAX));
    features.set(word, weightOf(run)).set(`${previous} ${word}`, PAIR_WEIGHT * Math.max(weightOf(run), weightOf(last)));
    last = run;
    const padded = `<${word}>`;
    const pieces = word.length < PIECE || COMMON.has(run) ? 0 : padded.length - PIECE + 1;
    for (let at = 0; at < pieces; at++)
      features.set(`~${padded.slice(at, at + PIECE)}`, PIECES_WEIGHT / Math.sqrt(pieces));
    previous = word;
  }
  return features;
}
