import { z } from "zod";
import type { SkillContract } from "../team/skill.js";
import { KnowledgePath } from "../values/paths.js";
import { Placeholder } from "./curation-settings.js";
import { Answer } from "./knowledge.js";

export const documentReading = {
  name: "document.reading",
  version: "1.0.0",
  description: "Says how files are read now, so that one which would read the same need not be read again",
  effect: "none",
  timeout: "30s",
  input: z.strictObject({}),
  output: z.object({ parsers: z.array(z.string()), settings: z.string() }),
} satisfies SkillContract;

export const knowledgeVerify = {
  name: "knowledge.verify",
  version: "1.0.0",
  description: "Compares the index with the catalog, and clears away chunks of replaced documents",
  effect: "idempotent",
  timeout: "30m",
  knowledge: { write: [] },
  input: z.strictObject({
    folder: KnowledgePath.default("/"),
    /** `count` counts chunks and vectors. `text` also reads them. `thorough` also trusts no earlier clearing. */
    depth: z.enum(["count", "text", "thorough"]).default("text"),
  }),
  output: z.object({
    damaged: z.array(z.string()),
    /** Indexed with another model, or by another release's rules. */
    outdated: z.array(z.string()),
  }),
} satisfies SkillContract;
export type Verification = z.output<typeof knowledgeVerify.output>;

export const answerPlaceholders = {
  name: "answer.placeholders",
  version: "1.0.0",
  description: "Cuts an answer at each placeholder that stands for the person asking",
  effect: "none",
  timeout: "30s",
  input: z.strictObject({ answer: Answer, folders: z.record(Placeholder, z.array(KnowledgePath)) }),
  output: z.object({ parts: z.array(z.object({ text: z.string(), isAsker: z.boolean() })) }),
} satisfies SkillContract;
