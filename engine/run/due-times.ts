import { type Run, type Step, stepsIn } from "./run.js";

export function stepDueAt(step: Step): number | undefined {
  // A parent's lease stands still while it awaits a child.
  return step.status === "claimed" && step.openChildren > 0 ? undefined : step.dueAt;
}

export function runDeadlineAt({ open, deadline }: Run): number | undefined {
  return open.size > 0 && deadline.stoodAt === undefined ? deadline.at : undefined;
}

/** The full queue that the run's deferred tasks wait for, if it is just one, and when the first may try again. */
export function queueWaitOf(run: Run): { role: string; at: number } | undefined {
  const deferred = stepsIn(run, run.open).filter(({ deferredFor }) => deferredFor === "queue_full");
  const [role, another] = new Set(deferred.map(({ dispatch }) => dispatch?.role));
  return role && !another ? { role, at: Math.min(...deferred.map(({ dueAt = 0 }) => dueAt)) } : undefined;
}

/** The next time at which a tick could change the run. A caller that watches the queues may leave them out. */
export function wakeAt(run: Run, { forQueues = true } = {}): number | undefined {
  const ofSteps = stepsIn(run, [...run.open, ...run.awaited]).flatMap((step) => [
    forQueues || step.deferredFor !== "queue_full" ? stepDueAt(step) : undefined,
    run.open.has(step.id) ? step.deadlineAt : undefined,
    step.review?.expiresAt,
    step.review?.escalated ? undefined : step.review?.escalateAt,
  ]);
  const times = [runDeadlineAt(run), run.outcome.dueAt, ...ofSteps].filter((time) => time !== undefined);
  return times.length > 0 ? times.reduce((first, second) => Math.min(first, second)) : undefined;
}

/** Ended, with no step open and nothing left for a tick to do. */
export function isSettled(run: Run): boolean {
  return run.end !== undefined && run.open.size === 0 && wakeAt(run) === undefined;
}
