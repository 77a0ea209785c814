import { stemmer } from "stemmer";
import { countShared, getOrInsert } from "../../contracts/values/collections.js";
import { isChinese } from "../../language/script.js";
import { type Gist, isSubject, type Term } from "./gist.js";
import { ASKING, VOCABULARY } from "./vocabulary.js";

/** What a process knows of words beyond the vocabulary. Knowing less only makes fewer questions match. */
export interface Lexicon {
  /** The English ways to say a Chinese word, as stems. */
  glossesOf(word: string): string[][];
  /** The words that a mistyped one may stand for. */
  likelyMeant(word: string): string[];
  soundOf(chinese: string): string;
}

/** The terms of each question that the other has nothing for. */
export type Difference = [asked: Term[], pinned: Term[]];

function stemsOf({ key, written, isListed }: Term): string[] {
  return `${written} ${isListed ? key : ""}`.match(/[a-z]+/g)?.map((word) => stemmer(word)) ?? [];
}

/** The same words in other parts: from Paris to Rome, a manager who sees or is seen. */
function isTurnedRound(asked: Gist, pinned: Gist): boolean {
  const opposes = (one: Gist, other: Gist): boolean =>
    one.terms.some(({ key, part, weight }) => {
      if (part === "agent") return weight === "telling" && other.isAskerAgent && !one.isAskerAgent;
      const theirs = other.terms.filter((term) => term.key === key);
      const isOther = (end: Term["part"]): boolean => theirs.length > 0 && theirs.every((term) => term.part === end);
      if (part === "in")
        return key.startsWith("place ") && !isChinese(theirs[0]?.written ?? "") && (isOther("to") || isOther("from"));
      return part === "from" && isOther("to");
    });
  if (opposes(asked, pinned) || opposes(pinned, asked)) return true;
  const orderOf = ({ terms }: Gist, test: (term: Term) => boolean): string[] =>
    terms.filter(test).map(({ key }) => key);
  const isReordered = (test: (term: Term) => boolean): boolean => {
    const [ours, theirs] = [orderOf(asked, test), orderOf(pinned, test)];
    return String(ours) !== String(theirs) && String(ours.toSorted()) === String(theirs.toSorted());
  };
  const hasBothEnds = ({ terms }: Gist): boolean =>
    ["from", "to"].every((end) => terms.some(({ part }) => part === end));
  if (isReordered(({ key }) => key.startsWith("#"))) return true;
  if (isReordered(({ key }) => key.startsWith("place ")) && !(hasBothEnds(asked) && hasBothEnds(pinned))) return true;
  // Words that stand side by side, or are joined by "and", may change places freely.
  const isSameFrame = asked.frame === pinned.frame && /_ (?!_|and|or|[和与或的])\S+ .*_/.test(asked.frame);
  return isSameFrame && isReordered(({ key, weight }) => weight !== "modal" && !ASKING.includes(key));
}

/** One sense among many is not enough: 报名 and 签到 are both "to register". */
function areGlossedAlike(ours: string[][], theirs: string[][]): boolean {
  const [left, right] = [new Set(ours.map(String)), new Set(theirs.map(String))];
  const shared = countShared(left, right);
  return shared > 0 && (String(ours[0]) === String(theirs[0]) || shared > Math.max(left.size, right.size) / 2);
}

/** Takes out of `open` the terms that the dictionary pairs with one of `ours`. */
function pairByDictionary(ours: Term[], theirs: Term[], open: Set<Term>, { glossesOf }: Lexicon): void {
  for (const term of ours.filter((each) => open.has(each) && isChinese(each.written))) {
    const mayPair = (other: Term): boolean =>
      !(term.isListed && other.isListed) &&
      ![term, other].some((each) => each.weight === "telling" && isChinese(other.written));
    for (const gloss of glossesOf(term.written)) {
      const alike = theirs.find(
        (other) =>
          open.has(other) && mayPair(other) && areGlossedAlike(glossesOf(term.written), glossesOf(other.written)),
      );
      const words = gloss.map((stem) =>
        theirs.find((other) => !isChinese(other.written) && stemsOf(other).includes(stem)),
      );
      const isTranslated = words.every((other) => other && (gloss.length > 1 || mayPair(other)));
      const paired = alike ? [alike] : isTranslated ? (words as Term[]) : [];
      if (!paired.some((other) => open.has(other))) continue;
      for (const each of [term, ...paired]) open.delete(each);
      break;
    }
  }
}

