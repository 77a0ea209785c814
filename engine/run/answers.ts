import { failure } from "../../contracts/errors/errors.js";
import type { CallAnswer, CallResult } from "../../contracts/runtime/work.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { isWait } from "../../contracts/team/waits.js";
import { own } from "../../contracts/values/json.js";
import { canReachOnce } from "../registry.js";
import { reusedAnswerOf, timeOfAnswer } from "./inheritance.js";
import { ifAny } from "./leftovers.js";
import { type Run, type Step, stepOf } from "./run.js";
import { answerOf, type Lens } from "./values.js";

const KNOWLEDGE_READ = /^knowledge\.(search|get|list)@/;

/** Whether a retry of the parent might get a better answer than this one. */
export function isWorthAnotherTry(definition: Manifest, parent: Step, { kind, status, target = "" }: Step): boolean {
  if (status === "failed") return !isWait(kind) && !canReachOnce(definition, target);
  // A low-confidence result has the knowledge base checked, so its retry must not be given the search that misled it.
  return status === "succeeded" && parent.candidate !== undefined && KNOWLEDGE_READ.test(target);
}

/** Code that only resumes must take the path that it took, so a call is made again only if a failure came next. */
export function isBeforeFailure({ releasedAfter = 0, failedAfter = 0 }: Step, { position = -1 }: Step): boolean {
  return releasedAfter <= position && position < failedAfter;
}

/** What the skill that made the call is told, once there is anything to tell. */
export function resultOf(lens: Lens, child: Step, isAwaited = child.origin === "call"): CallResult | undefined {
  const isUnderWay = lens.run.open.has(child.id);
  if (isUnderWay && isAwaited) return undefined;
  if (
    isUnderWay ||
    child.status === "succeeded" ||
    (!isAwaited && (child.dispatch || child.endedAt !== child.startedAt))
  )
    return { success: true, output: isAwaited ? answerOf(lens, child).output : null };
  // The child's own retries are spent, so its failure is no reason to retry the parent.
  const error = child.error ?? failure("CANCELLED", "The call was cancelled.");
  return { success: false, error: { ...error, retryable: false } };
}

/** A step that a retry reuses has nothing inside it, but what it inherits does. */
function isInside(run: Run, id: string, outer: Step): boolean {
  const parent = (run.steps.get(id) ?? own(run.request.inherited ?? {}, id))?.parent;
  return parent !== undefined && (parent === outer.id || isInside(run, parent, outer));
}

function signalsTakenIn(run: Run, call: Step): number[] {
  if (!call.asked?.left || isWait(call.kind)) return [];
  return run.signals.flatMap(({ takenBy, order }) => (takenBy && isInside(run, takenBy, call) && order) || []);
}

/** Where an answer stands among those of its parent's calls. */
export function placeOf(run: Run, child: Step): Omit<CallAnswer, "ref" | "result"> {
  const { answeredAt: at, order } = timeOfAnswer(run, child);
  const isReused = reusedAnswerOf(run, child) && true;
  return { position: child.position ?? 0, order, at, isReused, took: ifAny(signalsTakenIn(run, child)) };
}

/** The answers that a skill's code can be given without calling again, in the order that they came. */
export function* answersFrom(lens: Lens, parent: Step, from: number): Generator<CallAnswer> {
  for (const id of parent.answered.slice(from)) {
    const child = stepOf(lens.run, id);
    const ref = child.asked?.ref;
    const isStale =
      own(parent.current, child.name) !== id ||
      (isBeforeFailure(parent, child) && isWorthAnotherTry(lens.definition, parent, child));
    const result = ref && !isStale && resultOf(lens, child);
    if (result) yield { ref, result, ...placeOf(lens.run, child) };
  }
}
