import { plain } from "../../../language/script.js";
import { ancestorsOf, subtreeOf, type TreeNode } from "../../tree/tree.js";
import { bandsOf, liesIn } from "../match/bands.js";
import { coverageOf, type Keyword, vocabularyOf } from "../match/coverage.js";
import { fitOfText, fitsOf, type Located } from "../match/fit.js";
import { wordingOf } from "../match/passages.js";
import type { PlanPart } from "../plan/plan.js";

/** What is asked of one document's nodes. */
export interface Asked {
  part: PlanPart;
  keywords: readonly Keyword[];
}

/** The most that is quoted for a fact, and for a procedure, a table or an outline. */
export const CLAUSE_BYTES_MAX = 1500;
const WHOLE_BYTES_MAX = 8000;
const OUTLINE_SECTIONS_MAX = 15;
const REMARK = /^(?:[*※]|(?:注意?|备注|说明|notes?|n\.?b\.?) ?\d?[:.、])/;

/** Stops counting past the limit, since a table may have thousands of rows. */
export function isWithin(nodes: readonly TreeNode[], bytes: number): boolean {
  let room = bytes;
  const fits = ({ text, children }: TreeNode): boolean => {
    room -= Buffer.byteLength(text);
    return room >= 0 && children.every(fits);
  };
  return nodes.every(fits);
}

function siblingsOf({ node, tree }: Located): TreeNode[] {
  return node.parent?.children ?? tree.roots;
}

/** The unbroken run of like nodes that one lies in. */
function runAround(located: Located, isLike: (node: TreeNode) => boolean): TreeNode[] {
  const siblings = siblingsOf(located);
  let first = siblings.indexOf(located.node);
  let last = first;
  while (first > 0 && isLike(siblings[first - 1] as TreeNode)) first--;
  while (last + 1 < siblings.length && isLike(siblings[last + 1] as TreeNode)) last++;
  return siblings.slice(first, last + 1);
}

function isQuestion({ text, numbering }: TreeNode): boolean {
  return numbering?.unit === "question" || /[?？]$/.test(text);
}

/** The sentences and items that a node continues, without which it says nothing. */
function leadsOf(node: TreeNode): TreeNode[] {
  return ancestorsOf(node).filter(({ kind }) => kind !== "section");
}

/** The rows that the question picks out by a range, a place, a name or its words. All, when it picks out none. */
function rowsFor(located: Located, { part, keywords }: Asked): TreeNode[] {
  const { node } = located;
  const table = node.parent as TreeNode;
  if (!isWithin([table], WHOLE_BYTES_MAX)) return [node];
  const narrowed = (rows: TreeNode[], keeps: (row: TreeNode) => boolean): TreeNode[] =>
    rows.some(keeps) ? rows.filter(keeps) : rows;
  const lying = new Map(table.children.map((row) => [row, liesIn(bandsOf(part.conditions, row, ""))]));
  let rows = narrowed(table.children, (row) => lying.get(row) === true);
  if (rows === table.children && [...lying.values()].includes(false)) return rows;
  for (const condition of part.conditions)
    rows = narrowed(rows, (row) => fitOfText(condition, plain(row.text)) === "same");
  const shares = new Map(rows.map((row) => [row, coverageOf(keywords, vocabularyOf(plain(row.text)))]));
  const best = Math.max(...shares.values());
  const named = rows.filter((row) => shares.get(row) === best);
  // Words pick a row only where the reranker picked it too.
  return named.includes(node) ? named : rows;
}

function tableAround(located: Located, asked: Asked): TreeNode[] {
  const table = located.node.parent as TreeNode;
  const siblings = siblingsOf({ ...located, node: table });
  const next = siblings[siblings.indexOf(table) + 1];
  const remarks = next && REMARK.test(plain(next.text)) ? subtreeOf(next) : [];
  return [...leadsOf(table), ...rowsFor(located, asked), ...remarks];
}

/** Each section's heading comes with its first words. */
function outlineOf(section: TreeNode): TreeNode[] {
  const shown = section.children.filter(({ kind }) => kind === "section");
  if (shown.length === 1) return outlineOf(shown[0] as TreeNode);
  const leading = (node: TreeNode): TreeNode[] => {
    const first = subtreeOf(node).find(({ spans, kind }) => spans.length > 0 && kind !== "table");
    // One row or item alone would read as the whole rule.
    const run =
      first?.kind === "row" || first?.kind === "item"
        ? first.parent?.children.filter(({ kind }) => kind === first.kind)
        : first && [first];
    if (run && isWithin(run, CLAUSE_BYTES_MAX / 2)) return run.flatMap(subtreeOf);
    return first && first.kind !== "row" ? [first] : [];
  };

  return (shown.length > 0 ? shown : section.children).slice(0, OUTLINE_SECTIONS_MAX).flatMap(leading);
}

