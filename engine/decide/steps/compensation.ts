import { ifAny, isStillToUndo, stepsInDoubt } from "../../run/leftovers.js";
import { compensationId, enclosed, type Run, type Step, UNDO } from "../../run/run.js";
import { compensationInput } from "../../run/values.js";
import type { DecisionBuilder } from "./decision-builder.js";
import { calleeOfSpec, launch, lensFor, openStep } from "./launch.js";
import { failStep } from "./step-ends.js";

function lastToUndo(decision: DecisionBuilder, steps: Iterable<Step>): Step | undefined {
  let last: Step | undefined;
  for (const step of steps) {
    const isLater = (step.tookEffectAt ?? 0) > (last?.tookEffectAt ?? 0);
    if (isLater && isStillToUndo(decision.run, decision.definition, step)) last = step;
  }
  return last;
}

function endStoppedRun(decision: DecisionBuilder, { as, error }: NonNullable<Run["stop"]>): void {
  const undoable = stepsInDoubt(decision.run, decision.definition).filter((step) => decision.spec(step)?.compensate);
  decision.emit({ type: `run.${as}`, data: { code: error.code, inDoubt: ifAny(undoable.map(({ id }) => id)) } });
}

/** Starts to undo the newest of the steps that is still to be undone. False if there is none. */
function undoNewest(decision: DecisionBuilder, steps: Iterable<Step>): boolean {
  const undone = lastToUndo(decision, steps);
  const spec = undone && decision.spec(undone)?.compensate;
  if (!undone || !spec) return false;
  const callee = calleeOfSpec(decision, spec);
  const placement = {
    step: compensationId(undone),
    parent: undone.id,
    name: UNDO,
    origin: "compensation",
    ...callee,
  } as const;
  launch(
    decision,
    openStep(decision, placement, () => compensationInput(lensFor(decision, undone, callee), undone)),
  );
  return true;
}

/** A called workflow that failed, or whose caller left it, is undone whatever becomes of the run. */
export function undoUnfinishedCalls(decision: DecisionBuilder): void {
  let covered: Set<Step> | undefined;
  for (const call of decision.run.steps.values()) {
    if (!call.undoesItself || covered?.has(call)) continue;
    const { open, awaited, stop } = decision.run;
    const failure = open.has(call.id) && call.stopping;
    const isLeft = !stop && (call.status === "failed" || call.status === "cancelled");
    if (!failure && !isLeft) continue;
    const steps = enclosed(decision.run, call);
    covered ??= new Set();
    for (const step of steps) covered.add(step);
    const isBusy = steps.some(({ id }) => open.has(id) || awaited.has(id));
    if (!isBusy && !undoNewest(decision, steps) && failure) failStep(decision, call.id, failure);
  }
}

/** Undoes a stopped run's steps one at a time, newest first, and then ends it. */
export function windDown(decision: DecisionBuilder): void {
  // The linked run has taken over what succeeds late, and either keeps it or undoes it.
  if (decision.run.retriedAs) return;
  while (decision.run.stop && decision.run.open.size === 0 && decision.run.awaited.size === 0) {
    if (undoNewest(decision, decision.run.steps.values())) continue;
    if (!decision.run.end) endStoppedRun(decision, decision.run.stop);
    return;
  }
}
