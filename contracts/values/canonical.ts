import { configure } from "safe-stable-stringify";

const stringifySorted = configure({ circularValue: TypeError });

// Every decision is hashed, and nearly all of it is plain objects of a few shapes. Those are written here, with each
// shape's keys sorted and quoted once. Whatever else there is goes to the library.

const DEPTH_MAX = 32;
const KEYS_MAX = 24;
const KEY_LENGTH_MAX = 80;
const SHAPES_MAX = 1000;
const SHAPES_PER_KEY_MAX = 32;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON escapes these.
const ESCAPED = /["\\\u0000-\u001f\ud800-\udfff]/;

/** A key, by its position in the object, and as it is written first or after another. */
interface Label {
  position: number;
  first: string;
  later: string;
}

/** By their first key. */
const shapes = new Map<string, Array<{ keys: string[]; labels: Label[] }>>();
let shapeCount = 0;

function quoted(text: string): string {
  return ESCAPED.test(text) ? JSON.stringify(text) : `"${text}"`;
}

function isSameList(left: readonly string[], right: readonly string[]): boolean {
  if (left.length !== right.length) return false;
  for (let at = 0; at < left.length; at++) if (left[at] !== right[at]) return false;
  return true;
}

function labelsOf(keys: string[]): Label[] | undefined {
  const [firstKey = ""] = keys;
  for (const shape of shapes.get(firstKey) ?? []) if (isSameList(shape.keys, keys)) return shape.labels;
  if (keys.length > KEYS_MAX || keys.some((key) => key.length > KEY_LENGTH_MAX)) return undefined;
  // Users choose keys too, so there may be no end of shapes.
  if (++shapeCount % SHAPES_MAX === 0) shapes.clear();
  const labels = keys
    .toSorted()
    .map((key) => ({ position: keys.indexOf(key), first: `{${quoted(key)}:`, later: `,${quoted(key)}:` }));
  shapes.set(firstKey, [...(shapes.get(firstKey) ?? []).slice(1 - SHAPES_PER_KEY_MAX), { keys, labels }]);
  return labels;
}

function textOf(value: unknown, depth: number): string | undefined {
  if (typeof value === "string") return quoted(value);
  if (value === undefined) return undefined;
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return `${value}`;
  const prototype = depth < DEPTH_MAX && Object.getPrototypeOf(value);
  let text = "";
  if (prototype === Array.prototype) {
    for (const item of value as unknown[]) text += (text ? "," : "[") + (textOf(item, depth + 1) ?? "null");
    return text ? `${text}]` : "[]";
  }
  const labels = prototype === Object.prototype && !("toJSON" in (value as object)) && labelsOf(Object.keys(value));
  if (!labels) return stringifySorted(value);
  const values = Object.values(value);
  for (const label of labels) {
    const field = textOf(values[label.position], depth + 1);
    if (field !== undefined) text += (text ? label.later : label.first) + field;
  }
  return text ? `${text}}` : "{}";
}

/** JSON with sorted keys, so that equal values hash alike. */
export function canonical(value: unknown): string {
  return textOf(value, 0) ?? "null";
}
