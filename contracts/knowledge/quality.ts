/** An answer as a person needs it to rate it. */
export interface AnswerView {
  runId: string;
  workflow: string;
  client: string;
  startedAt: string;
  /** Null where the viewer may not see it. */
  question: string | null;
  /** Null where the run's output has no `answer` text. */
  answer: string | null;
  /** What its searches found, the first search's best first. */
  chunks: Array<{ chunkId: string; source: string; text: string; score: number; isCited: boolean }>;
}

/** Counts over some days. A share is null when there is nothing to take it of. */
export interface QualityFigures {
  answers: number;
  unrated: number;
  unratedShare: number | null;
  meanRating: number | null;
  markedChunks: number;
  /** The share of marked chunks that were relevant. */
  relevance: number | null;
  markedFirstHits: number;
  /** The share of marked first hits that were relevant. */
  top1Accuracy: number | null;
  /** Searches in which keywords and vectors each found something. */
  hybridSearches: number;
  /** The share of those in which both had the same first hit. */
  agreement: number | null;
}

export interface QuestionCluster {
  /** The words that its questions share most. */
  topic: string[];
  size: number;
  meanRating: number;
  /** The documents that came first for them, the commonest first. */
  sources: string[];
  examples: Array<{ runId: string; question: string; rating: number }>;
}

export interface QualityReport extends QualityFigures {
  from: string;
  to: string;
  timeZone: string;
  /** Each day up to `to`, for a week at least. */
  days: Array<QualityFigures & { day: string }>;
  advice: string[];
  /** Answers rated 1 or 2. */
  lowRated: number;
  clusters: QuestionCluster[];
}
