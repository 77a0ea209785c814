import { type ComponentChildren, Fragment, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { NodeChange } from "../../contracts/knowledge/links.js";
import { ancestorsOf, type Tree, type TreeNode } from "../../knowledge/tree/tree.js";
import { t } from "../base/language.js";
import { Table } from "../components/layout.js";
import { type Amendments, amendmentsOf } from "./amendments.js";
import { ChangeNote } from "./change-note.js";
import { locate, type Span } from "./highlight.js";
import { type CitedWords, marksOf, piecesOf } from "./passage.js";

interface View extends Amendments {
  marks: Map<TreeNode, Span[]>;
  /** The page's own heading shows it. */
  title: TreeNode | undefined;
}

function isBullet({ kind, label = "" }: TreeNode): boolean {
  return kind === "item" && /^[-*+–•·●▪]$/.test(label);
}

/** Cuts a text at the edges of what is marked or struck out. */
function decorated(text: string, from: number, mark: Span | undefined, struck: Span[]): ComponentChildren {
  const within = (at: number): number => Math.min(Math.max(at, from), text.length);
  const runsIn = (start: number, end: number): ComponentChildren[] => {
    const inner = struck.flat().filter((at) => at > start && at < end);
    const edges = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
    return edges.slice(1).map((to, at) => {
      const edge = edges[at] as number;
      const words = text.slice(edge, to);
      return struck.some(([first, last]) => first <= edge && to <= last) ? <s key={edge}>{words}</s> : words;
    });
  };
  if (!mark) return runsIn(from, text.length);
  const [start, end] = mark.map(within) as Span;
  return [runsIn(from, start), <mark key="mark">{runsIn(start, end)}</mark>, runsIn(end, text.length)];
}

function wordsOf(node: TreeNode, { marks, struck }: View): ComponentChildren[] {
  let offset = 0;
  return piecesOf(node).map((text, piece) => {
    const spans = (struck.get(node) ?? []).map(([start, end]): Span => [start - offset, end - offset]);
    offset += text.length + 1;
    return decorated(text, isBullet(node) ? 1 : 0, marks.get(node)?.[piece], spans);
  });
}

function drawNotes(...changes: Array<NodeChange[] | undefined>): VNode[] {
  return changes.flatMap((some) => some ?? []).map((change, at) => <ChangeNote key={at} change={change} />);
}

/** Neighbouring items make one list. */
function runsOf(nodes: TreeNode[]): TreeNode[][] {
  const runs: TreeNode[][] = [];
  for (const [at, node] of nodes.entries()) {
    const before = nodes[at - 1];
    if (node.kind === "item" && before?.kind === "item" && isBullet(node) === isBullet(before)) runs.at(-1)?.push(node);
    else runs.push([node]);
  }
  return runs;
}

function drawList(items: TreeNode[], view: View): VNode {
  return h(
    items.some(isBullet) ? "ul" : "ol",
    null,
    items.map((item) => (
      <li key={item.id}>
        <span>{wordsOf(item, view)}</span>
        {drawRest(item, view)}
      </li>
    )),
  );
}

function drawRow(row: TreeNode, view: View): VNode {
  const cells = wordsOf(row, view);
  const notes = drawNotes(view.beside.get(row), view.below.get(row));
  return (
    <Fragment key={row.id}>
      <tr>
        {cells.map((cell, column) => (
          <td key={column}>{cell}</td>
        ))}
      </tr>
      {notes.length > 0 && (
        <tr>
          <td colSpan={cells.length}>{notes}</td>
        </tr>
      )}
    </Fragment>
  );
}

function drawTable(table: TreeNode, view: View): VNode {
  return (
    <>
      <Table head={wordsOf(table, view)}>{table.children.map((row) => drawRow(row, view))}</Table>
      {drawNotes(view.beside.get(table), view.below.get(table))}
    </>
  );
}

/** All that comes after a node's own words. */
function drawRest(node: TreeNode, view: View): VNode {
  return (
    <>
      {drawNotes(view.beside.get(node))}
      {drawAll(node.children, view)}
      {drawNotes(view.below.get(node))}
    </>
  );
}

function drawText(node: TreeNode, view: View): VNode {
  const depth = ancestorsOf(node).filter((above) => above.kind === "section" && above !== view.title).length;
  const tag = node.kind === "section" ? `h${Math.min(depth + 2, 6)}` : "p";
  return (
    <>
      {node !== view.title && h(tag, null, wordsOf(node, view))}
      {drawRest(node, view)}
    </>
  );
}

function drawAll(nodes: TreeNode[], view: View): VNode[] {
  return runsOf(nodes).map((run) => {
    const node = run[0] as TreeNode;
    const draw = node.kind === "table" ? drawTable : drawText;
    return <Fragment key={node.id}>{node.kind === "item" ? drawList(run, view) : draw(node, view)}</Fragment>;
  });
}

export function Reader({
  tree,
  changes,
  title,
  quotation,
  chunk,
  node,
}: CitedWords & { tree: Tree; changes: NodeChange[]; title: string }): VNode {
  const marks = useMemo(() => marksOf(tree, { quotation, chunk, node }), [tree, quotation, chunk, node]);
  const amendments = useMemo(() => amendmentsOf(tree, changes), [tree, changes]);
  const isLost = quotation && marks.size === 0 && locate([title], quotation).size === 0;
  const [first] = tree.nodes;
  const view = { ...amendments, marks, title: first?.kind === "section" && first.text === title ? first : undefined };
  return (
    <article class="card prose reader">
      {isLost && (
        <p class="notice warn">
          {t("This version's text does not hold the passage:", "当前版本的正文中未找到该段落：")} {quotation}
        </p>
      )}
      {drawNotes(view.unplaced)}
      {drawAll(tree.roots, view)}
    </article>
  );
}
