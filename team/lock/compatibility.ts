import { Effect } from "../../contracts/skills/contract.js";
import type { ContractTerms } from "../../contracts/team/lock.js";
import { canonical } from "../../contracts/values/canonical.js";
import { isRecord, own } from "../../contracts/values/json.js";
import { isWithinAny } from "../../contracts/values/paths.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import { coversField } from "../../engine/permissions/scope.js";
import { propertiesOf, referredTo, requiredOf, violation } from "../../engine/schemas.js";

type Side = "input" | "output";

function schemasIn(value: unknown): JsonSchema[] {
  return [value].flat().filter(isRecord);
}

function merged(first: JsonSchema, second: JsonSchema): JsonSchema {
  const properties = { ...propertiesOf(first), ...propertiesOf(second) };
  const fields = { properties, required: [...requiredOf(first), ...requiredOf(second)] };
  return { ...first, ...second, ...(Object.keys(properties).length > 0 && fields) };
}

/** The plain schemas that a value may match, with references, unions and intersections spelled out. */
function branchesOf(schema: unknown, root: JsonSchema): JsonSchema[] {
  if (!isRecord(schema)) return schema === false ? [] : [{}];
  const { $ref, anyOf, oneOf, allOf, ...rest } = schema;
  const referred = referredTo({ $ref }, root);
  const choices = [schemasIn(referred), schemasIn(anyOf), schemasIn(oneOf), ...schemasIn(allOf).map((part) => [part])];
  return choices
    .filter((options) => options.length > 0)
    .map((options) => options.flatMap((option) => branchesOf(option, root)))
    .reduce(
      (sofar, options) => sofar.flatMap((base) => options.map((option) => merged(option, base))),
      Array.isArray(rest.type) ? rest.type.map((type): JsonSchema => ({ ...rest, type })) : [rest],
    );
}

/** Each bound's inclusive keyword, its exclusive one, and the direction in which it grows tighter. */
const BOUNDS = [
  ["minimum", "exclusiveMinimum", 1],
  ["maximum", "exclusiveMaximum", -1],
  ["minLength", "", 1],
  ["maxLength", "", -1],
  ["minItems", "", 1],
  ["maxItems", "", -1],
] as const;
/** Whether one of these implies another cannot be told, so any difference counts. */
const OPAQUE = ["pattern", "format", "multipleOf", "propertyNames", "patternProperties", "uniqueItems", "not"];

function unmetLimits(given: JsonSchema, taken: JsonSchema): string[] {
  const bounds = BOUNDS.filter(([inclusive, exclusive, sign]) => {
    const at = (schema: JsonSchema, keyword: string): number =>
      typeof schema[keyword] === "number" ? sign * schema[keyword] : Number.NEGATIVE_INFINITY;
    const tightest = Math.max(at(given, inclusive), at(given, exclusive));
    const meetsExclusive = at(given, exclusive) >= at(taken, exclusive) || tightest > at(taken, exclusive);
    return tightest < at(taken, inclusive) || !meetsExclusive;
  });
  const opaque = OPAQUE.filter(
    (keyword) => keyword in taken && canonical(taken[keyword]) !== canonical(given[keyword]),
  );
  return [...bounds.map(([keyword]) => keyword), ...opaque];
}

/** Finds where a value that one side may give is not one that the other takes. */
class Comparison {
  private readonly open = new Set<string>();

  /** For input the old contract gives and the new one takes. For output it is the other way round. */
  constructor(
    private readonly side: Side,
    private readonly roots: { given: JsonSchema; taken: JsonSchema },
  ) {}

  faults(given: unknown, taken: unknown, at: string): string[] {
    // A recursive schema comes back to a pair that is already being compared.
    const pair = canonical([given, taken]);
    if (this.open.has(pair)) return [];
    this.open.add(pair);
    const options = branchesOf(taken, this.roots.taken);
    const faults = branchesOf(given, this.roots.given).flatMap((branch) => {
      const values = "const" in branch ? [branch.const] : branch.enum;
      const cases = Array.isArray(values) ? values.map((value) => ({ ...branch, const: value })) : [branch];
      return cases.flatMap((one) => this.faultsOfNearest(one, options, at));
    });
    this.open.delete(pair);
    return [...new Set(faults)];
  }

