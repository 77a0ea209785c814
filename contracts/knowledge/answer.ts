import { z } from "zod";
import { Day } from "../values/primitives.js";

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
