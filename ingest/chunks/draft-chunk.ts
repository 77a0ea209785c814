import type { Chunk } from "../../contracts/knowledge/document.js";
import type { ChunkNode } from "../../contracts/knowledge/tree.js";
import type { DraftNode } from "../tree/node.js";

/** A line of a chunk: a node's words, or as many of them as fit. */
export interface ChunkPart {
  node: DraftNode;
  text: string;
}

export interface DraftChunk extends Pick<Chunk, "kind" | "headingPath" | "locator"> {
  parts: ChunkPart[];
}

/** More would take a long sheet's stored text past the size of a file. Later chunks imply their nodes. */
const LISTED_MAX = 100_000;

function briefly({ id, parent, kind }: DraftNode): ChunkNode {
  return { id, parent: parent?.id ?? null, kind };
}

/** `shown` is the first part of it that a chunk's text has. */
function inFull(node: DraftNode, shown?: string): ChunkNode {
  const { kind, text, label, numbering, locator, links } = node;
  const isCut = shown === undefined || ((kind === "table" || kind === "row") && shown !== text);
  return {
    ...briefly(node),
    ...(kind === "section" ? { heading: text } : isCut && { text }),
    ...(label && { label }),
    ...(numbering && { numbering }),
    locator,
    ...(links?.length && { links }),
  };
}

/** Writes each chunk's text and lists its nodes. One that is in no text is listed before the next that is. */
export function listNodes(drafts: DraftChunk[], nodes: DraftNode[]): Chunk[] {
  const order = new Map(nodes.map((node, at) => [node, at]));
  const readTo = new Map<DraftNode, number>();
  let listed = 0;
  const listUpTo = (end: number): ChunkNode[] => nodes.slice(listed, end).map((node) => inFull(node));
  return drafts.map(({ parts, kind, headingPath, locator }, ordinal) => {
    const chunk = { text: parts.map(({ text }) => text).join("\n"), kind, headingPath, locator };
    if (listed >= LISTED_MAX) return chunk;
    let start = 0;
    const own = parts.flatMap(({ node, text }): ChunkNode[] => {
      const span: [number, number] = [start, start + text.length];
      start += text.length + 1;
      const at = order.get(node) as number;
      const from = readTo.get(node) ?? 0;
      const found = kind === "text" ? node.text.indexOf(text, from) : 0;
      readTo.set(node, found + text.length);
      if (at < listed) return [{ ...briefly(node), span, ...(found === from && { unspaced: true }) }];
      const passed = listUpTo(at);
      listed = at + 1;
      return [...passed, { ...inFull(node, text), span }];
    });
    const rest = ordinal === drafts.length - 1 ? listUpTo(nodes.length) : [];
    return { ...chunk, nodes: [...own, ...rest] };
  });
}
