import { messageOf } from "../contracts/errors/errors.js";
import type { Recorded } from "../contracts/events/codec.js";
import type { PlainEvent } from "../contracts/events/links.js";
import { canonical } from "../contracts/values/canonical.js";

/** The first event of a recorded decision that deciding again does not give. */
export interface Mismatch {
  n: number;
  message: string;
}

export type Divergence = Mismatch & ({ runId: string } | { schedule: string });

function difference(recorded: PlainEvent | undefined, decided: PlainEvent | undefined): string | undefined {
  if (recorded?.type !== decided?.type)
    return `The record has ${recorded?.type ?? "no more events"}, and its inputs lead to ${decided?.type ?? "no more"}.`;
  if (canonical(recorded?.data) !== canonical(decided?.data))
    return `${recorded?.type} says ${canonical(recorded?.data)}, and its inputs lead to ${canonical(decided?.data)}.`;
  const isSame = canonical(recorded?.payload) === canonical(decided?.payload);
  return isSame ? undefined : `The payload of ${recorded?.type} is not the one that its inputs lead to.`;
}

export function mismatchOf(recorded: Recorded<PlainEvent>[], decideAgain: () => PlainEvent[]): Mismatch | undefined {
  const firstN = recorded[0]?.n ?? 0;
  try {
    const events = decideAgain();
    for (let at = 0; at < Math.max(events.length, recorded.length); at++) {
      const message = difference(recorded[at], events[at]);
      if (message) return { n: firstN + at, message };
    }
    return undefined;
  } catch (error) {
    return { n: firstN, message: `Its inputs lead to no decision: ${messageOf(error)}` };
  }
}
