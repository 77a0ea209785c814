import { isBureauError, messageOf } from "../../contracts/errors/errors.js";
import { type StepSpec, Workflow } from "../../contracts/team/workflow.js";
import { isRecord } from "../../contracts/values/json.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import { type FieldPath, pathsInText } from "../../engine/expressions.js";
import { violation } from "../../engine/schemas.js";
import { jsonSchemaOf, parseAt, ZodSchema } from "../source/parse.js";
import type { Problems } from "../source/problems.js";

/** `{ question: "string", "limit?": { type: "integer" } }` as a JSON Schema. */
function schemaOfFields(fields: Record<string, unknown>): JsonSchema {
  const entries = Object.entries(fields).map(
    ([name, field]) => [name.replace(/\?$/, ""), isRecord(field) ? field : { type: field }] as const,
  );
  const required = entries.filter(([name, field]) => name in fields && !("default" in field)).map(([name]) => name);
  return { type: "object", properties: Object.fromEntries(entries), required, additionalProperties: false };
}

function inputSchemaOf(input: unknown, problems: Problems): unknown {
  const written = ZodSchema.safeParse(input).data;
  if (written) return jsonSchemaOf(written, "input", problems);
  if (!isRecord(input)) return input;
  const schema = input.type === "object" && isRecord(input.properties) ? input : schemaOfFields(input);
  try {
    violation(schema, {}, "INPUT_INVALID", "");
  } catch (error) {
    problems.error("CONTRACT_INVALID", messageOf(error));
  }
  return schema;
}

interface TemplateText {
  text: string;
  /** Of the place where it stands. */
  problems: Problems;
}

export function textsIn(template: unknown, problems: Problems): TemplateText[] {
  if (typeof template === "string") return [{ text: template, problems }];
  if (typeof template !== "object" || template === null) return [];
  return Object.entries(template).flatMap(([key, inner]) => textsIn(inner, problems.at(key)));
}

/** The fields that a text reads. One that does not parse is reported, and reads none. */
export function readsOf({ text, problems }: TemplateText): FieldPath[] {
  try {
    return pathsInText(text);
  } catch (error) {
    if (!isBureauError(error)) throw error;
    problems.error("EXPRESSION_INVALID", error.message);
    return [];
  }
}

function stepsReadBy(step: StepSpec, problems: Problems): string[] {
  const { input, if: condition, forEach, compensate, sleep, repeat, labels } = step;
  const waitFor = { timeout: step.waitFor?.timeout, match: step.waitFor?.match };
  const templates = { input, if: condition, forEach, sleep, waitFor, repeat, labels };
  const texts = textsIn({ ...templates, compensate: { input: compensate?.input } }, problems);
  return texts.flatMap(readsOf).flatMap(([variable, name]) => (variable === "steps" && name) || []);
}

/** Spells out what each step waits for: what it names, what it reads, and the check of any draft among those. */
function withNeeds({ steps, ...workflow }: Workflow, problems: Problems): Workflow {
  const checkers = new Map(
    Object.entries(steps).flatMap(([name, { checks }]) => (checks ? [[checks.draft, name]] : [])),
  );
  const completed = Object.entries(steps).map(([name, step]) => {
    const read = stepsReadBy(step, problems.at("steps", name)).filter((other) => Object.hasOwn(steps, other));
    const needs = [...step.needs, ...read, ...(step.checks ? [step.checks.draft] : [])];
    const checks = needs.flatMap((need) => checkers.get(need) ?? []).filter((checker) => checker !== name);
    return [name, { ...step, needs: [...new Set([...needs, ...checks])] }];
  });
  return { ...workflow, steps: Object.fromEntries(completed) };
}

/** A signal's payload is written as a workflow's input is. */
function withPayloadSchemas(steps: unknown, problems: Problems): unknown {
  if (!isRecord(steps)) return steps;
  const plain = Object.entries(steps).map(([name, step]) => {
    if (!isRecord(step) || !isRecord(step.waitFor) || step.waitFor.payload === undefined) return [name, step];
    const payload = inputSchemaOf(step.waitFor.payload, problems.at(name, "waitFor", "payload"));
    return [name, { ...step, waitFor: { ...step.waitFor, payload } }];
  });
  return Object.fromEntries(plain);
}

export function compileWorkflow(written: unknown, problems: Problems): Workflow | undefined {
  const plain = isRecord(written)
    ? {
        ...written,
        input: inputSchemaOf(written.input, problems.at("input")),
        steps: withPayloadSchemas(written.steps, problems.at("steps")),
      }
    : written;
  const workflow = parseAt(Workflow, plain, problems);
  for (const text of textsIn(workflow?.output, problems.at("output"))) readsOf(text);
  for (const text of textsIn(workflow?.concurrency, problems.at("concurrency"))) readsOf(text);
  return workflow && withNeeds(workflow, problems);
}
