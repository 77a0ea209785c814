import { type Failure, isBureauError, toFailure } from "../../../contracts/errors/errors.js";
import type { AnswerSource, StepAnswer } from "../../../contracts/events/run-events.js";
import { changesSomething } from "../../registry.js";
import { isAwaited, lineage, ROOT, type Step, stepsIn } from "../../run/run.js";
import { compose, skillNamed } from "../../run/values.js";
import type { DecisionBuilder } from "./decision-builder.js";
import { worksUnderKey } from "./keys.js";
import { addLabelsOf } from "./labels.js";

function cancelChildren(decision: DecisionBuilder, { children, openChildren }: Step): void {
  if (openChildren === 0) return;
  for (const child of stepsIn(decision.run, children).filter(isAwaited)) cancelStep(decision, child.id);
}

/**
 * Compensation waits for a claimed step, so that it still runs in reverse order if that step succeeds. So does the next
 * holder of a key, while the step may still act.
 */
function lateResultDueAt(decision: DecisionBuilder, id: string): number | undefined {
  const step = decision.step(id);
  if (step.status !== "claimed") return undefined;
  const actsUnderKey =
    worksUnderKey(decision.run, step) && changesSomething(skillNamed(decision.definition, step.dispatch?.skill));
  return actsUnderKey || decision.spec(step)?.compensate ? step.dueAt : undefined;
}

export function cancelStep(decision: DecisionBuilder, id: string): void {
  if (!decision.run.open.has(id)) return;
  cancelChildren(decision, decision.step(id));
  decision.emit({ type: "step.cancelled", data: { step: id, awaitUntil: lateResultDueAt(decision, id) } });
}

export function stopRun(decision: DecisionBuilder, as: "failed" | "cancelled", error: Failure, by?: string): void {
  decision.emit({ type: "run.stopping", data: { as, code: error.code, by }, payload: error });
  for (const step of stepsIn(decision.run, decision.run.open)) {
    const isUndoing = lineage(decision.run, step).some(({ origin }) => origin === "compensation");
    if (!isUndoing) cancelStep(decision, step.id);
  }
}

export function succeedStep(decision: DecisionBuilder, id: string, answer: StepAnswer, source: AnswerSource): void {
  const step = decision.step(id);
  cancelChildren(decision, step);
  const skill = source === "worker" ? step.dispatch?.skill : undefined;
  decision.emit({ type: "step.succeeded", data: { step: id, source, skill }, payload: answer });
  if (id === ROOT) decision.emit({ type: "run.succeeded", data: {} });
  if (step.origin === "step" || step.origin === "item") {
    decision.stirred.add(step.parent ?? ROOT);
    failingOnError(decision, step.parent ?? ROOT, () => addLabelsOf(decision, step));
  }
}

/** Ends a workflow, a fan-out or a loop with what its steps gave. */
export function finish(decision: DecisionBuilder, id: string): void {
  const step = decision.step(id);
  succeedStep(decision, id, compose(decision.lens(decision.callersOf(step)), step), "steps");
}

/** A coded error, as from an expression, fails the step. Any other is a bug. */
export function failingOnError(decision: DecisionBuilder, id: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!isBureauError(error)) throw error;
    failStep(decision, id, toFailure(error));
  }
}

/** A failure climbs through workflows and fan-outs, and stops at a skill that called, which may handle it. */
export function failStep(decision: DecisionBuilder, id: string, error: Failure): void {
  const step = decision.step(id);
  cancelChildren(decision, step);
  // The caller hears only once the steps are undone, so that nothing it does next can be undone with them.
  if (step.undoesItself && step.children.length > 0 && !step.stopping) {
    decision.emit({ type: "step.stopping", data: { step: id, code: error.code }, payload: error });
    return;
  }
  const data = { step: id, code: error.code, awaitUntil: lateResultDueAt(decision, id) };
  decision.emit({ type: "step.failed", data, payload: error });
  if (id === ROOT) stopRun(decision, "failed", error);
  if (step.origin === "step" || step.origin === "item") {
    failStep(decision, step.parent ?? ROOT, { ...error, details: { step: id, ...error.details } });
  }
}
