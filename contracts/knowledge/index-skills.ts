import { z } from "zod";
import type { SkillContract } from "../skills/contract.js";
import { KnowledgePath } from "../values/paths.js";
import { BlobRef, Day } from "../values/primitives.js";
import { DateField, DocumentState, LinkCorrection, Reading, Synced, Trust } from "./catalog.js";
import { Warning } from "./document.js";
import { PinnedTerms } from "./pinned-answer.js";
import { Dates } from "./records.js";

const WritablePath = KnowledgePath.meta({ knowledge: "write" });

export const knowledgeIndex = {
  name: "knowledge.index",
  version: "1.0.0",
  description: "Makes a parsed document searchable, in place of any earlier version",
  effect: "idempotent",
  timeout: "2h",
  input: z.strictObject({
    path: WritablePath,
    original: BlobRef,
    /** The JSON of a `ParsedDocument`. */
    parsed: BlobRef,
    trust: Trust,
    /** Writes the chunks again even when nothing changed. The same file keeps its trust and state. */
    rebuild: z.boolean().default(false),
    /** The SHA-256 of the file that the path must still hold, so that a repair never undoes a newer ingestion. */
    replaces: BlobRef.shape.$blob.optional(),
    /** The stored text that `parsed` replaces, from which old citations are followed when the index lacks its chunks. */
    parsedBefore: BlobRef.optional(),
    reading: Reading.optional(),
    /** As `answers.pin` gives it. */
    pinnedAnswer: PinnedTerms.optional(),
    source: z.string().max(4096).optional(),
    synced: Synced.optional(),
  }),
  output: z.object({
    path: z.string(),
    status: z.enum(["added", "updated", "unchanged", "awaiting_confirmation"]),
    version: z.string(),
    chunks: z.number().int(),
    warnings: z.array(Warning),
  }),
} satisfies SkillContract;

/** A node's id, a number such as "第五条" or "Section 3.2", a heading, or words that only one clause has. */
const Clause = z.string().trim().min(1).max(500);

export const LinkRequest = z.strictObject({
  /** "as_read" drops the corrections that fit the other fields given. */
  action: z.enum([...LinkCorrection.shape.action.options, "as_read"]),
  /** Of the document at `path`. */
  clause: Clause.optional(),
  /** The document that makes the change. */
  notice: KnowledgePath.optional(),
  noticeClause: Clause.optional(),
  /** Without it, the change starts with its notice. */
  from: Day.optional(),
  /** With "as_read": one correction, as `documents.keeping` lists it. */
  id: z.string().max(100).optional(),
});
export type LinkRequest = z.infer<typeof LinkRequest>;

export const knowledgeUpdate = {
  name: "knowledge.update",
  version: "1.0.0",
  description:
    "Confirms, deprecates, restores or quarantines a document, or corrects its dates, region, title or links",
  effect: "idempotent",
  // A new title has every chunk embedded again.
  timeout: "2h",
  input: z.strictObject({
    path: WritablePath,
    action: z.enum(["confirm", "deprecate", "restore", "quarantine", "correct"]),
    /** Refuses the change if the document is no longer this version. */
    version: z.string().optional(),
    /** With `confirm`. */
    trust: Trust.optional(),
    /** With `correct`: a day, null for "it has none", or "as_read" to drop an earlier correction. */
    dates: z.partialRecord(DateField, z.union([Day, z.null(), z.literal("as_read")])).optional(),
    /** With `correct`: a place's name or code, null for "it has none", or "as_read". */
    region: z.string().trim().min(1).max(100).nullable().optional(),
    /** With `correct`: a title, or "as_read". */
    title: z.string().trim().min(1).max(160).optional(),
    /** With `correct`: what other documents do to this one's clauses. */
    links: z.array(LinkRequest).min(1).max(100).optional(),
    reason: z.string().max(2000).optional(),
  }),
  output: z.object({
    path: z.string(),
    version: z.string(),
    state: DocumentState,
    trust: Trust,
    dates: Dates,
    title: z.string().optional(),
    region: z.string().nullable().optional(),
    /** How many of its links are corrected. */
    links: z.number().int().optional(),
  }),
} satisfies SkillContract;

export const knowledgeDelete = {
  name: "knowledge.delete",
  version: "1.0.0",
  description: "Removes a document's chunks, and keeps its history for audit",
  effect: "idempotent",
  timeout: "5m",
  input: z.strictObject({ path: WritablePath }),
  output: z.object({ path: z.string(), status: z.enum(["deleted", "absent"]) }),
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
