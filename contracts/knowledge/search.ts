import { z } from "zod";
import type { SkillContract } from "../skills/contract.js";
import { KnowledgePath } from "../values/paths.js";
import { BlobRef, Day } from "../values/primitives.js";
import { Earlier, Question, QuestionPart } from "./answer.js";
import { DocumentState } from "./catalog.js";
import { NodeChange } from "./links.js";
import { DocumentRecord, SearchMode, SourcedChunk, Standing } from "./records.js";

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
