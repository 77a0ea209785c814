import { BlockList, isIPv6 } from "node:net";
import { isBureauError, messageOf } from "../../contracts/errors/errors.js";
import type { Condition, PolicyContext, PolicyFunction } from "../../contracts/team/policy.js";
import { isRecord, own } from "../../contracts/values/json.js";
import { describeTime, isInWindow } from "../clock.js";
import { evaluate, type FieldPath, pathsInExpression } from "../expressions.js";
import type { CustomAnswer } from "../facts.js";
import { memoize } from "../memo.js";

interface ConditionResult {
  holds: boolean;
  /** What the condition asks, in words. */
  asks: string;
  saw: Record<string, unknown>;
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIPv6(address) ? "ipv6" : "ipv4";
}

const networksOf = memoize((ranges: string[]): BlockList => {
  const networks = new BlockList();
  for (const [address = "", bits] of ranges.map((range) => range.split("/"))) {
    if (bits === undefined) networks.addAddress(address, familyOf(address));
    else networks.addSubnet(address, Number(bits), familyOf(address));
  }
  return networks;
});

function valueAt(value: unknown, path: FieldPath): unknown {
  const [key, ...rest] = path;
  // Which item an index picks is not known here, so the whole list is shown.
  if (key === undefined || key === "*") return value;
  return isRecord(value) ? valueAt(own(value, key), rest) : undefined;
}

function isScalar(value: unknown): boolean {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean";
}

/** YAML makes a number of the id 1001, which a contract may take as text. Either spelling names the same thing. */
export function isSameValue(first: unknown, second: unknown): boolean {
  return isScalar(first) && isScalar(second) && String(first) === String(second);
}

/** Anything but a plain true or false, such as a promise or a throw, is no answer. */
export function askFunction(code: PolicyFunction | undefined, context: PolicyContext): CustomAnswer {
  if (!code) return { error: "this gateway lacks the function" };
  try {
    const answer: unknown = code(structuredClone(context));
    if (answer instanceof Promise) answer.catch(() => {});
    return typeof answer === "boolean" ? answer : { error: "it must return true or false at once" };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function valuesRead(expression: string, context: PolicyContext): Record<string, unknown> {
  const read = pathsInExpression(expression).map((path) => [path.join("."), valueAt(context, path) ?? null]);
  return JSON.parse(JSON.stringify(Object.fromEntries(read)));
}

function judgeExpression(
  expression: string,
  asks: string,
  context: PolicyContext,
  accepts: (value: unknown) => boolean,
): ConditionResult {
  const saw = valuesRead(expression, context);
  try {
    return { holds: accepts(evaluate(expression, { ...context })), asks, saw };
  } catch (error) {
    if (!isBureauError(error)) throw error;
    return { holds: false, asks, saw: { ...saw, error: error.message } };
  }
}

function judgeMembership(
  expression: string,
  { in: allowed, notIn: barred }: Condition,
  context: PolicyContext,
): ConditionResult {
  const asks = [allowed && `one of ${allowed.join(", ")}`, barred && `none of ${barred.join(", ")}`].filter(Boolean);
  return judgeExpression(expression, `${expression} must be ${asks.join(" and ")}`, context, (value) => {
    // A list or null is in no list, which must not be enough to pass `notIn`.
    if (!isScalar(value)) return false;
    const isListed = (entry: unknown): boolean => isSameValue(entry, value);
    return (allowed?.some(isListed) ?? true) && !barred?.some(isListed);
  });
}

/** A condition that cannot be evaluated does not hold. */
export function judge(
  condition: Condition,
  context: PolicyContext,
  custom: (name: string, context: PolicyContext) => CustomAnswer,
): ConditionResult {
  const { value, cel, time, address, function: name } = condition;
  if (value !== undefined) return judgeMembership(value, condition, context);
  if (cel !== undefined) return judgeExpression(cel, `${cel} must hold`, context, (result) => result === true);
  if (time) {
    const asks = `the time must be ${time.from} to ${time.to} in ${time.zone}, on ${time.days.join(", ")}`;
    const at = context.now.getTime();
    return { holds: isInWindow(at, time), asks, saw: { time: describeTime(at, time.zone) } };
  }
  if (address) {
    const holds = context.address !== null && networksOf(address).check(context.address, familyOf(context.address));
    return { holds, asks: `the address must be in ${address.join(", ")}`, saw: { address: context.address } };
  }
  if (name !== undefined) {
    const answer = custom(name, context);
    return {
      holds: answer === true,
      asks: `the function ${name} must allow it`,
      saw: { [`function.${name}`]: answer },
    };
  }
  const fact = condition.environment ? "environment" : "region";
  const allowed = condition[fact] ?? [];
  const holds = allowed.some((entry) => entry.toLowerCase() === context[fact]?.toLowerCase());
  return { holds, asks: `the ${fact} must be ${allowed.join(" or ")}`, saw: { [fact]: context[fact] } };
}
