import type { Doubt } from "../../../contracts/events/run-events.js";
import type { Step } from "../../run/run.js";
import { skillNamed } from "../../run/values.js";
import type { DecisionBuilder } from "./decision-builder.js";
import { admit, primaryOf } from "./dispatch.js";
import { askWhetherItHappened } from "./failures.js";

/** Says why the record cannot tell. */
function causeOf({ run: { restored } }: DecisionBuilder): string {
  return restored?.cause === "lost_tail"
    ? "the broker lost the end of the record, which may have said so"
    : "the system was restored from a backup, and may have run it since";
}

function isOnce(decision: DecisionBuilder, step: Step): boolean {
  return step.kind === "skill" && skillNamed(decision.definition, step.target).effect === "once";
}

/** The lost system went on after its backup, so even a `once` step that this run had not reached may have happened. */
export function doubtsAfterRestore(decision: DecisionBuilder, step: Step): boolean {
  if (!decision.run.restored || !isOnce(decision, step)) return false;
  if (admit(decision, step, primaryOf(decision, step))) askWhetherItHappened(decision, step, causeOf(decision));
  return true;
}

/** Comes first in every decision, so no run can move on from a log that was cut without meeting the doubt. */
export function heedRecovery(decision: DecisionBuilder, acceptedAt = decision.run.startedAt): void {
  const doubt = decision.ask("doubt", decision.runId, acceptedAt, decision.run.restored?.until ?? 0);
  if (doubt) restore(decision, doubt);
}

/** The task queues cannot be trusted either, so each open step is sent out again, or put to a person. */
export function restore(decision: DecisionBuilder, doubt: Doubt): void {
  if (decision.run.open.size === 0 && decision.run.end) return;
  decision.emit({ type: "run.restored", data: doubt });
  for (const id of [...decision.run.open]) {
    const step = decision.step(id);
    if (!decision.run.open.has(id) || step.kind !== "skill" || step.review) continue;
    if (isOnce(decision, step)) askWhetherItHappened(decision, step, causeOf(decision));
    // A gateway's next tick sends it out, and only a gateway knows the facts that its policies need.
    else if (step.status === "queued" || step.status === "claimed") {
      decision.emit({ type: "attempt.deferred", data: { step: id, reason: "queue_full", until: decision.now } });
    }
  }
}
