import { z } from "zod";
import { Day } from "../values/primitives.js";

/** One number in a document's numbering. 第五条 is `{ unit: "article", number: "5" }`, and "(b)" an item numbered "b". */
export const Numbering = z.object({
  unit: z.enum(["part", "chapter", "section", "article", "paragraph", "item", "step", "question", "annex", "table"]),
  number: z.string(),
});
export type Numbering = z.infer<typeof Numbering>;

/** A controlled document's code, such as QP-08, W-2024, LC-EHS-003 or HR/POL/12. */
export const DOCUMENT_CODE =
  "(?<![A-Za-z\\d/-])(?:[A-Z]{2,6}(?:[-/][A-Z]{1,6}){0,2}[-/]|[A-Z]-(?=\\d\\d))\\d+(?:[-/]\\d+){0,3}(?![A-Za-z\\d])";

export const DocumentName = z.object({ title: z.string().nullable(), number: z.string().nullable() });
export type DocumentName = z.infer<typeof DocumentName>;

/** A part of a document, as words name it. */
export const Place = z.object({
  /** Outermost first. Empty when the words name no clause. */
  clause: z.array(Numbering),
  /** The last number of a range, whose first is the last of `clause`. */
  through: z.string().optional(),
  /** A heading, or a row's first cell. */
  name: z.string().optional(),
  /** Where `clause` is counted from, as in 前条 and "this section". "siblings" is the rest of the node's parent. */
  relative: z
    .object({
      to: z.enum(["previous", "next", "own", "siblings", "last"]),
      unit: Numbering.shape.unit.optional(),
      count: z.number().int().optional(),
    })
    .optional(),
});
export type Place = z.infer<typeof Place>;

export const LinkAction = z.enum(["substitutes", "replaces", "inserts", "repeals", "unclear"]);
export type LinkAction = z.infer<typeof LinkAction>;

/** Below this a link is a guess at which document is meant, and counts only where that document's words bear it out. */
export const SURE_FROM = 0.7;

/** What a node says of another, as it is worded. It is matched to a node when it is read. */
export const Link = Place.extend({
  kind: z.enum(["amends", "repeals", "qualifies", "refers"]),
  /** Absent for the node's own document. */
  document: DocumentName.optional(),
  /** What an amendment or a repeal does. */
  action: LinkAction.optional(),
  /** The words that go, and those that come. */
  old: z.string().optional(),
  new: z.string().optional(),
  /** What is changed, in the notice's own words, as in "the boot refund goes up to £130". */
  subject: z.string().optional(),
  /** Where an insertion goes. Without one, it goes into the clause. */
  position: z.enum(["before", "after"]).optional(),
  /** The number that an inserted clause gets. */
  as: z.string().optional(),
  /** Only the clause's heading is changed. */
  headingOnly: z.boolean().optional(),
  /** The notice numbers the articles afresh. */
  renumbers: z.boolean().optional(),
  /** The ids of the nodes that finish the statement: its lead-in, and its new wording. */
  leadIn: z.string().optional(),
  wording: z.array(z.string()).optional(),
  /** With `qualifies`: it only frees someone of something. Its rule has at least this share of words in common with it. */
  share: z.number().optional(),
  /** With `qualifies`: it is this node that gives way, as in "subject to section 4". */
  yields: z.boolean().optional(),
  /** The day that the words themselves give. Without one, the link starts with its document. */
  from: Day.optional(),
  until: Day.optional(),
  /** A repeal that ends with its notice. */
  suspends: z.boolean().optional(),
  confidence: z.number().min(0).max(1),
});
export type Link = z.infer<typeof Link>;

/** A document whose clauses another one changes or limits. The nodes of that other one hold the detail. */
export const Amended = DocumentName.extend({
  ...Link.pick({ kind: true, from: true, until: true }).shape,
  isSure: z.boolean(),
});
export type Amended = z.infer<typeof Amended>;

/** The words that make a change. */
const Notice = z.object({
  // The tag makes the gateway check the roles that the document requires.
  source: z.string().meta({ knowledge: "read" }),
  title: z.string(),
  /** The chunks that hold them. The first states the change. */
  chunkIds: z.array(z.string()),
});

const Changed = z.object({
  action: LinkAction,
  /** Its first day. Null when the notice has no date. */
  from: Day.nullable(),
  /** For a substitution, when `by` is given. */
  words: z.object({ old: z.string(), new: z.string() }).optional(),
});

/** A change in force that touches a chunk. */
export const ChunkChange = Changed.extend({
  /** The chunk's words that it changes. Empty for an insertion, and for a notice whose clause cannot be told. */
  spans: z.array(z.tuple([z.number().int(), z.number().int()])),
  /** Null when the caller may not read the notice, or it cannot be cited. */
  by: Notice.nullable(),
});
export type ChunkChange = z.infer<typeof ChunkChange>;

/** A change to a document, by node. */
export const NodeChange = Changed.extend({
  /** The clause that is changed, or beside which words are put. Null when that cannot be told. */
  node: z.string().nullable(),
  /** The nodes whose own words it changes. */
  nodes: z.array(z.string()),
  state: z.enum(["in_force", "coming", "overtaken"]),
  by: Notice.extend({ quote: z.string() }).nullable(),
});
export type NodeChange = z.infer<typeof NodeChange>;
