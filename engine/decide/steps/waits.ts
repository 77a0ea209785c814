import { codedError, failure } from "../../../contracts/errors/errors.js";
import type { Signal } from "../../../contracts/events/run-events.js";
import type { WaitFor } from "../../../contracts/team/waits.js";
import { canonical } from "../../../contracts/values/canonical.js";
import { fieldsOf, own } from "../../../contracts/values/json.js";
import type { JsonSchema } from "../../../contracts/values/primitives.js";
import { mayReview } from "../../permissions/interceptor.js";
import { roleOf } from "../../registry.js";
import { isCall, lineage, type Run, type Step } from "../../run/run.js";
import { inputOf, skillNamed } from "../../run/values.js";
import { violation, withDefaults } from "../../schemas.js";
import { endOfSleep, endOfSpan } from "../../wait-times.js";
import type { DecisionBuilder } from "./decision-builder.js";
import { requestReview, reviewTermsOf } from "./failures.js";
import { refuses, ruleOnGrants } from "./rulings.js";
import { failStep, succeedStep } from "./step-ends.js";

/** A wait's terms are its step's input, whether a workflow or code gave them. */
function termsOfWait({ input }: Step): Partial<WaitFor> {
  return fieldsOf(input);
}

export function payloadSchemaOf(decision: DecisionBuilder, step: Step): JsonSchema | undefined {
  if (!isCall(step)) return decision.spec(step)?.waitFor?.payload;
  const { signals = {} } = skillNamed(decision.definition, decision.step(step.parent).dispatch?.skill);
  return own(signals, termsOfWait(step).signal ?? "");
}

/** An order's number is the same whether a sender writes it as a number or as text. */
function isSame(given: unknown, wanted: unknown): boolean {
  const plain = (value: unknown): string => canonical(typeof value === "number" ? String(value) : value);
  return given !== undefined && plain(given) === plain(wanted);
}

/** A wait that had lost its race when the code made this one, or a call that led to it, must not keep a signal from it. */
export function yieldsTo(run: Run, { parent, asked }: Step, later: Step): boolean {
  return lineage(run, later).some((link) => link.parent === parent && link.asked?.left?.includes(asked?.ref ?? ""));
}

function isFreeFor(run: Run, step: Step, { takenBy }: Signal): boolean {
  const holder = run.steps.get(takenBy ?? "");
  return takenBy === undefined || (holder !== undefined && yieldsTo(run, holder, step));
}

export function fits(decision: DecisionBuilder, step: Step, given: Signal): boolean {
  const { signal, match = {} } = termsOfWait(step);
  const { name, value } = given;
  if (name !== signal || !isFreeFor(decision.run, step, given)) return false;
  const schema = payloadSchemaOf(decision, step);
  return (
    Object.entries(match).every(([field, wanted]) => isSame(own(fieldsOf(value), field), wanted)) &&
    !(schema && violation(schema, value, "INPUT_INVALID", ""))
  );
}

/** Gives the step the run's signal at this position. */
export function takeSignal(decision: DecisionBuilder, step: Step, position: number): void {
  const { value } = decision.run.signals[position] as Signal;
  const schema = payloadSchemaOf(decision, step);
  decision.emit({ type: "signal.taken", data: { step: step.id, position } });
  succeedStep(decision, step.id, { output: schema ? withDefaults(schema, value) : value }, "signal");
}

/** What happens to a step that is waiting when its time comes. Waiting does not keep a grant that was revoked meanwhile. */
export function endWait(decision: DecisionBuilder, step: Step): void {
  const { id, kind } = step;
  const { signal, onTimeout } = termsOfWait(step);
  if (refuses(decision, step, ruleOnGrants(decision, step))) return;
  if (kind === "loop") {
    decision.emit({ type: "step.woke", data: { step: id } });
    decision.stirred.add(id);
  } else if (kind === "sleep") succeedStep(decision, id, { output: {} }, "timer");
  else if (onTimeout === "continue") succeedStep(decision, id, { output: null }, "timeout");
  else failStep(decision, id, failure("SIGNAL_TIMEOUT", `The signal ${signal} did not come in time.`));
}

export function waitUntil(decision: DecisionBuilder, step: Step, until: number): void {
  decision.emit({ type: "step.waiting", data: { step: step.id, until, signal: termsOfWait(step).signal } });
  if (until <= decision.now) endWait(decision, decision.step(step.id));
}

export function startSleep(decision: DecisionBuilder, step: Step): void {
  const { now, definition } = decision;
  waitUntil(
    decision,
    step,
    endOfSleep(fieldsOf(inputOf(decision.publicLens(), step)), now, definition.settings.timeZone, step.id),
  );
}

export function startWaitFor(decision: DecisionBuilder, step: Step): void {
  const { match = {} } = termsOfWait(step);
  const { timeout } = fieldsOf(inputOf(decision.publicLens(), step));
  const until = endOfSpan(timeout, decision.now, `The time-out of ${step.id}`);
  // A template leaves out what it cannot read, and the step would then take anybody's signal.
  const lost = Object.keys(decision.spec(step)?.waitFor?.match ?? {}).find((field) => !(field in match));
  if (lost) throw codedError("EXPRESSION_FAILED", `Step ${step.id} has no value to match ${lost} with.`);
  const kept = decision.run.signals.findIndex((signal) => fits(decision, step, signal));
  if (kept < 0) waitUntil(decision, step, until);
  else takeSignal(decision, step, kept);
}

/** For a wait under way, whose code has since left other waits that may hold its signal. */
export function takeLeftSignal(decision: DecisionBuilder, step: Step, asked: Step["asked"]): void {
  if (step.kind !== "waitFor" || !asked?.left || !decision.run.open.has(step.id)) return;
  const kept = decision.run.signals.findIndex((signal) => fits(decision, { ...step, asked }, signal));
  if (kept >= 0 && !refuses(decision, step, ruleOnGrants(decision, step))) takeSignal(decision, step, kept);
}

export function startReview(decision: DecisionBuilder, step: Step): void {
  // A workflow's reviewers are checked when it is loaded.
  const stranger = step.asked?.review?.reviewers?.find((name) => !mayReview(name, roleOf(decision.team, name)));
  if (stranger) throw codedError("INPUT_INVALID", `The team has no role ${stranger} that may review.`);
  requestReview(decision, step, "step", reviewTermsOf(decision, step)?.message ?? "");
}
