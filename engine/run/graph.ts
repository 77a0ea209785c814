import type { GraphNode } from "../../contracts/api/runs.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import type { StepSpec } from "../../contracts/team/workflow.js";
import { own } from "../../contracts/values/json.js";
import { ROOT, type Run, type Step, stepsIn } from "./run.js";

function childrenOf(run: Run, container: Step, specs: Record<string, StepSpec>): GraphNode[] {
  const parent = container.id === ROOT && container.kind !== "skill" ? undefined : container.id;
  const firstId = (name: string): string => (parent ? `${parent}/${name}` : name);
  const latest = new Map<string, string>();
  const needsOf = (name: string): string[] =>
    (own(specs, name)?.needs ?? []).map((need) => latest.get(need) ?? firstId(need));
  const started = stepsIn(run, container.children).map(({ id, name, origin }): GraphNode => {
    if (origin !== "step") return { id, name, parent, origin, needs: [] };
    // A redraft follows the check that rejected the draft before it.
    const rejection = own(container.rejected, name)?.find(({ draft }) => draft === latest.get(name));
    const needs = rejection ? [rejection.check] : needsOf(name);
    latest.set(name, id);
    return { id, name, parent, origin, needs };
  });
  const unstarted = Object.keys(specs).filter((name) => !latest.has(name));
  return [
    ...started,
    ...unstarted.map((name): GraphNode => ({ id: firstId(name), name, parent, origin: "step", needs: needsOf(name) })),
  ];
}

/** A run's steps, started or not, with what each waits for. */
export function graphOf(run: Run, definition: Manifest): GraphNode[] {
  return [...run.steps.values()].flatMap((step) => {
    const workflow = step.kind === "workflow" ? own(definition.workflows, step.target ?? "") : undefined;
    const children = childrenOf(run, step, workflow?.steps ?? {});
    const isLoneSkill = step.id === ROOT && step.kind === "skill";
    return isLoneSkill ? [{ id: ROOT, name: run.start.workflow, origin: "root", needs: [] }, ...children] : children;
  });
}
