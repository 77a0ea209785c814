import type { Outcome } from "../../contracts/runtime/views.js";
import { fitting } from "../../contracts/values/limits.js";
import { outcomeOf, type Viewing } from "./views.js";

function abridged({ output, error, waitingFor, ...outcome }: Outcome): Outcome {
  return {
    ...outcome,
    outputOmitted: output !== undefined || undefined,
    error: error && { ...error, message: error.message.slice(0, 2000), details: undefined },
    waitingFor: waitingFor?.slice(0, 100),
    effectsThatStay: outcome.effectsThatStay?.map((effect) => ({ ...effect, steps: effect.steps.slice(0, 100) })),
  };
}

/** The outcome as its client is sent it, over NATS or by webhook. `seq` is that of an earlier try at the same news. */
export function outcomeMessage(viewing: Viewing, seq?: number): string {
  const outcome = outcomeOf(viewing);
  outcome.seq = seq ?? outcome.seq;
  return fitting(outcome, () => abridged(outcome));
}
