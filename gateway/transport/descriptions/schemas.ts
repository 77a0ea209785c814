import { z } from "zod";
import { ERRORS, type ErrorCode } from "../../../contracts/errors/catalogue.js";
import type { Callable } from "../../../contracts/team/skill.js";
import type { JsonSchema } from "../../../contracts/values/primitives.js";
import { embedded } from "../../../engine/schemas.js";

export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output", target = "draft-2020-12"): JsonSchema {
  return z.toJSONSchema(schema, { io, target, unrepresentable: "any" });
}

/** A Markdown list of the codes, each with what to do. */
export function describeErrors(codes: readonly ErrorCode[]): string {
  return codes.map((code) => `- \`${code}\`: ${ERRORS[code].advice}`).join("\n");
}

/** Named schemas, each at `#/components/schemas/NAME`. */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  add(name: string, schema: JsonSchema): { $ref: string } {
    const key = name.replace(/[^\w.-]/g, "_");
    const $ref = `#/components/schemas/${key}`;
    this.schemas[key] = embedded(schema, $ref);
    return { $ref };
  }

  /** What this caller may submit, as one alternative for each workflow and skill. */
  submissionsOf(callables: Callable[]): JsonSchema {
    const alternatives = callables.map(({ target, description, input }) => ({
      title: target,
      description,
      properties: { workflow: { const: target }, input: this.add(`input.${target}`, input) },
    }));
    return alternatives.length > 0 ? { anyOf: alternatives } : {};
  }
}
