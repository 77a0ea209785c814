import type { ChunkChange, NodeChange } from "../../contracts/knowledge/links.js";
import type { Tree, TreeNode } from "../../knowledge/tree/tree.js";
import type { Span } from "./highlight.js";

/** Where a document's changes show. */
export interface Amendments {
  /** The words that are no longer in force, by their place in the node's text. */
  struck: Map<TreeNode, Span[]>;
  /** To be told after the node's own words, and after all that lies under it. */
  beside: Map<TreeNode, NodeChange[]>;
  below: Map<TreeNode, NodeChange[]>;
  unplaced: NodeChange[];
}

function note<Value>(map: Map<TreeNode, Value[]>, node: TreeNode, value: Value): void {
  map.set(node, [...(map.get(node) ?? []), value]);
}

function struckIn(tree: Tree): Amendments["struck"] {
  const struck: Amendments["struck"] = new Map();
  for (const [ordinal, chunk] of tree.chunks.entries()) {
    const spans = ((chunk as { changes?: ChunkChange[] }).changes ?? []).flatMap((change) => change.spans);
    for (const node of spans.length > 0 ? (tree.inChunk[ordinal] ?? []) : []) {
      for (const { start, end } of node.spans.filter((span) => span.ordinal === ordinal)) {
        const offset = node.text.indexOf(chunk.text.slice(start, end));
        for (const [from, to] of offset < 0 ? [] : spans)
          if (from >= start && to <= end) note(struck, node, [offset + from - start, offset + to - start]);
      }
    }
  }
  return struck;
}

export function amendmentsOf(tree: Tree, changes: NodeChange[]): Amendments {
  const found: Amendments = { struck: struckIn(tree), beside: new Map(), below: new Map(), unplaced: [] };
  for (const change of changes) {
    const { action, state } = change;
    const node = tree.byId.get(change.node ?? "");
    const changed = change.nodes.flatMap((id) => tree.byId.get(id) ?? []);
    if (!node) found.unplaced.push(change);
    else if (action === "inserts") note(found.below, node, change);
    else note(found.beside, changed.at(-1) ?? node, change);
    if (state !== "in_force" || (action !== "replaces" && action !== "repeals")) continue;
    for (const each of changed) found.struck.set(each, [[0, each.text.length]]);
  }
  return found;
}
