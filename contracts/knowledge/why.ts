import { z } from "zod";
import type { SkillContract } from "../skills/contract.js";
import { KnowledgePath } from "../values/paths.js";
import { Day } from "../values/primitives.js";
import { Answer, DeclineReason, Earlier, Question, Shape } from "./answer.js";
import { SearchOutput } from "./search.js";

export const Expectation = z
  .strictObject({
    path: KnowledgePath.optional(),
    /** Some words of the passage, as the document has them. */
    words: z
      .string()
      .max(1000)
      .regex(/[\p{L}\p{N}]/u, "give some words")
      .optional(),
  })
  .refine(({ path, words }) => path ?? words, "give a path, some words, or both");
export type Expectation = z.infer<typeof Expectation>;

export const WhyInput = z.strictObject({
  question: Question,
  asOf: Day.optional(),
  earlier: Earlier.optional(),
  expect: Expectation.optional(),
  /** Narrows the caller's scope to these folders, to see what another asker saw. */
  within: z.array(KnowledgePath).max(1000).optional(),
  /** Defaults to the question's. */
  language: z.enum(["en", "zh"]).optional(),
});
export type WhyInput = z.infer<typeof WhyInput>;

/** What became of the passage that was expected. */
export const Fate = z.enum([
  ...["quoted", "amended", "not_ingested", "words_not_found"],
  ...["awaiting_confirmation", "deprecated", "quarantined", "deleted", "damaged"],
  ...["expired", "not_yet_effective", "draft", "changed", "other_subject"],
  ...["not_retrieved", "cut_at_retrieval", "cut_at_reranker", "cut_at_candidates"],
  ...["under_threshold", "outranked", "less_trusted", "pinned_answer", "model_choice"],
] as const);
export type Fate = z.infer<typeof Fate>;

/** A fate, with the facts that its sentence needs. */
export const Finding = z.object({
  fate: Fate,
  source: z.string().optional(),
  title: z.string().optional(),
  day: Day.optional(),
  /** What the question names, where the passage is about something else. */
  asked: z.string().optional(),
  /** The question's words that it does not have. */
  lacks: z.array(z.string()).optional(),
  /** Its place at the stage that cut it, and how many went on. */
  rank: z.number().optional(),
  limit: z.number().optional(),
  chance: z.number().optional(),
  needed: z.number().optional(),
  /** What won, or what amends it. */
  rival: z.object({ source: z.string(), title: z.string(), chance: z.number().optional() }).optional(),
});
export type Finding = z.infer<typeof Finding>;

export const RankedRow = z.object({
  rank: z.number(),
  source: z.string(),
  chunkId: z.string().optional(),
  /** Its first words. */
  text: z.string(),
  score: z.number(),
  isExpected: z.boolean(),
});
export type RankedRow = z.infer<typeof RankedRow>;

/** The first ten, and the expected passage wherever it is. */
const Ranking = z.array(RankedRow);

export const PartTrace = z.object({
  question: z.string(),
  shape: Shape,
  conditions: z.array(z.object({ kind: z.enum(["place", "name", "clause", "amount"]), written: z.string() })),
  /** One for each way in which the part was read and worded. */
  searches: z.array(z.object({ text: z.string(), keywords: Ranking, meaning: Ranking, fused: Ranking })),
  reranked: Ranking,
});
export type PartTrace = z.infer<typeof PartTrace>;

const Plan = z.object({
  mended: z.array(z.object({ typed: z.string(), meant: z.string() })),
  synonyms: z.array(z.object({ typed: z.string(), searched: z.array(z.string()) })),
});

export const SearchTrace = Plan.extend({
  search: SearchOutput,
  parts: z.array(PartTrace),
  /** How far the expected passage came before selection. */
  expected: Finding.extend({
    chunkIds: z.array(z.string()),
    /** Those chunks have the words as they were given, and not only in some order. */
    isVerbatim: z.boolean(),
    part: z.number().optional(),
    /** Its places among that part's candidates. */
    candidates: z.array(z.number()),
  }).nullable(),
  /** All that it names, by which an erasure finds the run. */
  documents: z.array(z.object({ source: z.string() })),
});
export type SearchTrace = z.infer<typeof SearchTrace>;

export const ScoredRow = RankedRow.extend({
  outcome: z.enum(["quoted", "under_threshold", "passed_over", ...DeclineReason.options]),
  /** The features that moved its chance most, with what each added to the log odds. */
  weighed: z.array(z.object({ feature: z.string(), says: z.string(), effect: z.number() })),
});
export type ScoredRow = z.infer<typeof ScoredRow>;

export const Explanation = Plan.extend({
  /** What `ask` gives. */
  answer: Answer,
  parts: z.array(PartTrace.extend({ threshold: z.number(), scored: z.array(ScoredRow) })),
  expected: Finding.extend({ says: z.string(), advice: z.string() }).nullable(),
});
export type Explanation = z.infer<typeof Explanation>;

export const knowledgeTrace = {
  name: "knowledge.trace",
  version: "1.0.0",
  description: "Searches as ask does, and gives the plan and each stage's ranking too",
  effect: "none",
  timeout: "2m",
  knowledge: { read: [] },
  input: WhyInput,
  output: SearchTrace,
} satisfies SkillContract;

export const answerExplain = {
  name: "answer.explain",
  version: "1.0.0",
  description: "Answers from a traced search as ask does, and says why the expected passage lost",
  effect: "none",
  timeout: "30s",
  input: z.strictObject({ asked: WhyInput, trace: SearchTrace }),
  output: Explanation,
} satisfies SkillContract;
