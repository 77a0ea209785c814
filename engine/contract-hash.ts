import type { SkillSpec } from "../contracts/team/manifest.js";
import { hashOf, isRecord } from "../contracts/values/json.js";
import { memoize } from "./memo.js";

/** They accept and refuse nothing, and a default may be computed anew in each process. */
const REMARKS = new Set(["description", "title", "examples", "deprecated", "default"]);
/** Their keys are names, not keywords. */
const TABLES = new Set(["properties", "patternProperties", "$defs"]);
/** Their order is only that in which they were written. */
const SETS = new Set(["required", "enum", "type", "anyOf", "oneOf"]);

function withoutRemarks(schema: unknown, isTable = false): unknown {
  if (Array.isArray(schema)) return schema.map((each) => withoutRemarks(each));
  if (!isRecord(schema)) return schema;
  const kept = Object.entries(schema).filter(([key]) => isTable || !REMARKS.has(key));
  return Object.fromEntries(
    kept.map(([key, value]) => [
      key,
      !isTable && SETS.has(key) && Array.isArray(value)
        ? value.map((each) => hashOf(key === "enum" ? each : withoutRemarks(each))).sort()
        : withoutRemarks(value, !isTable && TABLES.has(key)),
    ]),
  );
}

/** Equal for a run and a worker when they agree on what a skill takes, gives and does. */
export const contractHashOf: (skill: SkillSpec) => string = memoize(({ effect, input, output }: SkillSpec) =>
  hashOf(effect, withoutRemarks(input), withoutRemarks(output)).slice(0, 16),
);
