import type { Link } from "../../contracts/knowledge/links.js";
import type { ChunkNode } from "../../contracts/knowledge/tree.js";
import type { Block } from "../content/model.js";

/** A node before it is listed in chunks. */
export interface DraftNode extends Pick<ChunkNode, "id" | "kind" | "label" | "numbering"> {
  /** Its own words, with its label and without its children's. */
  text: string;
  locator: NonNullable<ChunkNode["locator"]>;
  links?: Link[];
  parent: DraftNode | undefined;
  children: DraftNode[];
  /** What it was made from. A row has its table's. */
  block: Block;
}
