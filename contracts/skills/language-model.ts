import { z } from "zod";
import { Duration, JsonSchema, Name } from "../values/primitives.js";
import type { SkillContract } from "./contract.js";

/** The built-in role that holds the API keys and talks to the endpoints. */
export const MODEL_ROLE = "language-model";
export const DEFAULT_MODEL = "default";

export const ModelSettings = z.strictObject({
  /** The base URL of an OpenAI-compatible API, such as "http://localhost:11434/v1". */
  endpoint: z
    .url({ protocol: /^https?$/ })
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), "keep secrets out of the address, and use apiKeyEnv"),
  model: z.string().min(1),
  /** The environment variable that holds the key. */
  apiKeyEnv: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, "name the environment variable that holds the key, not the key itself")
    .optional(),
  temperature: z.number().min(0).max(2).optional(),
  /** For one reply. */
  outputTokensMax: z.number().int().positive().default(2048),
  /** False for an endpoint that has a JSON mode but takes no schema. */
  structuredOutputs: z.boolean().default(true),
  timeout: Duration.prefault("2m"),
});
export type ModelSettings = z.infer<typeof ModelSettings>;

export const Models = z.record(Name, ModelSettings).default({});
export type Models = z.infer<typeof Models>;

export const Budget = z.strictObject({
  /** Replies of the model, repairs included. */
  steps: z.number().int().min(1).max(100).default(8),
  /** Read and written, over all steps. */
  tokens: z.number().int().positive().default(50_000),
  toolCalls: z.number().int().min(0).max(1000).default(32),
  repairs: z.number().int().min(0).max(10).default(2),
});
export type Budget = z.infer<typeof Budget>;

export const ToolCall = z.object({ id: z.string(), name: z.string(), input: z.unknown() });
export type ToolCall = z.infer<typeof ToolCall>;

export const Message = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), text: z.string() }),
  z.object({ role: z.literal("assistant"), text: z.string(), calls: z.array(ToolCall) }),
  z.object({ role: z.literal("tool"), id: z.string(), name: z.string(), text: z.string() }),
]);
export type Message = z.infer<typeof Message>;

export const ModelRequest = z.strictObject({
  system: z.string(),
  messages: z.array(Message).min(1),
  tools: z.array(z.object({ name: z.string(), description: z.string(), input: JsonSchema })).default([]),
  /** Asks for JSON of this shape. */
  schema: JsonSchema.optional(),
  outputTokensMax: z.number().int().positive().optional(),
  stream: z.boolean().default(false),
});
export type ModelRequest = z.infer<typeof ModelRequest>;

export const ModelReply = z.object({
  model: z.string(),
  text: z.string(),
  calls: z.array(ToolCall),
  finish: z.enum(["stop", "length", "refused"]),
  /** `estimated` when the endpoint did not count. */
  usage: z.object({ inputTokens: z.number(), outputTokens: z.number(), estimated: z.boolean() }),
});
export type ModelReply = z.infer<typeof ModelReply>;

const TURN = { version: "1.0.0", input: ModelRequest, output: ModelReply } as const;

/** Takes a model's calls while its breaker is open, so that they fail at once instead of waiting. */
export const modelUnavailable = {
  ...TURN,
  name: "language-model.unavailable",
  description: "Refuses at once, in place of a model that keeps failing",
  effect: "none",
} satisfies SkillContract;

export function modelSkillName(model: string): string {
  return `${MODEL_ROLE}.ask.${model}`;
}

export function isModelSkill(target: string): boolean {
  return target.startsWith(`${MODEL_ROLE}.`);
}

/** One reply of a model is one call of this skill, so it is recorded like any other answer. */
export function modelTurn(
  name: string,
  settings: ModelSettings,
): SkillContract<typeof ModelRequest, typeof ModelReply> {
  return {
    ...TURN,
    name: modelSkillName(name),
    description: `One reply of ${settings.model}`,
    effect: "none",
    timeout: settings.timeout,
    fallback: `${modelUnavailable.name}@1`,
  };
}

/** Errs on the high side: a token for three Latin characters, or for one of any other script. */
export function estimateTokens(value: unknown): number {
  const text = JSON.stringify(value);
  const others = text.replace(/[ -~]+/g, "").length;
  return Math.ceil((text.length - others) / 3) + others;
}
