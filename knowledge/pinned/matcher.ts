import { getOrInsert } from "../../contracts/values/collections.js";
import { questionKey } from "../../contracts/values/text.js";
import { simplified } from "../../language/script.js";
import type { KnownDocument } from "../catalog/known-document.js";
import type { Synonyms } from "../terms/synonyms.js";
import { type Difference, differenceOf, type Lexicon, mayBeReworded } from "./difference.js";
import { pinnedPath } from "./file.js";
import { type Gist, gistOf } from "./gist.js";
import { Likeness, type Models } from "./likeness.js";

/** Each takes up to four embeddings and four rerankings. */
const MODEL_TRIES = 3;

interface MatcherParts {
  synonyms: Synonyms;
  asOf: string;
  lexicon?: Lexicon;
  models?: Models;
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

/** Finds the pinned answers whose question is the one asked, in these words or in others. One serves one request. */
export class PinnedMatcher {
  private readonly likeness: Likeness | undefined;
  private readonly lexicon: Lexicon | undefined;

  constructor(private readonly parts: MatcherParts) {
    const { lexicon, models } = parts;
    this.likeness = models?.embedder && new Likeness(models.embedder, models.reranker);
    const meant = new Map<string, string[]>();
    this.lexicon = lexicon && {
      ...lexicon,
      likelyMeant: (word) => getOrInsert(meant, word, () => lexicon.likelyMeant(word)),
    };
  }

  /** Those with the very words first, and otherwise in the order given. */
  async matches(question: string, pinned: readonly KnownDocument[]): Promise<KnownDocument[]> {
    const { synonyms, asOf } = this.parts;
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
    if (!this.likeness || exact.size + reworded.size > 0) return [...new Set([...exact, ...reworded])];
    const openShare = ({ difference, gists }: (typeof doubtful)[number]): number =>
      difference.flat().length / gists.flatMap(({ terms }) => terms).length;
    for (const { document, gists, difference } of doubtful
      .sort((a, b) => openShare(a) - openShare(b))
      .slice(0, MODEL_TRIES))
      if (
        await this.likeness.isSame(
          gists.map(({ text }) => text),
          difference,
        )
      )
        return [document];
    return [];
  }
}
