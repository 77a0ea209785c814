import { z } from "zod";
import type { SkillContract } from "../skills/contract.js";

export const EMBEDDED_TEXTS_MAX = 600;

export const knowledgeEmbed = {
  name: "knowledge.embed",
  version: "1.0.0",
  description: "Gives the embedding model's vector for each text, as for a query",
  effect: "none",
  timeout: "2m",
  input: z.strictObject({
    texts: z.array(z.string().max(4000)).max(EMBEDDED_TEXTS_MAX),
    /** The runs that the texts were taken from. Erasing any of them erases this run too. */
    of: z.array(z.string().max(64)).max(EMBEDDED_TEXTS_MAX).optional(),
  }),
  output: z.object({
    /** Only one model's vectors can be compared. */
    model: z.string(),
    /** Each a direction, in signed bytes, as base64. */
    vectors: z.array(z.string()),
  }),
} satisfies SkillContract;

/** A byte for each dimension, since every vector stays on the record. */
export function packed(vector: Float32Array): string {
  const largest = Math.max(...vector.map(Math.abs)) || 1;
  return Buffer.from(Int8Array.from(vector, (value) => Math.round((value / largest) * 127)).buffer).toString("base64");
}

export function unpacked(vector: string): Int8Array {
  return Int8Array.from(Buffer.from(vector, "base64"));
}
