import { codedError } from "../../contracts/errors/errors.js";
import type { ClauseAnchor } from "../../contracts/knowledge/catalog.js";
import type { Numbering } from "../../contracts/knowledge/links.js";
import { CHINESE_NUMBER, chineseNumber } from "../../language/numerals.js";
import { plain } from "../../language/script.js";
import type { Tree, TreeNode } from "../tree/tree.js";
import { type FoundPlace, named, placesIn, whole } from "./places.js";
import { squashed } from "./words.js";

const UNITS: Record<string, Numbering["unit"]> = {
  ...{ 章: "chapter", 节: "section", 条: "article", 款: "paragraph", 项: "item", chapter: "chapter", part: "part" },
  ...{ article: "article", art: "article", paragraph: "paragraph", para: "paragraph", item: "item", step: "step" },
  ...{ question: "question", annex: "annex", appendix: "annex", table: "table" },
};
const NUMBER = `(?:${CHINESE_NUMBER}|\\d+(?:\\.\\d+)*)`;
const STEP = new RegExp(
  [
    `第?\\(?(?<han>${NUMBER})\\)?(?<hanUnit>[章节条款项])(?:之(?<added>${NUMBER}))?`,
    "\\((?<inner>[a-z]{1,4}|\\d+)\\)",
    `(?:(?<unit>${Object.keys(UNITS).join("|")}|section|sec|clause|§)\\.?)?(?<number>\\d+(?:[.-]\\d+)*[a-z]?(?![a-z]))\\.?`,
    ",",
  ].join("|"),
  "gy",
);

/** "第五条第二款" or "Section 3.2(b)" as numbers, outermost first. Empty for any other words. */
function numberingOf(words: string): Numbering[] {
  const text = plain(words).replace(/\s/g, "");
  const steps = [...text.matchAll(STEP)];
  if (steps.map(([step]) => step).join("") !== text) return [];
  const digits = (number: string): string => (/^\d/.test(number) ? number : String(chineseNumber(number)));
  return steps.flatMap(({ groups = {} }): Numbering | [] => {
    const { han, hanUnit, added, inner, unit = hanUnit, number } = groups;
    if (inner) return { unit: "item", number: inner };
    const written = han ? [han, added ?? []].flat().map(digits).join("-") : number;
    return written ? { unit: UNITS[unit ?? ""] ?? "section", number: written } : [];
  });
}

function nodesNamed(tree: Tree, words: string): TreeNode[] {
  const wanted = squashed(words).replace(/[.、:]$/, "");
  const labelled = tree.nodes.filter(({ label }) => label && squashed(label).replace(/[.、:]$/, "") === wanted);
  if (labelled.length > 0) return labelled;
  const headed = named(tree.nodes, words);
  // "Section 9" is not the clause that merely mentions it.
  if (headed || numberingOf(words).length > 0 || !wanted) return headed ? [headed.node] : [];
  return tree.nodes.filter(({ text }) => squashed(text).includes(wanted));
}

/** The clause that a person names by its node's id, its number, its heading, or words that only it has. */
export function anchorIn(tree: Tree, words: string, path: string): ClauseAnchor {
  const anchor = ({ id, order, label }: TreeNode, clause: Numbering[]): ClauseAnchor => ({
    id,
    clause,
    label: label && /[\p{L}\d]/u.test(label) ? label : `¶${order + 1}`,
    order,
    nodes: tree.nodes.length,
  });
  const picked = tree.byId.get(words);
  const clause = picked ? [] : numberingOf(words);
  const [place] = clause.length > 0 ? placesIn(tree, { clause }) : [];
  if (place) return { ...anchor(place.node, clause), ...(clause.length > 1 && { label: words }) };
  const [node, other] = picked ? [picked] : nodesNamed(tree, words);
  if (!node || other) {
    const problem = node ? "several clauses that fit" : "no clause";
    throw codedError(
      "CLAUSE_NOT_FOUND",
      `${path} has ${problem} "${words}". Give its number, its heading, or words that only it has.`,
    );
  }
  const own = node.numbering ? [node.numbering] : [];
  return anchor(node, own.length > 0 && placesIn(tree, { clause: own })[0]?.node === node ? own : []);
}

/** Where an anchor is now. An id is a hash of words, which change when the same file is masked or parsed anew. */
export function placeOf(
  tree: Tree,
  { id, clause, order, nodes }: ClauseAnchor,
  isSameFile: boolean,
): FoundPlace | undefined {
  const [numbered] = clause.length > 0 ? placesIn(tree, { clause }) : [];
  const same = tree.byId.get(id);
  if (same) return numbered?.node === same ? numbered : whole(same);
  if (!isSameFile) return undefined;
  const counted = tree.nodes.length === nodes ? tree.nodes[order] : undefined;
  return numbered ?? (counted && whole(counted));
}
