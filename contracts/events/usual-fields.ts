import { fieldsOf } from "../values/json.js";
import type { Basis } from "./commit.js";
import type { PlainEvent } from "./links.js";

// What format 2 leaves out. Stored commits are read by these rules for good: to change one is to make a new format.

export type Fields = Record<string, unknown>;

/** The values that fields have unless they are stored. One that is `undefined` has no usual value. */
export interface Usual {
  data: Fields;
  payload?: Fields;
}

/** Of `event` and `next`, a rule may read only fields that are always stored. */
export interface Neighbours {
  event: Partial<PlainEvent>;
  before: PlainEvent | undefined;
  next: Partial<PlainEvent> | undefined;
  basis: Pick<Basis, "policy" | "facts"> | undefined;
}

function clientIn(facts: Fields = {}): unknown {
  for (const question in facts) if (question.startsWith("client ")) return facts[question];
  return undefined;
}

export function usualOfEvent({ event, before, next, basis }: Neighbours): Usual | undefined {
  switch (event.type) {
    case "run.started":
      return { data: { definition: basis?.policy }, payload: { labels: {}, attributes: {} } };
    case "step.started": {
      const { step } = fieldsOf(event.data);
      if (step === "$") return { data: { origin: "root", kind: "workflow" } };
      const { skill, role } = fieldsOf(next?.type === "call.allowed" && next.data);
      return { data: { parent: "$", name: step, origin: "step", kind: "skill", target: skill, role } };
    }
    case "step.succeeded":
      return { data: { source: "worker" } };
    case "attempt.claimed":
      return { data: { step: fieldsOf(before?.data).step, delivery: 1 } };
    case "call.allowed": {
      const scope = { knowledge: { read: [], write: [] }, data: { read: [], write: [] } };
      return {
        data: { attempt: 1, inputHash: fieldsOf(before?.data).inputHash, policy: basis?.policy },
        payload: { scope, limits: {}, client: clientIn(basis?.facts) },
      };
    }
    default:
      return undefined;
  }
}

/** A command mostly names what its first event does, and the delivery that its decision claims. */
export function usualOfCause(type: string, events: PlainEvent[]): Usual | undefined {
  const { workflow, client, submissionSeq, step } = fieldsOf(events[0]?.data);
  if (type === "submit") return { data: { workflow, client, submissionSeq } };
  if (type !== "claim" && type !== "succeed" && type !== "fail") return undefined;
  const claim = events.find((event) => event.type === "attempt.claimed");
  const { nonce, taskSeq, delivery } = fieldsOf(claim?.data);
  if (type === "claim") return { data: { step, attempt: 1, nonce, taskSeq, delivery } };
  return { data: { step, attempt: 1, nonce, next: claim && { taskSeq, delivery } } };
}
