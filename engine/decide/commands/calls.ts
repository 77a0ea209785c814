import { failure, toFailure } from "../../../contracts/errors/errors.js";
import type { CommandOf } from "../../../contracts/events/commands.js";
import type { CallReply } from "../../../contracts/runtime/work.js";
import { canonical } from "../../../contracts/values/canonical.js";
import { own } from "../../../contracts/values/json.js";
import { denial } from "../../permissions/interceptor.js";
import { canReachOnce, splitReference, unknownTarget } from "../../registry.js";
import { enclosed, isAwaited, isStanding, type Run, type Step, stepOf, stepsIn } from "../../run/run.js";
import { answerOf, skillNamed } from "../../run/values.js";
import type { DecisionBuilder } from "../steps/decision-builder.js";
import { admit, dispatch, primaryOf } from "../steps/dispatch.js";
import { requestReview } from "../steps/failures.js";
import { calleeOf, launch, openStep } from "../steps/launch.js";
import { refuses } from "../steps/rulings.js";
import { holds, liveAttempt } from "./attempts.js";

const ONCE_RULE = "effects.once";
const KNOWLEDGE_READ = /^knowledge\.(search|get|list)@/;

function childId(parent: Step, name: string): string {
  return `${parent.id}>${name}`;
}

/** Whether an earlier attempt, or the run that this one retries, made a call with effects that this one has not. */
function hasSkippedEffects(decision: DecisionBuilder, parent: Step, name: string): boolean {
  const made = new Set([...parent.made, name].map((call) => childId(parent, call)));
  const ofThisRun = stepsIn(decision.run, Object.values(parent.current)).filter(
    (child) => child.status !== "failed" || child.claim || child.children.length > 0,
  );
  const inherited = Object.entries(decision.run.request.inherited ?? {}).map(([id, step]) => ({ id, ...step }));
  return [...ofThisRun, ...inherited.filter((step) => step.parent === parent.id)].some(
    ({ id, target }) => !made.has(id) && canReachOnce(decision.definition, target ?? ""),
  );
}

function startCall(decision: DecisionBuilder, parent: Step, name: string, { data, payload }: CommandOf<"call">): void {
  const callee = calleeOf(decision, data.target, parent.dispatch?.role ?? "");
  if (!callee?.target) return;
  const id = childId(parent, name) + (own(parent.current, name) ? `~${parent.children.length + 1}` : "");
  const origin = data.wait ? "call" : "notify";
  const placement = { step: id, parent: parent.id, name, origin, ...callee } as const;
  const undoesItself = callee.kind === "workflow" && data.undoesItself;
  const step = openStep(decision, { ...placement, ...(undoesItself && { undoesItself }) }, () => payload.input);
  if (!step) return;
  if (skillNamed(decision.definition, parent.dispatch?.skill).effect === "once") {
    const error = denial(ONCE_RULE, "a once skill makes no calls", { caller: parent.target });
    const verdict = { allowed: false, rule: ONCE_RULE, error } as const;
    refuses(decision, step, { verdict, chain: decision.callersOf(step), target: callee.target });
    return;
  }
  const isNew = !own(decision.run.request.inherited ?? {}, id);
  if (!isNew || !canReachOnce(decision.definition, callee.target) || !hasSkippedEffects(decision, parent, name)) {
    launch(decision, step);
  } else if (step.kind !== "skill" || admit(decision, step, primaryOf(decision, step))) {
    const message = `A retry of ${parent.target} calls ${callee.target} differently from an earlier try, which may have acted.`;
    requestReview(decision, step, "diverged", `${message} Approve to let the new call run.`);
  }
}

function nameOf(decision: DecisionBuilder, { data, payload }: CommandOf<"call">): string {
  return `${splitReference(data.target).name}:${decision.inputHash(canonical(payload.input)).slice(0, 16)}:${data.occurrence}`;
}

/** Starts the call, or finds the one that an earlier attempt made. */
export function call(decision: DecisionBuilder, command: CommandOf<"call">): void {
  const parent = liveAttempt(decision, command.data);
  const name = nameOf(decision, command);
  if (parent?.status !== "claimed" || !holds(parent, command.data) || parent.made.includes(name)) return;
  const earlier = decision.run.steps.get(own(parent.current, name) ?? "");
  const isWorthAnotherTry = earlier?.status === "failed" && !canReachOnce(decision.definition, earlier.target ?? "");
  // A low-confidence result has the knowledge base checked, so its retry must not be given the search that misled it.
  const isDoubted = parent.candidate && earlier?.status === "succeeded" && KNOWLEDGE_READ.test(earlier.target ?? "");
  if (earlier && !isWorthAnotherTry && !isDoubted) decision.emit({ type: "call.repeated", data: { step: earlier.id } });
  else startCall(decision, parent, name, command);
}

/** What the calling worker is told, once the decision has run its course. */
export function replyToCall(decision: DecisionBuilder, command: CommandOf<"call">): CallReply {
  const parent = liveAttempt(decision, command.data);
  if (!parent) return { instruction: "drop" };
  if (parent.status !== "claimed" || !holds(parent, command.data)) return { instruction: "superseded" };
  const child = decision.run.steps.get(own(parent.current, nameOf(decision, command)) ?? "");
  const instruction = "proceed";
  if (!child) return { instruction, result: { success: false, error: toFailure(unknownTarget(command.data.target)) } };
  const isUnderWay = decision.run.open.has(child.id);
  if (isUnderWay && command.data.wait) return { instruction };
  // The child's own retries are spent, so its failure is no reason to retry the parent.
  const error = { ...(child.error ?? failure("CANCELLED", "The call was cancelled.")), retryable: false };
  const wasAccepted = isUnderWay || child.status === "succeeded" || (!command.data.wait && child.dispatch);
  if (!wasAccepted) return { instruction, result: { success: false, error } };
  const output = command.data.wait ? answerOf(decision.lens(decision.callersOf(child)), child).output : null;
  return { instruction, result: { success: true, output } };
}

function waitsOnStandingStep(run: Run, step: Step): boolean {
  if (step.stopping) return enclosed(run, step).some(isStanding);
  const awaited =
    step.kind === "skill" ? step.made.map((name) => stepOf(run, step.current[name])) : stepsIn(run, step.children);
  return awaited.some(
    (child) => run.open.has(child.id) && isAwaited(child) && (isStanding(child) || waitsOnStandingStep(run, child)),
  );
}

/** Frees the slot of a parent whose child waits for a person, a pause or a breaker, and sends it out again afterwards. */
export function releaseOrRecallParents(decision: DecisionBuilder): void {
  for (const id of [...decision.run.open]) {
    const step = decision.step(id);
    if (step.status === "claimed" && decision.run.standing > 0 && waitsOnStandingStep(decision.run, step)) {
      decision.emit({ type: "attempt.released", data: { step: id } });
    } else if (step.status === "released" && !waitsOnStandingStep(decision.run, step)) {
      dispatch(decision, id);
    }
  }
}
