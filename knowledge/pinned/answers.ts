import { hasCode, messageOf } from "../../contracts/errors/errors.js";
import type { Candidate, QuestionPart } from "../../contracts/knowledge/answer.js";
import { type PinnedAnswer, pickedBasisOf } from "../../contracts/knowledge/pinned-answer.js";
import { isInForce } from "../../contracts/knowledge/records.js";
import type { DocumentFilter } from "../../contracts/knowledge/search.js";
import type { StoredChunk } from "../../contracts/knowledge/store.js";
import { isWithinAny } from "../../contracts/values/paths.js";
import { Expander, type Library } from "../answer/expand/expand.js";
import { ellipsisIn, mayLean } from "../answer/plan/follow-ups.js";
import { likelyMeant, soundOf } from "../answer/plan/misspellings.js";
import { type PlanPart, plan } from "../answer/plan/plan.js";
import type { KnownDocument } from "../catalog/known-document.js";
import { matchesFilter, standingOf } from "../catalog/standing.js";
import type { CatalogView } from "../catalog/view.js";
import type { Ranked } from "../ranking/rerank.js";
import type { Stages } from "../ranking/stages.js";
import { glossesOf } from "../terms/glosses.js";
import type { Synonyms } from "../terms/synonyms.js";
import { subtreeOf } from "../tree/tree.js";
import type { Lexicon } from "./difference.js";
import type { Models } from "./likeness.js";
import { PinnedMatcher } from "./matcher.js";
import { nodesOf } from "./passage.js";

export const LEXICON: Lexicon = { glossesOf, likelyMeant, soundOf };

const CONNECTIVE = /^(?:(?:and|also|so|then|but|ok|okay)\b[, ]*)+|^(?:那么?(?![里儿个些种])|还有|然后)/;

interface PinnedSearch {
  request: DocumentFilter & { query: string; earlier?: string[] };
  view: CatalogView;
  library: Library;
  stages: Pick<Stages, "problems">;
  synonyms: Synonyms;
  readable: readonly string[];
  models: Models;
}

interface Given {
  candidate: Candidate;
  hit: Ranked;
}

/** The ways to read a part that keep all that was said around it, those with the conversation's subject first. */
function wordingsOf({ question, readings, leans, conditions }: PlanPart, message?: string): string[] {
  const continued = readings.filter(({ kind }) => kind === "continued").map(({ text }) => text);
  const typed = readings[0]?.text ?? question;
  // "It" may be a place or a model from some turns ago. A mere "and" brings none.
  const pointsBack = leans && mayLean(typed.replace(CONNECTIVE, ""));
  const inherited = pointsBack ? conditions.map(({ written }) => written) : [];
  const own = message && !pointsBack && !ellipsisIn(message) ? [message] : [];
  const texts = [...continued, question, typed, ...own];
  return [...new Set(texts.map((text) => [...inherited.filter((name) => !text.includes(name)), text].join(" ")))];
}

/** The pinned answers of one search. */
class PinnedAnswers {
  private readonly matcher: PinnedMatcher;
  private readonly offered: KnownDocument[];

  constructor(private readonly search: PinnedSearch) {
    const { view, synonyms, library, models } = search;
    this.matcher = new PinnedMatcher({ synonyms, asOf: library.asOf, lexicon: LEXICON, models });
    this.offered = view.pinnedAnswers.filter((document) => this.mayQuote(document));
  }

  async answerTo(part: PlanPart, wordings: string[]): Promise<Given | undefined> {
    for (const wording of wordings) {
      const matches = await this.matcher.matches(wording, this.offered).catch((error: unknown) => {
        this.search.stages.problems.add(`Pinned answers were matched by their words alone: ${messageOf(error)}.`);
        return [];
      });
      for (const pinned of matches) {
        const given = await this.quoted(pinned, part).catch((error: unknown) => {
          if (!hasCode(error, "DOCUMENT_CHANGED")) throw error;
          this.search.stages.problems.add(`${pinned.entry.path} was left out, because some chunks are missing.`);
        });
        if (given) return given;
      }
    }
    return undefined;
  }

  private mayQuote(document: KnownDocument): boolean {
    const { readable, library } = this.search;
    const { state, path } = document.entry;
    return state === "active" && isWithinAny(path, readable) && isInForce(standingOf(document, library.asOf));
  }

  /** A picked passage is read from its own document, as this asker may read that today. */
  private async quoted(pinned: KnownDocument, part: PlanPart): Promise<Given | undefined> {
    const { view, library, request } = this.search;
    const terms = pinned.entry.pinnedAnswer as PinnedAnswer;
    const picked = pickedBasisOf(terms);
    const document = picked ? view.byPath.get(picked.path) : pinned;
    if (!document || !this.mayQuote(document) || !matchesFilter(document, request, library.asOf)) return undefined;
    const tree = await library.trees.treeOf(document.entry);
    const nodes = picked?.passage ? nodesOf(picked.passage, tree)?.flatMap(subtreeOf) : tree.nodes;
    if (!nodes) return undefined;
    const { citations, notes, refusal } = await new Expander({ part, keywords: [] }, library).exactly({
      document,
      tree,
      nodes,
    });
    const chunk = tree.chunks[nodes.flatMap(({ spans }) => spans)[0]?.ordinal ?? 0] as StoredChunk;
    if (refusal || citations.length === 0) return undefined;
    const { path: source, title, trust } = document.entry;
    const pinnedAnswer = { source: pinned.entry.path, author: terms.author };
    return {
      candidate: { source, title, trust, score: 1, features: {}, matched: "", citations, notes, pinnedAnswer },
      hit: { chunk, document, bm25: 0, dense: null, hybrid: 0, weight: 1, logit: null, score: 1 },
    };
  }
}

/** For each part of the query, or only one if a pinned question is the whole of it. */
export async function pinnedAnswersTo(search: PinnedSearch): Promise<Array<Given | undefined>> {
  const { query, earlier = [] } = search.request;
  const answers = new PinnedAnswers(search);
  const planned = plan(query, earlier, search.library.asOf);
  const [first] = planned;
  // A pinned question may itself have several parts.
  const whole = first && (planned.length > 1 || earlier.length === 0) && (await answers.answerTo(first, [query]));
  if (whole) return [whole];
  const given: Array<Given | undefined> = [];
  for (const part of planned)
    given.push(await answers.answerTo(part, wordingsOf(part, planned.length === 1 ? query : undefined)));
  return given;
}

/** Puts each pinned answer that the query asks for before all else that was found. */
export async function withPinnedAnswers<Found extends { scored: Ranked[]; parts?: QuestionPart[] }>(
  found: Found,
  search: PinnedSearch,
): Promise<Found> {
  if (search.view.pinnedAnswers.length === 0) return found;
  const given = await pinnedAnswersTo(search);
  const hits = [...new Set(given)].flatMap((each) => each?.hit ?? []);
  const isPinned = ({ chunk }: Ranked): boolean =>
    hits.some((hit) => hit.chunk.edition === chunk.edition && hit.chunk.ordinal === chunk.ordinal);
  const parts = found.parts?.map((part, at) => {
    const pinned = given[given.length === 1 ? 0 : at]?.candidate;
    return pinned ? { ...part, candidates: [pinned, ...part.candidates] } : part;
  });
  return { ...found, parts, scored: [...hits, ...found.scored.filter((hit) => !isPinned(hit))] };
}
