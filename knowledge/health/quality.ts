import type { QualityFigures } from "../../contracts/api/answers.js";

/** What can be added up over answers and days. */
export const NO_COUNTS = {
  answers: 0,
  unrated: 0,
  ratings: 0,
  ratingSum: 0,
  lowRated: 0,
  marked: 0,
  relevant: 0,
  firstMarked: 0,
  firstRelevant: 0,
  compared: 0,
  agreed: 0,
};
export type Counts = typeof NO_COUNTS;

export const STEADY = { days: 7, activeDays: 5, searches: 100, agreement: 0.75 };

export function sumOf(parts: readonly Counts[]): Counts {
  const total = { ...NO_COUNTS };
  for (const part of parts) for (const key of Object.keys(total) as Array<keyof Counts>) total[key] += part[key];
  return total;
}

function ratio(part: number, whole: number): number | null {
  return whole > 0 ? Number((part / whole).toFixed(4)) : null;
}

export function figuresOf(counts: Counts): QualityFigures {
  return {
    answers: counts.answers,
    unrated: counts.unrated,
    unratedShare: ratio(counts.unrated, counts.answers),
    meanRating: ratio(counts.ratingSum, counts.ratings),
    markedChunks: counts.marked,
    relevance: ratio(counts.relevant, counts.marked),
    markedFirstHits: counts.firstMarked,
    top1Accuracy: ratio(counts.firstRelevant, counts.firstMarked),
    hybridSearches: counts.compared,
    agreement: ratio(counts.agreed, counts.compared),
  };
}

/** `days` end with the report's last. One good day, or a handful of searches, is not steady. */
export function adviceOn(days: readonly Counts[]): string[] {
  const active = days.slice(-STEADY.days).filter(({ compared }) => compared > 0);
  const isSteady =
    active.length >= STEADY.activeDays &&
    sumOf(active).compared >= STEADY.searches &&
    active.every(({ agreed, compared }) => agreed >= STEADY.agreement * compared);
  if (!isSteady) return [];
  return [
    `BM25 and dense search agreed on the first hit in at least ${STEADY.agreement * 100}% of searches on each of the last ${active.length} days with any, so BM25 may be switched off, with knowledge.bm25: false.`,
  ];
}
