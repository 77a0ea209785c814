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
      return part === "from" && theirs.length > 0 && theirs.every((term) => term.part === "to");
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

/** Takes out of `open` the terms that the dictionary pairs with one of `ours`. */
function pairByDictionary(ours: Term[], theirs: Term[], open: Set<Term>, { glossesOf }: Lexicon): void {
  for (const term of ours.filter((each) => open.has(each) && isChinese(each.written))) {
    const mayPair = (other: Term): boolean =>
      !(term.isListed && other.isListed) &&
      ![term, other].some((each) => each.weight === "telling" && isChinese(other.written));
    for (const gloss of glossesOf(term.written)) {
      const alike = theirs.find(
        (other) =>
          open.has(other) && mayPair(other) && glossesOf(other.written).some((each) => String(each) === String(gloss)),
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
        theirs.find(({ written }) => written === term.written + next.written),
      );
    if (!open.has(term) || term.isListed) continue;
    const meant = lexicon?.likelyMeant(term.written).map((word) => VOCABULARY.get(word)?.key ?? `~${stemmer(word)}`);
    pair(
      term,
      theirs.find((other) => open.has(other) && meant?.includes(other.key)),
    );
  }
}

const cues = new WeakMap<Gist, Set<string>>();

/** All that its subjects could be matched by. Questions that share none of it need no closer look. */
function cuesOf(gist: Gist, lexicon: Lexicon | undefined, mayBeMistyped: boolean): Set<string> {
  const ofTerm = (term: Term, next: Term | undefined): string[] => [
    ...[term.key, term.written, term.written + (next?.written ?? ""), ...stemsOf(term)],
    ...((isChinese(term.written) && lexicon?.glossesOf(term.written).flat()) || []),
    ...((mayBeMistyped && !term.isListed && lexicon?.likelyMeant(term.written)) || []),
  ];
  return getOrInsert(
    cues,
    gist,
    () => new Set(gist.terms.flatMap((term, at) => (isSubject(term) ? ofTerm(term, gist.terms[at + 1]) : []))),
  );
}

/** Undefined when they surely ask different things. With nothing on either side, they ask the same. */
export function differenceOf(asked: Gist, pinned: Gist, lexicon?: Lexicon): Difference | undefined {
  if (asked.named !== pinned.named || countShared(cuesOf(asked, lexicon, true), cuesOf(pinned, lexicon, false)) === 0)
    return undefined;
  const lacking = ({ terms }: Gist, other: Gist): Term[] =>
    terms.filter(({ key }) => other.terms.every((term) => term.key !== key));
  const open = new Set([...lacking(asked, pinned), ...lacking(pinned, asked)]);
  const cannotPair = ({ key, weight }: Term): boolean =>
    weight === "telling" && (ASKING.includes(key) || key.startsWith("not "));
  if ([...open].some(cannotPair)) return undefined;
  for (const [ours, theirs] of [
    [asked.terms, pinned.terms],
    [pinned.terms, asked.terms],
  ] as const) {
    pairBySpelling(ours, theirs, open, ours === asked.terms ? lexicon : undefined);
    if (lexicon) pairByDictionary(ours, theirs, open, lexicon);
  }
  const left = [asked, pinned].map(({ terms }) => terms.filter((term) => open.has(term))) as Difference;
  const isExchanged = ["verb", "modal", "setting"].some((kind) =>
    left.every((terms) => terms.some(({ weight }) => weight === kind)),
  );
  const isShared = pinned.terms.some((term) => !open.has(term) && isSubject(term));
  if (
    !isShared ||
    isExchanged ||
    left.flat().some(({ weight }) => weight === "telling") ||
    isTurnedRound(asked, pinned)
  )
    return undefined;
  return left.map((terms) => terms.filter(({ weight }) => weight === "plain")) as Difference;
}
