import { isWait } from "../../../contracts/team/waits.js";
import { type StepKind, type StepSpec, templateOf, type Workflow } from "../../../contracts/team/workflow.js";
import { own } from "../../../contracts/values/json.js";
import { render, renderCondition, type Variables } from "../../expressions.js";
import { memoize } from "../../memo.js";
import { ROOT, type Step } from "../../run/run.js";
import { itemVariables, stepVariables, workflowOf } from "../../run/values.js";
import type { DecisionBuilder } from "./decision-builder.js";
import { checkOfDraft, draftToRestore, judgeDraft } from "./drafts.js";
import { adoptAnswer } from "./inherited-steps.js";
import { type Callee, calleeOfSpec, launch, lensFor, openStep } from "./launch.js";
import { advanceLoop, isOvertaken } from "./loops.js";
import { failingOnError, finish } from "./step-ends.js";

/** The step that is opened for a spec, or for one item of its fan-out. */
function calleeOrLoop(decision: DecisionBuilder, spec: StepSpec): Callee {
  return spec.repeat ? { kind: "loop" } : calleeOfSpec(decision, spec);
}

function startNamedStep(decision: DecisionBuilder, workflow: Step, name: string, spec: StepSpec): void {
  const round = own(workflow.rejected, spec.checks?.draft ?? name)?.length ?? 0;
  const id = `${workflow.id === ROOT ? "" : `${workflow.id}/`}${name}${round > 0 ? `~${round + 1}` : ""}`;
  const variablesFor = (callee: Callee): Variables =>
    stepVariables(lensFor(decision, workflow, callee), workflow, name);
  if (
    isOvertaken(decision, workflow, spec) ||
    (spec.if && !renderCondition(spec.if, variablesFor({ kind: "workflow" })))
  ) {
    decision.emit({ type: "step.skipped", data: { step: id, parent: workflow.id, name } });
    decision.stirred.add(workflow.id);
    return;
  }
  const callee: Callee = spec.forEach ? { kind: "each" } : calleeOrLoop(decision, spec);
  const { kind, target, role } = callee;
  const unreleased = spec.checks || checkOfDraft(workflowOf(decision.definition, workflow), name) ? true : undefined;
  const deadlineAt = spec.deadline && decision.now + spec.deadline;
  const restored = draftToRestore(decision, workflow, name);
  const step = openStep(
    decision,
    { step: id, parent: workflow.id, name, origin: "step", kind, target, role, unreleased, deadlineAt },
    () => (kind === "loop" ? null : render(spec.forEach ?? templateOf(spec), variablesFor(callee))),
  );
  if (step && restored) adoptAnswer(decision, step, restored, "restored");
  else launch(decision, step);
}

/** Work that has started finishes. A wait does not, and a loop sees for itself. */
function cutShort(decision: DecisionBuilder, { id, kind, name, parent = ROOT }: Step): void {
  if (kind === "loop") decision.stirred.add(id);
  if (!isWait(kind)) return;
  decision.emit({ type: "step.skipped", data: { step: id, parent, name } });
  decision.stirred.add(parent);
}

const specsOf = memoize((workflow: Workflow): Array<[string, StepSpec]> => Object.entries(workflow.steps));

function advanceWorkflow(decision: DecisionBuilder, id: string): void {
  const specs = specsOf(workflowOf(decision.definition, decision.step(id)));
  const current = (name: string): Step | undefined =>
    decision.run.steps.get(own(decision.step(id).current, name) ?? "");
  const isOpen = (): boolean => decision.run.open.has(id) && !decision.step(id).stopping;

  for (const [name, spec] of specs) {
    const { checks, unless } = spec;
    const racer = unless && current(name);
    if (racer && decision.run.open.has(racer.id) && isOvertaken(decision, decision.step(id), spec))
      cutShort(decision, racer);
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
  const callee = calleeOrLoop(decision, spec);
  for (let each = decision.step(id); decision.run.open.has(id); each = decision.step(id)) {
    const index = each.children.length;
    if (index === total && each.openChildren === 0) finish(decision, id);
    if (index === total || each.openChildren >= spec.concurrency) return;
    const placement = { step: `${id}[${index}]`, parent: id, name: String(index), origin: "item", ...callee } as const;
    const makeInput = (): unknown =>
      spec.repeat ? null : render(templateOf(spec), itemVariables(lensFor(decision, each, callee), each, index));
    launch(decision, openStep(decision, placement, makeInput));
  }
}

const ADVANCES: Partial<Record<StepKind, typeof advanceWorkflow>> = { each: advanceFanOut, loop: advanceLoop };

/** Starts whatever has become ready, until nothing more can start. */
export function advance(decision: DecisionBuilder): void {
  for (const id of decision.stirred) {
    decision.stirred.delete(id);
    if (!decision.run.open.has(id)) continue;
    failingOnError(decision, id, () => (ADVANCES[decision.step(id).kind] ?? advanceWorkflow)(decision, id));
  }
}
