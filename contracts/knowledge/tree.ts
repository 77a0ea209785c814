import { z } from "zod";
import { Link, Numbering } from "./links.js";

export const Locator = z.object({
  page: z.number().int().optional(),
  slide: z.number().int().optional(),
  /** The name of the attachment that it lies in. */
  attachment: z.string().optional(),
  sheet: z.string().optional(),
  cell: z.string().optional(),
  line: z.number().int().optional(),
});
export type Locator = z.infer<typeof Locator>;

/**
 * A section is a heading. A clause is the line that opens an article, a numbered part or a question. A table's own
 * words are its header. A list is the items under one parent, which is their lead-in where they have one.
 */
export const NodeKind = z.enum(["section", "clause", "paragraph", "item", "table", "row"]);
export type NodeKind = z.infer<typeof NodeKind>;

/** A node of a document's tree, as a chunk lists it. One that lies in several chunks is listed in each. */
export const ChunkNode = z.object({
  /** It stays the same when other parts of the document change. */
  id: z.string(),
  parent: z.string().nullable(),
  kind: NodeKind,
  /** Where its own words, without its children's, lie in the chunk's text. */
  span: z.tuple([z.number().int(), z.number().int()]).optional(),
  /** A section's words. It is listed in the first chunk at or after its place. */
  heading: z.string().optional(),
  /** Its whole words where its spans do not add up to them, as for a row that is cut by columns. */
  text: z.string().optional(),
  /** No space stood between this span and its last. */
  unspaced: z.boolean().optional(),
  /** The number or bullet that opens it, as written. */
  label: z.string().optional(),
  numbering: Numbering.optional(),
  locator: Locator.optional(),
  links: z.array(Link).optional(),
});
export type ChunkNode = z.infer<typeof ChunkNode>;
