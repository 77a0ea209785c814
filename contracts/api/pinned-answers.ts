import { z } from "zod";
import { DocumentState } from "../knowledge/catalog.js";
import { Warning } from "../knowledge/document.js";
import { PINNED_LIMITS } from "../knowledge/pinned-answer.js";
import { Standing } from "../knowledge/records.js";
import { CanonicalPath } from "../values/paths.js";
import { Day } from "../values/primitives.js";
import type { Declarations } from "./declaration.js";
import { ADMISSION_ERRORS } from "./runs.js";

const Wording = z
  .string()
  .max(PINNED_LIMITS.questionLength)
  .regex(/[\p{L}\p{N}]/u, "give some words");
const Words = z.string().max(PINNED_LIMITS.answerLength).regex(/\S/, "give some text");

const Content = z.strictObject({
  answer: Words.optional(),
  passage: z
    .strictObject({ path: CanonicalPath, quote: Words })
    .optional()
    .describe("In place of `answer`: words of a document. The paragraphs, items or rows that hold them are quoted."),
  wordings: z.array(Wording).max(PINNED_LIMITS.wordings).optional().describe("Other ways to ask the question."),
  restsOn: z.array(CanonicalPath).max(PINNED_LIMITS.restsOn).optional().describe("It is flagged when one changes."),
  firstDay: Day.nullish(),
  lastDay: Day.nullish(),
});
export type PinnedContent = z.infer<typeof Content>;

export const PinRequest = Content.extend({ question: Wording, to: CanonicalPath });

export const FlagReason = z.enum(["changed", "amended", "expired", "deprecated", "deleted"]);
export type FlagReason = z.infer<typeof FlagReason>;

const OtherPath = z.string().nullable().describe("Null where the caller may not read it.");

export const PinnedAnswerView = z.object({
  path: z.string(),
  question: z.string(),
  wordings: z.array(z.string()),
  answer: z.string().nullable().describe("Null for a picked passage."),
  passage: z.object({ path: OtherPath, quote: z.string().nullable() }).nullable(),
  restsOn: z.array(OtherPath),
  flags: z.array(z.object({ path: OtherPath, reason: FlagReason })),
  author: z.string(),
  confirmedBy: z.string().describe("Who last changed or confirmed it."),
  confirmedOn: Day,
  firstDay: Day.nullable(),
  lastDay: Day.nullable(),
  state: DocumentState,
  standing: Standing,
  isGiven: z.boolean().describe("Whether it answers its question today."),
});
export type PinnedAnswerView = z.infer<typeof PinnedAnswerView>;

const OfPinned = z.strictObject({ path: CanonicalPath });
const Saved = PinnedAnswerView.extend({ warnings: z.array(Warning) });
const WRITE_ERRORS = [
  "KNOWLEDGE_NOT_FOUND",
  "DOCUMENT_NOT_FOUND",
  "DOCUMENT_CHANGED",
  "WORKERS_UNAVAILABLE",
  ...ADMISSION_ERRORS,
] as const;
const SAVE_ERRORS = [
  ...WRITE_ERRORS,
  "INVALID_INPUT",
  "PASSAGE_NOT_FOUND",
  "PATH_TAKEN",
  "FOLDER_NAME_PERSONAL",
] as const;

export const PINNED_ANSWER_OPERATIONS = {
  "answers.pin": {
    route: "POST /v1/answers/pinned",
    summary: "Pins an answer to a question, in place of any that the folder has for it. Returns when it is in effect",
    repeatable: "always",
    input: PinRequest,
    output: Saved,
    errors: SAVE_ERRORS,
  },
  "answers.pinned": {
    route: "GET /v1/answers/pinned",
    summary: "Lists the pinned answers that the caller may write, the flagged ones first",
    input: z.strictObject({ folder: CanonicalPath.default("/") }),
    output: z.object({ pinnedAnswers: z.array(PinnedAnswerView) }),
  },
  "answers.edit": {
    route: "POST /v1/answers/pinned/edit",
    summary: "Changes the given fields of a pinned answer. A null day removes that date",
    repeatable: "always",
    input: Content.extend(OfPinned.shape),
    output: Saved,
    errors: SAVE_ERRORS,
  },
  "answers.confirm": {
    route: "POST /v1/answers/pinned/confirm",
    summary: "Says that a flagged pinned answer is still right, as its documents now stand",
    repeatable: "always",
    input: OfPinned,
    output: Saved,
    errors: SAVE_ERRORS,
  },
  "answers.unpin": {
    route: "POST /v1/answers/pinned/remove",
    summary: "Deletes a pinned answer, as `knowledge.delete` does any document",
    input: OfPinned,
    output: z.object({ path: z.string() }),
    errors: WRITE_ERRORS,
  },
  "answers.golden": {
    route: "GET /v1/answers/pinned/golden",
    summary: "Gives a file for the golden set, with a pinned answer and a case for each of its wordings",
    input: OfPinned,
    output: z.object({ name: z.string(), yaml: z.string() }),
    errors: ["DOCUMENT_NOT_FOUND", "PASSAGE_NOT_FOUND"],
  },
} as const satisfies Declarations;
