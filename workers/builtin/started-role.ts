import type { z } from "zod";
import type { IngestSettings } from "../../contracts/knowledge/document.js";
import type { KnowledgeRuntime, KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import type { SkillContract } from "../../contracts/skills/contract.js";
import type { Models } from "../../contracts/skills/language-model.js";
import type { BuiltinContext } from "../../contracts/team/builtin.js";
import type { Skill, SkillLog } from "../../contracts/team/skill.js";
import type { Encoders } from "../../knowledge/encoders/types.js";
import type { GuardedStore } from "../../knowledge/stores/guarded.js";
import type { StoreChoice } from "../../knowledge/stores/open.js";
import type { TeamCode } from "../../team/source/sources.js";
import type { TaskRunnerOptions } from "../tasks/task-runner.js";

export interface RoleOptions {
  settings: KnowledgeSettings;
  ingest: IngestSettings;
  code: TeamCode;
  models: Models;
  secrets: Record<string, string>;
  /** The team's own, for the roles that use the index. */
  ownStore?: StoreChoice;
  runtime: KnowledgeRuntime;
  log: SkillLog;
}

export interface StartedRole {
  skills: Skill[];
  /** What its `setup` returned. */
  deps?: unknown;
  extendContext?: TaskRunnerOptions["extendContext"];
  status?(): Record<string, unknown>;
  close?(): Promise<unknown>;
}

/** Joins a built-in contract to its code, which finds the catalog in its context if its role keeps one. */
export function withCode<Input extends z.ZodType, Output extends z.ZodType>(
  contract: SkillContract<Input, Output>,
  run: (input: z.output<Input>, ctx: BuiltinContext) => Promise<z.input<Output>> | z.input<Output>,
): Skill {
  return { ...contract, run: (input, ctx) => run(input as z.output<Input>, ctx as BuiltinContext<never>) };
}

export function encoderStatus({ embedder, reranker, reason }: Encoders, store: GuardedStore): Record<string, unknown> {
  return {
    search: embedder ? "hybrid" : "keywords",
    reason: reason ?? null,
    model: embedder?.id ?? null,
    reranker: reranker !== undefined,
    store: store.name,
  };
}
