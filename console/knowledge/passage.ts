import type { Tree, TreeNode } from "../../knowledge/tree/tree.js";
import { locate, type Span } from "./highlight.js";

/** What a link says of the words to mark. */
export interface CitedWords {
  quotation: string;
  chunk?: string;
  node?: string;
}

export function cellsIn(row: string): string[] {
  return row.split(/(?<=^| )\|(?= |$)/);
}

/** A row's cells, or any other node's words. */
export function piecesOf({ kind, text }: TreeNode): string[] {
  return kind === "row" || kind === "table" ? cellsIn(text) : [text];
}

/** The nodes of the cited chunk that hold the quotation. Whole lines come before the same words inside another. */
function nodesQuoted(tree: Tree, ordinal: number, quotation: string): TreeNode[] {
  const text = tree.chunks[ordinal]?.text ?? "";
  const asLines = `\n${text}\n`.indexOf(`\n${quotation}\n`);
  const from = asLines < 0 ? text.indexOf(quotation) : asLines;
  if (from < 0) return [];
  return (tree.inChunk[ordinal] ?? []).filter(({ spans }) =>
    spans.some((span) => span.ordinal === ordinal && span.end > from && span.start < from + quotation.length),
  );
}

/** By node and piece, what to mark. The cited node or chunk tells apart words that a document holds twice. */
export function marksOf(tree: Tree, { quotation, chunk = "", node = "" }: CitedWords): Map<TreeNode, Span[]> {
  const named = tree.byId.get(node);
  if (!quotation && !named) return new Map();
  // A chunk of an earlier reading of the file is at the same place, or close to it.
  const ordinal = Number(/-(\d+)$/.exec(chunk)?.[1]);
  const nearby = [0, 1, -1, 2, -2].map((step) => (quotation ? nodesQuoted(tree, ordinal + step, quotation) : []));
  const quoted = named ? [named] : (nearby.find(({ length }) => length > 0) ?? []);
  const first = quoted[0] ?? tree.inChunk[ordinal]?.find(({ spans }) => spans[0]?.ordinal === ordinal);

  const places = tree.nodes.flatMap((each) => piecesOf(each).map((text, piece) => ({ node: each, piece, text })));
  const from = Math.max(
    0,
    places.findIndex((place) => place.node === first),
  );
  const search = (hasHeadings: boolean): Map<number, Span> =>
    locate(
      places.map(({ node, text }) => (hasHeadings || node.spans.length > 0 ? text : "")),
      quotation,
      from,
    );
  // A quotation may run on across a heading, and a heading may repeat the words under it.
  const prefersHeadings = first !== undefined && first.spans.length === 0;
  const preferred = search(prefersHeadings);
  const found = preferred.size > 0 ? preferred : search(!prefersHeadings);

  const marks = new Map<TreeNode, Span[]>();
  for (const [at, span] of found) {
    const { node, piece } = places[at] as (typeof places)[number];
    marks.set(node, Object.assign(marks.get(node) ?? [], { [piece]: span }));
  }
  // A wide row is quoted by some of its columns.
  const isWhole = marks.size === 0 && (!named || !quotation || named.kind === "row");
  for (const each of isWhole ? quoted : [])
    marks.set(
      each,
      piecesOf(each).map((text): Span => [0, text.length]),
    );
  return marks;
}
