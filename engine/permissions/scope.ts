import type { StepAnswer } from "../../contracts/events/run-events.js";
import type { RoleLimits, Scope } from "../../contracts/skills/scope.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import { isWithin } from "../../contracts/values/paths.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import { memoize } from "../memo.js";
import { roleOf } from "../registry.js";
import { filterTagged } from "../tags.js";

/** "orders", "orders.*" and "*" each cover "orders.status". */
function isFieldWithin(field: string, grant: string): boolean {
  const table = grant.replace(/\.\*$/, "");
  return grant === "*" || field === table || field.startsWith(`${table}.`);
}

export function coversField(grants: readonly string[], field: string): boolean {
  return grants.some((grant) => isFieldWithin(field, grant));
}

function shared(first: string[], second: string[], within: (inner: string, outer: string) => boolean): string[] {
  const inside = (inner: string[], outer: string[]): string[] =>
    inner.filter((entry) => outer.some((grant) => within(entry, grant)));
  return [...new Set([...inside(first, second), ...inside(second, first)])].sort();
}

const NOTHING: Scope = { knowledge: { read: [], write: [] }, data: { read: [], write: [] } };

function intersect(first: Scope, second: Scope): Scope {
  return {
    knowledge: {
      read: shared(first.knowledge.read, second.knowledge.read, isWithin),
      write: shared(first.knowledge.write, second.knowledge.write, isWithin),
    },
    data: {
      read: shared(first.data.read, second.data.read, isFieldWithin),
      write: shared(first.data.write, second.data.write, isFieldWithin),
    },
  };
}

const EVERYTHING: Scope = { knowledge: { read: ["/"], write: ["/"] }, data: { read: ["*"], write: ["*"] } };

const scopeOfRoles = memoize(
  (manifest: Manifest, roles): Scope =>
    roles.split(" ").reduce((scope, role) => intersect(scope, roleOf(manifest, role) ?? NOTHING), EVERYTHING),
);

export function scopeOf(manifest: Manifest, chain: readonly string[]): Scope {
  return scopeOfRoles(manifest, chain.join(" "));
}

export function limitsOf(manifest: Manifest, chain: readonly string[]): RoleLimits {
  const pages = chain.flatMap((role) => roleOf(manifest, role)?.limits.pdfPages ?? []);
  return pages.length > 0 ? { pdfPages: Math.min(...pages) } : {};
}

/** Removes the fields that `readable` does not cover, and adds their names to those already withheld. */
export function withhold<T extends StepAnswer>(answer: T, schema: JsonSchema, readable: readonly string[]): T {
  const withheld = new Set(answer.withheld);
  const output = filterTagged(schema, answer.output, "data", (field) => {
    if (!coversField(readable, field)) withheld.add(field);
    return coversField(readable, field);
  });
  return withheld.size === 0 ? answer : { ...answer, output, withheld: [...withheld].sort() };
}
