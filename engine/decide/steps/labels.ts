import { codedError, parseOrRefuse } from "../../../contracts/errors/errors.js";
import { Labels } from "../../../contracts/runtime/submission.js";
import { own } from "../../../contracts/values/json.js";
import { LIMITS } from "../../../contracts/values/limits.js";
import { render } from "../../expressions.js";
import { isContainer, type Step } from "../../run/run.js";
import { answerOf, variablesOf } from "../../run/values.js";
import type { DecisionBuilder } from "./decision-builder.js";

/** Adds to the labels that the run is found by. Those that it was submitted with stand. */
export function addLabels(decision: DecisionBuilder, step: string, given: unknown): void {
  const { request, labels: added } = decision.run;
  const pairs = Object.entries(parseOrRefuse(Labels, given, "INPUT_INVALID", `The labels of ${step}`)).filter(
    ([name, value]) => own(request.labels, name) !== value && !added.some(([n, v]) => n === name && v === value),
  );
  const [taken] = pairs.find(([name]) => own(request.labels, name) !== undefined) ?? [];
  if (taken) throw codedError("INPUT_INVALID", `The run was submitted with another value of the label ${taken}.`);
  if (added.length + pairs.length > LIMITS.addedLabels)
    throw codedError("INPUT_INVALID", `A run's steps add at most ${LIMITS.addedLabels} labels.`);
  if (pairs.length > 0)
    decision.emit({ type: "run.labelled", data: { step }, payload: { labels: Object.fromEntries(pairs) } });
}

export function addLabelsOf(decision: DecisionBuilder, step: Step): void {
  const templates = decision.spec(step)?.labels;
  if (!templates || isContainer(step)) return;
  const lens = decision.publicLens();
  const { output } = answerOf(lens, decision.step(step.id));
  addLabels(decision, step.id, render(templates, { ...variablesOf(lens, step), output }));
}
