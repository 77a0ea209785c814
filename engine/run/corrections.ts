import type { FieldProblem } from "../../contracts/errors/errors.js";
import type { ReviewAction } from "../../contracts/events/run-events.js";
import { canonical } from "../../contracts/values/canonical.js";
import { isRecord, own } from "../../contracts/values/json.js";
import type { FieldPath } from "../expressions.js";
import { isActedOnAsItWas, partsRead, under } from "./parts-read.js";
import type { Step } from "./run.js";
import { inputOf, type Lens, skillNamed } from "./values.js";

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  return isRecord(value)
    ? "an object"
    : ({ string: "text", number: "a number" }[typeof value as string] ?? "true or false");
}

function valueAt(value: unknown, [key, ...rest]: FieldPath): unknown {
  if (key === undefined) return value;
  if (key === "*") return Object.values(value ?? {}).map((item) => valueAt(item, rest));
  return isRecord(value) ? valueAt(own(value, key), rest) : undefined;
}

/** A correction that only the outcome reports, while a step acts on the old value, would take no effect. */
function heeded(lens: Lens, step: Step, part: FieldPath): FieldPath[] {
  const { run, definition } = lens;
  if (!isActedOnAsItWas(run, definition, step, part)) return [part];
  const bySteps = under(partsRead(run, definition, step, []), ["value", ...part]);
  if (bySteps.some((rest) => rest.length === 0)) return [part];
  const shown = valueAt(step.input, part);
  if (!isRecord(shown)) return bySteps.map((rest) => [...part, ...rest]);
  return Object.keys(shown).flatMap((key) => heeded(lens, step, [...part, key]));
}

/**
 * The parts of a review step's input that a correction can change. None if a part that is read is withheld from the
 * reviewer, as their correction would drop it.
 */
export function correctableParts(lens: Lens, step: Step): FieldPath[] {
  const read = under(partsRead(lens.run, lens.definition, step), ["value"]).flatMap((part) => heeded(lens, step, part));
  const shown = inputOf(lens, step);
  const isSeen = (path: FieldPath): boolean => canonical(valueAt(shown, path)) === canonical(valueAt(step.input, path));
  return read.every(isSeen) ? [...new Map(read.map((path) => [path.join("."), path])).values()] : [];
}

/** How a correction departs from the shape of what was shown, or changes what nothing reads. */
export function misfits(given: unknown, shown: unknown, read: FieldPath[], at: string[] = []): FieldProblem[] {
  const problem = (message: string): FieldProblem[] => [{ field: at.join("."), message }];
  const isReadWhole = read.some((path) => path.length === 0);
  if (given === undefined) return read.length > 0 && shown !== undefined ? problem("is required") : [];
  if (canonical(given) === canonical(shown)) return [];
  if (shown === undefined && read.length === 0) return problem("is not a field of what was shown");
  if (read.length === 0) return problem("is read by nothing, so changing it would have no effect");
  const showsNoShape = canonical(shown) === "null" || (canonical(shown) === "{}" && isReadWhole);
  if (showsNoShape) return [];
  if (given === null || kindOf(given) !== kindOf(shown)) return problem(`must be ${kindOf(shown)}`);
  if (Array.isArray(given) && Array.isArray(shown)) {
    const kept = new Set(shown.map(canonical));
    const itemsRead = under(read, ["*"]);
    return given.flatMap((item, index) => {
      const faultsBeside = (model: unknown): FieldProblem[] => misfits(item, model, itemsRead, [...at, String(index)]);
      const faults = kept.has(canonical(item)) ? [] : faultsBeside(shown[index] ?? shown[0] ?? null);
      return faults.length > 0 && faultsBeside(shown.at(-1) ?? null).length === 0 ? [] : faults;
    });
  }
  if (!isRecord(given) || !isRecord(shown)) return [];
  return [...new Set([...Object.keys(shown), ...Object.keys(given)])].flatMap((key) => {
    // A field that the step left out, as it may an optional one, can be added only if something names it.
    const wanted = under(Object.hasOwn(shown, key) ? read : read.filter(([first]) => first === key), [key]);
    return misfits(own(given, key), own(shown, key), wanted, [...at, key]);
  });
}

/** Why a step's open review does not take an action, if it does not. */
export function whyNot({ definition }: Pick<Lens, "definition">, step: Step, action: ReviewAction): string | undefined {
  const reason = step.review?.reason;
  if (action === "retry" && reason === "step") return "A review step is approved, corrected or rejected.";
  if (action === "retry" && step.candidate && skillNamed(definition, step.target).effect === "once") {
    return `${step.target} has acted, and never runs twice. Approve, correct or reject its answer.`;
  }
  if (action === "approve" && reason === "failed") {
    return "The step gave no output to approve. Retry it, correct it with an output, or reject it.";
  }
  const takesOutput = step.kind === "skill" || step.kind === "review";
  return action === "correct" && !takesOutput ? "A call to a workflow is approved or rejected." : undefined;
}

/** What to offer whoever decides a step's open review. */
export function choicesOf(lens: Lens, step: Step): { actions: ReviewAction[]; correctable?: string[] } {
  const parts = step.kind === "review" ? correctableParts(lens, step) : [[]];
  const actions = (["approve", "correct", "retry", "reject"] as const).filter(
    (action) => !whyNot(lens, step, action) && (action !== "correct" || parts.length > 0),
  );
  const names = parts.map((path) => path.join("."));
  return { actions, correctable: names.length === 0 || names.includes("") ? undefined : names };
}
