import { isBureauError, toFailure } from "../../../contracts/errors/errors.js";
import { kindOf, type StepSpec, type Workflow } from "../../../contracts/team/workflow.js";
import { own } from "../../../contracts/values/json.js";
import { render, renderCondition, type Variables } from "../../expressions.js";
import { memoize } from "../../memo.js";
import { resolveSkill } from "../../registry.js";
import { ROOT, type Step } from "../../run/run.js";
import { compose, itemVariables, type Lens, stepVariables, workflowOf } from "../../run/values.js";
import type { DecisionBuilder } from "./decision-builder.js";
import { checkOfDraft, draftToRestore, judgeDraft } from "./drafts.js";
import { adoptAnswer } from "./inherited-steps.js";
import { type Callee, launch, openStep } from "./launch.js";
import { failStep, succeedStep } from "./step-ends.js";

export function calleeOfSpec(decision: DecisionBuilder, spec: Partial<StepSpec>): Callee {
  if (!spec.skill) return { kind: kindOf(spec), target: spec.workflow };
  const served = resolveSkill(decision.definition, spec.skill, spec.role);
  return { kind: "skill", target: served?.skill.id, role: served?.role };
}

/** A step's templates see only what its own role may read. */
export function lensFor(decision: DecisionBuilder, container: Step, { role }: Callee): Lens {
  return decision.lens([...decision.callersOf(container), ...(role ? [role] : [])]);
}

function startNamedStep(decision: DecisionBuilder, workflow: Step, name: string, spec: StepSpec): void {
  const round = own(workflow.rejected, spec.checks?.draft ?? name)?.length ?? 0;
  const id = `${workflow.id === ROOT ? "" : `${workflow.id}/`}${name}${round > 0 ? `~${round + 1}` : ""}`;
  const variablesFor = (callee: Callee): Variables =>
    stepVariables(lensFor(decision, workflow, callee), workflow, name);
  if (spec.if && !renderCondition(spec.if, variablesFor({ kind: "workflow" }))) {
    decision.emit({ type: "step.skipped", data: { step: id, parent: workflow.id, name } });
    decision.stirred.add(workflow.id);
    return;
  }
  const callee: Callee = spec.forEach ? { kind: "each" } : calleeOfSpec(decision, spec);
  const { kind, target, role } = callee;
  const unreleased = spec.checks || checkOfDraft(workflowOf(decision.definition, workflow), name) ? true : undefined;
  const deadlineAt = spec.deadline && decision.now + spec.deadline;
  const restored = draftToRestore(decision, workflow, name);
  const step = openStep(
    decision,
    { step: id, parent: workflow.id, name, origin: "step", kind, target, role, unreleased, deadlineAt },
    () => render(spec.forEach ?? spec.input, variablesFor(callee)),
  );
  if (step && restored) adoptAnswer(decision, step, restored, "restored");
  else launch(decision, step);
}

const specsOf = memoize((workflow: Workflow): Array<[string, StepSpec]> => Object.entries(workflow.steps));

function advanceWorkflow(decision: DecisionBuilder, id: string): void {
  const specs = specsOf(workflowOf(decision.definition, decision.step(id)));
  const current = (name: string): Step | undefined =>
    decision.run.steps.get(own(decision.step(id).current, name) ?? "");
  const isOpen = (): boolean => decision.run.open.has(id) && !decision.step(id).stopping;

  for (const [name, { checks }] of specs) {
    const checker = checks && current(name);
    if (checker?.answer && checker.unreleased && checks && isOpen())
      judgeDraft(decision, decision.step(id), checker, checks);
  }
  // A check that was answered in this very decision is judged on the next pass, before anything may use its draft.
  const isSettled = (name: string, reader: StepSpec | undefined): boolean => {
    const step = current(name);
    const isDone = step?.status === "succeeded" || step?.status === "skipped";
    return isDone && (!step.unreleased || reader?.checks?.draft === name);
  };
  for (const [name, spec] of specs) {
    if (!current(name) && spec.needs.every((need) => isSettled(need, spec)) && isOpen()) {
      startNamedStep(decision, decision.step(id), name, spec);
    }
  }
  if (isOpen() && specs.every(([name]) => isSettled(name, undefined))) finish(decision, id);
}

function advanceFanOut(decision: DecisionBuilder, id: string): void {
  const spec = decision.spec(decision.step(id)) as StepSpec;
  const total = (decision.step(id).input as unknown[]).length;
  const callee = calleeOfSpec(decision, spec);
  for (let each = decision.step(id); decision.run.open.has(id); each = decision.step(id)) {
    const index = each.children.length;
    if (index === total && each.openChildren === 0) finish(decision, id);
    if (index === total || each.openChildren >= spec.concurrency) return;
    const placement = { step: `${id}[${index}]`, parent: id, name: String(index), origin: "item", ...callee } as const;
    const makeInput = (): unknown => render(spec.input, itemVariables(lensFor(decision, each, callee), each, index));
    launch(decision, openStep(decision, placement, makeInput));
  }
}

function finish(decision: DecisionBuilder, id: string): void {
  const step = decision.step(id);
  succeedStep(decision, id, compose(decision.lens(decision.callersOf(step)), step), "steps");
}

/** Starts whatever has become ready, until nothing more can start. */
export function advance(decision: DecisionBuilder): void {
  for (const id of decision.stirred) {
    decision.stirred.delete(id);
    if (!decision.run.open.has(id)) continue;
    try {
      (decision.step(id).kind === "each" ? advanceFanOut : advanceWorkflow)(decision, id);
    } catch (error) {
      if (!isBureauError(error)) throw error;
      failStep(decision, id, toFailure(error));
    }
  }
}
