import type { z } from "zod";
import { type BureauError, codedError, type Failure, parseOrRefuse } from "../../contracts/errors/errors.js";
import { type AgentContext, Budget, DEFAULT_MODEL } from "../../contracts/team/agent.js";
import { defineSkill, type Skill, type SkillContext, type SkillContract } from "../../contracts/team/skill.js";

type Awaitable<T> = T | Promise<T>;

export interface Agent<Input extends z.ZodType, Output extends z.ZodType, Reply extends z.ZodType, Deps>
  extends Omit<SkillContract<Input, Output>, "effect" | "model"> {
  /** `idempotent` unless stated. An agent acts only through its tools, so it is never `once`. */
  effect?: "none" | "idempotent";
  /** A key of the team's `models`. "default" unless stated. */
  model?: string;
  instructions: string;
  /** The model's task. Without it, the input as JSON. The same input must give the same text. */
  prompt?(input: z.output<Input>, ctx: SkillContext<Deps>): Awaitable<string>;
  /** What the model writes, when that is not the whole output. `z.string()` asks for plain text. */
  reply?: Reply;
  /** Faults of a well-formed reply, in words that let the model mend them. */
  check?(reply: z.output<Reply>, input: z.output<Input>, ctx: SkillContext<Deps>): Awaitable<string[]>;
  /** Makes the output from the reply. */
  finish?(reply: z.output<Reply>, input: z.output<Input>, ctx: SkillContext<Deps>): Awaitable<z.input<Output>>;
  /** Does the job when the team has no such model, or, with `failure`, when the model could not do it. */
  otherwise?(input: z.output<Input>, ctx: SkillContext<Deps>, failure?: Failure): Awaitable<z.input<Output>>;
  budget?: z.input<typeof Budget>;
}

/** Makes a skill that a language model performs, with its role's `calls` as its tools. */
export function defineAgent<
  Input extends z.ZodType,
  Output extends z.ZodType,
  Reply extends z.ZodType = Output,
  Deps = unknown,
  Name extends string = string,
>(agent: Agent<Input, Output, Reply, Deps> & { name: Name }): Skill<Input, Output, Deps> & { name: Name } {
  const { model = DEFAULT_MODEL, instructions, prompt, reply, check, finish, otherwise, budget, ...contract } = agent;
  const limits = parseOrRefuse(Budget, budget ?? {}, "DEFINITION_INVALID", `The budget of ${agent.name}`);
  const refusal = (fault: string): BureauError => codedError("DEFINITION_INVALID", `Agent ${agent.name} ${fault}.`);
  if (!instructions?.trim()) throw refusal("needs instructions");
  if (reply && !finish) throw refusal("has a reply, so it needs a finish that makes the output from it");
  if (String(contract.effect) === "once") throw refusal("cannot be once. Make the tool that acts a once skill");
  return defineSkill({
    effect: "idempotent",
    timeout: "30s",
    ...contract,
    model: { name: model, optional: otherwise !== undefined },
    // Loaded late, because every team's config imports this file, in every process.
    run: async (input, ctx: SkillContext<Deps>) =>
      (await import("./perform.js")).perform({ ...agent, model }, limits, input, ctx as AgentContext<Deps>),
  });
}
