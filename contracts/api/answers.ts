import { z } from "zod";
import { Decline, DeclineReason } from "../knowledge/answer.js";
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

/** Questions that mean the same, and got no answer. */
export const DeclinedGroup = z.object({
  question: z.string().describe("Its commonest wording."),
  count: z.number(),
  lastAskedAt: z.string(),
  reasons: z.partialRecord(DeclineReason, z.number()),
  closest: Decline.shape.closest,
  wordings: z
    .array(
      z.object({ question: z.string(), count: z.number(), runId: z.string(), pinnedAnswer: z.string().nullable() }),
    )
    .describe("The commonest 20, each with its latest run, and the path of the pinned answer that now answers it."),
  pinnedAnswer: z.string().nullable().describe("That of its commonest wording that has one."),
});
export type DeclinedGroup = z.infer<typeof DeclinedGroup>;

const Pending = z.number().describe("Questions that there was no time to read or embed. Ask again until it is 0.");

const Declined = z.object({
  total: z.number().describe("Every declined question and part of one."),
  withheld: z.number().describe("Those whose words the caller may not see. They are in no group."),
  groupCount: z.number(),
  groups: z.array(DeclinedGroup).describe("The commonest first."),
  groupedBy: z.enum(["meaning", "words"]),
});

export const DeclinedReport = Declined.extend({ from: Day, to: Day, timeZone: z.string(), pending: Pending });
export type DeclinedReport = z.infer<typeof DeclinedReport>;

export const QualityReport = QualityFigures.extend({
  from: Day,
  to: Day,
  timeZone: z.string(),
  days: z.array(QualityFigures.extend({ day: Day })).describe("Each day up to `to`, for a week at least."),
  advice: z.array(z.string()),
  lowRated: z.number().describe("Answers rated 1 or 2."),
  clusters: z.array(QuestionCluster),
  declined: Declined.describe("With its first 10 groups."),
  pending: Pending,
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
  "answers.declined": {
    route: "GET /v1/answers/declined",
    summary: "Groups and counts the questions that got no answer, in the days that end with `day`",
    input: z.strictObject({
      day: z.union([Day, z.literal("yesterday")]).optional(),
      days: Count.min(1).max(366).default(7),
      offset: Count.default(0),
      limit: Count.min(1).max(200).default(50),
    }),
    output: DeclinedReport,
  },
  "answers.report": {
    route: "GET /v1/answers/report",
    summary: "Reports on the quality of the answers that the caller may see, for the days that end with `day`",
    input: z.strictObject({ day: Day.optional(), days: Count.min(1).max(366).default(1) }),
    output: QualityReport,
  },
} as const satisfies Declarations;
