import assert from "node:assert";
import { isBureauError } from "../../contracts/errors/errors.js";
import type { StepAnswer } from "../../contracts/events/run-events.js";
import type { Manifest, SkillSpec } from "../../contracts/team/manifest.js";
import { type StepKind, type StepSpec, templateOf, type Workflow } from "../../contracts/team/workflow.js";
import { isRecord, own } from "../../contracts/values/json.js";
import { render, type Variables } from "../expressions.js";
import { memoize } from "../memo.js";
import { withhold } from "../permissions/scope.js";
import { withDefaults } from "../schemas.js";
import { fieldsTagged } from "../tags.js";
import { type Run, type Step, stepOf, stepsIn } from "./run.js";

/**
 * A run as one scope sees it. Whatever an expression made is made again from answers stripped to that scope,
 * so a withheld field cannot travel under another name.
 */
export interface Lens {
  run: Run;
  definition: Manifest;
  readable: readonly string[];
}

/** Every table field that the team's contracts name. */
export const dataFieldsOf = memoize((definition: Manifest): string[] => {
  const schemas = Object.values(definition.skills).flatMap(({ input, output }) => [input, output]);
  return [...new Set(schemas.flatMap((schema) => fieldsTagged(schema, "data")))];
});

export function skillNamed(definition: Manifest, id: string | undefined): SkillSpec {
  return own(definition.skills, id ?? "") ?? assert.fail(`the run's definition has no skill ${id}`);
}

export function workflowOf(definition: Manifest, step: Step): Workflow {
  return (
    own(definition.workflows, step.target ?? "") ?? assert.fail(`the run's definition has no workflow ${step.target}`)
  );
}

/** The workflow's own words for a step. An item has those of its fan-out or loop. */
export function specOf(run: Run, definition: Manifest, step: Step): StepSpec | undefined {
  if (step.origin === "item") return specOf(run, definition, stepOf(run, step.parent));
  return step.origin === "step" ? workflowOf(definition, stepOf(run, step.parent)).steps[step.name] : undefined;
}

/** A value that needs a withheld field is itself withheld. */
export function orNull<T>(make: () => T): T | null {
  try {
    return make();
  } catch (error) {
    if (isBureauError(error)) return null;
    throw error;
  }
}

/** Drops from a person's correction whatever the narrower scope does not see of the original. */
function likewiseStripped(corrected: unknown, whole: unknown, seen: unknown): unknown {
  if (Array.isArray(corrected) && Array.isArray(whole) && Array.isArray(seen)) {
    return corrected.map((item, at) => likewiseStripped(item, whole[at] ?? whole[0], seen[at] ?? seen[0]));
  }
  if (!isRecord(corrected) || !isRecord(whole) || !isRecord(seen))
    return seen === null && whole !== null ? null : corrected;
  const kept = Object.entries(corrected).filter(([key]) => key in seen || !(key in whole));
  return Object.fromEntries(kept.map(([key, field]) => [key, likewiseStripped(field, whole[key], seen[key])]));
}

/** Makes a workflow's, a fan-out's or a loop's answer from those of its steps. */
export function compose(lens: Lens, step: Step): StepAnswer {
  if (step.kind === "loop") {
    const last = stepsIn(lens.run, step.children.slice(-2))
      .filter(({ status }) => status === "succeeded")
      .at(-1);
    const { output = null, withheld } = last ? answerOf(lens, last) : {};
    return withheld ? { output, withheld } : { output };
  }
  const parts = stepsIn(lens.run, step.kind === "each" ? step.children : Object.values(step.current));
  const answers = parts.map((part) => answerOf(lens, part));
  const withheld = [...new Set(answers.flatMap((answer) => answer.withheld ?? []))].sort();
  const output =
    step.kind === "each"
      ? answers.map((answer) => answer.output)
      : render(workflowOf(lens.definition, step).output, workflowVariables(lens, step, Object.keys(step.current)));
  return withheld.length > 0 ? { output, withheld } : { output };
}

/** A fallback stands in for the step's own skill, so it keeps both contracts. */
export function contractsOf({ dispatch, target = "" }: Step): string[] {
  return dispatch && dispatch.skill !== target ? [dispatch.skill, target] : [target];
}

export function stripAnswer({ definition, readable }: Omit<Lens, "run">, step: Step, answer: StepAnswer): StepAnswer {
  return contractsOf(step).reduceRight(
    (rest, id) => withhold(rest, skillNamed(definition, id).output, readable),
    answer,
  );
}

const remade = memoize((_: object): Map<string, unknown> => new Map());

/** Remembers a value made for one scope for as long as the recorded one lives. */
function remake<T>(recorded: object, { readable }: Lens, make: () => T): T {
  const byScope = remade(recorded);
  const key = readable.join(" ");
  if (!byScope.has(key)) byScope.set(key, make());
  return byScope.get(key) as T;
}

function recompose(lens: Lens, step: Step): StepAnswer {
  return orNull(() => compose(lens, step)) ?? { output: null };
}

