import { getOrInsert } from "../../contracts/values/collections.js";
import { questionKey } from "../../contracts/values/text.js";
import { isChinese, simplified } from "../../language/script.js";
import type { KnownDocument } from "../catalog/known-document.js";
import type { Embedder } from "../encoders/types.js";
import type { Synonyms } from "../terms/synonyms.js";
import { type Difference, differenceOf, type Lexicon } from "./difference.js";
import { pinnedPath } from "./file.js";
import { type Gist, gistOf, type Term } from "./gist.js";

/** The least cosines at which a model may take other words for the same. `bench/pinned-answers.mjs --fit` gives them. */
export const LIKENESS = { words: 0.85, questions: 0.8 };
const OTHER_WORDS_MAX = 2;
/** Each takes four embeddings. */
const MODEL_TRIES = 3;

interface MatcherParts {
  synonyms: Synonyms;
  asOf: string;
  lexicon?: Lexicon;
  embedder?: Pick<Embedder, "embedQuery">;
  likeness?: typeof LIKENESS;
}

interface Wording {
  question: string;
  key: string;
  gist: Gist;
}

const wordings = new WeakMap<object, Wording[]>();

function keyOf(question: string): string {
  return questionKey(simplified(question));
}

function wordingsOf({ entry }: KnownDocument): Wording[] {
  const { questions = [], confirmedOn = "" } = entry.pinnedAnswer ?? {};
  return getOrInsert(wordings, entry, () =>
    questions.map((question) => ({ question, key: keyOf(question), gist: gistOf(question, confirmedOn) })),
  );
}

/** A word that only one of them has narrows it, as "for motorcycles" does. No model tells that from an idle word. */
function mayBeReworded(difference: Difference): boolean {
  const isKnownToDiffer = difference.every((terms) => terms.some(({ isListed }) => isListed));
  // Two kinds of one thing share their ending, which makes their vectors alike.
  const [ours, theirs] = difference.map((terms) => /\p{sc=Han}{2}$/u.exec(terms.at(-1)?.written ?? "")?.[0]);
  const areKindsOfOne = ours !== undefined && ours === theirs;
  return (
    !isKnownToDiffer && !areKindsOfOne && difference.every(({ length }) => length > 0 && length <= OTHER_WORDS_MAX)
  );
}

/** Finds the pinned answers whose question is the one asked, in these words or in others. One serves one request. */
export class PinnedMatcher {
  private readonly vectors = new Map<string, Promise<Float32Array>>();
  private readonly lexicon: Lexicon | undefined;

  constructor(private readonly parts: MatcherParts) {
    const { lexicon } = parts;
    const meant = new Map<string, string[]>();
    this.lexicon = lexicon && {
      ...lexicon,
      likelyMeant: (word) => getOrInsert(meant, word, () => lexicon.likelyMeant(word)),
    };
  }

  /** Those with the very words first, and otherwise in the order given. */
  async matches(question: string, pinned: readonly KnownDocument[]): Promise<KnownDocument[]> {
    const { synonyms, asOf, embedder } = this.parts;
    const [key, gists] = [keyOf(question), new Map<string, Gist>()];
    const [exact, reworded] = [new Set<KnownDocument>(), new Set<KnownDocument>()];
    const doubtful: Array<{ document: KnownDocument; gists: Gist[]; difference: Difference }> = [];
    const hasSynonyms = synonyms.in(question).size > 0;
    const name = pinnedPath("/", question);
    for (const document of pinned) {
      // Its path still knows a question in which something was masked.
      if (document.entry.path.endsWith(name)) exact.add(document);
      for (const wording of wordingsOf(document)) {
        if (wording.key === key) exact.add(document);
        const text = hasSynonyms ? synonyms.inWordsOf(question, wording.question) : question;
        const gist = getOrInsert(gists, text, () => gistOf(text, asOf));
        const difference = differenceOf(gist, wording.gist, this.lexicon);
        if (difference?.flat().length === 0) reworded.add(document);
        else if (difference && mayBeReworded(difference))
          doubtful.push({ document, gists: [gist, wording.gist], difference });
      }
    }
    if (!embedder || exact.size + reworded.size > 0) return [...new Set([...exact, ...reworded])];
    const openShare = ({ difference, gists }: (typeof doubtful)[number]): number =>
      difference.flat().length / gists.flatMap(({ terms }) => terms).length;
    for (const { document, gists, difference } of doubtful
      .sort((a, b) => openShare(a) - openShare(b))
      .slice(0, MODEL_TRIES))
      if (await this.isAlike(gists, difference)) return [document];
    return [];
  }

  private async isAlike(gists: Gist[], difference: Difference): Promise<boolean> {
    const { words, questions } = this.parts.likeness ?? LIKENESS;
    const phraseOf = (terms: Term[]): string =>
      terms.map(({ written }) => written).join(terms.every(({ written }) => isChinese(written)) ? "" : " ");
    return (
      (await this.cosine(difference.map(phraseOf))) >= words &&
      (await this.cosine(gists.map(({ text }) => text))) >= questions
    );
  }

  private async cosine(texts: string[]): Promise<number> {
    const embed = (text: string): Promise<Float32Array> =>
      getOrInsert(this.vectors, text, () => (this.parts.embedder as Embedder).embedQuery(text));
    const [left, right] = (await Promise.all(texts.map(embed))) as [Float32Array, Float32Array];
    return left.reduce((sum, value, at) => sum + value * (right[at] as number), 0);
  }
}
