import type { Manifest } from "../../contracts/team/manifest.js";
import type { JsonSchema, StepSpec, Workflow } from "../../contracts/team/workflow.js";
import { isRecord, own } from "../../contracts/values/json.js";
import { plainPath } from "../../engine/expressions.js";
import { coversField } from "../../engine/permissions/scope.js";
import { coveringEntry, resolveSkill } from "../../engine/registry.js";
import { readsOf, textsIn } from "../compile/workflows.js";
import type { Problems, TeamPath } from "../source/problems.js";
import { describeMissing, fieldsNamed, lookUp, propertyNames, shapeAt, UNKNOWN, type VariableShape } from "./fields.js";

type Variables = Record<string, VariableShape>;
type Use = Pick<StepSpec, "skill" | "role" | "workflow" | "input">;

/** Names that CEL itself supplies. */
const CEL_TYPES = new Set([
  "int",
  "uint",
  "double",
  "bool",
  "string",
  "bytes",
  "list",
  "map",
  "null_type",
  "type",
  "optional",
  "google",
]);

export function isCelName(name: string | undefined): boolean {
  return CEL_TYPES.has(name ?? "");
}

/** Checks one workflow's expressions against the contracts of what they read and what they feed. */
export class TemplateCheck {
  private readonly path: TeamPath;

  constructor(
    private readonly manifest: Manifest,
    private readonly name: string,
    private readonly workflow: Workflow,
    private readonly problems: Problems,
  ) {
    this.path = ["workflows", name];
  }

  run(): void {
    const variables = this.variables();
    this.checkReads(this.workflow.output, [...this.path, "output"], variables);
    const { confirm, reply } = this.workflow.chat ?? {};
    this.checkReads({ confirm }, [...this.path, "chat"], { input: variables.input ?? UNKNOWN });
    this.checkReads({ reply }, [...this.path, "chat"], { output: this.shapeOfOutput() });
    for (const [name, step] of Object.entries(this.workflow.steps)) {
      this.checkStep(step, [...this.path, "steps", name], {
        ...variables,
        feedback: fieldsNamed("round", "reasons", "draft"),
      });
    }
  }

  private variables(): Variables {
    const steps = Object.entries(this.workflow.steps).map(([name, step]) => {
      const output = this.outputOf(step);
      return [name, step.forEach ? { items: output } : output];
    });
    return {
      input: this.workflow.input ? { schema: this.workflow.input } : UNKNOWN,
      steps: { fields: Object.fromEntries(steps) },
      run: fieldsNamed("id", "labels", "onBehalfOf"),
      client: fieldsNamed("name", "role", "attributes"),
    };
  }

  private outputOf({ skill, role, workflow }: StepSpec): VariableShape {
    const child = workflow && own(this.manifest.workflows, workflow);
    if (child) return new TemplateCheck(this.manifest, workflow, child, this.problems).shapeOfOutput();
    if (!skill) return fieldsNamed("approved", "value", "by", "comment");
    const served = resolveSkill(this.manifest, skill, role);
    return served ? { schema: served.skill.output } : UNKNOWN;
  }

  private shapeOfOutput(template: unknown = this.workflow.output, variables = this.variables()): VariableShape {
    if (typeof template === "string") return this.shapeOfText(template, variables);
    if (!isRecord(template)) return UNKNOWN;
    return {
      fields: Object.fromEntries(
        Object.entries(template).map(([key, inner]) => [key, this.shapeOfOutput(inner ?? null, variables)]),
      ),
    };
  }

  private shapeOfText(text: string, variables: Variables, ...further: string[]): VariableShape {
    const path = plainPath(text);
    return path ? shapeAt({ fields: variables }, [...path, ...further]) : UNKNOWN;
  }

  private checkStep(step: StepSpec, path: TeamPath, outer: Variables): void {
    this.checkReads({ if: step.if, forEach: step.forEach }, path, outer);
    const variables = step.forEach
      ? { ...outer, item: this.shapeOfText(step.forEach, outer, "*"), index: UNKNOWN }
      : outer;
    const output = this.outputOf(step);
    this.checkInput(step, path, variables);
    if (step.compensate) this.checkInput(step.compensate, [...path, "compensate"], { ...variables, output });
    if (!step.checks) return;
    const { passes, reasons, restoreKey, draft } = step.checks;
    this.checkReads({ passes, reasons }, [...path, "checks"], { output });
    const needs = own(this.workflow.steps, draft)?.needs ?? [];
    const known = Object.fromEntries(needs.map((need) => [need, shapeAt({ fields: outer }, ["steps", need])]));
    this.checkReads({ restoreKey }, [...path, "checks"], { ...this.variables(), steps: { fields: known } });
  }

  private checkReads(template: unknown, path: TeamPath, variables: Variables): void {
    for (const text of textsIn(template, path)) {
      for (const read of readsOf(text, this.problems).filter(([name]) => !isCelName(name))) {
        const { missing } = lookUp({ fields: variables }, read);
        const isStep = read[0] === "steps" && missing?.name === read[1];
        if (missing)
          this.problems.error(text.path, isStep ? "STEP_UNKNOWN" : "FIELD_UNKNOWN", describeMissing(read, missing));
        if (read.join() === "steps")
          this.problems.error(text.path, "STEP_UNKNOWN", "name the step, as in steps.search");
      }
    }
  }

  private checkInput(use: Use, path: TeamPath, variables: Variables): void {
    this.checkReads(use.input, [...path, "input"], variables);
    const served = use.skill ? resolveSkill(this.manifest, use.skill, use.role) : undefined;
    const contract: JsonSchema | undefined =
      served?.skill.input ?? own(this.manifest.workflows, use.workflow ?? "")?.input;
    if (!isRecord(use.input) || !contract?.properties) return;
    const target = served?.skill.id ?? use.workflow;
    const known = propertyNames([contract]);
    for (const field of Object.keys(use.input).filter(
      (given) => !known.includes(given) && !contract.additionalProperties,
    )) {
      this.problems.error(
        [...path, "input", field],
        "FIELD_UNKNOWN",
        `${target} has no such input. There is: ${known.join(", ")}`,
      );
    }
    for (const field of Array.isArray(contract.required) ? contract.required : []) {
      if (field in use.input)
        this.checkNotWithheld(use.input[field], [...path, "input", field], variables, served?.role);
      else this.problems.error([...path, "input"], "INPUT_MISSING", `${target} requires ${field}`);
    }
  }

  /** A required input must be readable by the role that takes it, and by each role that may start the workflow. */
  private checkNotWithheld(template: unknown, path: TeamPath, variables: Variables, stepRole?: string): void {
    const callers = Object.entries(this.manifest.roles).filter(
      ([name, role]) => name === stepRole || coveringEntry(role.calls, this.name),
    );
    // An expression that tests for the field has an answer for its absence.
    const texts = textsIn(template, path).filter(({ text }) => !/has\(|\.\?|\[\?/.test(text));
    for (const read of texts
      .flatMap((text) => readsOf(text, this.problems))
      .filter(([variable]) => variable !== "input")) {
      for (const field of lookUp({ fields: variables }, read).dataFields) {
        for (const [role] of callers.filter(([, { data }]) => !coversField(data.read, field))) {
          this.problems.error(
            path,
            "FIELD_WITHHELD",
            `is required, and comes from ${field}, which role ${role} may not read`,
          );
        }
      }
    }
  }
}
