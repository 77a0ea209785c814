import { z } from "zod";
import { LIMITS } from "../values/limits.js";
import { Duration, JsonSchema, Name } from "../values/primitives.js";
import { millisOfSpan, SPAN_WANTED } from "../values/spans.js";

export const SignalName = z.string().regex(/^[A-Za-z][\w.-]{0,63}$/, "use letters, digits, dots and hyphens");

/** A role's grant: "delivered" for any run, "laptop/delivered" for one workflow or skill, and "*" for either part. */
export const SignalGrant = z
  .string()
  .regex(/^((\*|[a-z][\w.-]*\*?)\/)?(\*|[a-z][\w.-]*)$/i, 'use a signal, as in "delivered" or "laptop/delivered"');

const SPAN = `use ${SPAN_WANTED}, and at most 10 years`;

/** A duration, or an expression that gives one. It is kept as written. */
export const Span = z.union([z.number(), z.string()], SPAN).refine((span) => {
  const millis = String(span).includes("${") ? 0 : (millisOfSpan(span) ?? -1);
  return millis >= 0 && millis <= LIMITS.waitMs;
}, SPAN);

export const Sleep = z.union([Span, z.strictObject({ until: z.string() })], `use { until: TIME }, or ${SPAN_WANTED}`);

export const SIGNAL_TIMEOUT = "30d";

export const WaitFor = z.strictObject(
  {
    signal: SignalName,
    /** JSON Schema. */
    payload: JsonSchema.optional(),
    /** Takes only a signal whose payload has these values. */
    match: z.record(z.string(), z.unknown()).optional(),
    timeout: Span.default(SIGNAL_TIMEOUT),
    onTimeout: z.enum(["fail", "continue"]).default("fail"),
  },
  { error: ({ code }) => (code === "invalid_type" ? "write it as { signal: NAME, timeout: 14d }" : undefined) },
);
export type WaitFor = z.infer<typeof WaitFor>;

export const Review = z.strictObject({
  message: z.string().default("Approve this step?"),
  reviewers: z.array(Name).optional(),
  escalateAfter: Duration.optional(),
  expiresAfter: Duration.optional(),
  onReject: z.enum(["fail", "continue"]).default("fail"),
});

/** Nobody can tell whether code reads a corrected value, so it must say so. */
export const ReviewInCode = Review.extend({ correctable: z.boolean().optional() });
export type ReviewInCode = z.infer<typeof ReviewInCode>;

/** The kinds of step that no worker serves, and that need no grant. */
export const WaitKind = z.enum(["sleep", "waitFor", "review"]);
export type WaitKind = z.infer<typeof WaitKind>;

export function isWait(kind: string): kind is WaitKind {
  return kind === "sleep" || kind === "waitFor" || kind === "review";
}
