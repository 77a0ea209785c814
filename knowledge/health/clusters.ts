import { commonest, getOrInsert } from "../../contracts/values/collections.js";
import { isChinese } from "../../language/script.js";
import { ownTerms } from "../pinned/difference.js";
import { type Gist, gistOf, isSubject, type Term } from "../pinned/gist.js";
import type { Synonyms } from "../terms/synonyms.js";

/** Questions that ask the same, or that are only about the same thing. */
export type Breadth = "question" | "topic";

/** A question as it is compared. */
export interface Profile {
  /** By term, a weight and the word as written. The weights have a length of 1. */
  words: Map<string, { weight: number; written: string; isSubject: boolean }>;
  gist: Gist;
  meaning?: Meaning;
}

export interface Meaning {
  vector: Int8Array;
  length: number;
  /** A bit for the sign of each dimension, by which most vectors are ruled out quickly. */
  signs: Uint32Array;
}

export interface Cluster<Member> {
  /** The words that its questions share most. */
  topic: string[];
  members: Member[];
}

/** The least cosines. Where both have a vector, words alone must be nearly the same. */
const LEAST: Record<Breadth, { words: number; meaning: number; wordsDespiteMeaning: number }> = {
  question: { words: 0.6, meaning: 0.75, wordsDespiteMeaning: 0.85 },
  topic: { words: 0.3, meaning: 0.6, wordsDespiteMeaning: 0.3 },
};
/** Where each has a word that the other lacks. */
const MEANING_DESPITE_OTHER_WORDS = 0.8;
/** So that the time grows with the questions and not with their square: the first groups, and the first with each word. */
const RIVALS = { byMeaning: 2000, byWord: 40 };
/** Vectors at a cosine of 0.6 differ in about 30% of their signs. */
const SIGNS_APART_MAX = 0.36;
const TURN = 500;

export function profileOf(question: string, synonyms: Synonyms): Profile {
  const usual = [...synonyms.in(question)].map(({ groups }) => groups[0]?.[0]?.written).join(", ");
  const gist = gistOf(usual ? synonyms.inWordsOf(question, usual) : question, "");
  const { terms, text } = gist;
  const weighed = new Map(
    terms.map((term) => [
      term.key,
      { written: term.written, isSubject: isSubject(term), weight: isSubject(term) ? 1 : 0.4 },
    ]),
  );
  if (!terms.some(isSubject)) weighed.set(text, { written: text, isSubject: true, weight: 1 });
  const length = Math.hypot(...[...weighed.values()].map(({ weight }) => weight));
  for (const word of weighed.values()) word.weight /= length;
  return { words: weighed, gist };
}

export function meaningOf(vector: Int8Array): Meaning {
  const signs = new Uint32Array(Math.ceil(vector.length / 32));
  for (const [at, value] of vector.entries()) if (value > 0) signs[at >> 5] = (signs[at >> 5] as number) | (1 << at);
  return { vector, length: Math.hypot(...vector) || 1, signs };
}

function byMeaning(left: Meaning, right: Meaning): number {
  let [apart, product] = [0, 0];
  for (let at = 0; at < left.signs.length; at++) {
    let bits = (left.signs[at] as number) ^ (right.signs[at] as number);
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    apart += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  if (apart > SIGNS_APART_MAX * left.vector.length) return 0;
  for (let at = 0; at < left.vector.length; at++) product += (left.vector[at] as number) * (right.vector[at] as number);
  return product / (left.length * right.length);
}

function byWords(left: Profile, right: Profile): number {
  let product = 0;
  for (const [key, { weight }] of left.words) product += weight * (right.words.get(key)?.weight ?? 0);
  return product;
}

/** As for a pinned answer, except that one of them may have plain words more, and the model's word is taken sooner. */
function askOtherThings({ gist: left }: Profile, { gist: right }: Profile, cosine = 0): boolean {
  if (left.named !== right.named) return true;
  const own = [ownTerms(left, right), ownTerms(right, left)];
  const isExchanged = (test: (term: Term) => boolean): boolean => own.every((terms) => terms.some(test));
  if (isExchanged(({ weight, isListed }) => weight === "telling" && isListed)) return true;
  // Without the dictionary, only the model can pair the words of two languages.
  if (isChinese(left.text) !== isChinese(right.text)) return false;
  return (
    own.flat().some((term) => term.weight === "telling" && term.isListed && isSubject(term)) ||
    isExchanged((term) => isSubject(term) && term.isListed) ||
    (isExchanged(isSubject) && cosine < MEANING_DESPITE_OTHER_WORDS)
  );
}

function topicOf(profiles: Profile[]): string[] {
  const words = profiles.flatMap((profile) => [...profile.words].filter(([, word]) => word.isSubject));
  const written = new Map(words);
  const keys = words.map(([key]) => key);
  return commonest(keys, Math.min(2, profiles.length)).map((key) => written.get(key)?.written ?? key);
}

/** Each question joins the group whose first question is closest, or starts one. So give the commonest first. */
export async function clusterQuestions<Member extends { profile: Profile }>(
  questions: readonly Member[],
  breadth: Breadth,
): Promise<Array<Cluster<Member>>> {
  type Group = { first: Profile; members: Member[] };
  const least = LEAST[breadth];
  const [groups, byWord] = [[] as Group[], new Map<string, Group[]>()];
  for (const [at, member] of questions.entries()) {
    // Other requests need their turn.
    if (at % TURN === TURN - 1) await new Promise(setImmediate);
    const { profile } = member;
    const subjects = [...profile.words].flatMap(([key, word]) => (word.isSubject ? key : []));
    let [best, nearest]: [number, Group | undefined] = [0, undefined];
    const weigh = (group: Group, sharesWord: boolean): void => {
      const { first } = group;
      const cosine = profile.meaning && first.meaning && byMeaning(profile.meaning, first.meaning);
      const words = sharesWord ? byWords(profile, first) : 0;
      const margin = Math.max(
        (cosine ?? 0) - least.meaning,
        words - (cosine === undefined ? least.words : least.wordsDespiteMeaning),
      );
      if (margin > best && (breadth === "topic" || !askOtherThings(first, profile, cosine)))
        [best, nearest] = [margin, group];
    };
    for (const key of subjects) for (const group of byWord.get(key) ?? []) weigh(group, true);
    if (profile.meaning) for (const group of groups.slice(0, RIVALS.byMeaning)) weigh(group, false);
    if (nearest) (nearest as Group).members.push(member);
    else {
      const group = { first: profile, members: [member] };
      groups.push(group);
      for (const sharing of subjects.map((key) => getOrInsert(byWord, key, () => [])))
        if (sharing.length < RIVALS.byWord) sharing.push(group);
    }
  }
  return groups.map(({ members }) => ({ topic: topicOf(members.map(({ profile }) => profile)), members }));
}
