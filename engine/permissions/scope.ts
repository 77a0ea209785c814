import type { StepAnswer } from "../../contracts/events/run-events.js";
import type { RoleLimits, Scope } from "../../contracts/skills/scope.js";
import { shared } from "../../contracts/skills/scope.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import type { Role } from "../../contracts/team/role.js";
import { isWithin } from "../../contracts/values/paths.js";
import type { JsonSchema } from "../../contracts/values/primitives.js";
import { memoize } from "../memo.js";
import { roleOf } from "../registry.js";
import { filterTagged, isTagged } from "../tags.js";

/** "orders", "orders.*" and "*" each cover "orders.status". */
function isFieldWithin(field: string, grant: string): boolean {
  const table = grant.replace(/\.\*$/, "");
  return grant === "*" || field === table || field.startsWith(`${table}.`);
}

export function coversField(grants: readonly string[], field: string): boolean {
  return grants.some((grant) => isFieldWithin(field, grant));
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

/** What a chain of roles may do, and the same for each chain that goes on from it. */
interface ChainTerms {
  scope: Scope;
  limits: RoleLimits;
  longer: Map<string, ChainTerms>;
}

/** Agents that call each other can make no end of chains. */
const CHAINS_MAX = 5000;

const chainsOf = memoize((_: Manifest): { empty: ChainTerms; count: number } => ({
  empty: { scope: EVERYTHING, limits: {}, longer: new Map() },
  count: 0,
}));

function extended({ scope, limits }: ChainTerms, role: Role | undefined): ChainTerms {
  const pdfPages = Math.min(limits.pdfPages ?? Infinity, role?.limits.pdfPages ?? Infinity);
  return {
    scope: intersect(scope, role ?? NOTHING),
    limits: pdfPages === Infinity ? limits : { pdfPages },
    longer: new Map(),
  };
}

function termsOf(manifest: Manifest, chain: readonly string[]): ChainTerms {
  const chains = chainsOf(manifest);
  let terms = chains.empty;
  for (const role of chain) {
    let next = terms.longer.get(role);
    if (!next) {
      next = extended(terms, roleOf(manifest, role));
      terms.longer.set(role, next);
      if (++chains.count % CHAINS_MAX === 0) chains.empty.longer.clear();
    }
    terms = next;
  }
  return terms;
}

/** An empty chain may do nothing. */
export function scopeOf(manifest: Manifest, chain: readonly string[]): Scope {
  return chain.length > 0 ? termsOf(manifest, chain).scope : NOTHING;
}

export function limitsOf(manifest: Manifest, chain: readonly string[]): RoleLimits {
  return termsOf(manifest, chain).limits;
}

/** Removes the fields that `readable` does not cover, and adds their names to those already withheld. */
export function withhold<T extends StepAnswer>(answer: T, schema: JsonSchema, readable: readonly string[]): T {
  if (!answer.withheld && !isTagged(schema, "data")) return answer;
  const withheld = new Set(answer.withheld);
  const output = filterTagged(schema, answer.output, "data", (field) => {
    if (!coversField(readable, field)) withheld.add(field);
    return coversField(readable, field);
  });
  return withheld.size === 0 ? answer : { ...answer, output, withheld: [...withheld].sort() };
}
