import { failure } from "../../../contracts/errors/errors.js";
import { isWait } from "../../../contracts/team/waits.js";
import { kindOf, type StepSpec, templateOf } from "../../../contracts/team/workflow.js";
import { own } from "../../../contracts/values/json.js";
import { render, renderCondition, type Variables } from "../../expressions.js";
import type { Step } from "../../run/run.js";
import { answerOf, roundVariables } from "../../run/values.js";
import { endOfSpan } from "../../wait-times.js";
import type { DecisionBuilder } from "./decision-builder.js";
import { calleeOfSpec, launch, lensFor, openStep } from "./launch.js";
import { failStep, finish } from "./step-ends.js";
import { waitUntil } from "./waits.js";

/** Whether a step that the spec names under `unless` has succeeded or been skipped. */
export function isOvertaken({ run }: DecisionBuilder, workflow: Step, { unless }: StepSpec): boolean {
  return (unless ?? []).some((name) => {
    const rival = run.steps.get(own(workflow.current, name) ?? "");
    return (rival?.status === "succeeded" || rival?.status === "skipped") && !rival.unreleased;
  });
}

/** Starts a loop's next round, pauses before it, or ends the loop. */
export function advanceLoop(decision: DecisionBuilder, id: string): void {
  const loop = decision.step(id);
  const spec = decision.spec(loop) as StepSpec;
  const { until, every, max, onMax } = spec.repeat as NonNullable<StepSpec["repeat"]>;
  const isCutShort = loop.origin === "step" && isOvertaken(decision, decision.step(loop.parent), spec);
  if (isCutShort && (loop.openChildren === 0 || isWait(kindOf(spec)))) return finish(decision, id);
  if (loop.openChildren > 0 || loop.status === "waiting") return;

  const done = loop.children.length;
  const next = `${id}#${done + 1}`;
  const inherited = decision.run.request.inherited ?? {};
  if (done > 0 && loop.pausedAfter !== done) {
    const lens = decision.lens(decision.callersOf(loop));
    const { output } = answerOf(lens, decision.step(loop.children.at(-1)));
    const variables: Variables = { ...roundVariables(lens, loop, done), output };
    const isLast = done >= max + (own(inherited, id)?.rounds ?? 0);
    if (until ? renderCondition(until, variables) || (isLast && onMax === "continue") : isLast)
      return finish(decision, id);
    if (isLast)
      return failStep(decision, id, failure("LOOP_EXHAUSTED", `Step ${id} was not done after ${max} rounds.`));
    // The run that this one retries has made that pause already.
    if (every !== undefined && !own(inherited, next))
      return waitUntil(decision, loop, endOfSpan(render(every, variables), decision.now, `The pause of ${id}`));
  }
  const callee = calleeOfSpec(decision, spec);
  const placement = { step: next, parent: id, name: String(done + 1), origin: "item", ...callee } as const;
  const makeInput = (): unknown =>
    render(templateOf(spec), roundVariables(lensFor(decision, loop, callee), loop, done + 1));
  launch(decision, openStep(decision, placement, makeInput));
}
