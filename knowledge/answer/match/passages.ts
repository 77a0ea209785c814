import type { Shape } from "../../../contracts/knowledge/answer.js";
import { plain } from "../../../language/script.js";
import type { WeightedHit } from "../../ranking/first-stage.js";
import { ancestorsOf, type ChunkSpan, type Tree, type TreeNode } from "../../tree/tree.js";

/** A node as it is judged against a question. Its texts are `plain`. */
export interface NodePassage {
  hit: WeightedHit;
  tree: Tree;
  node: TreeNode;
  /** Some sentences of a node too long to be quoted whole. */
  piece?: ChunkSpan;
  title: string;
  /** The sections above it, outermost first, and its own heading if it is one. */
  headings: string[];
  /** The words of the clause, item or sentence that it continues. */
  lead: string;
  body: string;
  /** The same for passages that are quoted together, such as a clause, its items and a notice's change to it. */
  unit: string;
}

/** A paragraph is quoted whole up to this size, so that a rule keeps its provisos. Chinese counts three a character. */
const PARAGRAPH_BYTES_MAX = 900;
const LEAD_BYTES_MAX = 240;

const sentences = new Intl.Segmenter("zh", { granularity: "sentence" });

export function sentencesOf(text: string): Array<{ text: string; index: number }> {
  return [...sentences.segment(text)].map(({ segment, index }) => ({ text: segment.trimEnd(), index }));
}

export function clipped(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

export function textOf({ chunks }: Tree, { ordinal, start, end }: ChunkSpan): string {
  return chunks[ordinal]?.text.slice(start, end) ?? "";
}

export function cellsOf({ text }: TreeNode): string[] {
  return text.split(/ \|(?: |$)/);
}

/** A rule without its number, and a row with each cell named, as the reranker reads them best. */
export function wordingOf(node: TreeNode): string {
  const { kind, label = "", text, parent } = node;
  if (kind !== "row" || !parent) return (text.startsWith(label) && text.slice(label.length).trim()) || text;
  const names = cellsOf(parent);
  return cellsOf(node)
    .flatMap((cell, at) => cell && (names[at] ? `${names[at]}: ${cell}` : cell))
    .join("; ");
}

/** The words of a node and of those under it, until there are enough. */
export function openingOf(node: TreeNode, bytes = PARAGRAPH_BYTES_MAX): string {
  let text = node.kind === "table" ? "" : wordingOf(node);
  for (const child of node.children) {
    const room = bytes - Buffer.byteLength(text);
    if (room <= 0) break;
    text = `${text} ${openingOf(child, room)}`.trim();
  }
  return clipped(text, bytes);
}

function piecesOf(tree: Tree, span: ChunkSpan): ChunkSpan[] {
  const pieces: ChunkSpan[] = [];
  for (const { text, index } of sentencesOf(textOf(tree, span))) {
    const [open, start] = [pieces.at(-1), span.start + index];
    const end = start + text.length;
    if (open && Buffer.byteLength(textOf(tree, { ...open, end })) <= PARAGRAPH_BYTES_MAX * (2 / 3)) open.end = end;
    else pieces.push({ ordinal: span.ordinal, start, end });
  }
  return pieces;
}

export function unitOf(path: string, node: TreeNode): string {
  return `${path} ${(ancestorsOf(node).find(({ kind }) => kind !== "section") ?? node).id}`;
}

export function passageAt(hit: WeightedHit, tree: Tree, node: TreeNode, piece?: ChunkSpan): NodePassage {
  const title = plain(hit.document.entry.title);
  const above = ancestorsOf(node);
  const sections = [...above, node].filter(({ kind }) => kind === "section");
  const leads = above.filter(({ kind }) => kind !== "section" && kind !== "table");
  const own = node.kind === "section" ? node.children.map((child) => openingOf(child)).join(" ") : openingOf(node);
  const caption = node.kind === "row" ? hit.chunk.headingPath.slice(-1) : [];
  const headings = [
    ...sections.map(wordingOf),
    ...caption.filter((text) => sections.every((section) => section.text !== text)),
  ];
  return {
    hit,
    tree,
    node,
    piece,
    unit: unitOf(hit.document.entry.path, node),
    title,
    headings: headings.map(plain).filter((heading) => heading !== title),
    lead: plain(leads.map((lead) => clipped(wordingOf(lead), LEAD_BYTES_MAX)).join(" ")),
    body: plain(piece ? textOf(tree, piece) : clipped(own, PARAGRAPH_BYTES_MAX)),
  };
}

/** An overview may be of any section. A procedure has no sections in it but its steps. */
function isOffered({ kind, children }: TreeNode, shape: Shape): boolean {
  if (kind !== "section" || shape !== "procedure") return kind === "section" && shape === "overview";
  const parts = children.filter((child) => child.kind === "section");
  return parts.length === 0 || parts.some(({ numbering }) => numbering?.unit === "step");
}

/** What a chunk offers: each of its nodes, and the sections that it lies in where the question calls for one. */
export function passagesIn(hit: WeightedHit, tree: Tree, shape: Shape): NodePassage[] {
  const { ordinal } = hit.chunk;
  const nodes = (tree.inChunk[ordinal] ?? []).filter(
    (node) =>
      (node.kind !== "table" && node.kind !== "section") || node.children.length === 0 || isOffered(node, shape),
  );
  const headed = new Set(nodes.flatMap(ancestorsOf).filter((node) => isOffered(node, shape)));
  return [...new Set([...nodes, ...headed])].flatMap((node) => {
    const span = node.spans.find((each) => each.ordinal === ordinal);
    const isLong = span && node.kind !== "row" && Buffer.byteLength(node.text) > PARAGRAPH_BYTES_MAX;
    return isLong ? piecesOf(tree, span).map((piece) => passageAt(hit, tree, node, piece)) : passageAt(hit, tree, node);
  });
}
