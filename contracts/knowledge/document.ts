import { z } from "zod";
import { LIMITS } from "../values/limits.js";
import { Day, Duration } from "../values/primitives.js";
import { ChunkNode, Locator } from "./tree.js";

export { Locator };

export const Chunk = z.object({
  /** Masked. Paragraphs, list items and table rows are lines, and a table starts with its header. */
  text: z.string(),
  kind: z.enum(["text", "table"]),
  headingPath: z.array(z.string()),
  locator: Locator,
  /** In reading order. A document's chunks together hold its tree. Without them, each line is a paragraph or a row. */
  nodes: z.array(ChunkNode).optional(),
});
export type Chunk = z.infer<typeof Chunk>;

export const Evidence = z.object({
  quote: z.string(),
  confidence: z.number().min(0).max(1),
  /** True when the value passed the date rules, or a person set it. */
  validated: z.boolean(),
});
export type Evidence = z.infer<typeof Evidence>;

/** Another document that this one ends, by title, document number or both. */
export const Repeal = z.object({
  title: z.string().nullable(),
  number: z.string().nullable(),
  /** The first day on which it no longer applies, when the repeal states one. */
  from: Day.optional(),
  evidence: Evidence,
});
export type Repeal = z.infer<typeof Repeal>;

export const Validity = z.object({
  issued: Day.nullable(),
  amended: Day.nullable(),
  effective: Day.nullable(),
  lastValidDay: Day.nullable(),
  /** A GB/T 2260 code, "CN" or "US". */
  region: z.string().nullable(),
  /** What the document says of itself, whatever the day. */
  status: z.enum(["final", "trial", "draft", "repealed"]).nullable(),
  /** Its own number, such as 深坪府办规〔2023〕5号 or "Executive Order 12034". */
  number: z.string().nullable(),
  repeals: z.array(Repeal),
  evidence: z.partialRecord(z.enum(["issued", "amended", "effective", "lastValidDay", "region", "status"]), Evidence),
  conflicts: z.array(z.string()),
});
export type Validity = z.infer<typeof Validity>;

export const Warning = z.object({ code: z.string(), message: z.string(), locator: Locator.optional() });
export type Warning = z.infer<typeof Warning>;

/** Lines that were read and then kept out of the chunks. */
export const Dropped = z.object({
  reason: z.enum(["contents", "boilerplate", "running-header", "page-number", "watermark", "navigation"]),
  lines: z.number().int(),
  sample: z.string(),
  locator: Locator.optional(),
});
export type Dropped = z.infer<typeof Dropped>;

/** A masked value is written as its kind in square brackets, such as `[PHONE]`. */
export type MaskKind = string;

export const IngestSettings = z.strictObject({
  /** Numbers, e-mail and postal addresses, whole domains ("@shop.example") and names that are never masked. */
  allowedContacts: z.array(z.string().trim().min(1)).default([]),
  /** A token-classification model that finds people's names. Without one, a name needs a label to be masked. */
  nerModel: z.string().min(1).nullable().default(null),
  /** A folder of PaddleOCR models to use in place of the bundled ones. */
  ocrModelFolder: z.string().min(1).nullable().default(null),
  fileBytesMax: z.number().int().positive().max(LIMITS.fileBytes).default(LIMITS.fileBytes),
  /** The time allowed for a file, or for each page of a PDF. */
  parseTimeout: Duration.default(120_000),
  parseMemoryMb: z.number().int().min(128).default(2048),
});
export type IngestSettings = z.infer<typeof IngestSettings>;

/** What ingestion makes of one file. Every text in it is masked. */
export const ParsedDocument = z.object({
  title: z.string(),
  /** The parser and its version, such as "pdf@1.0.0". */
  parser: z.string(),
  /** Whether it holds files, such as attachments, that were handed on to their own formats. */
  holdsFiles: z.boolean().optional(),
  origin: z.object({ address: z.string().nullable(), author: z.string().nullable(), modified: Day.nullable() }),
  /** Roles that the document says must handle it. */
  requiredRoles: z.array(z.string()),
  text: z.string(),
  chunks: z.array(Chunk),
  validity: Validity,
  warnings: z.array(Warning),
  dropped: z.array(Dropped).optional(),
  /** For a plain file, a hash of its lines as they were typed, since markup is text to one parser and not to another. */
  typed: z.string().optional(),
  /** How many values of each kind were masked in the text. */
  masked: z.record(z.string(), z.number().int()).optional(),
});
export type ParsedDocument = z.infer<typeof ParsedDocument>;