function pairBySpelling(ours: Term[], theirs: Term[], open: Set<Term>, lexicon?: Lexicon): void {
  const pair = (...terms: Array<Term | undefined>): void => {
    if (terms.every(Boolean)) for (const term of terms) open.delete(term as Term);
  };
  for (const [at, term] of ours.entries()) {
    // "Mail room" is also written as one word.
    const next = ours[at + 1];
    if (next)
      pair(
        term,
        next,
        theirs.find(({ written }) => stemmer(written) === stemmer(term.written + next.written)),
      );
    if (!open.has(term) || term.isListed) continue;
    // Few slips are in the first letter, and an iPhone is not any phone.
    const meant = lexicon
      ?.likelyMeant(term.written)
      .filter((word) => word !== term.written.slice(1))
      .map((word) => VOCABULARY.get(word)?.key ?? `~${stemmer(word)}`);
    pair(
      term,
      theirs.find((other) => open.has(other) && meant?.includes(other.key)),
    );
  }
}

/** Typing by sound picks a wrong character now and then, which leaves a pair that is no word: 报消 for 报销. */
function pairBySound(asked: Term[], pinned: Term[], open: Set<Term>, { soundOf, glossesOf }: Lexicon): void {
  for (const [at, term] of asked.entries()) {
    const slip = term.written.length === 1 ? asked.slice(at, at + 2) : [term];
    const typed = slip.map(({ written }) => written).join("");
    if (!/^\p{sc=Han}{2,}$/u.test(typed) || !slip.some((each) => open.has(each)) || glossesOf(typed).length > 0)
      continue;
    const meant = pinned.find((other) => open.has(other) && soundOf(other.written) === soundOf(typed));
    for (const each of meant ? [...slip, meant] : []) open.delete(each);
  }
}

const cues = new WeakMap<Gist, Set<string>>();

/** All that its subjects could be matched by. Questions that share none of it need no closer look. */
function cuesOf(gist: Gist, lexicon: Lexicon | undefined, mayBeMistyped: boolean): Set<string> {
  const ofTerm = (term: Term, next: Term | undefined): string[] => [
    ...[term.key, term.written, stemmer(term.written + (next?.written ?? "")), ...stemsOf(term)],
    ...((isChinese(term.written) && lexicon?.glossesOf(term.written).flat()) || []),
    ...((mayBeMistyped && !term.isListed && lexicon?.likelyMeant(term.written)) || []),
  ];
  return getOrInsert(
    cues,
    gist,
    () => new Set(gist.terms.flatMap((term, at) => (isSubject(term) ? ofTerm(term, gist.terms[at + 1]) : []))),
  );
}

/** Those that the other question does not have. */
export function ownTerms({ terms }: Gist, other: Gist): Term[] {
  return terms.filter(({ key }) => other.terms.every((term) => term.key !== key) && !(key === "how" && other.isBare));
}

/** Undefined when they surely ask different things. With nothing on either side, they ask the same. */
export function differenceOf(asked: Gist, pinned: Gist, lexicon?: Lexicon): Difference | undefined {
  if (asked.named !== pinned.named || countShared(cuesOf(asked, lexicon, true), cuesOf(pinned, lexicon, false)) === 0)
    return undefined;
  if (asked.unit && pinned.unit && asked.unit !== pinned.unit) return undefined;
  const open = new Set([...ownTerms(asked, pinned), ...ownTerms(pinned, asked)]);
  pairBySpelling(asked.terms, pinned.terms, open, lexicon);
  pairBySpelling(pinned.terms, asked.terms, open);
  const cannotPair = ({ key, weight }: Term): boolean =>
    weight === "telling" && (ASKING.includes(key) || key.startsWith("not "));
  if ([...open].some(cannotPair)) return undefined;
  if (lexicon) {
    pairByDictionary(asked.terms, pinned.terms, open, lexicon);
    pairByDictionary(pinned.terms, asked.terms, open, lexicon);
    pairBySound(asked.terms, pinned.terms, open, lexicon);
  }
  const left = [asked, pinned].map(({ terms }) => terms.filter((term) => open.has(term))) as Difference;
  const isExchanged = ["verb", "modal", "setting"].some((kind) =>
    left.every((terms) => terms.some(({ weight, part }) => weight === kind && part !== "owner")),
  );
  const isShared = pinned.terms.some((term) => !open.has(term) && isSubject(term));
  if (
    !isShared ||
    isExchanged ||
    left.flat().some(({ weight }) => weight === "telling") ||
    isTurnedRound(asked, pinned)
  )
    return undefined;
  // "The company gym" asks about the gym, but "the discount" is more than the staff discount.
  return [
    left[0].filter(({ weight }) => weight === "plain"),
    left[1].filter(({ weight, part }) => weight === "plain" || part === "owner"),
  ];
}

const OTHER_WORDS_MAX = 2;

/** Two listed words are known to differ, whatever a model makes of them. */
export function mayBeReworded(difference: Difference): boolean {
  const isKnownToDiffer = difference.every((terms) => terms.some(({ isListed }) => isListed));
  return !isKnownToDiffer && difference.every(({ length }) => length <= OTHER_WORDS_MAX);
}
