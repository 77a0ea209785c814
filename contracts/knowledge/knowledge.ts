import { z } from "zod";
import type { SkillContract } from "../team/skill.js";
import { KnowledgePath } from "../values/paths.js";
import { BlobRef, Day } from "../values/primitives.js";
import { CitationRole, DeclineReason, Earlier, Note, Selection, Shape } from "./answer.js";
import { DateField, DocumentState, Reading, Trust } from "./catalog.js";
import { Chunk, ParsedDocument, Validity, Warning } from "./document.js";
import { ChunkChange, NodeChange } from "./links.js";

export { type KnowledgeRuntime, KnowledgeSettings } from "./settings.js";

export const Question = z.string().max(4000).regex(/\S/, "give some text");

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

export const Citation = z.object({
  source: z.string(),
  chunkId: z.string(),
  /** The ids of the tree's nodes that it quotes. */
  nodes: z.array(z.string()).optional(),
  /** Word for word from the chunk. */
  quote: z.string(),
  /** For quoted table rows: the table's header, word for word. */
  header: z.string().optional(),
  /** One of `headingPath`, where the answer runs over several sections. */
  heading: z.string().optional(),
  role: CitationRole.optional(),
  title: z.string(),
  headingPath: Chunk.shape.headingPath,
  locator: Chunk.shape.locator,
  standing: Standing,
  dates: Dates,
});
export type Citation = z.infer<typeof Citation>;

/** A node that may answer a question, with all that must be quoted with it. */
export const Candidate = z.object({
  source: z.string(),
  title: z.string(),
  trust: Trust,
  /** The fitted chance that it answers, and what that was worked out from. */
  score: z.number(),
  features: z.record(z.string(), z.number()),
  /** The words that matched, folded for comparing. */
  matched: z.string(),
  citations: z.array(Citation.extend({ source: SourcedChunk.shape.source })),
  notes: z.array(Note),
  /** Why it cannot be the answer, however well it matches. */
  refusal: Note.optional(),
});
export type Candidate = z.infer<typeof Candidate>;

/** One thing that a question asks, as it was understood, with its best candidates first. */
export const QuestionPart = z.object({ question: z.string(), shape: Shape, candidates: z.array(Candidate) });
export type QuestionPart = z.infer<typeof QuestionPart>;

export const SearchResult = SourcedChunk.omit({ nodes: true }).extend({
  /** From 0 to 1: relevance times the weight for standing and trust. */
  score: z.number(),
  scores: z.object({
    bm25: z.number(),
    dense: z.number().nullable(),
    hybrid: z.number(),
    /** The reranker's logit. */
    rerank: z.number().nullable(),
    /** The share of the query's words that the chunk holds, counting rare words for more. */
    coverage: z.number(),
    weight: z.number(),
  }),
  mode: SearchMode,
});
export type SearchResult = z.infer<typeof SearchResult>;

export const SearchOutput = z.object({
  results: z.array(SearchResult),
  /** With `passages: true`. */
  parts: z.array(QuestionPart).optional(),
  asOf: Day,
  mode: SearchMode,
  /** True when a stage failed or was cut short, or some documents lack this model's vectors. */
  degraded: z.boolean(),
  notice: z.string().nullable(),
  /** Each first-stage list's best chunk, to measure how often they agree. */
  firstHits: z.object({ bm25: z.string().nullable(), dense: z.string().nullable() }),
});
export type SearchOutput = z.infer<typeof SearchOutput>;

export const DocumentFilter = z.strictObject({
  asOf: Day.optional(),
  folder: KnowledgePath.optional(),
  /** GB/T 2260 codes, "CN" or "US". A province or city covers the places in it. */
  regions: z.array(z.string()).max(4000).optional(),
  /** The year in which a document was issued or took effect. */
  years: z.array(z.number().int()).max(200).optional(),
  status: z.array(z.enum([...Standing.options, "in_force", "repealed", "trial", "final"])).optional(),
});
export type DocumentFilter = z.infer<typeof DocumentFilter>;

export const knowledgeSearch = {
  name: "knowledge.search",
  version: "1.0.0",
  description: "Finds the passages that best answer a query, in Chinese or English",
  effect: "none",
  timeout: "2m",
  knowledge: { read: [] },
  input: DocumentFilter.extend({
    query: Question,
    limit: z.number().int().min(1).max(50).default(5),
    /** How many candidates to rerank. Defaults to the team's setting. */
    rerank: z.number().int().min(0).max(50).optional(),
    /** Picks the team's query prefixes, such as `{ tier: "gold" }`. */
    context: z.record(z.string(), z.string()).optional(),
    /** Reads the query as a question, and gives `parts`, from which `answer.compose` selects. */
    passages: z.boolean().default(false),
    /** With `passages`: what a follow-up may lean on. */
    earlier: Earlier.optional(),
  }),
  output: SearchOutput,
} satisfies SkillContract;

