import { codedError } from "../../contracts/errors/errors.js";
import type { MaskingRule, MaskingSpan } from "../../contracts/knowledge/masking.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import type { Scene } from "./builtin.js";
import { fieldKey, labelledValues } from "./fields.js";
import type { MaskSpan } from "./labels.js";

export type Finder = (text: string, scene: Scene) => MaskSpan[];

const KIND = /^[A-Z][A-Z_]*$/;
const PLACEHOLDER = /\[[A-Z_]+\]/g;

const finders = new WeakMap<object, Finder>();

/** What is wrong with a rule's answer, as opposed to what the rule threw. */
class Nonsense extends Error {}

function matchesOf(pattern: RegExp, text: string): MaskingSpan[] {
  return Array.from(text.matchAll(pattern)).flatMap(({ indices }) => {
    const [start = 0, end = 0] = indices?.groups?.value ?? indices?.[0] ?? [];
    return start < end ? { start, end } : [];
  });
}

/** Turns a rule's `pattern` and `labels` into a `find`. */
function findOf({ pattern, labels }: MaskingRule<Scene>): NonNullable<MaskingRule<Scene>["find"]> {
  const everywhere = pattern && new RegExp(pattern, `${pattern.flags.replace(/[dgy]/g, "")}dg`);
  if (!labels) return (text) => matchesOf(everywhere as RegExp, text);
  const keys = new Set(labels.map(fieldKey));
  const valuesIn = labelledValues(labels, pattern !== undefined);
  return (text, { fields, folded }) => {
    const isValue = text.trim() !== "" && fields.some((field) => keys.has(field));
    const values = isValue ? [{ start: 0, end: text.length }] : valuesIn(folded);
    if (!everywhere || values.length === 0) return values;
    return matchesOf(everywhere, text).filter(({ start, end }) =>
      values.some((value) => start < value.end && value.start < end),
    );
  };
}

function isSpan(span: MaskingSpan | undefined, length: number): boolean {
  const { start = -1, end = -1, kind } = span ?? {};
  const isPlaced = Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start < end && end <= length;
  return isPlaced && (kind === undefined || KIND.test(kind));
}

/** A built-in rule folds the text itself, and is trusted. */
export function builtinFinder({ find, placeholder }: MaskingRule<Scene>): Finder {
  const own = placeholder.slice(1, -1);
  return (text, scene) => (find?.(text, scene) ?? []).map(({ start, end, kind = own }) => ({ start, end, kind }));
}

function compile(rule: MaskingRule<Scene>): Finder {
  const find = rule.find?.bind(rule) ?? findOf(rule);
  const checked = (text: string, scene: Scene): MaskingSpan[] => {
    const spans = find(text, scene);
    if (!Array.isArray(spans) || !spans.every((span) => isSpan(span, text.length)))
      throw new Nonsense("returned something other than a list of { start, end } within the text");
    return spans.filter(({ start, end }) => {
      const verdict = rule.check ? rule.check(text.slice(start, end)) : true;
      if (typeof verdict !== "boolean") throw new Nonsense("has a check that returned neither true nor false");
      return verdict;
    });
  };
  // Each spelling keeps the offsets. An underscore parts words in a file's name, where `\b` sees none.
  const spansIn = (text: string, scene: Scene): MaskingSpan[] => {
    const spellings = new Set([text, scene.folded, scene.folded.replaceAll("_", " ")]);
    const spans = [...spellings].flatMap((spelling) => checked(spelling, scene));
    const masked = spans.length > 0 ? [...text.matchAll(PLACEHOLDER)] : [];
    return spans.filter(({ start, end }) =>
      masked.every(({ 0: placeholder, index }) => start < index || index + placeholder.length < end),
    );
  };
  const finder = builtinFinder({ ...rule, find: spansIn });
  return (text, scene) => {
    try {
      return finder(text, scene);
    } catch (error) {
      // What it threw may quote the text.
      const fault =
        error instanceof Nonsense ? error.message : `threw ${error instanceof Error ? error.name : "a value"}`;
      throw codedError("MASKING_FAILED", `The masking rule ${rule.name} ${fault}.`);
    }
  };
}

/** A team's rule sees each spelling of a text, and fails whatever is being masked if it throws or returns nonsense. */
export function finderOf(rule: MaskingRule<Scene>): Finder {
  return getOrInsert(finders, rule, () => compile(rule));
}
