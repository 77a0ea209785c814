import type { Hit } from "../../contracts/knowledge/store.js";

const KEYWORD_WEIGHT = 0.5;
const LEAD_WEIGHT = 0.5;
/** A best BM25 score below this much for each term of the query is a chance match, as in another language. */
const FIRM_SCORE_PER_TERM = 0.75;
/** The logits that a hybrid score of 1 is worth. */
export const FIRST_STAGE_WEIGHT = 16;

/** A score from 0 to 1 for each hit. Keywords count for more when their best hit is firm and well ahead of the next. */
export function hybridScores(hits: readonly Hit[], queryTerms: number): number[] {
  const [best = 0, second = 0] = hits.map(({ bm25 }) => bm25).sort((left, right) => right - left);
  const shareOf = (bm25: number): number => (best > 0 ? bm25 / best : 0);
  const cosines = hits.flatMap(({ dense }) => dense ?? []);
  if (cosines.length === 0) return hits.map(({ bm25 }) => shareOf(bm25));
  const bestCosine = Math.max(...cosines);
  const firmness = Math.min(1, best / (FIRM_SCORE_PER_TERM * Math.max(1, queryTerms)));
  const weight = firmness * (KEYWORD_WEIGHT + LEAD_WEIGHT * (1 - shareOf(second)));
  return hits.map(({ bm25, dense }) => {
    const meaning = Math.max(0, dense ?? shareOf(bm25) * bestCosine);
    return (meaning + weight * shareOf(bm25)) / (1 + KEYWORD_WEIGHT + LEAD_WEIGHT);
  });
}

/** From 0 to 1, and steep enough that a good match weighted 0.1 still outranks a poor one. */
export function rerankedScore(logit: number, hybrid: number): number {
  return 1 / (1 + Math.exp(-(logit + FIRST_STAGE_WEIGHT * hybrid - 9) / 3));
}