  private faultsOfNearest(given: JsonSchema, options: JsonSchema[], at: string): string[] {
    const isOfKind = (option: JsonSchema): boolean => {
      if ("const" in given)
        return !violation({ $defs: this.roots.taken.$defs, ...option }, given.const, "INPUT_INVALID", "");
      const isOfType =
        !option.type || option.type === given.type || (option.type === "number" && given.type === "integer");
      return isOfType && !("const" in option) && !option.enum;
    };
    const [nearest] = options
      .filter(isOfKind)
      .map((option) => this.faultsAgainst(given, option, at))
      .sort((first, second) => first.length - second.length);
    const kind = "const" in given ? JSON.stringify(given.const) : `any ${given.type ?? "value"}`;
    return nearest ?? [`${at} ${this.side === "input" ? "no longer takes" : "may now be"} ${kind}`];
  }

  private faultsAgainst(given: JsonSchema, taken: JsonSchema, at: string): string[] {
    const isInput = this.side === "input";
    const [before, after] = isInput ? [given, taken] : [taken, given];
    const tags = isInput ? ["writes", "knowledge"].filter((tag) => after[tag]) : ["data"];
    const retagged = tags.filter((tag) => before[tag] !== after[tag]).map((tag) => `${at} has another ${tag} tag`);
    if ("const" in given) return retagged;
    const limits = unmetLimits(given, taken).map((limit) => `${at} has a ${isInput ? "tighter" : "looser"} ${limit}`);
    const fields = Object.keys(propertiesOf(before)).flatMap((name) =>
      own(propertiesOf(after), name) === undefined
        ? `${at}.${name} is gone`
        : this.faults(propertiesOf(given)[name], propertiesOf(taken)[name], `${at}.${name}`),
    );
    const demanded = requiredOf(taken)
      .filter((name) => !requiredOf(given).includes(name) && own(propertiesOf(after), name) !== undefined)
      .map((name) => `${at}.${name} ${isInput ? "is now required" : "may now be absent"}`);
    return [...retagged, ...limits, ...fields, ...demanded, ...this.faultsOfMembers(given, taken, at)];
  }

  private faultsOfMembers(given: JsonSchema, taken: JsonSchema, at: string): string[] {
    const member = (schema: JsonSchema, position: number): unknown =>
      schemasIn(schema.prefixItems)[position] ?? schema.items;
    const fixed = Math.max(schemasIn(given.prefixItems).length, schemasIn(taken.prefixItems).length);
    const items = Array.from({ length: given.type === "array" ? fixed + 1 : 0 }, (_, position) =>
      this.faults(member(given, position), member(taken, position), `${at}[${position < fixed ? position : ""}]`),
    );
    // Output may gain fields. Input that took unknown fields must go on taking them.
    const hasRest = this.side === "input" ? given.type === "object" : isRecord(taken.additionalProperties);
    const rest = hasRest ? this.faults(given.additionalProperties, taken.additionalProperties, `${at}.*`) : [];
    return [...items.flat(), ...rest];
  }
}

function newNeeds(before: ContractTerms, after: ContractTerms): string[] {
  return (["read", "write"] as const).flatMap((mode) => {
    const anyPath = after.knowledge[mode]?.length === 0 && !before.knowledge[mode] ? ["knowledge"] : [];
    const paths = (after.knowledge[mode] ?? []).filter((path) => !isWithinAny(path, before.knowledge[mode] ?? []));
    const fields = (after.data[mode] ?? []).filter((field) => !coversField(before.data[mode] ?? [], field));
    return [...anyPath, ...paths, ...fields].map((need) => `it now needs to ${mode} ${need}`);
  });
}

/** Why a caller written for one contract could fail against the next. Empty when it cannot. */
export function breaksBetween(before: ContractTerms, after: ContractTerms): string[] {
  const compare = (side: Side, given: JsonSchema, taken: JsonSchema): string[] =>
    new Comparison(side, { given, taken }).faults(given, taken, side);
  const isRiskier = Effect.options.indexOf(after.effect) > Effect.options.indexOf(before.effect);
  return [
    ...(isRiskier ? [`its effect is now ${after.effect}`] : []),
    ...newNeeds(before, after),
    ...compare("input", before.input, after.input),
    ...compare("output", after.output, before.output),
  ];
}
