import { z } from "zod";
import { Day } from "../values/primitives.js";
import { DateField, DocumentState, Trust } from "./catalog.js";
import { Chunk, ParsedDocument, Validity } from "./document.js";
import { ChunkChange } from "./links.js";

/** Where a document stands on a given day. A repealed one is expired, and labelled "repealed" too. */
export const Standing = z.enum(["current", "stale", "undated", "expired", "not_yet_effective", "draft"]);
export type Standing = z.infer<typeof Standing>;

export function isInForce(standing: Standing): boolean {
  return standing === "current" || standing === "stale" || standing === "undated";
}

export const SearchMode = z.enum(["hybrid", "keywords"]);
export type SearchMode = z.infer<typeof SearchMode>;

/** With corrections and repeals applied. */
export const Dates = z.record(DateField, Day.nullable());
export type Dates = z.infer<typeof Dates>;

export const DocumentFacts = z.object({
  /** The knowledge path. */
  source: z.string(),
  title: z.string(),
  /** Where a synced document is opened at its source. */
  address: z.string().optional(),
  version: z.string(),
  trust: Trust,
  region: z.string().nullable(),
  standing: Standing,
  /** What a reader should know: the standing unless current or undated, "repealed", "amended", "trial", "corrected", a low trust. */
  labels: z.array(z.string()),
  dates: Dates,
  /** The path of the document that repeals this one, when the caller may read it. */
  repealedBy: z.string().nullable(),
});
export type DocumentFacts = z.infer<typeof DocumentFacts>;

export const DocumentRecord = DocumentFacts.extend({
  state: DocumentState,
  /** With corrections and repeals applied, and their evidence. */
  validity: Validity,
  origin: ParsedDocument.shape.origin,
  requiredRoles: z.array(z.string()),
  chunks: z.number().int(),
  /** "keywords" when it has no vectors from the model in use. */
  mode: SearchMode,
});
export type DocumentRecord = z.infer<typeof DocumentRecord>;

export const SourcedChunk = z.object({
  chunkId: z.string(),
  ...Chunk.shape,
  ...DocumentFacts.shape,
  // The tag makes the gateway check the roles that the document requires.
  source: z.string().meta({ knowledge: "read" }),
  /** What other documents have changed in it, when they have. */
  changes: z.array(ChunkChange).optional(),
});
export type SourcedChunk = z.infer<typeof SourcedChunk>;
