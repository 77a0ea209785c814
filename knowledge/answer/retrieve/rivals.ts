import { dice, getOrInsert } from "../../../contracts/values/collections.js";
import { standingOf } from "../../catalog/standing.js";
import { wordsOf } from "../../terms/terms.js";
import { ancestorsOf } from "../../tree/tree.js";
import { type Match, numbered } from "../match/features.js";
import type { NodePassage } from "../match/passages.js";
import type { Scored } from "../match/scorer.js";

/** Another document with this share of a passage's words bears it out, or disagrees with it. Neither is a reason for doubt. */
const ALIKE = 0.5;
const RIVALS_MAX = 30;
/** A passage without rivals is still set against a poor one, so that a small library is no surer than a large one. */
const NO_RIVAL = { logit: -6, chance: 0.02, coverage: 0.4 };
const LEAD_MAX = 5;
const COVERAGE_LEAD_MAX = 0.4;

const bodies = new WeakMap<NodePassage, Set<string>>();

function wordsIn(passage: NodePassage): Set<string> {
  return getOrInsert(bodies, passage, () => new Set(wordsOf(passage.body)));
}

/** It is not about something else, and its rule has not ended. */
export function mayAnswer({ clash, passage }: Match, asOf: string): boolean {
  return !clash && standingOf(passage.hit.document, asOf) !== "expired";
}

/** Whether two matches would give different answers. */
function areRivals(match: Match, other: Match): boolean {
  // It may well be this one's translation, which words cannot show.
  if (other.isTranslated && !match.isTranslated) return false;
  const [first, second] = [match.passage, other.passage];
  if (first.unit === second.unit) return false;
  if (first.hit.document !== second.hit.document) return dice(wordsIn(first), wordsIn(second)) < ALIKE;
  return !ancestorsOf(first.node).includes(second.node) && !ancestorsOf(second.node).includes(first.node);
}

/** The best of a score among the matches that could be the answer. One about something else must not put them in the shade. */
function bestAmong(matches: readonly Match[], score: (match: Match) => number): (match: Match) => number {
  const bestOf = (some: readonly Match[]): number =>
    some.reduce((best, match) => Math.max(best, score(match)), -Infinity);
  const [best, bestFitting] = [bestOf(matches), bestOf(matches.filter(({ clash }) => !clash))];
  return ({ clash }) => (clash ? best : bestFitting);
}

/** Adds how each match of one reading stood in the first stage, beside the others. `field` has those of all its wordings. */
export function withFirstStage(matches: readonly Match[], field: readonly Match[]): Match[] {
  const hybrid = bestAmong(matches, ({ passage }) => passage.hit.hybrid);
  const bm25 = bestAmong(matches, ({ passage }) => passage.hit.bm25);
  const cosine = bestAmong(matches, ({ passage }) => passage.hit.dense ?? 0);
  const coverageOf = ({ features }: Match): number => features.covered ?? 0;
  const fullest = field
    .filter(({ clash }) => !clash)
    .sort((left, right) => coverageOf(right) - coverageOf(left))
    .slice(0, RIVALS_MAX);
  return matches.map((match) => {
    const { hit } = match.passage;
    const rival = fullest.find((other) => areRivals(match, other));
    const ahead = coverageOf(match) - Math.max(NO_RIVAL.coverage, rival ? coverageOf(rival) : 0);
    const { otherLanguage } = match.features;
    const stood = numbered({
      coverageLead: Math.min(COVERAGE_LEAD_MAX, Math.max(0, ahead)),
      coverageLag: Math.max(0, -ahead),
      hybrid: hit.hybrid / hybrid(match),
      bm25: !otherLanguage && hit.bm25 / bm25(match),
      cosine: hit.dense ?? 0,
      cosineGap: hit.dense !== null && cosine(match) - hit.dense,
    });
    return { ...match, features: { ...match.features, ...stood } };
  });
}

/** Adds the reranker's logits to the matches that it read, and how far each stands out from those that would answer otherwise. */
export function withLogits(matches: readonly Scored[], logits: ReadonlyMap<Match, number>, asOf: string): Match[] {
  const field = matches.filter((match, at) => at < RIVALS_MAX || logits.has(match));
  const logitOf = (match: Match): number => logits.get(match) ?? -Infinity;
  const bestOf = (some: Match[]): number => Math.max(NO_RIVAL.logit, ...some.map(logitOf));
  return field
    .filter((match) => logits.has(match))
    .map((match) => {
      const logit = logitOf(match);
      const rivals = field.filter((other) => mayAnswer(other, asOf) && areRivals(match, other));
      const chances = new Map(rivals.toReversed().map(({ passage, score }) => [passage.unit, score]));
      const share =
        match.score / [...chances.values()].reduce((sum, chance) => sum + chance, match.score + NO_RIVAL.chance);
      const ended = match.features.succeeds && field.filter((other) => !other.clash && !mayAnswer(other, asOf));
      const stood = numbered({
        share,
        logShare: Math.log(share + 0.01),
        otherLanguageLogit: match.features.otherLanguage && logit,
        lead: Math.min(LEAD_MAX, Math.max(0, logit - bestOf(rivals))),
        lag: Math.max(0, bestOf(rivals) - logit),
        lagBehindOtherSubject:
          !match.features.namedFound && Math.max(0, bestOf(field.filter(({ clash }) => clash)) - logit),
        lagBehindPredecessor: ended && Math.max(0, bestOf(ended) - logit),
      });
      return { ...match, features: { ...match.features, ...stood, logit } };
    });
}
