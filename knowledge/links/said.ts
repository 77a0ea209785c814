import type { LinkCorrection } from "../../contracts/knowledge/catalog.js";
import type { Link } from "../../contracts/knowledge/links.js";
import type { KnownDocument } from "../catalog/known-document.js";
import { isFileOf } from "../catalog/link-corrections.js";
import type { Tree, TreeNode } from "../tree/tree.js";
import type { TreeCache } from "../tree/tree-cache.js";
import { placeOf } from "./anchors.js";
import type { Notice } from "./history.js";
import type { FoundPlace } from "./places.js";
import type { Excerpt } from "./types.js";

/** A person's correction of a link, with its clauses found in the trees as they are now. */
export interface Said {
  correction: LinkCorrection;
  notice: KnownDocument;
  /** The notice's. */
  tree: Tree;
  source?: FoundPlace;
  target?: FoundPlace;
}

/** One whose clause is no longer there is left out. */
export async function saidOf({ entry, corrected = [] }: KnownDocument, trees: TreeCache): Promise<Said[]> {
  const said: Said[] = [];
  for (const { by: notice, correction } of corrected) {
    const { clause, noticeClause } = correction;
    const tree = await trees.treeOf(notice.entry);
    const source = noticeClause && placeOf(tree, noticeClause, isFileOf(correction, notice.entry));
    const target = clause && placeOf(await trees.treeOf(entry), clause, true);
    if (!source === !noticeClause && !target === !clause) said.push({ correction, notice, tree, source, target });
  }
  return said;
}

/** Whether a person has spoken of what the reader found, to deny it or to put it otherwise. */
export function isOverruled(
  said: Said[],
  by: Pick<Excerpt, "document" | "nodes">,
  changed: readonly TreeNode[],
): boolean {
  const meets = (place: FoundPlace | undefined, nodes: readonly TreeNode[]): boolean => {
    const ids = new Set(place?.nodes.map(({ id }) => id));
    return !place || nodes.some(({ id }) => ids.has(id));
  };
  return said.some(
    ({ notice, source, target }) => notice === by.document && meets(source, by.nodes) && meets(target, changed),
  );
}

export function noticeFrom({ correction: { action, from }, notice, tree, source, target }: Said): Notice | [] {
  if (action === "wrong" || !source) return [];
  const wording = source.nodes.flatMap((node) => (node === source.node ? [] : node.id));
  const does = action === "amends" ? "substitutes" : action;
  const link: Link = {
    kind: action === "repeals" ? action : "amends",
    action: does,
    clause: [],
    wording,
    from,
    confidence: 1,
  };
  return { document: notice, tree, links: [{ node: source.node, link }], isSure: true, target };
}
