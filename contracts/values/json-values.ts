import type { ErrorCode } from "../errors/catalogue.js";
import { BureauError, type FieldProblem, fieldFailure } from "../errors/errors.js";
import { LIMITS } from "./limits.js";

const PROBLEMS_MAX = 10;

function kindOf(value: object): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** What this is, if JSON would turn it into something else. Its fields are not looked at. */
function lostAs(value: unknown): string | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? undefined : String(value);
  if (typeof value === "bigint") return "a BigInt";
  if (typeof value === "function" || typeof value === "symbol") return `a ${typeof value}`;
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const kind = kindOf(value);
  if (kind !== "Object") return `${/^[AEIO]/.test(kind) ? "an" : "a"} ${kind}`;
  // Such as an instance whose fields are all private.
  const prototype = Object.getPrototypeOf(value);
  const isInstance = prototype && Object.getPrototypeOf(prototype) && prototype.constructor?.name !== "Object";
  return isInstance && Object.keys(value).length === 0 ? "an instance with no fields of its own" : undefined;
}

/** A date, a URL or a decimal says what its JSON is. A Buffer's is no way to send bytes. */
function asWritten(value: unknown): unknown {
  const { toJSON } = (value ?? {}) as { toJSON?: unknown };
  if (typeof toJSON !== "function" || ArrayBuffer.isView(value)) return value;
  return toJSON.call(value) ?? (value instanceof Date ? value : null);
}

/**
 * The fields that JSON would change or drop. A field that is `undefined` is simply absent.
 * `unparsed` is the value before zod read it, since an object schema takes a Map for an empty object.
 */
export function jsonProblems(whole: unknown, unparsed?: unknown): FieldProblem[] {
  const problems: FieldProblem[] = [];
  const path: Array<string | number> = [];
  const enclosing: object[] = [];
  const refuse = (what: string): void => {
    problems.push({ field: path.join("."), message: `JSON cannot hold ${what}` });
  };
  function visit(given: unknown, before: unknown): void {
    const value = typeof given === "object" ? asWritten(given) : given;
    const lost = value instanceof Date ? "an invalid Date" : lostAs(value);
    if (lost) refuse(lost);
    if (lost || typeof value !== "object" || value === null) return;
    const isList = Array.isArray(value);
    const keys = isList ? value.keys() : Object.keys(value);
    const wasEmptied =
      !isList && Array.isArray(keys) && keys.length === 0 && Number((before as Set<unknown>)?.size) > 0;
    const emptied = wasEmptied && lostAs(before);
    if (emptied) refuse(emptied);
    else if (enclosing.includes(value)) refuse("a value that contains itself");
    else if (enclosing.length === LIMITS.payloadDepth) refuse(`more than ${LIMITS.payloadDepth} levels here`);
    else visitFields(value as Record<string, unknown>, keys, before);
  }
  function visitFields(value: Record<string, unknown>, keys: Iterable<string | number>, before: unknown): void {
    enclosing.push(value);
    for (const key of keys) {
      if (problems.length >= PROBLEMS_MAX) break;
      path.push(key);
      if (value[key] === undefined && typeof key === "number") refuse("undefined in a list");
      else visit(value[key], (before as Record<string, unknown> | undefined)?.[key]);
      path.pop();
    }
    enclosing.pop();
  }
  visit(whole, unparsed);
  return problems;
}

export function requireJson(value: unknown, code: ErrorCode, subject: string): void {
  const problems = jsonProblems(value);
  if (problems.length > 0) throw BureauError.from(fieldFailure(code, subject, problems));
}
