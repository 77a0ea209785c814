import { z } from "zod";
import { CatalogEntry, Corrections, LinkCorrection, Trust } from "../knowledge/catalog.js";
import { ParsedDocument } from "../knowledge/document.js";
import { FormatSpec } from "../knowledge/format.js";
import { knowledgeIndex } from "../knowledge/index-skills.js";
import { NameRule } from "../knowledge/masking.js";
import { RunView } from "../runtime/views.js";
import { CanonicalPath, KnowledgePath } from "../values/paths.js";
import { BlobRef, Day } from "../values/primitives.js";
import { Flag } from "../values/query.js";
import { ERASURE_ERRORS, Erasure, ErasurePage } from "./audit.js";
import { Bytes, type Declarations } from "./declaration.js";
import { ADMISSION_ERRORS } from "./runs.js";

const FILES_MAX = 10_000;

const OfDocument = z.strictObject({ path: CanonicalPath });
const OfFolder = z.strictObject({ folder: CanonicalPath.default("/") });
const Offered = OfDocument.extend({ sha256: BlobRef.shape.$blob });

/** All that tells of the notice is null when it is deleted, or the caller may not read it. */
export const ShownLink = LinkCorrection.pick({
  id: true,
  action: true,
  from: true,
  by: true,
  on: true,
  reason: true,
}).extend({
  clause: z.string().nullable(),
  notice: z.string().nullable(),
  noticeClause: z.string().nullable(),
});
export type ShownLink = z.infer<typeof ShownLink>;

/** What only those who may write a document see of it. */
export const Keeping = CatalogEntry.pick({ stateReason: true, parser: true, model: true }).extend({
  corrections: Corrections.omit({ links: true }),
  linkCorrections: z.array(ShownLink),
  ingestedFrom: z.string().nullable(),
  isPinned: z.boolean(),
  versions: z.array(z.object({ version: z.string(), bytes: z.number(), indexedOn: Day, replacedOn: Day.nullable() })),
});
export type Keeping = z.infer<typeof Keeping>;

export const ReindexReason = z.enum(["damaged", "parser", "settings", "model", "asked"]);
export type ReindexReason = z.infer<typeof ReindexReason>;

export const DOCUMENT_OPERATIONS = {
  "documents.original": {
    route: "GET /v1/documents/original",
    summary: "Downloads a document's unmasked file, or that of an earlier version. The read is recorded",
    needs: ["read-originals"],
    input: z.strictObject({ path: KnowledgePath, version: z.string().optional() }),
    output: Bytes,
    errors: ["DOCUMENT_NOT_FOUND", "ORIGINAL_DAMAGED"],
  },
  "documents.compare": {
    route: "POST /v1/documents/compare",
    summary: "Says which files need no ingesting, which the lock forbids, and which workflow takes the rest",
    repeatable: "always",
    input: OfFolder.extend({ trust: Trust, files: z.array(Offered).max(FILES_MAX) }),
    output: z.object({
      workflow: z.string(),
      unchanged: z.array(CatalogEntry.pick({ path: true, state: true, chunks: true, source: true })),
      pinned: z.array(z.string()),
    }),
    errors: ["KNOWLEDGE_NOT_FOUND", "WORKERS_UNAVAILABLE"],
  },
  "documents.adopt": {
    route: "POST /v1/documents/adopt",
    summary: "Notes that a document's file, unchanged, now comes from another place",
    repeatable: "always",
    input: Offered.extend({ source: z.string().min(1).max(4096) }),
    output: knowledgeIndex.output,
    errors: ["KNOWLEDGE_NOT_FOUND", "DOCUMENT_NOT_FOUND", "DOCUMENT_CHANGED", "WORKERS_UNAVAILABLE"],
  },
  "documents.formats": {
    route: "GET /v1/documents/formats",
    summary: "Lists the formats that are read, the team's own first, and the team's rules for masking a file's name",
    input: z.strictObject({}),
    output: z.object({ formats: z.array(FormatSpec), nameRules: z.array(NameRule) }),
  },
  "documents.sources": {
    route: "GET /v1/documents/sources",
    summary: "Says where each document that the caller may write was ingested from",
    input: OfFolder,
    output: z.object({ documents: z.array(z.object({ path: z.string(), source: z.string().nullable() })) }),
  },
  "documents.keeping": {
    route: "GET /v1/documents/keeping",
    summary: "Shows what only a document's keepers see: its source, corrections, pin and versions. Others get null",
    input: OfDocument,
    output: z.object({ keeping: Keeping.nullable() }),
    errors: ["DOCUMENT_NOT_FOUND"],
  },
  "documents.outdated": {
    route: "GET /v1/documents/outdated",
    summary: "Lists the documents that reindexing would change, or with `all` every one",
    input: OfFolder.extend({ all: Flag.default(false) }),
    output: z.object({ documents: z.array(z.object({ path: z.string(), reason: ReindexReason })), total: z.number() }),
    errors: ["KNOWLEDGE_NOT_FOUND", "WORKERS_UNAVAILABLE"],
  },
  "documents.reindex": {
    route: "POST /v1/documents/reindex",
    summary: "Starts a run that reads a document again from its stored original. It keeps its trust and state",
    repeatable: "always",
    input: OfDocument,
    output: RunView,
    errors: ["KNOWLEDGE_NOT_FOUND", "DOCUMENT_NOT_FOUND", "ORIGINAL_DAMAGED", ...ADMISSION_ERRORS],
  },
  "documents.erase": {
    route: "POST /v1/documents/erase",
    summary: "Destroys every version of a document, and replaces the runs that hold some of it by signed stubs",
    needs: ["erase"],
    input: ErasurePage.extend(OfDocument.shape),
    output: Erasure,
    errors: ["DOCUMENT_NOT_FOUND", "DOCUMENT_CHANGED", ...ERASURE_ERRORS],
  },
  "documents.warnings": {
    route: "GET /v1/documents/warnings",
    summary: "Gives what the parser warned of, for a document that the caller may write",
    input: OfDocument,
    output: ParsedDocument.pick({ warnings: true }),
    errors: ["DOCUMENT_NOT_FOUND", "FILE_NOT_FOUND"],
  },
} as const satisfies Declarations;