/** From the widest to the narrowest, what a careful person might quote for a node, with the size that each may have. */
function wholesOf(located: Located, { shape, want }: PlanPart): Array<[TreeNode[], number]> {
  const { node } = located;
  const line = [...ancestorsOf(node), node];
  const wholes: Array<[TreeNode[], number]> = [];
  const isProcedure = shape === "procedure";
  const step = line.findLast(({ numbering }) => numbering?.unit === "step");
  const parent =
    step?.parent ??
    line.findLast(({ children }) => isProcedure && children.some(({ numbering }) => numbering?.unit === "step"));
  // What stands before and after the steps, such as "Before you start", belongs to them.
  if (parent && isProcedure) wholes.push([parent.children, WHOLE_BYTES_MAX / 2]);
  if (step && !want)
    wholes.push([
      runAround({ ...located, node: step }, ({ numbering }) => numbering?.unit === "step"),
      WHOLE_BYTES_MAX,
    ]);
  const question = line.findLast(isQuestion);
  if (question)
    wholes.push([[question], question.kind === "section" && question.children.some(isQuestion) ? 0 : WHOLE_BYTES_MAX]);
  const section = line.findLast(({ kind }) => kind === "section");
  if (section && (isProcedure || shape === "overview") && !section.children.some(({ kind }) => kind === "clause"))
    wholes.push([[section], CLAUSE_BYTES_MAX]);
  const clause = line.findLast(({ kind }) => kind === "clause");
  if (clause) wholes.push([[clause], CLAUSE_BYTES_MAX]);
  // One item answers a question for a figure, so the rest of a long list would only bury it.
  const listBytes = want ? CLAUSE_BYTES_MAX : WHOLE_BYTES_MAX;
  for (const item of line.filter(({ kind }) => kind === "item")) {
    const isIntroduced = item.parent && item.parent.kind !== "section";
    const isList = isIntroduced || isProcedure || item.numbering !== undefined;
    if (isList)
      wholes.push([
        runAround({ ...located, node: item }, ({ kind }) => kind === "item"),
        isIntroduced || isProcedure ? listBytes : CLAUSE_BYTES_MAX / 2,
      ]);
  }
  return [...wholes, [[node], listBytes]];
}

/** The nodes to quote for one that matched: its whole list, its steps, its answer, or its rows. */
export function nodesToQuote(located: Located, asked: Asked): TreeNode[] {
  const { node } = located;
  const { part } = asked;
  if (node.kind === "row") return tableAround(located, asked);
  const siblings = siblingsOf(located);
  const [row] = [siblings[siblings.indexOf(node) + 1]].flatMap((next) => (next?.kind === "table" ? next.children : []));
  // A sentence without figures before a table only introduces it.
  if (row && node.kind === "paragraph" && !/\d/.test(node.text) && isWithin([row.parent as TreeNode], CLAUSE_BYTES_MAX))
    return [...leadsOf(node), node, ...tableAround({ ...located, node: row }, { ...asked, keywords: [] })];
  const hasParts = node.children.some(({ kind }) => kind === "section");
  if (node.kind === "section" && part.shape === "overview" && (hasParts || !isWithin([node], CLAUSE_BYTES_MAX)))
    return outlineOf(node);
  const [whole] = wholesOf(located, part).find(([nodes, bytes]) => isWithin(nodes, bytes)) ?? [];
  if (!whole) return node.kind === "section" ? outlineOf(node) : [...leadsOf(node), node];
  const kept = new Set([...ancestorsOf(node), node]);
  const isForOthers = (each: TreeNode): boolean =>
    !kept.has(each) &&
    fitsOf(
      part.conditions.filter(({ kind }) => kind !== "clause"),
      { ...located, node: each },
      plain(wordingOf(each)),
    ).some(([, fit]) => fit === "other");
  const wanted = (each: TreeNode): TreeNode[] => (isForOthers(each) ? [] : [each, ...each.children.flatMap(wanted)]);
  return [...leadsOf(whole[0] as TreeNode), ...whole.flatMap(wanted)];
}