function asRecorded(_lens: Lens, _step: Step, recorded: StepAnswer): StepAnswer {
  return recorded;
}

/** How each kind of step's recorded answer is made again for a narrower scope. */
const ANSWERS: Record<StepKind, (lens: Lens, step: Step, recorded: StepAnswer) => StepAnswer> = {
  skill: stripAnswer,
  workflow: recompose,
  each: recompose,
  loop: recompose,
  sleep: asRecorded,
  waitFor: asRecorded,
  review(lens, step, { output }) {
    const verdict = output as { value: unknown };
    return { output: { ...verdict, value: likewiseStripped(verdict.value, step.input, inputOf(lens, step)) } };
  },
};

export function answerOf(lens: Lens, step: Step): StepAnswer {
  const { answer } = step;
  if (!answer) return { output: null };
  if (dataFieldsOf(lens.definition).length === 0) return answer;
  return remake(answer, lens, () => ANSWERS[step.kind](lens, step, answer));
}

export function workflowVariables(lens: Lens, workflow: Step, names: readonly string[]): Variables {
  const { id, start, request } = lens.run;
  const outputs = names.map((name) => {
    const step = lens.run.steps.get(own(workflow.current, name) ?? "");
    return [name, step ? answerOf(lens, step).output : null];
  });
  return {
    input: inputOf(lens, workflow),
    steps: Object.fromEntries(outputs),
    run: { id, labels: request.labels, onBehalfOf: request.onBehalfOf ?? null },
    client: { name: start.client, role: start.role, attributes: request.attributes },
  };
}

/** What a draft's author learns of its last rejection. */
function feedbackFor(lens: Lens, workflow: Step, name: string): unknown {
  const rounds = own(workflow.rejected, name) ?? [];
  const last = rounds.at(-1);
  if (!last) return null;
  const check = stepOf(lens.run, last.check);
  const reasons = specOf(lens.run, lens.definition, check)?.checks?.reasons;
  return {
    round: rounds.length,
    reasons: orNull(() => render(reasons, { output: answerOf(lens, check).output })),
    draft: answerOf(lens, stepOf(lens.run, last.draft)).output,
  };
}

export function stepVariables(lens: Lens, workflow: Step, name: string): Variables {
  const needs = workflowOf(lens.definition, workflow).steps[name]?.needs ?? [];
  const variables = workflowVariables(lens, workflow, needs);
  variables.feedback = feedbackFor(lens, workflow, name);
  return variables;
}

export function itemVariables(lens: Lens, each: Step, index: number): Variables {
  const items = inputOf(lens, each);
  const item = Array.isArray(items) ? (items[index] ?? null) : null;
  return { ...stepVariables(lens, stepOf(lens.run, each.parent), each.name), item, index: BigInt(index) };
}

/** A round's answer may be made from the one before it. Making them in order keeps a long loop off the stack. */
function outputOfRound(lens: Lens, { children }: Step, round: number): unknown {
  const isMade = (id: string | undefined): boolean =>
    remade(stepOf(lens.run, id).answer ?? {}).has(lens.readable.join(" "));
  let first = round - 1;
  if (dataFieldsOf(lens.definition).length > 0) while (first > 0 && !isMade(children[first - 1])) first--;
  return stepsIn(lens.run, children.slice(first, round))
    .map((step) => answerOf(lens, step).output)
    .at(-1);
}

export function roundVariables(lens: Lens, loop: Step, round: number): Variables {
  const previous = round > 1 ? outputOfRound(lens, loop, round - 1) : null;
  return { ...variablesOf(lens, loop), previous, round: BigInt(round) };
}

/** What the templates of a workflow's step, a fan-out's item or a loop's round see. */
export function variablesOf(lens: Lens, step: Step): Variables {
  const parent = stepOf(lens.run, step.parent);
  if (step.origin !== "item") return stepVariables(lens, parent, step.name);
  return (parent.kind === "loop" ? roundVariables : itemVariables)(lens, parent, Number(step.name));
}

export function compensationInput(lens: Lens, undone: Step): unknown {
  const template = specOf(lens.run, lens.definition, undone)?.compensate?.input;
  const { output } = answerOf(lens, { ...undone, answer: undone.answer ?? undone.candidate });
  return render(template, { ...variablesOf(lens, undone), output });
}

export function inputOf(lens: Lens, step: Step): unknown {
  if (dataFieldsOf(lens.definition).length === 0) return step.input;
  if (step.origin === "compensation") return orNull(() => compensationInput(lens, stepOf(lens.run, step.parent)));
  const spec = specOf(lens.run, lens.definition, step);
  if (!spec || step.kind === "loop") return step.input;
  const make = (): unknown =>
    orNull(() => {
      const input = render(step.kind === "each" ? spec.forEach : templateOf(spec), variablesOf(lens, step));
      const schema = step.kind === "workflow" ? workflowOf(lens.definition, step).input : undefined;
      return schema ? withDefaults(schema, input) : input;
    });
  return step.kind === "each" && Array.isArray(step.input) ? remake(step.input, lens, make) : make();
}
