import type { Citation, CitationRole } from "../../../contracts/knowledge/answer.js";
import { addressOf, datesOf, standingOf } from "../../catalog/standing.js";
import { chunkIdOf } from "../../chunks/chunk.js";
import type { Excerpt } from "../../links/types.js";
import { ancestorsOf, type ChunkSpan, type TreeNode } from "../../tree/tree.js";
import { textOf } from "../match/passages.js";

export interface QuotedNodes extends Excerpt {
  role?: CitationRole;
  /** It is part of a quotation from several sections. */
  isHeaded?: boolean;
  /** In place of the whole of one long node. */
  piece?: { node: TreeNode; span: ChunkSpan };
}

export function sectionOf(node: TreeNode): TreeNode | undefined {
  return ancestorsOf(node).findLast(({ kind }) => kind === "section");
}

/** One citation for each unbroken stretch of a chunk. Stretches from several sections each carry their heading. */
export function citationsOf({ document, tree, nodes, role, isHeaded, piece }: QuotedNodes, asOf: string): Citation[] {
  const stretches: Array<ChunkSpan & { nodes: TreeNode[] }> = [];
  for (const node of nodes.filter(({ kind, children }) => kind !== "table" || children.length === 0)) {
    for (const span of piece?.node === node ? [piece.span] : node.spans) {
      const last = stretches.at(-1);
      const follows = last?.ordinal === span.ordinal && last.end <= span.start;
      if (last && follows && !textOf(tree, { ...span, start: last.end, end: span.start }).trim()) {
        last.end = span.end;
        last.nodes.push(node);
      } else stretches.push({ ...span, nodes: [node] });
    }
  }
  const sections = stretches.map(({ nodes: [first] }) => sectionOf(first as TreeNode));
  const { path: source, title, version } = document.entry;
  return stretches.flatMap((stretch, at) => {
    const [chunk, first] = [tree.chunks[stretch.ordinal], stretch.nodes[0] as TreeNode];
    const quote = textOf(tree, stretch);
    if (!chunk || !quote.trim()) return [];
    const headerSpan = first.kind === "row" && first.parent?.spans.find(({ ordinal }) => ordinal === stretch.ordinal);
    const opensSection = isHeaded && sections[at] !== sections[at - 1];
    const heading = opensSection && chunk.headingPath.findLast((text) => sections[at]?.text.startsWith(text));
    return {
      source,
      chunkId: chunkIdOf(version, stretch.ordinal),
      nodes: stretch.nodes.map(({ id }) => id),
      quote,
      ...(headerSpan && { header: textOf(tree, headerSpan) }),
      ...(heading && { heading }),
      ...(role && { role }),
      title,
      ...addressOf(document),
      headingPath: chunk.headingPath,
      locator: chunk.locator,
      standing: standingOf(document, asOf),
      dates: datesOf(document.validity),
    };
  });
}
