import type { Instruction } from "../../../contracts/runtime/work.js";
import { type Step, stepsIn } from "../../run/run.js";
import type { DecisionBuilder } from "../steps/decision-builder.js";

/** Time enough for a worker that lives to find a restarted broker. */
const LEASE_MIN_MS = 10_000;

function renew(decision: DecisionBuilder, step: Step): void {
  const leaseMs = Math.max(LEASE_MIN_MS, 2 * decision.team.settings.broker.ackWait);
  decision.emit({ type: "attempt.renewed", data: { step: step.id, leaseUntil: decision.now + leaseMs } });
}

/** A queue that was lost cannot hand a dead worker's task to another. So each claim gets a short lease instead. */
export function shortenLeases(decision: DecisionBuilder): void {
  for (const step of stepsIn(decision.run, decision.run.open)) if (step.status === "claimed") renew(decision, step);
}

/**
 * A second copy of a claim's queue message does no work. But the first may be gone, as when its queue was lost just
 * before the claim, and then only a short lease shows the worker's death.
 */
export function dropSecondCopy(decision: DecisionBuilder, step: Step): Instruction {
  if (!step.claim?.isOrphan) renew(decision, step);
  return "drop";
}

/** A heartbeat renews a short lease once half of it has gone. */
export function keepLease(decision: DecisionBuilder, step: Step): void {
  const { claim, dueAt = 0 } = step;
  if (claim?.isOrphan && dueAt - decision.now < claim.leaseMs / 2) renew(decision, step);
}
