import type { Manifest } from "../../contracts/team/manifest.js";
import type { StepSpec, Workflow } from "../../contracts/team/workflow.js";
import { isRecord, own } from "../../contracts/values/json.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import { isCelName, pathsInText, plainPath, soleExpression } from "../../engine/expressions.js";
import { coversField } from "../../engine/permissions/scope.js";
import { coveringEntry, resolveSkill } from "../../engine/registry.js";
import { requiredOf } from "../../engine/schemas.js";
import { readsOf, textsIn } from "../compile/workflows.js";
import type { Problems } from "../source/problems.js";
import {
  describeMissing,
  fieldsNamed,
  lookUp,
  ofType,
  propertyNames,
  shapeAt,
  UNKNOWN,
  type VariableShape,
} from "./fields.js";

type VariableShapes = Record<string, VariableShape>;
type Use = Pick<StepSpec, "skill" | "role" | "workflow" | "input">;

/** Checks one workflow's expressions against the contracts of what they read and what they feed. */
export class TemplateCheck {
  constructor(
    private readonly manifest: Manifest,
    private readonly name: string,
    private readonly workflow: Workflow,
  ) {}

  run(problems: Problems): void {
    const variables = this.variables();
    this.checkReads(this.workflow.output, problems.at("output"), variables);
    const { confirm, reply } = this.workflow.chat ?? {};
    this.checkReads({ confirm }, problems.at("chat"), { input: variables.input ?? UNKNOWN });
    this.checkReads({ reply }, problems.at("chat"), { output: this.shapeOfOutput() });
    const { steps: _steps, ...atStart } = variables;
    this.checkKey(problems.at("concurrency", "key"), atStart);
    const ofSteps = { ...variables, feedback: fieldsNamed("round", "reasons", "draft") };
    for (const [name, step] of Object.entries(this.workflow.steps))
      this.checkStep(step, problems.at("steps", name), ofSteps);
  }

