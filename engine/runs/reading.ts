import { isRecord, own } from "../../contracts/json.js";
import type { Manifest } from "../../contracts/manifest.js";
import type { Workflow } from "../../contracts/workflow.js";
import { type FieldPath, plainPath, valuesUsedIn } from "../expressions.js";
import { type Run, type Step, stepOf } from "./run.js";
import { specOf, workflowOf } from "./values.js";

const WHOLE: FieldPath[] = [[]];

/** What the paths read of the value at `root`, from there on. The empty path reads all of it. */
export function under(paths: FieldPath[], root: FieldPath): FieldPath[] {
  const leadsTo = (path: FieldPath): boolean =>
    path.slice(0, root.length).every((key, at) => key === root[at] || key === "*" || root[at] === "*");
  return paths.filter(leadsTo).map((path) => path.slice(root.length));
}

/** The variables' fields that go into the `wanted` parts of a template. */
function sourcesOf(template: unknown, wanted: FieldPath[]): FieldPath[] {
  if (wanted.length === 0) return [];
  if (Array.isArray(template)) return template.flatMap((item) => sourcesOf(item, under(wanted, ["*"])));
  if (isRecord(template))
    return Object.entries(template).flatMap(([key, part]) => sourcesOf(part, under(wanted, [key])));
  if (typeof template !== "string") return [];
  const used = valuesUsedIn(template);
  const passedOn = used.length === 1 && plainPath(template);
  return passedOn ? wanted.map((path) => [...passedOn, ...path]) : used;
}

/** The fields that a workflow's steps use, and those that go into the `wanted` parts of its output. */
function readsIn(definition: Manifest, { steps, output }: Workflow, wanted: FieldPath[]): FieldPath[] {
  const ofSteps = Object.values(steps).flatMap((step) => {
    const child = own(definition.workflows, step.workflow ?? "");
    return [
      ...sourcesOf([step.if, step.forEach, step.compensate?.input, step.checks?.restoreKey], WHOLE),
      ...sourcesOf(step.input, child ? under(readsIn(definition, child, WHOLE), ["input"]) : WHOLE),
    ];
  });
  return [...ofSteps, ...sourcesOf(output, wanted)];
}

/** The parts of a step's output that anything reads, also by way of the workflows around it. */
export function partsRead(run: Run, definition: Manifest, step: Step): FieldPath[] {
  if (step.origin !== "step" && step.origin !== "item") return WHOLE;
  const parent = stepOf(run, step.parent);
  const wanted = partsRead(run, definition, parent);
  const { checks, compensate } = specOf(run, definition, step) ?? {};
  return [
    ...under(sourcesOf([checks?.passes, checks?.reasons, compensate?.input], WHOLE), ["output"]),
    ...(step.origin === "item"
      ? under(wanted, ["*"])
      : under(readsIn(definition, workflowOf(definition, parent), wanted), ["steps", step.name])),
  ];
}
