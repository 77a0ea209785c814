import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { crc32 } from "node:zlib";
import { stemmer } from "stemmer";
import type { SparseVector } from "../../contracts/knowledge/store.js";
import { countsOf } from "../../contracts/values/collections.js";
import { lazy } from "../../contracts/values/functions.js";
import { plain } from "../../language/script.js";

const K1 = 1.2;
const B = 0.6;
// A fixed figure keeps a chunk's weights independent of the other chunks, so both stores can keep them as written.
const TYPICAL_TERMS = 150;

export const STOP_WORDS = new Set(
  `a an and are as at be been but by can could did do does for from had has have how i if in into is it its many may me
  much must my of on or our s shall should so such than that the their them then there these they this those to was we
  were what when where which who whom whose why will with would you your
  的 了 吗 呢 吧 啊 是 在 和 与 或 及 有 我 你 他 她 它 这 那 要 能 会 该 对 把 被 由 从 为 都 还 也 就 才 请 谁 几 哪 啥 个
  我们 什么 怎么 怎样 怎么样 怎么办 如何 哪些 哪个 哪里 哪儿 哪家 哪一 多少 多久 多长 多大 为什么 是否 能否 可以 可否 能不能
  有没有 是不是 请问 需要 应该 应当 时候`.split(/\s+/),
);

const SPEECH = new Set(
  `about am any anyone anything also allowed d don ever get gets getting go going got he her him his like ll m need needs ok okay
  re she some someone something still t us ve want wants
  想 得 给 弄 呀 嘛 哦 咱们 你们 一下 一个 到底 现在 还有 还是 还要 还能 这个 那个 那里 这里 的话 如果 要是 才能 东西 是啥`.split(
    /\s+/,
  ),
);

/** A `plain` word that says nothing of what a text is about. */
export function isSmallWord(word: string): boolean {
  return STOP_WORDS.has(word) || SPEECH.has(word);
}

const RUNS = /(\p{Script=Han}+)|(?:(?!\p{Script=Han})[\p{L}\p{N}\p{M}])+/gu;
const CODE = /(?<![a-z\d])([a-z]{1,8})([-_]?)(\d[a-z\d]*)/g;
const STEMMED_LENGTH_MAX = 40;

// Loaded at the first Chinese text, since a gateway may never meet any.
const segmenter = lazy(() => {
  const require = createRequire(import.meta.url);
  const { Jieba }: typeof import("@node-rs/jieba") = require("@node-rs/jieba");
  return Jieba.withDict(readFileSync(require.resolve("@node-rs/jieba/dict.txt")));
});

function* runsOf(text: string): Generator<{ run: string; isHan: boolean }> {
  for (const [run, han] of plain(text).matchAll(RUNS)) yield { run, isHan: han !== undefined };
}

function wordsOfRun(run: string, isHan: boolean): string[] {
  const words = (isHan ? segmenter().cutForSearch(run, false) : [run]).filter((word) => !STOP_WORDS.has(word));
  return isHan || run.length > STEMMED_LENGTH_MAX ? words : words.map((word) => stemmer(word));
}

/** The words that carry meaning: Chinese ones segmented, English ones stemmed. */
export function wordsOf(text: string): string[] {
  return [...runsOf(text)].flatMap(({ run, isHan }) => wordsOfRun(run, isHan));
}

export interface TaggedWord {
  word: string;
  /** Before it was stemmed. */
  written: string;
  isHan: boolean;
  /** Only Chinese words are told apart. */
  role: "thing" | "action" | "other";
  /** Of a person, a place or a body. */
  isName?: boolean;
}

function roleOf(tag: string): TaggedWord["role"] {
  if (/^(?:[njlibstx]|[va]n)/.test(tag)) return "thing";
  return /^[va]/.test(tag) ? "action" : "other";
}

/** Like `wordsOf`, but no two words overlap, each has its part of speech, and the small words of speech are left out. */
export function taggedWordsOf(text: string): TaggedWord[] {
  return [...runsOf(text)].flatMap(({ run, isHan }): TaggedWord[] => {
    if (SPEECH.has(run)) return [];
    if (!isHan) return wordsOfRun(run, false).map((word) => ({ word, written: run, isHan, role: "thing" }));
    const tagged = segmenter().tag(run, false);
    return tagged
      .filter(({ word }) => !STOP_WORDS.has(word) && !SPEECH.has(word))
      .map(({ word, tag }) => ({
        word,
        written: word,
        isHan,
        role: roleOf(tag),
        isName: word.length > 1 && /^n[rstz]/.test(tag),
      }));
  });
}

export function segmentsOf(text: string): string[] {
  return segmenter().cut(text, false);
}

/** KQ-4471 is typed as KQ4471 too, and the other way round. */
export function codeSpellingsOf(text: string): string[] {
  return [...plain(text).matchAll(CODE)].flatMap(({ 1: letters = "", 2: joint, 3: digits = "" }) =>
    joint ? letters + digits : digits.length > 2 ? [letters, digits] : [],
  );
}

/** Words, and also each pair of Chinese characters, which finds what the dictionary splits another way. */
function termsOf(text: string): string[] {
  const terms = codeSpellingsOf(text);
  for (const { run, isHan } of runsOf(text)) {
    for (const word of wordsOfRun(run, isHan)) terms.push(word);
    const characters = isHan ? [...run] : [];
    for (let at = 1; at < characters.length; at++) terms.push(`${characters[at - 1]} ${characters[at]}`);
  }
  return terms;
}

/** Single Chinese characters find what an abbreviation stands for: 年假 for 年休假. */
function charactersOf(text: string): string[] {
  return (plain(text).match(/\p{Script=Han}/gu) ?? []).map((character) => ` ${character}`);
}

function sparse(terms: string[], weigh: (count: number) => number): SparseVector {
  const counts = countsOf(terms.map((term) => crc32(term)));
  return { indices: Uint32Array.from(counts.keys()), values: Float32Array.from(counts.values(), weigh) };
}

/** BM25's term-frequency half. The store multiplies in the inverse document frequency. */
export function passageVector(text: string): SparseVector {
  const terms = termsOf(text);
  const saturation = K1 * (1 - B + (B * terms.length) / TYPICAL_TERMS);
  return sparse([...terms, ...charactersOf(text)], (count) => (count * (K1 + 1)) / (count + saturation));
}

export function queryVector(text: string): SparseVector {
  return sparse([...termsOf(text), ...charactersOf(wordsOf(text).join(""))], () => 1);
}
