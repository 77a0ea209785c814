import { failure } from "../../../contracts/errors/errors.js";
import { isWait } from "../../../contracts/team/waits.js";
import { kindOf, type StepSpec, templateOf } from "../../../contracts/team/workflow.js";
import { own } from "../../../contracts/values/json.js";
import { render, renderCondition, type Variables } from "../../expressions.js";
import type { Step } from "../../run/run.js";
import { answerOf, type Lens, roundVariables } from "../../run/values.js";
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

function roundId(loop: Step, round: number): string {
  return `${loop.id}#${round}`;
}

function startRound(decision: DecisionBuilder, loop: Step, spec: StepSpec): void {
  const round = loop.children.length + 1;
  const callee = calleeOfSpec(decision, spec);
  const placement = {
    step: roundId(loop, round),
    parent: loop.id,
    name: String(round),
    origin: "item",
    ...callee,
  } as const;
  const makeInput = (): unknown =>
    render(templateOf(spec), roundVariables(lensFor(decision, loop, callee), loop, round));
  launch(decision, openStep(decision, placement, makeInput));
}

function afterRound(decision: DecisionBuilder, loop: Step, spec: StepSpec): void {
  const { id, children } = loop;
  const { until, every, max, onMax } = spec.repeat as NonNullable<StepSpec["repeat"]>;
  const inherited = decision.run.request.inherited ?? {};
  const variablesIn = (lens: Lens): Variables => ({
    ...roundVariables(lens, loop, children.length),
    output: answerOf(lens, decision.step(children.at(-1))).output,
  });
  const isLast = children.length >= max + (own(inherited, id)?.rounds ?? 0);
  const isMet = until && renderCondition(until, variablesIn(decision.lens(decision.callersOf(loop))));
  if (isMet || (isLast && (!until || onMax === "continue"))) finish(decision, id);
  else if (isLast) failStep(decision, id, failure("LOOP_EXHAUSTED", `Step ${id} was not done after ${max} rounds.`));
  // The run that this one retries may have made the pause already.
  else if (every === undefined || own(inherited, roundId(loop, children.length + 1))) startRound(decision, loop, spec);
  else
    waitUntil(
      decision,
      loop,
      endOfSpan(render(every, variablesIn(decision.publicLens())), decision.now, `The pause of ${id}`),
    );
}

/** Starts a loop's next round, pauses before it, or ends the loop. */
export function advanceLoop(decision: DecisionBuilder, id: string): void {
  const loop = decision.step(id);
  const spec = decision.spec(loop) as StepSpec;
  const isCutShort = loop.origin === "step" && isOvertaken(decision, decision.step(loop.parent), spec);
  if (isCutShort && (loop.openChildren === 0 || isWait(kindOf(spec)))) finish(decision, id);
  else if (loop.openChildren > 0 || loop.status === "waiting") return;
  else if (loop.children.length === (loop.pausedAfter ?? 0)) startRound(decision, loop, spec);
  else afterRound(decision, loop, spec);
}
