import type { Numbering, Place } from "../../contracts/knowledge/links.js";
import { ancestorsOf, subtreeOf, type Tree, type TreeNode } from "../tree/tree.js";
import { clearBest, SUBJECT_SHARE, shareOf } from "./subjects.js";
import { squashed } from "./words.js";

/** A part of a tree. `nodes` is less than all under `node` for an article's first paragraph. */
export interface FoundPlace {
  node: TreeNode;
  nodes: TreeNode[];
}

type Unit = Numbering["unit"];

/** What else a writer may call a numbered part, likeliest first. */
const ALSO_CALLED: Partial<Record<Unit, Unit[]>> = {
  article: ["section", "item", "question"],
  section: ["article", "item", "chapter", "question"],
  paragraph: ["item", "section"],
  item: ["section", "step", "paragraph"],
  part: ["section", "chapter"],
  chapter: ["section", "part"],
  step: ["item"],
};
const ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split(" ");
const RANGE_MAX = 500;

export function whole(node: TreeNode): FoundPlace {
  return { node, nodes: subtreeOf(node) };
}

function isUnder(node: TreeNode, unit: Unit): boolean {
  return ancestorsOf(node).some(({ numbering }) => numbering?.unit === unit);
}

/** The one node, or the outermost of several. Two at one depth cannot be told apart. */
function only(nodes: TreeNode[]): TreeNode | undefined {
  const inBody = nodes.filter((node) => !isUnder(node, "annex"));
  const kept = inBody.length ? inBody : nodes;
  const depths = kept.map((node) => ancestorsOf(node).length);
  const outermost = kept.filter((_, at) => depths[at] === Math.min(...depths));
  return outermost.length === 1 ? outermost[0] : undefined;
}

/** An article's paragraphs, each with the items that follow it. The first may be the words of the article's own line. */
function paragraphsOf(clause: TreeNode): FoundPlace[] {
  const isOwn =
    clause.kind !== "section" && /[。.:：;；]/.test(clause.text.slice(clause.label?.length).replace(/^[.:：]/, ""));
  const paragraphs: FoundPlace[] = isOwn ? [{ node: clause, nodes: [clause] }] : [];
  for (const child of clause.children) {
    const last = paragraphs.at(-1);
    if (last && child.kind !== "paragraph") last.nodes.push(...subtreeOf(child));
    else paragraphs.push(whole(child));
  }
  return paragraphs;
}

function captioned(nodes: TreeNode[], { unit, number }: Numbering): FoundPlace | undefined {
  const word = unit === "table" ? "table|附?表" : "annex|appendix|schedule|attachment|附[件录表]";
  const han = "一二三四五六七八九十"[Number(number) - 1] ?? number;
  const caption = new RegExp(`^(?:${word})(?:${number.replace(/\W/g, "\\$&")}|${han})(?![\\d一二三四五六七八九十])`);
  const node = nodes.find(({ text }) => text.length < 120 && !/[。.]$/.test(text) && caption.test(squashed(text)));
  const next = node?.children.length === 0 ? nodes[nodes.indexOf(node) + 1] : undefined;
  return next?.kind === "table" ? whole(next) : node && whole(node);
}

