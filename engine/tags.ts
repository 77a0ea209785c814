import { isRecord } from "../contracts/values/json.js";
import type { JsonSchema } from "../contracts/values/primitives.js";
import { memoize } from "./memo.js";
import { alternatives, innerSchemas } from "./schemas.js";

type Tag = "data" | "writes" | "knowledge";

export const isTagged = memoize((schema: JsonSchema, tag): boolean => JSON.stringify(schema).includes(`"${tag}":"`));

export function tagsOf(schemas: JsonSchema[], tag: Tag): string[] {
  return schemas.map((schema) => schema[tag]).filter((name) => typeof name === "string");
}

/**
 * Copies a value without the tagged parts that `keep` turns down.
 * A tag on any alternative of a union counts, so that a doubt withholds rather than reveals.
 */
export function filterTagged(
  root: JsonSchema,
  value: unknown,
  tag: Tag,
  keep: (name: string, part: unknown) => boolean,
): unknown {
  const visit = (schemas: JsonSchema[], part: unknown): unknown => {
    if (schemas.length === 0) return part;
    if (tagsOf(schemas, tag).filter((name) => !keep(name, part)).length > 0) return undefined;
    if (Array.isArray(part)) {
      const items = part.map((item, position) => visit(innerSchemas(schemas, position, root), item));
      return items.filter((item) => item !== undefined);
    }
    if (!isRecord(part)) return part;
    const fields = Object.entries(part).map(([key, field]) => [key, visit(innerSchemas(schemas, key, root), field)]);
    return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
  };
  return isTagged(root, tag) ? (visit([...alternatives(root, root)], value) ?? null) : value;
}

export function findTagged(root: JsonSchema, value: unknown, tag: Tag): Array<{ name: string; part: unknown }> {
  const found: Array<{ name: string; part: unknown }> = [];
  if (isTagged(root, tag)) filterTagged(root, value, tag, (name, part) => found.push({ name, part }) > 0);
  return found;
}

/** The names that a contract's tags of one kind give. */
export const fieldsTagged = memoize((schema: JsonSchema, tag): string[] => {
  const found = JSON.stringify(schema).matchAll(new RegExp(`"${tag}":"([^"]+)"`, "g"));
  return [...new Set(Array.from(found, ([, field]) => field ?? ""))];
});
