import { z } from "zod";
import { Day } from "../values/primitives.js";
import { Count } from "../values/query.js";
import { type Declarations, Next } from "./declaration.js";
import { OfRun, RUN_ERRORS } from "./runs.js";

/** An answer as a person needs it to rate it. */
export const AnswerView = z.object({
  runId: z.string(),
  workflow: z.string(),
  client: z.string(),
  startedAt: z.string(),
  question: z.string().nullable().describe("Null where the viewer may not see it."),
  answer: z.string().nullable().describe("Null where the run's output has no `answer` text."),
  chunks: z
    .array(
      z.object({ chunkId: z.string(), source: z.string(), text: z.string(), score: z.number(), isCited: z.boolean() }),
    )
    .describe("What its searches found, the first search's best first."),
  asked: z
    .object({
      earlier: z.array(z.string()).optional(),
      asOf: Day.optional(),
      within: z.array(z.string()).optional().describe("The folders that both the asker and the viewer may read."),
      labels: z.record(z.string(), z.string()).optional().describe("The run's, so that one erasure finds both runs."),
    })
    .optional()
    .describe("From `answers.get`: what the workflow `why` needs to ask the question again."),
});
export type AnswerView = z.infer<typeof AnswerView>;

/** Null when there is nothing to take it of. */
const Share = z.number().nullable();

/** Counts over some days. */
export const QualityFigures = z.object({
  answers: z.number(),
  unrated: z.number(),
  unratedShare: Share,
  meanRating: z.number().nullable(),
  markedChunks: z.number(),
  relevance: Share.describe("The share of marked chunks that were relevant."),
  markedFirstHits: z.number(),
  top1Accuracy: Share.describe("The share of marked first hits that were relevant."),
  hybridSearches: z.number().describe("Searches in which keywords and vectors each found something."),
  agreement: Share.describe("The share of those in which both had the same first hit."),
});
export type QualityFigures = z.infer<typeof QualityFigures>;

export const QuestionCluster = z.object({
  topic: z.array(z.string()).describe("The words that its questions share most."),
  size: z.number(),
  meanRating: z.number(),
  sources: z.array(z.string()).describe("The documents that came first for them, the commonest first."),
  examples: z.array(z.object({ runId: z.string(), question: z.string(), rating: z.number() })),
});
export type QuestionCluster = z.infer<typeof QuestionCluster>;

export const QualityReport = QualityFigures.extend({
  from: Day,
  to: Day,
  timeZone: z.string(),
  days: z.array(QualityFigures.extend({ day: Day })).describe("Each day up to `to`, for a week at least."),
  advice: z.array(z.string()),
  lowRated: z.number().describe("Answers rated 1 or 2."),
  clusters: z.array(QuestionCluster),
});
export type QualityReport = z.infer<typeof QualityReport>;

export const ANSWER_OPERATIONS = {
  "answers.unrated": {
    route: "GET /v1/answers/unrated",
    summary: "Lists the answers that nobody has rated, newest first, each with the chunks to mark",
    input: z.strictObject({ before: Count.optional(), limit: Count.min(1).max(200).default(20) }),
    output: z.object({ answers: z.array(AnswerView), next: Next }),
  },
  "answers.get": {
    route: "GET /v1/answers/:runId",
    summary: "Shows a run's question, answer and chunks",
    input: OfRun,
    output: AnswerView,
    errors: RUN_ERRORS,
  },
  "answers.report": {
    route: "GET /v1/answers/report",
    summary: "Reports on the quality of the answers that the caller may see, for the days that end with `day`",
    input: z.strictObject({ day: Day.optional(), days: Count.min(1).max(366).default(1) }),
    output: QualityReport,
  },
} as const satisfies Declarations;
