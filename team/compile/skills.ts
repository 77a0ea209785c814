import semver from "semver";
import { z } from "zod";
import { Effect, ModelUse, Reference, type SkillContract, skillId } from "../../contracts/skills/contract.js";
import type { Access } from "../../contracts/skills/scope.js";
import type { SkillSpec } from "../../contracts/team/manifest.js";
import { DataField } from "../../contracts/team/role.js";
import { SignalName } from "../../contracts/team/waits.js";
import { KnowledgePath } from "../../contracts/values/paths.js";
import { Duration } from "../../contracts/values/primitives.js";
import { AnyFunction, jsonSchemaOf, parseAt, ZodSchema } from "../source/parse.js";
import type { Problems } from "../source/problems.js";

function needs(entry: z.ZodType<string>): z.ZodType<Partial<Access>> {
  return z.strictObject({ read: z.array(entry).optional(), write: z.array(entry).optional() }).default({});
}

const SkillDefinition = z.strictObject({
  name: z.string().regex(/^[a-z][\w-]*(\.[\w-]+)*$/i, 'use a name such as "orders.history"'),
  version: z.string().refine((version) => semver.valid(version) === version, 'use a version such as "1.0.0"'),
  description: z.string(),
  effect: Effect,
  input: ZodSchema,
  output: ZodSchema,
  timeout: Duration.refine((millis) => millis <= 24 * 3_600_000, "use at most 24h").prefault("5s"),
  cache: Duration.optional(),
  fallback: Reference.optional(),
  minConfidence: z.number().min(0).max(1).optional(),
  signals: z.record(SignalName, ZodSchema).optional(),
  model: ModelUse.optional(),
  knowledge: needs(KnowledgePath),
  data: needs(DataField),
  run: AnyFunction.optional(),
});

export function compileSkills(skills: readonly SkillContract[], problems: Problems): Record<string, SkillSpec> {
  const compiled: Record<string, SkillSpec> = {};
  for (const skill of skills) {
    const id = skillId(skill ?? {});
    const ofSkill = problems.at("skills", id);
    const parsed = parseAt(SkillDefinition, skill, ofSkill);
    if (!parsed) continue;
    if (compiled[id]) ofSkill.error("NAME_TAKEN", "is defined twice");
    const { timeout, cache, input, output, signals, run: _run, ...terms } = parsed;
    const payloads = Object.entries(signals ?? {}).map(([name, schema]) => [
      name,
      jsonSchemaOf(schema, "input", ofSkill.at("signals", name)),
    ]);
    compiled[id] = {
      id,
      ...terms,
      timeoutMs: timeout,
      cacheMs: cache,
      input: jsonSchemaOf(input, "input", ofSkill.at("input")),
      output: jsonSchemaOf(output, "output", ofSkill.at("output")),
      signals: signals && Object.fromEntries(payloads),
    };
  }
  return compiled;
}