  private checkKey(problems: Problems, variables: VariableShapes): void {
    const key = this.workflow.concurrency?.key ?? "";
    // It would be one key for all runs.
    if (/^(input|run|client)[.[]/.test(key) && !key.includes("${"))
      problems.error("EXPRESSION_INVALID", `is fixed text. Write "\${${key}}" to read the field`);
    this.checkReads(key, problems, variables);
  }

  private variables(): VariableShapes {
    const steps = Object.entries(this.workflow.steps).map(([name, step]) => {
      const output = step.forEach ? { items: this.outputOf(step) } : this.outputOf(step);
      return [name, step.if || step.unless ? { ...output, mayBeNull: true } : output];
    });
    return {
      input: this.workflow.input ? { schema: this.workflow.input } : UNKNOWN,
      steps: { fields: Object.fromEntries(steps) },
      run: { fields: { id: ofType("string"), ...fieldsNamed("labels", "onBehalfOf").fields } },
      client: fieldsNamed("name", "role", "attributes"),
    };
  }

  private outputOf({ skill, role, workflow, review, sleep, waitFor }: StepSpec): VariableShape {
    if (waitFor?.payload) return { schema: waitFor.payload, mayBeNull: waitFor.onTimeout === "continue" };
    if (sleep !== undefined) return fieldsNamed();
    const child = workflow && own(this.manifest.workflows, workflow);
    if (child) return new TemplateCheck(this.manifest, workflow, child).shapeOfOutput();
    if (review) return { fields: { approved: ofType("boolean"), ...fieldsNamed("value", "by", "comment").fields } };
    const served = skill && resolveSkill(this.manifest, skill, role);
    return served ? { schema: served.skill.output } : UNKNOWN;
  }

  shapeOfOutput(template: unknown = this.workflow.output, variables = this.variables()): VariableShape {
    if (typeof template === "string") return this.shapeOfText(template, variables);
    if (!isRecord(template))
      return ofType(template === null ? "null" : Array.isArray(template) ? "array" : typeof template);
    const fields = Object.entries(template).map(([key, inner]) => [key, this.shapeOfOutput(inner ?? null, variables)]);
    return { fields: Object.fromEntries(fields) };
  }

  private shapeOfText(text: string, variables: VariableShapes, ...further: string[]): VariableShape {
    const path = plainPath(text);
    if (path) return shapeAt({ fields: variables }, [...path, ...further]);
    const reads = pathsInText(text).filter(([name]) => !isCelName(name));
    const mayBeAbsent = reads.some((read) => shapeAt({ fields: variables }, read).mayBeAbsent);
    return { ...(soleExpression(text) === undefined ? ofType("string") : UNKNOWN), mayBeAbsent };
  }

  private checkStep(step: StepSpec, problems: Problems, outer: VariableShapes): void {
    this.checkReads({ if: step.if, forEach: step.forEach }, problems, outer);
    const output = this.outputOf(step);
    const variables: VariableShapes = {
      ...outer,
      ...(step.forEach && { item: this.shapeOfText(step.forEach, outer, "*"), index: UNKNOWN }),
      ...(step.repeat && { previous: output, round: UNKNOWN }),
    };
    const { sleep, waitFor: { timeout, match } = {}, repeat, labels } = step;
    this.checkInput(step, problems, variables);
    this.checkReads({ sleep, waitFor: { timeout, match } }, problems, variables);
    this.checkReads({ repeat, labels }, problems, { ...variables, output });
    this.checkPublic({ labels, sleep, waitFor: { timeout }, repeat: { every: repeat?.every } }, problems, {
      ...variables,
      output,
    });
    if (step.compensate) this.checkInput(step.compensate, problems.at("compensate"), { ...variables, output });
    if (!step.checks) return;
    const { passes, reasons, restoreKey, draft } = step.checks;
    this.checkReads({ passes, reasons }, problems.at("checks"), { output });
    const needs = own(this.workflow.steps, draft)?.needs ?? [];
    const known = Object.fromEntries(needs.map((need) => [need, shapeAt({ fields: outer }, ["steps", need])]));
    this.checkReads({ restoreKey }, problems.at("checks"), { ...this.variables(), steps: { fields: known } });
  }

  private checkPublic(templates: unknown, problems: Problems, variables: VariableShapes): void {
    for (const text of textsIn(templates, problems))
      for (const field of readsOf(text).flatMap((read) => lookUp({ fields: variables }, read).dataFields))
        text.problems.error("FIELD_WITHHELD", `comes from ${field}, and whoever sees a run sees its labels and times`);
  }

  private checkReads(template: unknown, problems: Problems, variables: VariableShapes): void {
    for (const text of textsIn(template, problems)) {
      for (const read of readsOf(text).filter(([name]) => !isCelName(name))) {
        const { missing } = lookUp({ fields: variables }, read);
        const isStep = read[0] === "steps" && missing?.name === read[1];
        if (missing) text.problems.error(isStep ? "STEP_UNKNOWN" : "FIELD_UNKNOWN", describeMissing(read, missing));
        if (read.join() === "steps") text.problems.error("STEP_UNKNOWN", "name the step, as in steps.search");
      }
    }
  }

  private checkInput(use: Use, problems: Problems, variables: VariableShapes): void {
    this.checkReads(use.input, problems.at("input"), variables);
    const served = use.skill ? resolveSkill(this.manifest, use.skill, use.role) : undefined;
    const contract: JsonSchema | undefined =
      served?.skill.input ?? own(this.manifest.workflows, use.workflow ?? "")?.input;
    if (!isRecord(use.input) || !contract?.properties) return;
    const target = served?.skill.id ?? use.workflow;
    const known = propertyNames(contract);
    const strays = contract.additionalProperties ? [] : Object.keys(use.input).filter((key) => !known.includes(key));
    for (const field of strays) {
      problems.at("input", field).error("FIELD_UNKNOWN", `${target} has no such input. There is: ${known.join(", ")}`);
    }
    for (const field of requiredOf(contract)) {
      if (field in use.input)
        this.checkNotWithheld(use.input[field], problems.at("input", field), variables, served?.role);
      else problems.at("input").error("INPUT_MISSING", `${target} requires ${field}`);
    }
  }

  /** A required input must be readable by the role that takes it, and by each role that may start the workflow. */
  private checkNotWithheld(template: unknown, problems: Problems, variables: VariableShapes, stepRole?: string): void {
    const callers = Object.entries(this.manifest.roles).filter(
      ([name, role]) => name === stepRole || coveringEntry(role.calls, this.name),
    );
    // An expression that tests for the field has an answer for its absence.
    const texts = textsIn(template, problems).filter(({ text }) => !/has\(|\.\?|\[\?/.test(text));
    for (const read of texts.flatMap(readsOf).filter(([variable]) => variable !== "input")) {
      for (const field of lookUp({ fields: variables }, read).dataFields) {
        for (const [role] of callers.filter(([, { data }]) => !coversField(data.read, field))) {
          problems.error("FIELD_WITHHELD", `is required, and comes from ${field}, which role ${role} may not read`);
        }
      }
    }
  }
}
