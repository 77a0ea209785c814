import type { KnownDocument } from "../catalog/known-document.js";
import type { Tree, TreeNode } from "../tree/tree.js";

/** Nodes of one document, in reading order. Each stands for its own words, without its children's. */
export interface Excerpt {
  document: KnownDocument;
  tree: Tree;
  nodes: TreeNode[];
}

/** What one document does to a clause of another. */
export interface Change {
  action: "substitutes" | "replaces" | "inserts" | "repeals" | "unclear";
  /** The document that is changed. */
  document: KnownDocument;
  /** It is changed with all under it. For an insertion, where the words go. Undefined when that cannot be told. */
  node: TreeNode | undefined;
  /**
   * Exactly the nodes whose own words it changes. That is less than all under `node` for a substitution, and for an
   * article's first paragraph, which is the article's own node. Empty for an insertion.
   */
  nodes: TreeNode[];
  /** For a substitution, the words that go and those that come. */
  words?: { old: string; new: string };
  /** The words that make the change, with any new wording. Undefined when the asker may not be shown them. */
  by: Excerpt | undefined;
  from: string | null;
  /** On the day asked about. One is overtaken when a later change replaces or repeals what it wrote. */
  state: "in_force" | "coming" | "overtaken";
  confidence: number;
}

/** A node that a careful reader of another must see too. */
export interface Relation extends Pick<Excerpt, "document" | "tree"> {
  /** It limits the other, it is the rule that the other limits, or the other sends the reader to it. */
  kind: "exception" | "rule" | "reference";
  /** It stands for all under it too. Undefined for a reference to a whole document. */
  node: TreeNode | undefined;
  /** An exception that names no clause, and so limits a whole section or document. */
  isBroad?: boolean;
}
