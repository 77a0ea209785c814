import type { EventLog } from "../../bus/log/event-log.js";
import type { Failure } from "../../contracts/errors/errors.js";
import { runEventsOf } from "../../contracts/events/codec.js";
import type { StepAnswer } from "../../contracts/events/run-events.js";
import { evolve } from "../../engine/run/evolve.js";
import type { Step } from "../../engine/run/run.js";

/** A step as the record has it, rejected drafts and doubtful answers included. */
export interface StepEvidence extends Partial<StepAnswer> {
  status: Step["status"];
  /** The version that ran, or the workflow. */
  target?: string;
  source?: string;
  isFallback: boolean;
  input: unknown;
  error?: Failure;
  /** One for each try that failed. */
  errors: readonly Failure[];
}

export async function stepsOnRecord(log: EventLog, runId: string): Promise<Record<string, StepEvidence>> {
  const run = evolve(runId, undefined, (await log.read(runId, 0, { confirmed: true })).flatMap(runEventsOf));
  const steps = [...(run?.steps.values() ?? [])].map((step): [string, StepEvidence] => {
    const { id, status, source, input, error, errors } = step;
    const target = step.dispatch?.skill ?? step.target;
    const isFallback = target !== step.target || source === "restored";
    return [id, { status, target, source, isFallback, input, ...(step.answer ?? step.candidate), error, errors }];
  });
  return Object.fromEntries(steps);
}

export const FAILURE_KINDS = ["schema", "low_confidence", "fallback", "wrong_value"] as const;
export type FailureKind = (typeof FAILURE_KINDS)[number];

/** The likeliest cause of a case's failure: what went wrong on the way, or else the value itself. */
export function kindOfFailure(steps: StepEvidence[], error: Failure | undefined): FailureKind {
  const codes = new Set([error, ...steps.flatMap((step) => [step.error, ...step.errors])].map((each) => each?.code));
  if (codes.has("INPUT_INVALID") || codes.has("OUTPUT_INVALID")) return "schema";
  if (codes.has("LOW_CONFIDENCE")) return "low_confidence";
  return steps.some(({ isFallback }) => isFallback) ? "fallback" : "wrong_value";
}
