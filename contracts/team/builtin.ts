import { z } from "zod";
import { Reading } from "../knowledge/catalog.js";
import { ParsedDocument } from "../knowledge/document.js";
import { BlobRef } from "../values/primitives.js";
import { MODEL_ROLE } from "./agent.js";
import type { SkillContract } from "./skill.js";

/** The roles that serve the knowledge base and the language models. A team cannot redefine them. */
const BUILTIN_ROLES = ["parser", "indexer", "librarian", "composer", "answer-validator", MODEL_ROLE] as const;
export type BuiltinRole = (typeof BUILTIN_ROLES)[number];

export function isBuiltinRole(role: string): role is BuiltinRole {
  return BUILTIN_ROLES.some((builtin) => builtin === role);
}

const INDEX_ACCESS: Partial<Record<BuiltinRole, "read" | "write">> = { indexer: "write", librarian: "read" };

/** What a role may do with the catalog and the search index themselves. Every other role calls skills. */
export function indexAccessOf(role: string): "read" | "write" | undefined {
  return isBuiltinRole(role) ? INDEX_ACCESS[role] : undefined;
}

export const documentParse = {
  name: "document.parse",
  version: "1.0.0",
  description: "Reads a file into masked text and chunks",
  effect: "none",
  timeout: "1h",
  input: z.strictObject({ name: z.string().min(1).max(1024), file: BlobRef }),
  output: ParsedDocument.pick({ title: true, validity: true, warnings: true }).extend({
    /** The JSON of the whole `ParsedDocument`. */
    parsed: BlobRef,
    chunks: z.number().int(),
    reading: Reading,
  }),
} satisfies SkillContract;
