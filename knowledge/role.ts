import type { z } from "zod";
import type { BuiltinContext } from "../contracts/knowledge/catalog.js";
import type { KnowledgeRuntime, KnowledgeSettings } from "../contracts/knowledge/settings.js";
import type { Skill, SkillContract, SkillLog } from "../contracts/team/skill.js";
import type { Models } from "./models/types.js";

export interface RoleOptions {
  settings: KnowledgeSettings;
  runtime: KnowledgeRuntime;
  log: SkillLog;
}

export interface StartedRole {
  skills: Skill[];
  status(): Record<string, unknown>;
  close(): Promise<void>;
}

/** Joins a built-in contract to its code, which the worker loop calls with the catalog in its context. */
export function serve<Input extends z.ZodType, Output extends z.ZodType>(
  contract: SkillContract<Input, Output>,
  run: (input: z.output<Input>, ctx: BuiltinContext) => Promise<z.input<Output>> | z.input<Output>,
): Skill {
  return { ...contract, run: (input, ctx) => run(input as z.output<Input>, ctx as BuiltinContext<never>) };
}

export function searchStatus(
  { embedder, reranker, reason }: Models,
  { qdrantUrl }: KnowledgeRuntime,
): Record<string, unknown> {
  return {
    search: embedder ? "hybrid" : "keywords",
    reason: reason ?? null,
    model: embedder?.id ?? null,
    reranker: reranker !== undefined,
    store: qdrantUrl ? "qdrant" : "embedded",
  };
}