export const knowledgeGet = {
  name: "knowledge.get",
  version: "1.0.0",
  description: "Reads chunks by id, or a document by path",
  effect: "none",
  timeout: "1m",
  knowledge: { read: [] },
  input: z.strictObject({
    chunkIds: z.array(z.string().max(100)).max(200).optional(),
    path: KnowledgePath.meta({ knowledge: "read" }).optional(),
    /** With `path`: which of the document's chunks to return. */
    offset: z.number().int().min(0).default(0),
    limit: z.number().int().min(0).max(500).default(200),
    asOf: Day.optional(),
  }),
  output: z.object({
    chunks: z.array(SourcedChunk),
    /** Ids that are unknown, replaced, hidden or out of scope, which a caller cannot tell apart. */
    missing: z.array(z.string()),
    document: DocumentRecord.nullable(),
    /** With `path`: what other documents change in the whole of it, oldest first. */
    changes: z.array(NodeChange).optional(),
    /** With `path`, for callers who may write it: each earlier version's masked `ParsedDocument`. */
    history: z.array(z.object({ version: z.string(), parsed: BlobRef, indexedOn: Day, replacedOn: Day })),
  }),
} satisfies SkillContract;

export const knowledgeList = {
  name: "knowledge.list",
  version: "1.0.0",
  description: "Lists every document in scope, by region, year and status",
  effect: "none",
  timeout: "1m",
  knowledge: { read: [] },
  input: DocumentFilter.extend({
    /** Documents that are not active are listed only for callers who may write them. */
    states: z.array(DocumentState).default(["active"]),
  }),
  output: z.object({ documents: z.array(DocumentRecord), asOf: Day }),
} satisfies SkillContract;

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
    reading: Reading.optional(),
    source: z.string().max(4096).optional(),
  }),
  output: z.object({
    path: z.string(),
    status: z.enum(["added", "updated", "unchanged", "awaiting_confirmation"]),
    version: z.string(),
    chunks: z.number().int(),
    warnings: z.array(Warning),
  }),
} satisfies SkillContract;

export const knowledgeUpdate = {
  name: "knowledge.update",
  version: "1.0.0",
  description: "Confirms, deprecates, restores or quarantines a document, or corrects its dates",
  effect: "idempotent",
  timeout: "1m",
  input: z.strictObject({
    path: WritablePath,
    action: z.enum(["confirm", "deprecate", "restore", "quarantine", "correct"]),
    /** Refuses the change if the document is no longer this version. */
    version: z.string().optional(),
    /** With `confirm`. */
    trust: Trust.optional(),
    /** With `correct`: a day, null for "it has none", or "as_read" to drop an earlier correction. */
    dates: z.partialRecord(DateField, z.union([Day, z.null(), z.literal("as_read")])).optional(),
    reason: z.string().max(2000).optional(),
  }),
  output: z.object({ path: z.string(), version: z.string(), state: DocumentState, trust: Trust, dates: Dates }),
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

export const Answer = z.object({
  found: z.boolean(),
  answer: z.string(),
  /** True when a model wrote `answer` from the citations, which it names as [1], [2]. Otherwise it is their quotations. */
  prose: z.boolean().optional(),
  citations: z.array(Citation),
  /** True when the quoted sources disagree. The newer comes first, and the answer dates each one. */
  conflict: z.boolean(),
  /** When it is not found: why, and the documents that came closest. */
  reason: DeclineReason.optional(),
  closest: z.array(z.object({ source: z.string(), title: z.string() })).optional(),
  selection: Selection.optional(),
  asOf: Day,
  mode: SearchMode,
  notice: z.string().nullable(),
});
export type Answer = z.infer<typeof Answer>;

export const answerCompose = {
  name: "answer.compose",
  version: "1.0.0",
  description: "Answers a question with quotations from search results, or says that they hold no answer",
  effect: "none",
  timeout: "30s",
  /** A `search` made without `passages: true` is made again with it, among the documents that it found. */
  input: z.strictObject({
    question: Question,
    search: SearchOutput,
    /** Has the team's default model, if there is one, reword the question, search with no filter, and pick the answer. */
    plan: z.boolean().optional(),
    /** With `plan`. */
    earlier: Earlier.optional(),
    /** Has the team's default model, if there is one, put the quotations into prose. */
    prose: z.boolean().optional(),
  }),
  output: Answer,
} satisfies SkillContract;

export const answerValidate = {
  name: "answer.validate",
  version: "1.0.0",
  description: "Checks that an answer holds only true quotations from documents in force",
  effect: "none",
  timeout: "1m",
  /** `asOf` defaults to today. */
  input: z.strictObject({ answer: Answer, asOf: Day.optional() }),
  output: z.object({ valid: z.boolean(), errors: z.array(z.object({ code: z.string(), message: z.string() })) }),
} satisfies SkillContract;
