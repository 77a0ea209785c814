import { fieldsOf, own } from "../../contracts/values/json.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import type { FieldPath } from "../../engine/expressions.js";
import { alternatives, embedded, innerSchemas, propertiesOf, requiredOf } from "../../engine/schemas.js";
import { tagsOf } from "../../engine/tags.js";

/**
 * What is known of a variable before anything runs: a contract, or a shape made of several. The two flags and `type`
 * are for the client's types, and no check refuses anything by them.
 */
export type VariableShape = (
  | { schema: JsonSchema }
  | { fields: Record<string, VariableShape> }
  | { items: VariableShape }
  | { unknown: true; type?: string }
) & { mayBeNull?: boolean; mayBeAbsent?: boolean };

export const UNKNOWN: VariableShape = { unknown: true };

interface FieldLookup {
  /** The first name along the path that the contracts lack, with the names that they do have. */
  missing?: { name: string; known: string[] };
  /** The table fields that the path passes through. */
  dataFields: string[];
}

function isComposite(schema: JsonSchema): boolean {
  return Boolean(schema.$ref ?? schema.anyOf ?? schema.oneOf ?? schema.allOf);
}

function isOpen(schema: JsonSchema): boolean {
  return !isComposite(schema) && !schema.properties && (schema.type === undefined || schema.type === "object");
}

export function propertyNames(schema: JsonSchema): string[] {
  return Object.keys(propertiesOf(schema));
}

function lookUpInSchema(root: JsonSchema, path: FieldPath): FieldLookup {
  let schemas = [...alternatives(root, root)];
  const dataFields = tagsOf(schemas, "data");
  for (const name of path) {
    const inner = innerSchemas(schemas, name === "*" ? 0 : name, root);
    if (inner.length === 0) {
      const isUnknowable = name === "*" || schemas.some(isOpen);
      return isUnknowable ? { dataFields } : { dataFields, missing: { name, known: schemas.flatMap(propertyNames) } };
    }
    schemas = inner;
    dataFields.push(...tagsOf(schemas, "data"));
  }
  return { dataFields };
}

export function lookUp(shape: VariableShape, path: FieldPath): FieldLookup {
  if ("schema" in shape) return lookUpInSchema(shape.schema, path);
  const [name, ...rest] = path;
  if (name === undefined || "unknown" in shape) return { dataFields: [] };
  if ("items" in shape)
    return name === "*" ? lookUp(shape.items, rest) : { dataFields: [], missing: { name, known: [] } };
  const field = own(shape.fields, name);
  return field ? lookUp(field, rest) : { dataFields: [], missing: { name, known: Object.keys(shape.fields) } };
}

/** Whether a value that fits the schemas is sure to have the field. Reading past a list's end fails the run. */
function alwaysHas(schemas: JsonSchema[], key: string): boolean {
  const has = (schema: JsonSchema): boolean =>
    key === "*"
      ? schema.type === "array"
      : schema.type === "object" &&
        (requiredOf(schema).includes(key) || "default" in fieldsOf(own(propertiesOf(schema), key)));
  return schemas.every((schema) => isComposite(schema) || has(schema));
}

function shapeInSchema(schema: JsonSchema, path: FieldPath): VariableShape {
  // The part that is picked may refer to any other, or to the whole.
  const root = { whole: embedded(schema, "#/whole") };
  let inner = [...alternatives(root.whole, root)];
  let mayBeAbsent = false;
  for (const key of path) {
    mayBeAbsent ||= !alwaysHas(inner, key);
    inner = innerSchemas(inner, key === "*" ? 0 : key, root);
  }
  const outermost = inner.filter(
    (each, at) => !inner.slice(0, at).some((other) => alternatives(other, root).has(each)),
  );
  return { ...(inner.length > 0 ? { schema: { ...root, anyOf: outermost } } : UNKNOWN), mayBeAbsent };
}

/** The shape at a path, as far as it can be told. */
export function shapeAt(shape: VariableShape, path: FieldPath): VariableShape {
  const [name, ...rest] = path;
  if (name === undefined) return shape;
  let found: VariableShape = { ...UNKNOWN, mayBeAbsent: true };
  if ("fields" in shape) found = shapeAt(own(shape.fields, name) ?? found, rest);
  else if ("items" in shape) found = shapeAt(shape.items, rest);
  else if ("schema" in shape) found = shapeInSchema(shape.schema, path);
  return shape.mayBeNull || shape.mayBeAbsent ? { ...found, mayBeAbsent: true } : found;
}

export function ofType(type: string): VariableShape {
  return { unknown: true, type };
}

export function fieldsNamed(...names: string[]): { fields: Record<string, VariableShape> } {
  return { fields: Object.fromEntries(names.map((name) => [name, UNKNOWN])) };
}

export function describeMissing(path: FieldPath, { name, known }: NonNullable<FieldLookup["missing"]>): string {
  return `${path.join(".")} names "${name}", which is not there${known.length > 0 ? `. There is: ${known.join(", ")}` : ""}`;
}
