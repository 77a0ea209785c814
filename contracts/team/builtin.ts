import { z } from "zod";
import { type Catalog, Reading } from "../knowledge/catalog.js";
import { ParsedDocument } from "../knowledge/document.js";
import type { SkillContract } from "../skills/contract.js";
import { DEFAULT_MODEL, MODEL_ROLE } from "../skills/language-model.js";
import { BlobRef } from "../values/primitives.js";
import type { SkillContext } from "./skill.js";

/** What sets a built-in role's workers apart from any other's. */
interface RoleTraits {
  /** What it may do with the catalog and the search index themselves. Every other role calls skills. */
  index?: "read" | "write";
  /** It may load an encoder, which takes much memory. */
  encodes?: boolean;
  /** It works only while documents are read and indexed. */
  ingests?: boolean;
  /** It may load the encoder that finds names. */
  masks?: boolean;
  /** The language model that it uses, if the team has it. */
  model?: string;
}

export type BuiltinRole = "parser" | "indexer" | "librarian" | "composer" | "answer-validator" | typeof MODEL_ROLE;

/** The roles that serve the knowledge base and the language models. A team cannot redefine them. */
const BUILTIN_ROLES: Record<BuiltinRole, RoleTraits> = {
  parser: { encodes: true, ingests: true, masks: true },
  indexer: { encodes: true, ingests: true, index: "write" },
  librarian: { encodes: true, index: "read" },
  composer: { model: DEFAULT_MODEL },
  "answer-validator": {},
  [MODEL_ROLE]: {},
};

export function isBuiltinRole(role: string): role is BuiltinRole {
  return Object.hasOwn(BUILTIN_ROLES, role);
}

export function traitsOf(role: string): RoleTraits {
  return isBuiltinRole(role) ? BUILTIN_ROLES[role] : {};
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

export const documentReading = {
  name: "document.reading",
  version: "1.0.0",
  description: "Says how files are read now, so that one which would read the same need not be read again",
  effect: "none",
  timeout: "30s",
  input: z.strictObject({}),
  output: z.object({ parsers: z.array(z.string()), settings: z.string() }),
} satisfies SkillContract;

export type BuiltinContext<Deps = unknown> = SkillContext<Deps> & { catalog: Catalog };
