import { callCapOf } from "../../registry.js";
import type { Step } from "../../run/run.js";
import type { DecisionBuilder } from "./decision-builder.js";

/**
 * Gives the default deadline back the time that a step's task has waited for a role with `callsPerSecond`.
 * Only while the role had workers, so that a run still ends if it has none.
 */
export function creditCapWait(decision: DecisionBuilder, { dispatch, status, deferredFor }: Step): void {
  if (!dispatch || (status !== "queued" && deferredFor !== "queue_full")) return;
  const { deadline, creditedUntil = 0 } = decision.run;
  // A cap that has been lifted since must not take with it the credit for the wait under it.
  const isCapped =
    creditedUntil > dispatch.at ||
    callCapOf(decision.team, dispatch.role) ||
    callCapOf(decision.definition, dispatch.role);
  if (deadline.fixed || !isCapped) return;
  const from = Math.max(dispatch.at, creditedUntil);
  const until = Math.min(decision.now, decision.ask("staffedUntil", dispatch.role));
  if (until > from) decision.emit({ type: "deadline.extended", data: { from, until } });
}
