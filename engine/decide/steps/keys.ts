import { codedError } from "../../../contracts/errors/errors.js";
import type { Concurrency } from "../../../contracts/team/workflow.js";
import { hashOf } from "../../../contracts/values/json.js";
import { render } from "../../expressions.js";
import { isStillToUndo } from "../../run/leftovers.js";
import { enclosed, lineage, type Place, ROOT, type Run, type Step } from "../../run/run.js";
import { workflowOf, workflowVariables } from "../../run/values.js";
import type { DecisionBuilder } from "./decision-builder.js";

/*
 * A workflow with `concurrency` takes a place in its key's line, and starts once a later decision finds that its turn
 * has come. Keys belong to one workflow, workflows form no cycle, and a run that waits keeps only the keys of work that
 * is under way. So no runs can wait for each other in a circle.
 */

/** The step and those that wait for it, outermost first. Nobody waits for what was only notified. */
function awaitersOf(run: Run, step: Step): Step[] {
  const links = lineage(run, step);
  return links.slice(0, links.findIndex(({ origin }) => origin === "notify") + 1 || undefined).reverse();
}

function keysAround(run: Run, step: Step): string[] {
  if (!run.places?.length) return [];
  const ids = awaitersOf(run, step).map(({ id }) => id);
  return run.places.flatMap(({ holder, waiter, key }) => (!waiter && ids.includes(holder) ? key : []));
}

export function worksUnderKey(run: Run, step: Step): boolean {
  return keysAround(run, step).length > 0;
}

/** No message quotes the key, which may come from a field that a viewer may not read. */
function keyOf(decision: DecisionBuilder, workflow: Step, { key: template }: Concurrency): string {
  const variables = workflowVariables(decision.lens(decision.callersOf(workflow)), workflow, []);
  const key = render(template, { ...variables, input: workflow.input });
  if (typeof key === "string" || typeof key === "number") return hashOf(workflow.target, String(key)).slice(0, 32);
  throw codedError("EXPRESSION_FAILED", `${template} must give text or a number`);
}

/**
 * Holds a workflow until it has its key, and a compensation until each workflow around it has its own again.
 * Throws if a key cannot be made.
 */
export function waitsForKey(decision: DecisionBuilder, step: Step): boolean {
  for (const holder of step.kind === "workflow" ? [step] : awaitersOf(decision.run, step)) {
    const concurrency = holder.kind === "workflow" && workflowOf(decision.definition, holder).concurrency;
    if (!concurrency) continue;
    const key = keyOf(decision, holder, concurrency);
    if (keysAround(decision.run, holder).includes(key)) continue;
    const data = { step: step.id, place: decision.run.n + 1, holder: holder.id, workflow: holder.target ?? "" };
    decision.emit({ type: "key.requested", data: { ...data, max: concurrency.max }, payload: { key } });
    return true;
  }
  return false;
}

/** Whether the step's turn has come, which puts it on the record. */
export function takesTurn(decision: DecisionBuilder, { id }: Step): boolean {
  const place = decision.run.places?.findLast(({ waiter }) => waiter === id);
  if (!place || !decision.ask("hasTurn", decision.runId, place.n)) return false;
  decision.emit({ type: "key.granted", data: { step: id, place: place.n } });
  return true;
}

function isNeeded(decision: DecisionBuilder, { holder, waiter }: Place): boolean {
  const { run, definition } = decision;
  if (waiter) return decision.step(waiter).hold?.reason === "key";
  if (run.open.has(holder) || (holder === ROOT && !run.end)) return true;
  const workflow = decision.step(holder);
  const steps = enclosed(run, workflow);
  if (steps.some(({ id }) => run.open.has(id) || run.awaited.has(id))) return true;
  const isBeingUndone =
    workflow.status !== "succeeded" &&
    (run.stop ? !run.end : lineage(run, workflow).some(({ undoesItself }) => undoesItself));
  // Its own compensation may be next after one that waits for a key, so it gives way, and asks again later.
  const givesWay = run.places?.some((other) => other.waiter && decision.step(other.waiter).hold?.reason === "key");
  return isBeingUndone && !givesWay && steps.some((step) => isStillToUndo(run, definition, step));
}

/** Comes last in a decision, so that no key is free between one compensation and the next. */
export function releaseKeys(decision: DecisionBuilder): void {
  for (const place of decision.run.places ?? []) {
    const { holder, n, key } = place;
    if (!isNeeded(decision, place))
      decision.emit({ type: "key.released", data: { holder, place: n }, payload: { key } });
  }
}
