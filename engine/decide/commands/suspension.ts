import type { CommandOf } from "../../../contracts/events/commands.js";
import type { Instruction } from "../../../contracts/runtime/work.js";
import { enclosed, isAwaited, isStanding, type Run, type Step, stepOf, stepsIn } from "../../run/run.js";
import type { DecisionBuilder } from "../steps/decision-builder.js";
import { dispatch } from "../steps/dispatch.js";
import { instructionFor } from "./attempts.js";

function standsStill(run: Run, step: Step): boolean {
  return isStanding(step) || waitsOnStandingStep(run, step);
}

function waitsOnStandingStep(run: Run, step: Step): boolean {
  if (step.stopping) return enclosed(run, step).some(isStanding);
  if (step.hasWaited) return step.status === "released";
  const awaited =
    step.kind === "skill" ? step.made.map((name) => stepOf(run, step.current[name])) : stepsIn(run, step.children);
  return awaited.some((child) => run.open.has(child.id) && isAwaited(child) && standsStill(run, child));
}

/**
 * Frees the slot of a parent whose child stands still, and sends it out again afterwards. Code that has made a wait of
 * its own may race it against anything, so its worker says when to free it, and any answer sends it out again.
 */
export function releaseOrRecallParents(decision: DecisionBuilder): void {
  for (const id of [...decision.run.open]) {
    const { run } = decision;
    const step = decision.step(id);
    if (step.status === "claimed" && run.standing > 0 && waitsOnStandingStep(run, step)) {
      decision.emit({ type: "attempt.released", data: { step: id } });
    } else if (step.status === "released") {
      const hasNews = step.hasWaited
        ? step.answered.length > (step.releasedAfter ?? 0)
        : !waitsOnStandingStep(run, step);
      if (hasNews) dispatch(decision, id);
    }
  }
}

/** A worker's word that its skill has nothing to do until another answer comes. */
export function suspend(decision: DecisionBuilder, { data }: CommandOf<"suspend">): Instruction {
  const instruction = instructionFor(decision, data);
  if (instruction !== "proceed") return instruction;
  const { run } = decision;
  const { id, hasWaited, answered } = decision.step(data.step);
  const calls = stepsIn(run, run.open).filter((child) => child.parent === id && isAwaited(child));
  const isIdle = hasWaited && answered.length === data.heard && calls.length > 0;
  if (!isIdle || !calls.every((child) => standsStill(run, child))) return "proceed";
  decision.emit({ type: "attempt.released", data: { step: id } });
  return "drop";
}

/** Its word that the skill had work of its own under way after all, and can go on. */
export function wake(decision: DecisionBuilder, { data }: CommandOf<"wake">): Instruction {
  const { id, status, hasWaited, dispatch: sent } = decision.step(data.step);
  if (status === "released" && hasWaited && sent?.attempt === data.attempt) dispatch(decision, id);
  return "drop";
}
