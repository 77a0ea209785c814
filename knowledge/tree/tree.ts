import type { Chunk } from "../../contracts/knowledge/document.js";
import type { Link } from "../../contracts/knowledge/links.js";
import type { ChunkNode } from "../../contracts/knowledge/tree.js";

/** Words of one chunk, by its place in the document. */
export interface ChunkSpan {
  ordinal: number;
  start: number;
  end: number;
}

export interface TreeNode extends Pick<ChunkNode, "id" | "kind" | "label" | "numbering" | "locator"> {
  /** Its own words, with its label and without its children's. */
  text: string;
  /** Empty for a heading that is in no chunk's text. A table has its header in each of its chunks. */
  spans: ChunkSpan[];
  links: Link[];
  parent: TreeNode | undefined;
  children: TreeNode[];
  /** Its place in reading order. */
  order: number;
}

export interface Tree {
  roots: TreeNode[];
  /** In reading order. */
  nodes: TreeNode[];
  byId: ReadonlyMap<string, TreeNode>;
  chunks: readonly Chunk[];
  /** By ordinal, the nodes that have words in that chunk. */
  inChunk: TreeNode[][];
}

/** A chunk that lists no nodes has those that its contract implies: its headings, and a node for each line. */
function impliedNodes({ text, kind, headingPath }: Chunk, ordinal: number): ChunkNode[] {
  const idAt = (depth: number): string | null => (depth > 0 ? `#${headingPath.slice(0, depth).join("\n")}` : null);
  const sections = headingPath.map(
    (heading, at): ChunkNode => ({ id: idAt(at + 1) as string, parent: idAt(at), kind: "section", heading }),
  );
  const lines = [...text.matchAll(/[^\n]+/g)].map(({ 0: line, index }, at): ChunkNode => {
    const isRow = kind === "table" && at > 0;
    return {
      id: `${ordinal}.${at}`,
      parent: isRow ? `${ordinal}.0` : idAt(headingPath.length),
      kind: isRow ? "row" : kind === "table" ? "table" : "paragraph",
      span: [index, index + line.length],
    };
  });
  return [...sections, ...lines];
}

/** Puts together the tree that a document's chunks list. */
export function treeOf(chunks: readonly Chunk[]): Tree {
  const byId = new Map<string, TreeNode>();
  const roots: TreeNode[] = [];
  const whole = new Set<TreeNode>();
  const inChunk = chunks.map((chunk, ordinal) =>
    (chunk.nodes ?? impliedNodes(chunk, ordinal)).flatMap(
      ({ span, heading, text, unspaced, links = [], ...listed }) => {
        let node = byId.get(listed.id);
        if (!node) {
          const parent = byId.get(listed.parent ?? "");
          node = { ...listed, text: heading ?? text ?? "", spans: [], links, parent, children: [], order: byId.size };
          (parent?.children ?? roots).push(node);
          byId.set(node.id, node);
          if (node.text) whole.add(node);
        }
        if (!span) return [];
        const [start, end] = span;
        if (!whole.has(node)) node.text += (node.text && !unspaced ? " " : "") + chunk.text.slice(start, end);
        if (node.kind === "table") whole.add(node);
        node.spans.push({ ordinal, start, end });
        return node;
      },
    ),
  );
  return { roots, nodes: [...byId.values()], byId, chunks, inChunk };
}

/** The node and all under it, in reading order. */
export function subtreeOf(node: TreeNode): TreeNode[] {
  return [node, ...node.children.flatMap(subtreeOf)];
}

/** Outermost first. */
export function ancestorsOf({ parent }: TreeNode): TreeNode[] {
  return parent ? [...ancestorsOf(parent), parent] : [];
}
