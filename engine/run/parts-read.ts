import type { Manifest } from "../../contracts/team/manifest.js";
import { templateOf, type Workflow } from "../../contracts/team/workflow.js";
import { isRecord, own } from "../../contracts/values/json.js";
import { type FieldPath, plainPath, valuesUsedIn } from "../expressions.js";
import { changesSomething, skillsReachedBy } from "../registry.js";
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
      ...sourcesOf(
        [step.if, step.forEach, step.compensate?.input, step.checks?.restoreKey, step.repeat, step.labels],
        WHOLE,
      ),
      ...sourcesOf(templateOf(step), child ? under(readsIn(definition, child, WHOLE), ["input"]) : WHOLE),
    ];
  });
  return [...ofSteps, ...sourcesOf(output, wanted)];
}

/**
 * The parts of a step's output that anything reads, also by way of the workflows around it.
 * `ofOutcome` is what counts as read of the run's own output.
 */
export function partsRead(run: Run, definition: Manifest, step: Step, ofOutcome = WHOLE): FieldPath[] {
  if (step.origin === "root") return ofOutcome;
  if (step.asked?.review && !step.asked.review.correctable) return [];
  if (step.origin !== "step" && step.origin !== "item") return WHOLE;
  const parent = stepOf(run, step.parent);
  const wanted = partsRead(run, definition, parent, ofOutcome);
  const { checks, compensate, repeat, labels, input } = specOf(run, definition, step) ?? {};
  const ofItsOwn = sourcesOf([checks?.passes, checks?.reasons, compensate?.input, repeat, labels, input], WHOLE);
  return [
    ...under(ofItsOwn, ["output"]),
    ...under(ofItsOwn, ["previous"]),
    ...(step.origin === "item"
      ? under(wanted, parent.kind === "loop" ? [] : ["*"])
      : under(readsIn(definition, workflowOf(definition, parent), wanted), ["steps", step.name])),
  ];
}

/** Whether a later step acts on what a part of this step's input was made from, rather than on this step's output. */
export function isActedOnAsItWas(run: Run, definition: Manifest, step: Step, part: FieldPath): boolean {
  if (step.origin !== "step") return false;
  const { steps } = workflowOf(definition, stepOf(run, step.parent));
  const later = new Set([step.name]);
  for (const done of later)
    for (const [name, { needs }] of Object.entries(steps)) if (needs.includes(done)) later.add(name);
  const actedOn = Object.entries(steps).flatMap(([name, { skill, workflow, input, forEach }]) => {
    const acts = later.has(name) && skillsReachedBy(definition, skill ?? workflow ?? "").some(changesSomething);
    return acts ? sourcesOf([input, forEach], WHOLE) : [];
  });
  return sourcesOf(own(steps, step.name)?.input, [part]).some((source) => under(actedOn, source).length > 0);
}
