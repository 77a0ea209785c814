import { BureauError, codedError } from "../../../contracts/errors/errors.js";
import type { CommandOf } from "../../../contracts/events/commands.js";
import type { Signal } from "../../../contracts/events/run-events.js";
import { canonical } from "../../../contracts/values/canonical.js";
import { LIMITS } from "../../../contracts/values/limits.js";
import { denial } from "../../permissions/interceptor.js";
import { roleOf } from "../../registry.js";
import { type Run, type Step, signalOf, stepsIn, targetOf } from "../../run/run.js";
import { violation } from "../../schemas.js";
import { maySignal, namesItsSignals, signalsOf } from "../../signals.js";
import type { DecisionBuilder } from "../steps/decision-builder.js";
import { refuses, ruleOnGrants } from "../steps/rulings.js";
import { fits, payloadSchemaOf, takeSignal, yieldsTo } from "../steps/waits.js";

export function signalDenial(role: string, signal: string, signals: readonly string[] = []): BureauError {
  const message = `role ${role} must be granted the signal ${signal} of this run`;
  return BureauError.from(denial(`roles.${role}.signals`, message, { signals }));
}

/** The signal that a sender's key names. */
export function signalWithKey(run: Run, { by, name, key }: Omit<Signal, "value">): Signal | undefined {
  return key === undefined
    ? undefined
    : run.signals.find((each) => each.key === key && each.by === by && each.name === name);
}

function stepsWaitingFor(run: Run, signal: string): Step[] {
  return stepsIn(run, run.open).filter((step) => signalOf(step) === signal);
}

/** A compensation or a notified call may wait after its run has stopped. */
export function canTake(run: Run, signal: string): boolean {
  return !(run.stop || run.end) || stepsWaitingFor(run, signal).length > 0;
}

/** Its sender hears of a mistake now, while the step that would meet it may be days away. */
function checkSignal(decision: DecisionBuilder, waiting: Step[], { name, value }: Signal): void {
  const { definition, run } = decision;
  const declared = signalsOf(definition, targetOf(run));
  const schemas =
    waiting.length > 0
      ? waiting.map((step) => payloadSchemaOf(decision, step))
      : declared.filter((signal) => signal.name === name).map(({ payload }) => payload);
  if (schemas.length === 0 && namesItsSignals(definition, targetOf(run))) {
    const known = [...new Set(declared.map((signal) => signal.name))].join(", ");
    throw codedError("SIGNAL_UNKNOWN", `The run takes no signal ${name}. It takes: ${known}.`);
  }
  const faults = schemas.map((schema) => schema && violation(schema, value, "INPUT_INVALID", `The payload of ${name}`));
  if (faults[0] && faults.every(Boolean)) throw BureauError.from(faults[0]);
}

export function receiveSignal(decision: DecisionBuilder, { data, payload }: CommandOf<"signal">): void {
  const { run, team, definition } = decision;
  const { name, by } = data;
  const signal: Signal = { name, by, key: payload.key, value: payload.value };
  const role = decision.ask("client", by)?.role ?? "";
  const grants = roleOf(team, role);
  if (!maySignal(grants, definition, targetOf(run), name)) throw signalDenial(role, name, grants?.signals);
  const json = canonical(signal.value);
  const earlier = signalWithKey(run, signal);
  if (earlier && canonical(earlier.value) === json) return;
  if (earlier) throw codedError("IDEMPOTENCY_KEY_REUSED", "This key was used with another payload. Use a new key.");
  if (!canTake(run, name)) {
    const sequel = run.retriedAs ? ` It was retried as ${run.retriedAs}.` : "";
    throw codedError("RUN_FINISHED", `The run has already ${run.stop?.as ?? run.end?.status}.${sequel}`);
  }
  const waiting = stepsWaitingFor(run, name);
  checkSignal(decision, waiting, signal);
  const bytes = Buffer.byteLength(json);
  if (run.signals.length >= LIMITS.runSignals || run.inputBytes + bytes > LIMITS.runInputBytes) {
    const message = `A run takes at most ${LIMITS.runSignals} signals, and ${LIMITS.runInputBytes} bytes with its inputs.`;
    throw codedError("TOO_MANY_SIGNALS", message);
  }
  const position = run.signals.length;
  decision.emit({ type: "signal.received", data: { name, by, rule: `roles.${role}.signals`, bytes }, payload });
  const takers = waiting.filter((each) => fits(decision, each, signal));
  const step = takers.find((each) => !takers.some((other) => yieldsTo(run, each, other)));
  if (step && !refuses(decision, step, ruleOnGrants(decision, step))) takeSignal(decision, step, position);
}
