import { type Masking, nameRulesOf, outlinesOf } from "../../contracts/knowledge/masking.js";
import { hashOf } from "../../contracts/values/json.js";
import type { TeamCode } from "../source/sources.js";
/** Undefined when the team has no rules, so that its manifest keeps its hash. */
export async function maskingOf({ configFile, definition }: TeamCode): Promise<Masking | undefined> {
  const { masking: rules = [] } = definition;
  if (rules.length === 0) return undefined;
  // A function's own text leaves out the lists and helpers that it uses.
  const coded = rules.filter(({ check, find }) => check ?? find);
  const sourceOf = configFile && coded.length > 0 && (await import("./skill-source.js")).sourceReader(configFile);
  const outlines = outlinesOf(rules.map((rule) => (sourceOf ? { ...rule, check: undefined, find: undefined } : rule)));
  return { revision: hashOf(outlines, sourceOf ? coded.map(sourceOf) : []).slice(0, 16), names: nameRulesOf(rules) };
}
