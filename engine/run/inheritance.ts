import type { CommandOf } from "../../contracts/events/commands.js";
import type { InheritedStep } from "../../contracts/events/run-events.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { own } from "../../contracts/values/json.js";
import { compensationId, isCall, lineage, type Run, type Step, stepOf } from "./run.js";
import { skillNamed } from "./values.js";

/** The run that a step's idempotency key comes from. A retry keeps the key of the try before it. */
export function keyRunOf(run: Run, stepId: string): string {
  return own(run.request.inherited ?? {}, stepId)?.keyRun ?? run.id;
}

/** Whether the step is a draft, or its check, of which no round was accepted before the rounds ran out. */
function isOfFrozenDraft(run: Run, { id, parent, unreleased }: Step): boolean {
  if (!unreleased) return false;
  const { rejected, current } = stepOf(run, parent);
  return Object.entries(rejected).some(
    ([name, rounds]) =>
      rounds.some(({ draft, check }) => draft === id || check === id) &&
      rounds.some(({ frozen }) => frozen) &&
      run.steps.get(own(current, name) ?? "")?.unreleased !== false,
  );
}

function inherit(run: Run, definition: Manifest, step: Step): InheritedStep {
  const { id, parent, target, inputHash, role } = step;
  const earlier = own(run.request.inherited ?? {}, id);
  const scope = step.dispatch?.terms.scope ?? earlier?.scope;
  const base = { parent, target, inputHash, role, scope, keyRun: keyRunOf(run, id) };
  const effect = step.kind === "skill" ? skillNamed(definition, step.target).effect : undefined;
  // A frozen draft is written anew, and a workflow is walked again, so that each step inside is judged by itself.
  const isDiscarded = lineage(run, step).some((link) => isOfFrozenDraft(run, link));
  const isReusable = effect === "once" || ((effect || step.kind === "review") && !isDiscarded);
  if (step.answer && isReusable) return { ...base, state: "succeeded", answer: step.answer };
  if (effect === "once" && (step.candidate || (step.unsettled && !step.cleared))) return { ...base, state: "unknown" };
  return earlier && !step.claim && !step.cleared && !isDiscarded ? earlier : { ...base, state: "unfinished" };
}

/** What a failed run finished and did not undo, with what it inherited itself. */
function legacyOf(run: Run, definition: Manifest): Record<string, InheritedStep> {
  const inherited = { ...run.request.inherited };
  for (const step of run.steps.values()) {
    const links = lineage(run, step);
    // A call that never got under way must count as new, or one that a person refused would pass unasked.
    const isUnmadeCall = isCall(step) && !step.dispatch && !step.answer && !step.cleared && step.children.length === 0;
    if (step.status === "skipped" || isUnmadeCall) continue;
    // What was undone is done afresh, and so is its compensation, which `links` reaches as the step's child.
    if (links.some((link) => run.steps.get(compensationId(link))?.answer)) delete inherited[step.id];
    else inherited[step.id] = inherit(run, definition, step);
  }
  return inherited;
}

/** Starts the run that `run.retriedAs` names. */
export function retryCommandOf(run: Run, definition: Manifest): CommandOf<"submit"> {
  const { id, start, request, submissionSeq, retriedBy = "" } = run;
  const requesters = [...new Set([...(request.requesters ?? []), retriedBy])];
  // A lost system may have retried it too.
  const acceptedAt = run.restored ? 0 : run.startedAt;
  return {
    type: "submit",
    data: { workflow: start.workflow, client: start.client, submissionSeq, retryOf: id, acceptedAt },
    payload: { ...request, inherited: legacyOf(run, definition), checksReuse: true, requesters },
  };
}
