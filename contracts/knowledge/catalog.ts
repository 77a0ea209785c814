import { z } from "zod";
import { sha256 } from "../values/json.js";
import { BlobRef, Day } from "../values/primitives.js";
import { ParsedDocument, Validity } from "./document.js";
import { Amended, Numbering } from "./links.js";
import { PinnedAnswer } from "./pinned-answer.js";

export const Trust = z.enum(["internal", "crawled", "uploaded"]);
export type Trust = z.infer<typeof Trust>;

/** Only an active document is searched. A deleted one is a tombstone that keeps its history. */
export const DocumentState = z.enum(["active", "awaiting_confirmation", "deprecated", "quarantined", "deleted"]);
export type DocumentState = z.infer<typeof DocumentState>;

export const DateField = z.enum(["issued", "amended", "effective", "lastValidDay"]);
export type DateField = z.infer<typeof DateField>;

/** A person's word on a date. Null says that the document has no such date. */
export const Correction = z.object({ value: Day.nullable(), by: z.string(), on: Day, reason: z.string().nullable() });
export type Correction = z.infer<typeof Correction>;

/** A clause, in a form that outlasts another reading of its file, and holds none of its words but its number. */
export const ClauseAnchor = z.object({
  id: z.string(),
  /** Empty when no number leads to it. */
  clause: z.array(Numbering),
  label: z.string(),
  /** Its place among the document's nodes, and how many there were. */
  order: z.number().int(),
  nodes: z.number().int(),
});
export type ClauseAnchor = z.infer<typeof ClauseAnchor>;

/** A person's word on what another document does to this one. "wrong" takes away a link that the reader found. */
export const LinkCorrection = Correction.omit({ value: true }).extend({
  id: z.string(),
  action: z.enum(["amends", "replaces", "repeals", "wrong"]),
  /** Where the other document was, and the hashes by which its file is known under another name. */
  notice: z.object({ path: z.string(), marks: z.array(z.string()) }),
  /** With "wrong", one that is absent stands for any. */
  clause: ClauseAnchor.optional(),
  noticeClause: ClauseAnchor.optional(),
  from: Day.optional(),
});
export type LinkCorrection = z.infer<typeof LinkCorrection>;

export const Corrections = z
  .object({
    issued: Correction,
    amended: Correction,
    effective: Correction,
    lastValidDay: Correction,
    region: Correction.extend({ value: z.string().nullable() }),
    title: Correction.extend({ value: z.string() }),
    links: z.array(LinkCorrection),
  })
  .partial();
export type Corrections = z.infer<typeof Corrections>;

/** What was decided about a file. It follows the file to a new name, and passes to no other file. */
export const Ruling = z.object({
  state: DocumentState,
  stateReason: z.string().nullable(),
  corrections: Corrections,
});
export type Ruling = z.infer<typeof Ruling>;

export const EarlierVersion = z.object({
  version: z.string(),
  original: BlobRef,
  parsed: BlobRef,
  indexedOn: Day,
  replacedOn: Day,
  wordings: z.array(z.string()).optional(),
  ruling: Ruling.optional(),
  /** When the same file was read again: from each of these chunks on, how far the next version has moved them. */
  shifts: z.array(z.tuple([z.number().int(), z.number().int().nullable()])).optional(),
});
export type EarlierVersion = z.infer<typeof EarlierVersion>;

/** What shaped a file's reading, beside its parser: a hash of the ingest settings, and any limit on a PDF's pages. */
export const Reading = z.object({
  settings: z.string().max(64),
  /** The revision of the team's masking rules, if it had any. */
  masking: z.string().max(64).optional(),
  pdfPages: z.number().int().optional(),
  /** For a file that holds other files: the revision of the formats that were there to read them. */
  formats: z.string().max(64).optional(),
});

export const SourceAddress = z.url({ protocol: /^(https?|s3)$/ }).max(2048);

/** How a sync knows a document again. */
export const Synced = z.object({
  source: z.string().max(64),
  /** Its masked name there. */
  name: z.string().max(1024),
  trust: Trust,
  /** A hash of the version that the source listed. */
  version: z.string().max(64).optional(),
  tag: z.string().max(4096).optional(),
  /** For a web page, a hash of what was read from it. */
  page: z.string().max(64).optional(),
  address: SourceAddress.optional(),
});
export type Synced = z.infer<typeof Synced>;

export const CatalogEntry = z.object({
  format: z.literal(1),
  path: z.string(),
  /** A hash of the path, the file, what its parser made of it, and the embedding model. */
  version: z.string(),
  /** Names the one written copy of this version's chunks that readers may see. */
  edition: z.string(),
  original: BlobRef,
  parsed: BlobRef,
  parser: z.string(),
  reading: Reading.optional(),
  /** Where `bureau ingest` found the file. It prunes only what came from the folder at hand. */
  source: z.string().optional(),
  synced: Synced.optional(),
  textDigest: z.string().optional(),
  /** Of the nodes that its chunks list, if they list any. */
  treeDigest: z.string().optional(),
  /** Hashes of the text and dates, by which a file is known when it is saved again, also in another format. */
  wordings: z.array(z.string()).optional(),
  title: z.string(),
  origin: ParsedDocument.shape.origin,
  /** As the parser read it. Corrections and repeals are applied when it is read. */
  validity: Validity,
  /** The other documents whose clauses it changes or limits. */
  amends: z.array(Amended).optional(),
  corrections: Ruling.shape.corrections,
  pinnedAnswer: PinnedAnswer.optional(),
  trust: Trust,
  /** False for an upload that no person has confirmed, whatever its state. */
  admitted: z.boolean(),
  state: DocumentState,
  stateReason: z.string().nullable(),
  requiredRoles: z.array(z.string()),
  chunks: z.number().int().nonnegative(),
  /** The size of its text, keywords and vectors in the index. */
  indexBytes: z.number().optional(),
  /** The embedding model's id, or null when it was indexed on keywords only. */
  model: z.string().nullable(),
  indexedOn: Day,
  /** A deleted document of which only the path is to stay. */
  erased: z.boolean().optional(),
  /** Until its erasure has asked the store to destroy the chunks' bytes. */
  unscrubbed: z.boolean().optional(),
  /**
   * On a tombstone whose path held a personal value and was replaced. It stays under that path's `key`, and erasure
   * finds the runs that named the path by its `hash`.
   */
  formerPath: z.object({ key: z.string().regex(/^[0-9a-f]{64}$/), hash: z.string() }).optional(),
  /** Oldest first. */
  history: z.array(EarlierVersion),
});
export type CatalogEntry = z.infer<typeof CatalogEntry>;

/** Where an entry is stored. Keys are hashed, because a bucket's keys cannot hold Chinese. */
export function keyOf({ path, formerPath }: CatalogEntry): string {
  return formerPath?.key ?? sha256(path);
}

export type CatalogEntries = ReadonlyMap<string, { entry: CatalogEntry; revision: number }>;

export interface Catalog {
  /** By path. Fresh at each call, and the same Map while nothing has changed. A path's revision only grows. */
  entries(): Promise<CatalogEntries>;
  /** False when the entry's revision is no longer the expected one. Revision 0 means a new path. */
  commit(entry: CatalogEntry, expectedRevision: number): Promise<boolean>;
}
