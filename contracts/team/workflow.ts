import { z } from "zod";
import { Reference } from "../skills/contract.js";
import { LIMITS } from "../values/limits.js";
import { Duration, JsonSchema, LabelName, listOf, Name } from "../values/primitives.js";
import { ChatSpec } from "./chat.js";
import { FailurePolicy } from "./role.js";
import { ScheduleSpecs } from "./schedule.js";
import { Review, Sleep, Span, WaitFor } from "./waits.js";

export const WorkflowName = z.string().regex(/^[a-z][a-z0-9-]{0,63}$/, "use lower-case letters, digits and hyphens");
const StepName = z.string().regex(/^[A-Za-z]\w{0,63}$/, "use letters, digits and underscores, as expressions need");

/** Any JSON, whose strings may hold `${…}` expressions in CEL. */
const Template = z.unknown();

/** A CEL expression. The `${…}` around it may be left out. */
const Expression = z.string().transform((text) => (text.trim().startsWith("${") ? text.trim() : `\${${text}}`));

const Repeat = z.strictObject({
  /** It sees the latest round's result as `output`. Without it, the step runs `max` times. */
  until: Expression.optional(),
  every: Span.optional(),
  max: z.number().int().min(1).max(LIMITS.loopRounds).default(100),
  onMax: z.enum(["fail", "continue"]).default("fail"),
});

const DraftCheck = z.strictObject({
  draft: StepName,
  /** These two see the checking step's result as `output`. */
  passes: Expression.default("${output.valid}"),
  reasons: Expression.default("${output.errors}"),
  revisions: z.number().int().min(0).max(20).default(2),
  /** On final rejection, fall back to this client's last valid draft under this key. */
  restoreKey: z.string().optional(),
});
export type DraftCheck = z.infer<typeof DraftCheck>;

/** The kinds of step that a workflow may hold. A step has exactly one of these keys. */
const Kinds = z
  .object({ skill: Reference, workflow: WorkflowName, review: Review, sleep: Sleep, waitFor: WaitFor })
  .partial();
const WRITTEN_KINDS = Kinds.keyof().options;

/** In a run, a step with `forEach` is an `each`, and one with `repeat` a `loop`. Their items are of the written kind. */
export const StepKind = z.enum([...WRITTEN_KINDS, "each", "loop"]);
export type StepKind = z.infer<typeof StepKind>;

export const StepSpec = z
  .strictObject({
    ...Kinds.shape,
    role: Name.optional(),
    input: Template.default({}),
    needs: z.array(StepName).default([]),
    if: Expression.optional(),
    /** Once one of these steps is over, this one does not start, wait or repeat. */
    unless: listOf(StepName, 1).optional(),
    repeat: Repeat.optional(),
    /** Added to the run when the step succeeds. They see its result as `output`. */
    labels: z.record(LabelName, z.string()).optional(),
    forEach: Expression.optional(),
    concurrency: z.number().int().min(1).max(LIMITS.fanOut).default(8),
    minConfidence: z.number().min(0).max(1).optional(),
    deadline: Duration.optional(),
    onFailure: FailurePolicy.default({}),
    /** Undoes the step when the run fails or is cancelled. Its input sees the step's result as `output`. */
    compensate: z.strictObject({ skill: Reference, role: Name.optional(), input: Template.default({}) }).optional(),
    checks: DraftCheck.optional(),
  })
  .refine(
    (step) => WRITTEN_KINDS.filter((kind) => step[kind] !== undefined).length === 1,
    `give a step exactly one of ${WRITTEN_KINDS.slice(0, -1).join(", ")} and ${WRITTEN_KINDS.at(-1)}`,
  );
export type StepSpec = z.infer<typeof StepSpec>;

export function kindOf(spec: z.infer<typeof Kinds>): (typeof WRITTEN_KINDS)[number] {
  return WRITTEN_KINDS.find((kind) => spec[kind] !== undefined) ?? "skill";
}

export const Concurrency = z.strictObject({
  /** A template that sees `input`, `run` and `client`, and gives text or a number. */
  key: z.string().min(1),
  max: z.number().int().min(1).max(LIMITS.keyHolders).default(1),
});
export type Concurrency = z.infer<typeof Concurrency>;
/** What the step's input is made from. A wait's input is its terms. */
export function templateOf({ sleep, waitFor, input }: StepSpec): unknown {
  if (sleep !== undefined) return typeof sleep === "object" ? sleep : { for: sleep };
  if (!waitFor) return input;
  const { payload: _payload, ...terms } = waitFor;
  return terms;
}

export const Workflow = z.strictObject({
  description: z.string().optional(),
  /** JSON Schema. Without it, the steps' own contracts are the only check. */
  input: JsonSchema.optional(),
  steps: z
    .record(StepName, StepSpec)
    .refine((steps) => Object.keys(steps).length <= LIMITS.workflowSteps, `use at most ${LIMITS.workflowSteps} steps`),
  output: Template.default(null),
  /** Runs on the wall clock. Without it, the team's default holds, which stands still while people decide. */
  deadline: Duration.optional(),
  /** At most `max` runs at a time for each key. The others wait in order. */
  concurrency: Concurrency.optional(),
  chat: ChatSpec.optional(),
  schedule: ScheduleSpecs.optional(),
});
export type Workflow = z.infer<typeof Workflow>;
