import type { LastingEffect } from "../../contracts/runtime/views.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { own } from "../../contracts/values/json.js";
import { changesSomething } from "../registry.js";
import { compensationId, isContainer, lineage, type Run, type Step } from "./run.js";
import { skillNamed, specOf } from "./values.js";

/** Steps that were stopped after a claim, where it matters whether they acted and nobody has said. */
export function stepsInDoubt(run: Run, definition: Manifest): Step[] {
  return [...run.steps.values()].filter(
    (step) =>
      (step.claim ? step.unsettled : own(run.request.inherited ?? {}, step.id)?.state === "unknown") &&
      !step.cleared &&
      !step.tookEffectAt &&
      !run.open.has(step.id) &&
      (skillNamed(definition, step.target).effect === "once" || specOf(run, definition, step)?.compensate),
  );
}

/** A fan-out's or a loop's compensation belongs to each of its items. */
export function isStillToUndo(run: Run, definition: Manifest, step: Step): boolean {
  if (!step.tookEffectAt || isContainer(step)) return false;
  return Boolean(specOf(run, definition, step)?.compensate) && !run.steps.has(compensationId(step));
}

export function stepsNotUndone(run: Run): string[] {
  const failed = [...run.steps.values()].filter(
    ({ origin, status }) => origin === "compensation" && status === "failed",
  );
  return failed.flatMap(({ parent }) => parent ?? []);
}

/** Whether its own compensation, or that of a finished step around it, has undone the step or still will. */
function isUndone(run: Run, definition: Manifest, step: Step): boolean {
  return lineage(run, step).some((link) => {
    const undoing = run.steps.get(compensationId(link));
    if (undoing) return undoing.status !== "failed";
    const isDue = link === step || (!isContainer(link) && link.tookEffectAt);
    return !run.end && isDue && specOf(run, definition, link)?.compensate;
  });
}

/** What the run, or one that it retries, changed or may have changed, and stopping it does not take back. */
export function effectsThatStay(run: Run, definition: Manifest): LastingEffect[] {
  const effects = new Map<string, LastingEffect>();
  const note = (id: string, target = "", certain: boolean): void => {
    const skill = own(definition.skills, target);
    if (skill ? !changesSomething(skill) : !target) return;
    const effect = effects.get(`${target} ${certain}`) ?? {
      skill: target,
      description: skill?.description ?? target,
      steps: [],
      certain,
    };
    effects.set(`${target} ${certain}`, effect);
    effect.steps.push(id);
  };
  for (const [id, { target, state }] of Object.entries(run.request.inherited ?? {})) {
    const again = run.steps.get(id);
    const isSettledAnew = again?.tookEffectAt || (state === "unknown" && (again?.claim || again?.cleared));
    if (state !== "unfinished" && !isSettledAnew) note(id, target, state === "succeeded");
  }
  for (const step of run.steps.values()) {
    const mayHaveActed = step.tookEffectAt || (step.unsettled && !step.cleared);
    if (step.kind !== "skill" || step.origin === "compensation" || !mayHaveActed) continue;
    if (!isUndone(run, definition, step))
      note(step.id, step.dispatch?.skill ?? step.target, Boolean(step.tookEffectAt));
  }
  return [...effects.values()];
}

/** Nothing for an empty list, which keeps it out of JSON. */
export function ifAny<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}
