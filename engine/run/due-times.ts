import { type Run, type Step, stepOf, stepsIn } from "./run.js";

const OUTCOME_RETRY_MS = { first: 1000, most: 3_600_000 };

export function stepDueAt(step: Step): number | undefined {
  // A parent's lease stands still while it awaits a child, unless no redelivery would show that its worker is dead.
  return step.status === "claimed" && step.openChildren > 0 && !step.claim?.isOrphan ? undefined : step.dueAt;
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
  let first = Math.min(runDeadlineAt(run) ?? Infinity, run.outcome.dueAt ?? Infinity);
  for (const id of run.awaited) first = Math.min(first, stepOf(run, id).dueAt ?? Infinity);
  for (const id of run.open) {
    const step = stepOf(run, id);
    const { review } = step;
    if (forQueues || step.deferredFor !== "queue_full") first = Math.min(first, stepDueAt(step) ?? Infinity);
    first = Math.min(first, step.deadlineAt ?? Infinity);
    if (review) first = Math.min(first, review.expiresAt ?? Infinity, review.escalated ? Infinity : review.escalateAt);
  }
  return first === Infinity ? undefined : first;
}

/** The pause before an outcome is sent again, after this many earlier pauses. */
export function outcomePauseMs(pauses: number): number {
  return Math.min(OUTCOME_RETRY_MS.first * 2 ** pauses, OUTCOME_RETRY_MS.most);
}

/** Until then at least, it only waits for timers and signals. */
export function isAsleep(run: Run, until: number): boolean {
  const isStill = ({ status, openChildren }: Step): boolean =>
    status === "waiting" || status === "released" || (status === "running" && openChildren > 0);
  return run.standing > 0 && stepsIn(run, run.open).every(isStill) && (wakeAt(run) ?? Infinity) >= until;
}

/** Ended, with no step open and nothing left for a tick to do. Its outcome may still be owed to a webhook. */
export function isDone(run: Run): boolean {
  return run.end !== undefined && run.open.size === 0 && wakeAt(run) === undefined;
}

export function isSettled(run: Run): boolean {
  return isDone(run) && run.delivery?.status !== "pending";
}
