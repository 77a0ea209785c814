import { z } from "zod";
import type { SkillContract } from "../skills/contract.js";

export const MATCHED_QUESTIONS_MAX = 100;

export const knowledgeMatch = {
  name: "knowledge.match",
  version: "1.0.0",
  description: "Says which pinned answer each question gets today",
  effect: "none",
  timeout: "2m",
  input: z.strictObject({
    questions: z.array(z.string().max(4000)).max(MATCHED_QUESTIONS_MAX),
    /** Folders that narrow the caller's scope. */
    within: z.array(z.string()).optional(),
    /** The runs that the questions were taken from. Erasing any of them erases this run too. */
    of: z.array(z.string().max(64)).max(MATCHED_QUESTIONS_MAX).optional(),
  }),
  output: z.object({ paths: z.array(z.string().nullable()) }),
} satisfies SkillContract;
