import { z } from "zod";
import { Day } from "../values/primitives.js";
import { Trust } from "./catalog.js";
import { Chunk } from "./document.js";
import { PinnedMark } from "./pinned-answer.js";
import { Dates, SearchMode, SourcedChunk, Standing } from "./records.js";

/** What kind of answer a question calls for. */
export const Shape = z.enum(["fact", "procedure", "look-up", "overview"]);
export type Shape = z.infer<typeof Shape>;

/** Why a quotation stands beside the one that matched, or why that one cannot be taken alone. */
export const CitationRole = z.enum(["amendment", "amended", "repealed", "coming", "exception", "reference"]);
export type CitationRole = z.infer<typeof CitationRole>;

/** Why there is no answer. */
export const DeclineReason = z.enum(["no_match", "other_subject", "expired", "not_yet_effective", "draft", "changed"]);
export type DeclineReason = z.infer<typeof DeclineReason>;

/** Something to tell the asker. It is put into their language when the answer is composed. */
export const Note = z.object({
  code: z.enum([...DeclineReason.options, "maybe_changed", "coming_change", "successor", "in_range"]),
  /** The document that it speaks of, where the asker may read it. */
  source: z.string().optional(),
  title: z.string().optional(),
  day: Day.optional(),
  /** Words of the question, and the words of the document that they fall under. */
  asked: z.string().optional(),
  under: z.string().optional(),
});
export type Note = z.infer<typeof Note>;

/** A conversation's earlier messages, oldest first. */
export const Earlier = z.array(z.string().max(4000)).max(20);

/** Whose choice an answer is, where a language model had a say. The model's own reasons are in its steps. */
export const Selection = z.object({
  by: z.enum(["model", "scorer"]),
  why: z.enum(["picked", "scorer_sure", "no_candidates", "model_failed", "controls_failed", "overruled"]),
  /** With `model_failed`. */
  error: z.string().optional(),
});
export type Selection = z.infer<typeof Selection>;

export const Question = z.string().max(4000).regex(/\S/, "give some text");

export const Citation = z.object({
  source: z.string(),
  chunkId: z.string(),
  /** The ids of the tree's nodes that it quotes. */
  nodes: z.array(z.string()).optional(),
  /** Word for word from the chunk. */
  quote: z.string(),
  /** For quoted table rows: the table's header, word for word. */
  header: z.string().optional(),
  /** One of `headingPath`, where the answer runs over several sections. */
  heading: z.string().optional(),
  role: CitationRole.optional(),
  title: z.string(),
  address: SourcedChunk.shape.address,
  headingPath: Chunk.shape.headingPath,
  locator: Chunk.shape.locator,
  standing: Standing,
  dates: Dates,
});
export type Citation = z.infer<typeof Citation>;

/** A node that may answer a question, with all that must be quoted with it. */
export const Candidate = z.object({
  source: z.string(),
  title: z.string(),
  trust: Trust,
  /** The fitted chance that it answers, and what that was worked out from. */
  score: z.number(),
  features: z.record(z.string(), z.number()),
  /** The words that matched, folded for comparing. */
  matched: z.string(),
  citations: z.array(Citation.extend({ source: SourcedChunk.shape.source })),
  notes: z.array(Note),
  /** Why it cannot be the answer, however well it matches. */
  refusal: Note.optional(),
  /** A keeper has made it the answer to this question. */
  pinnedAnswer: PinnedMark.optional(),
});
export type Candidate = z.infer<typeof Candidate>;

/** One thing that a question asks, as it was understood, with its best candidates first. */
export const QuestionPart = z.object({ question: z.string(), shape: Shape, candidates: z.array(Candidate) });
export type QuestionPart = z.infer<typeof QuestionPart>;

const Closest = z.array(z.object({ source: z.string(), title: z.string() }));

/** A question, or one part of a message, that got no answer. */
export const Decline = z.object({ question: z.string(), reason: DeclineReason, closest: Closest });
export type Decline = z.infer<typeof Decline>;

export const Answer = z.object({
  found: z.boolean(),
  answer: z.string(),
  /** True when a model wrote `answer` from the citations, which it names as [1], [2]. Otherwise it is their quotations. */
  prose: z.boolean().optional(),
  citations: z.array(Citation),
  /** True when the quoted sources disagree. The newer comes first, and the answer dates each one. */
  conflict: z.boolean(),
  /** When it is not found: why, and the documents that came closest. */
  reason: DeclineReason.optional(),
  closest: Closest.optional(),
  /** Each part that got no answer, also when others did. */
  declined: z.array(Decline).optional(),
  pinnedAnswers: z.array(PinnedMark).optional(),
  selection: Selection.optional(),
  asOf: Day,
  mode: SearchMode,
  notice: z.string().nullable(),
});
export type Answer = z.infer<typeof Answer>;