function step(tree: Tree, outer: FoundPlace | undefined, wanted: Numbering): FoundPlace | undefined {
  const { unit, number } = wanted;
  const nodes = outer ? outer.nodes.filter((node) => node !== outer.node) : tree.nodes;
  const rank = /^\d+$/.test(number) ? Number(number) : undefined;
  const paragraphs = outer && unit === "paragraph" && rank ? paragraphsOf(outer.node) : [];
  // 款 are counted, unless the article's text is nothing but numbered parts.
  if (rank && paragraphs[rank - 1] && (paragraphs.length > 1 || !nodes.some(({ label }) => /^\(?\d/.test(label ?? ""))))
    return paragraphs[rank - 1];
  const numbers = [
    number,
    unit !== "item" && String(ROMAN.indexOf(number) + 1),
    `${outer?.node.numbering?.number}.${number}`,
  ];
  const units = [unit, ...(ALSO_CALLED[unit] ?? [])];
  for (const each of units) {
    const alike = nodes.filter(({ numbering }) => numbering?.unit === each);
    const numbered = alike.filter(({ numbering }) => numbers.includes(numbering?.number ?? ""));
    const node = numbered.length ? only(numbered) : undefined;
    if (numbered.length) return node && whole(node);
    // Where the document has articles, "Article 9" is not the ninth item of some list.
    if (!outer && !number.includes(".") && alike.some(({ numbering }) => !numbering?.number.includes("."))) break;
  }
  if (unit === "table" || unit === "annex") return captioned(nodes, wanted);
  const [, parent, last] = /^(.+)\.(\w+)$/.exec(number) ?? [];
  const around = parent && last ? step(tree, outer, { unit, number: parent }) : undefined;
  if (around && last) return step(tree, around, { unit: "item", number: last });
  const bullets = unit === "item" ? nodes.filter(({ kind, numbering }) => kind === "item" && !numbering) : [];
  const bullet = outer && rank ? bullets[rank - 1] : undefined;
  return bullet && whole(bullet);
}

/** The section with this heading, the clause with this run-in heading, or the row with this cell. */
export function named(nodes: TreeNode[], name: string): FoundPlace | undefined {
  const wanted = squashed(name).replace(/s$/, "");
  const isIt = (text: string): boolean =>
    squashed(text)
      .replace(/^\W*(?=\w)|[.:。)】]+$|^[(【]/g, "")
      .replace(/s$/, "") === wanted;
  const found = nodes.filter(({ kind, text, label }) =>
    kind === "row"
      ? text.split("|").some(isIt)
      : isIt(
          text
            .slice(label?.length)
            .replace(/^[\s.:：、]+/, "")
            .split(/[.:：。]/)[0] ?? "",
        ),
  );
  const node = only(found);
  return node && whole(node);
}

/** A reference may give a heading in other words. */
function headed({ nodes }: Tree, name: string): FoundPlace | undefined {
  const sections = nodes.filter(({ kind, parent }) => kind === "section" && parent);
  const shares = ({ text }: TreeNode): number[] => [shareOf(name, text), shareOf(text, name)].sort((a, b) => b - a);
  const node = clearBest(sections, shares, SUBJECT_SHARE);
  return node && whole(node);
}

function lastOf({ nodes }: Tree, unit: Unit | undefined): FoundPlace[] {
  const kind = unit === "paragraph" ? "paragraph" : unit === "article" ? "clause" : "section";
  const last = nodes.findLast((node) => node.kind === kind);
  const node = last && (ancestorsOf(last).find((each) => each.kind === kind && each.parent) ?? last);
  return node ? [whole(node)] : [];
}

function siblingsOf(tree: Tree, node: TreeNode): TreeNode[] {
  return node.parent?.children ?? tree.roots;
}

function enclosing(node: TreeNode, unit: Unit | undefined): TreeNode | undefined {
  const around = [...ancestorsOf(node), node].reverse();
  if (unit === "paragraph" || unit === "item" || unit === "step")
    return unit === "paragraph" ? around.find(({ kind }) => kind !== "item" && kind !== "row") : node;
  return (
    around.find(({ numbering }) => unit && numbering?.unit === unit && !numbering.number.includes(".")) ??
    around.find(({ kind }) => kind === "clause" || kind === "section")
  );
}

function beside(tree: Tree, node: TreeNode, { to, unit, count = 1 }: NonNullable<Place["relative"]>): FoundPlace[] {
  if (to === "last") return lastOf(tree, unit);
  if (to === "siblings") return siblingsOf(tree, node).flatMap((other) => (other === node ? [] : whole(other)));
  const own = unit || to === "own" ? (enclosing(node, unit) ?? node) : node;
  if (to === "own") return [whole(own)];
  const take = <Each>(all: Each[], at: number): Each[] =>
    to === "next" ? all.slice(at + 1, at + 1 + count) : all.slice(Math.max(0, at - count), at);
  if (own.kind === "paragraph" && own.parent && (own.parent.kind === "clause" || unit === "paragraph")) {
    const paragraphs = paragraphsOf(own.parent);
    const near = take(
      paragraphs,
      paragraphs.findIndex((each) => each.node === own),
    );
    if (near.length) return near;
  }
  // The article before may lie in the chapter before.
  const peers =
    own.numbering?.unit === "article"
      ? tree.nodes.filter(({ numbering }) => numbering?.unit === "article")
      : siblingsOf(tree, own);
  const near = take(peers, peers.indexOf(own));
  if (near.length || !own.parent) return near.map(whole);
  return own.parent.spans.length && to === "previous"
    ? [{ node: own.parent, nodes: [own.parent] }]
    : beside(tree, own.parent, { to });
}

/** The parts that some words name. `from` is the node that has the words, when it is in the same tree. */
export function placesIn(tree: Tree, { clause, through, name, relative }: Place, from?: TreeNode): FoundPlace[] {
  const starts = relative ? (from ? beside(tree, from, relative) : []) : [undefined];
  const walk = (start: FoundPlace | undefined, path: Numbering[]): FoundPlace | undefined => {
    let found = start;
    for (const [at, each] of path.entries()) {
      const next = step(tree, found, each);
      // "Chapter 2, Article 5" needs only its article.
      if (!next && !(each.unit === "chapter" && path[at + 1]?.unit === "article")) return undefined;
      found = next;
    }
    return found;
  };
  return starts.flatMap((start) => {
    const [first, last] = [walk(start, clause), clause.at(-1)];
    if (name)
      return clause.length && !first
        ? []
        : (named(first?.nodes ?? tree.nodes, name) ?? (from && headed(tree, name)) ?? []);
    const end =
      first && through && last ? walk(start, [...clause.slice(0, -1), { ...last, number: through }]) : undefined;
    if (!first || !end) return first ?? [];
    const between = tree.nodes.slice(first.node.order + 1, end.node.order);
    const isPeer = ({ kind, numbering, parent }: TreeNode): boolean =>
      parent === end.node.parent
        ? kind === end.node.kind
        : numbering?.unit === "article" && end.node.numbering?.unit === "article";
    return [first, ...between.filter(isPeer).slice(0, RANGE_MAX).map(whole), end];
  });
}
