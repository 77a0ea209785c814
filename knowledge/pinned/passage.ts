import type { Basis } from "../../contracts/knowledge/pinned-answer.js";
import { digest } from "../chunks/digest.js";
import { subtreeOf, type Tree, type TreeNode } from "../tree/tree.js";

export type Passage = NonNullable<Basis["passage"]>;

/** With all under it, and a row with its header. Its number may change. */
function wordsOf(node: TreeNode): string {
  const nodes = [...(node.kind === "row" && node.parent ? [node.parent] : []), ...subtreeOf(node)];
  return digest(nodes.map(({ text, label = "" }) => (text.startsWith(label) ? text.slice(label.length) : text).trim()));
}

export function passageOf(nodes: readonly TreeNode[]): Passage {
  return nodes.map((node) => ({ id: node.id, words: wordsOf(node) }));
}

/** The passage's nodes in this version of its document. Undefined if any of them has changed. */
export function nodesOf(passage: Passage, tree: Tree): TreeNode[] | undefined {
  const nodes = passage.flatMap(({ id, words }) => {
    const node = tree.byId.get(id);
    return node && wordsOf(node) === words ? node : [];
  });
  return nodes.length === passage.length ? nodes : undefined;
}

function squeezed(text: string): string {
  return text.normalize("NFKC").replace(/\s+/g, "");
}

/** For each place where the document has these words, the nodes that hold them. */
export function placesOf(quote: string, { nodes }: Tree): TreeNode[][] {
  let text = "";
  const spans = nodes.map((node) => {
    const start = text.length;
    text += squeezed(node.text);
    return { node, start, end: text.length };
  });
  const wanted = squeezed(quote);
  const first = text.indexOf(wanted);
  const starts = [first, first < 0 ? -1 : text.indexOf(wanted, first + 1)].filter((at) => at >= 0);
  return starts.map((at) =>
    spans.flatMap(({ node, start, end }) => (start < at + wanted.length && at < end ? node : [])),
  );
}
