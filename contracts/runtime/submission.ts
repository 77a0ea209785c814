import { z } from "zod";
import { LIMITS } from "../values/limits.js";
import { LabelName } from "../values/primitives.js";

export const IdempotencyKey = z.string().min(1).max(LIMITS.keyLength);

const LabelValue = z.union([z.string().max(256), z.number(), z.boolean()]).transform(String);

export const Labels = z
  .record(LabelName, LabelValue)
  .refine((labels) => Object.keys(labels).length <= LIMITS.labels, `use at most ${LIMITS.labels} labels`);
export type Labels = z.infer<typeof Labels>;

export const OnBehalfOf = z.string().min(1).max(256);

export const Submission = z.strictObject({
  /** A workflow's name, or a skill's with an optional range. */
  workflow: z.string().min(1).max(200),
  input: z.unknown().default({}),
  labels: Labels.default({}),
  onBehalfOf: OnBehalfOf.optional(),
});
export type Submission = z.infer<typeof Submission>;

export const RunId = z.string().regex(/^[0-9a-f]{32}$/, "a run's id is 32 hexadecimal digits");

export const ReviewDecision = z.strictObject({
  action: z.enum(["approve", "reject", "correct", "retry"]),
  output: z.unknown().optional(),
  comment: z.string().max(10_000).optional(),
  onBehalfOf: OnBehalfOf.optional(),
});
export type ReviewDecision = z.infer<typeof ReviewDecision>;

export const Rating = z.strictObject({
  rating: z.number().int().min(1).max(5).optional(),
  /** By chunk id, whether the chunk was relevant. */
  relevant: z.record(z.string().max(200), z.boolean()).optional(),
  comment: z.string().max(10_000).optional(),
});
export type Rating = z.infer<typeof Rating>;
