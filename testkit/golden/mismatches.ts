import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { canonical } from "../../contracts/values/canonical.js";
import { isRecord, own } from "../../contracts/values/json.js";

interface Mismatch {
  path: string;
  expected: unknown;
  actual: unknown;
}

type Matches = (actual: unknown, expected: unknown) => boolean;
type Test = (actual: unknown, argument: unknown, matches: Matches, dir: string) => boolean;

/** Line endings and space at the ends of lines differ between editors, and mean nothing. */
function tidy(text: string): string {
  return text.replace(/[ \t\r]+$/gm, "").trim();
}

function compare(holds: (actual: number | string, bound: number | string) => boolean): Test {
  return (actual, bound) =>
    typeof actual === typeof bound &&
    (typeof actual === "number" || typeof actual === "string") &&
    holds(actual, bound as never);
}

const TESTS: Record<string, Test> = {
  $equals: (actual, value) => actual !== undefined && canonical(actual) === canonical(value),
  $contains: (actual, parts) =>
    typeof actual === "string" && [parts].flat().every((part) => actual.includes(String(part))),
  $lacks: (actual, parts) =>
    typeof actual === "string" && ![parts].flat().some((part) => actual.includes(String(part))),
  $matches: (actual, pattern) => typeof actual === "string" && new RegExp(String(pattern), "mu").test(actual),
  $file: (actual, file, _, dir) =>
    typeof actual === "string" &&
    tidy(actual) === tidy(new TextDecoder().decode(readFileSync(resolve(dir, String(file))))),
  $lt: compare((actual, bound) => actual < bound),
  $lte: compare((actual, bound) => actual <= bound),
  $gt: compare((actual, bound) => actual > bound),
  $gte: compare((actual, bound) => actual >= bound),
  $length: (actual, expected, matches) =>
    (typeof actual === "string" || Array.isArray(actual)) && matches([...actual].length, expected),
  $some: (actual, expected, matches) => Array.isArray(actual) && actual.some((item) => matches(item, expected)),
  $every: (actual, expected, matches) =>
    Array.isArray(actual) && actual.length > 0 && actual.every((item) => matches(item, expected)),
  $none: (actual, expected, matches) => Array.isArray(actual) && !actual.some((item) => matches(item, expected)),
  $includes: (actual, all, matches) =>
    Array.isArray(actual) && [all].flat().every((expected) => actual.some((item) => matches(item, expected))),
  $not: (actual, expected, matches) => actual !== undefined && !matches(actual, expected),
  $absent: (actual, isAbsent) => (actual === undefined) === isAbsent,
};

/** A misspelt matcher under `$not` or `$none` would pass for ever. */
export function unknownMatchers(expected: unknown): string[] {
  if (typeof expected !== "object" || expected === null) return [];
  return Object.entries(expected).flatMap(([key, inner]) => {
    if (key === "$equals") return [];
    return /^\$\w/.test(key) && key !== "$blob" && !own(TESTS, key) ? [key] : unknownMatchers(inner);
  });
}

/** Objects match on the fields that are expected, lists item by item, and the rest exactly. */
export function mismatches(actual: unknown, expected: unknown, dir: string, path = ""): Mismatch[] {
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    return expected.flatMap((item, position) => mismatches(actual[position], item, dir, `${path}[${position}]`));
  }
  if (!isRecord(expected)) return actual === expected ? [] : [{ path, expected, actual }];
  const matches = (value: unknown, wanted: unknown): boolean => mismatches(value, wanted, dir).length === 0;
  const entries = Object.entries(expected);
  if (!isRecord(actual) && (entries.length === 0 || entries.some(([key]) => !own(TESTS, key))))
    return [{ path, expected, actual }];
  return entries.flatMap(([key, inner]) => {
    const test = own(TESTS, key);
    if (test) return test(actual, inner, matches, dir) ? [] : [{ path, expected: { [key]: inner }, actual }];
    return mismatches(own(actual as Record<string, unknown>, key), inner, dir, path ? `${path}.${key}` : key);
  });
}

export function describeMismatch({ path, expected, actual }: Mismatch): string {
  const shown = (value: unknown): string =>
    value === undefined ? "nothing" : JSON.stringify(value).replace(/^(.{400}).+/su, "$1…");
  return `${path}: expected ${shown(expected)}, got ${shown(actual)}`;
}
