import { z } from "zod";
import { messageOf } from "../../contracts/errors/errors.js";
import { DataField } from "../../contracts/team/role.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import type { Problems } from "./problems.js";

export const ZodSchema = z.custom<z.ZodType>((value) => value instanceof z.ZodType, "use a zod schema");
export const AnyFunction = z.custom((value) => typeof value === "function", "use a function");

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type" && issue.input === undefined) return "is required";
  if (issue.code === "invalid_type" && issue.input === null) return "is empty. Give it a value, or remove it";
  if (issue.code !== "unrecognized_keys") return undefined;
  const known = issue.inst instanceof z.ZodObject ? `. There is: ${Object.keys(issue.inst.shape).join(", ")}` : "";
  return `is not a known key${known}`;
}

/** Where a value has the type of just one of a union's options, its faults are those that this option found. */
function faultsIn(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const isOfOtherType = ({ code, path }: z.core.$ZodIssue): boolean =>
    path.length === 0 && (code === "invalid_type" || code === "invalid_value");
  const [meant, ...others] = issue.errors.filter((faults) => !faults.some(isOfOtherType));
  if (!meant || others.length > 0) return [issue];
  return meant.flatMap((fault) => faultsIn({ ...fault, path: [...issue.path, ...fault.path] }));
}

/** Parses one part of a team, and reports each fault at its own place. */
export function parseAt<T>(schema: z.ZodType<T>, value: unknown, problems: Problems): T | undefined {
  const parsed = schema.safeParse(value, { error: plainMessage });
  for (const issue of (parsed.error?.issues ?? []).flatMap(faultsIn)) {
    const places = issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
    const message = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
    for (const place of places) problems.at(...place).error("DEFINITION_INVALID", message);
  }
  return parsed.data;
}

/** A tag that is not a field's name would be passed over, and the field shown to everyone. */
function checkTags(schema: z.ZodType, problems: Problems): void {
  const { data, writes } = z.globalRegistry.get(schema) ?? {};
  if ([data, writes].some((tag) => tag !== undefined && !DataField.safeParse(tag).success))
    problems.error("CONTRACT_INVALID", 'a data or writes tag names one field, as in { data: "orders.amount" }');
}

export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output", problems: Problems): JsonSchema {
  try {
    const override = ({ zodSchema }: { zodSchema: unknown }): void => checkTags(zodSchema as z.ZodType, problems);
    return JSON.parse(JSON.stringify(z.toJSONSchema(schema, { io, override })));
  } catch (error) {
    problems.error("CONTRACT_INVALID", `a contract must describe JSON: ${messageOf(error)}`);
    return {};
  }
}
