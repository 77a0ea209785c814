import { z } from "zod";
import { KnowledgePath } from "../values/paths.js";
import { Day } from "../values/primitives.js";

export const PINNED_LIMITS = { wordings: 100, questionLength: 1000, answerLength: 8000, restsOn: 20, nodes: 200 };

const Digest = z.string().max(64);

/** A document as it stood when a keeper last vouched for an answer. It holds none of the document's words. */
export const Basis = z.strictObject({
  path: KnowledgePath,
  /** Of its file and of its text. It has changed when both have, since a new parser changes the text alone. */
  file: Digest,
  text: Digest,
  /** Of the amendments in force. */
  amendments: Digest,
  /** The picked passage, which is then the answer. */
  passage: z
    .array(z.strictObject({ id: z.string().max(2000), words: Digest }))
    .min(1)
    .max(PINNED_LIMITS.nodes)
    .optional(),
});
export type Basis = z.infer<typeof Basis>;

/** What makes an ingested file a pinned answer. Nothing in a file can say this of itself. */
export const PinnedTerms = z.strictObject({
  firstDay: Day.optional(),
  lastDay: Day.optional(),
  restsOn: z.array(Basis).max(PINNED_LIMITS.restsOn + 1),
});
export type PinnedTerms = z.infer<typeof PinnedTerms>;

/** As the catalog keeps it. */
export const PinnedAnswer = PinnedTerms.extend({
  /** Masked. The question first, and then its other wordings. */
  questions: z.array(z.string()),
  author: z.string(),
  confirmedBy: z.string(),
  confirmedOn: Day,
});
export type PinnedAnswer = z.infer<typeof PinnedAnswer>;

/** Names the pinned answer that an answer follows. */
export const PinnedMark = z.object({ source: z.string(), author: z.string() });
export type PinnedMark = z.infer<typeof PinnedMark>;

export function pickedBasisOf({ restsOn }: PinnedTerms): Basis | undefined {
  return restsOn.find(({ passage }) => passage);
}
