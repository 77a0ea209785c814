import type { Manifest, SkillSpec } from "../../contracts/team/manifest.js";
import { isWait } from "../../contracts/team/waits.js";
import { kindOf, type StepSpec, type Workflow } from "../../contracts/team/workflow.js";
import { canonical } from "../../contracts/values/canonical.js";
import { own } from "../../contracts/values/json.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import { millisOfSpan } from "../../contracts/values/spans.js";
import { refersTo } from "../../engine/registry.js";
import { namesItsSignals, signalsOf, splitSignalGrant } from "../../engine/signals.js";
import { isTagged } from "../../engine/tags.js";
import { instantIn, TIME_WANTED } from "../../engine/wait-times.js";
import type { Problems } from "../source/problems.js";
import { describeMissing, lookUp } from "./fields.js";
import { checkReference } from "./names.js";

const SECOND_MS = 1000;

function checkPayload(schema: JsonSchema, problems: Problems): void {
  if (isTagged(schema, "data"))
    problems.error("CONTRACT_INVALID", "a signal comes from outside, so its payload names no table's fields");
}

function checkSpan(span: unknown, problems: Problems): void {
  if (typeof span === "number" && span > 0 && span < SECOND_MS)
    problems.warn("UNIT_MISSING", `is ${span} milliseconds. Write its unit, as in ${span}s`);
}

function checkUnless({ steps }: Workflow, name: string, step: StepSpec, problems: Problems): void {
  for (const rival of step.unless ?? []) {
    if (!own(steps, rival)) problems.error("STEP_UNKNOWN", `there is no step ${rival}`);
    else if (rival === name || step.needs.includes(rival))
      problems.error("DEFINITION_INVALID", `the step reads or needs ${rival}, so it would never start`);
  }
  if (step.unless && step.forEach && (step.repeat || isWait(kindOf(step))))
    problems.error("DEFINITION_INVALID", "cannot cut short the items of a forEach");
}

/** A step that lost its race is skipped, and what needs a skipped step still runs. */
function checkGuard({ steps }: Workflow, { needs, if: condition, unless }: StepSpec, problems: Problems): void {
  for (const need of condition || unless ? [] : needs) {
    const rivals = own(steps, need)?.unless ?? [];
    if (rivals.length === 0 || rivals.some((rival) => needs.includes(rival))) continue;
    const choices = `Add "if: steps.${need} != null", or list ${rivals[0]} under needs to run either way`;
    problems.error("DEFINITION_INVALID", `would run even when ${need} loses to ${rivals[0]}. ${choices}`);
  }
}

export function checkWaits(workflow: Workflow, name: string, step: StepSpec, problems: Problems): void {
  const { sleep, waitFor, repeat, input } = step;
  checkUnless(workflow, name, step, problems.at("unless"));
  checkGuard(workflow, step, problems);
  checkSpan(sleep, problems.at("sleep"));
  checkSpan(waitFor?.timeout, problems.at("waitFor", "timeout"));
  checkSpan(repeat?.every, problems.at("repeat", "every"));
  if ((sleep !== undefined || waitFor) && canonical(input) !== "{}")
    problems.at("input").error("DEFINITION_INVALID", "a sleep or a waitFor takes no input");
  if (typeof sleep === "object" && !sleep.until.includes("${") && instantIn(sleep.until, "UTC") === undefined)
    problems.at("sleep", "until").error("DEFINITION_INVALID", `use ${TIME_WANTED}`);
  const span = typeof sleep === "object" ? undefined : millisOfSpan(sleep ?? 0);
  if (span && span >= Math.min(workflow.deadline ?? Infinity, step.deadline ?? Infinity))
    problems.at("sleep").error("DEFINITION_INVALID", "lasts past the `deadline`, which never stands still");
  if (!waitFor?.payload) return;
  checkPayload(waitFor.payload, problems.at("waitFor", "payload"));
  for (const field of Object.keys(waitFor.match ?? {})) {
    const { missing } = lookUp({ schema: waitFor.payload }, [field]);
    if (missing) problems.at("waitFor", "match", field).error("FIELD_UNKNOWN", describeMissing([field], missing));
  }
}

export function checkSignalsOf({ signals, effect }: SkillSpec, problems: Problems): void {
  if (signals && effect === "once")
    problems.error("DEFINITION_INVALID", "a once skill makes no calls, and never waits");
  for (const [name, payload] of Object.entries(signals ?? {})) checkPayload(payload, problems.at(name));
}

export function checkSignalGrant(manifest: Manifest, grant: string, problems: Problems): void {
  const { owner, name } = splitSignalGrant(grant);
  const targets = [...Object.keys(manifest.workflows), ...Object.keys(manifest.skills)];
  if (!checkReference(owner, targets, problems) || name === "*") return;
  const covered = targets.filter((target) => refersTo(owner, target));
  const known = [...new Set(covered.flatMap((target) => signalsOf(manifest, target).map((signal) => signal.name)))];
  if (known.includes(name) || known.length === 0) return;
  const message = `nothing here declares a signal ${name}. There is: ${known.join(", ")}`;
  if (covered.every((target) => namesItsSignals(manifest, target))) problems.error("SIGNAL_UNKNOWN", message);
  else problems.warn("SIGNAL_UNKNOWN", message);
}
