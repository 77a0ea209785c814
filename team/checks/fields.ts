import { own } from "../../contracts/values/json.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import type { FieldPath } from "../../engine/expressions.js";
import { alternatives, innerSchemas, propertiesOf } from "../../engine/schemas.js";
import { tagsOf } from "../../engine/tags.js";

/** What is known of a variable before anything runs: a contract, or a shape made of several. */
export type VariableShape =
  { schema: JsonSchema } | { fields: Record<string, VariableShape> } | { items: VariableShape } | { unknown: true };

export const UNKNOWN: VariableShape = { unknown: true };

interface FieldLookup {
  /** The first name along the path that the contracts lack, with the names that they do have. */
  missing?: { name: string; known: string[] };
  /** The table fields that the path passes through. */
  dataFields: string[];
}

function isOpen(schema: JsonSchema): boolean {
  const isComposite = schema.$ref ?? schema.anyOf ?? schema.oneOf ?? schema.allOf;
  return !isComposite && !schema.properties && (schema.type === undefined || schema.type === "object");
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

/** The shape at a path, as far as it can be told. */
export function shapeAt(shape: VariableShape, path: FieldPath): VariableShape {
  const [name, ...rest] = path;
  if (name === undefined) return shape;
  if ("fields" in shape) return shapeAt(shape.fields[name] ?? UNKNOWN, rest);
  if ("items" in shape) return shapeAt(shape.items, rest);
  if (!("schema" in shape)) return UNKNOWN;
  const root = shape.schema;
  const inner = path.reduce((at, key) => innerSchemas(at, key === "*" ? 0 : key, root), [...alternatives(root, root)]);
  return inner.length > 0 ? { schema: { $defs: root.$defs, anyOf: inner } } : UNKNOWN;
}

export function fieldsNamed(...names: string[]): { fields: Record<string, VariableShape> } {
  return { fields: Object.fromEntries(names.map((name) => [name, UNKNOWN])) };
}

export function describeMissing(path: FieldPath, { name, known }: NonNullable<FieldLookup["missing"]>): string {
  return `${path.join(".")} names "${name}", which is not there${known.length > 0 ? `. There is: ${known.join(", ")}` : ""}`;
}
