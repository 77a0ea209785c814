import { type Link, SURE_FROM } from "../../contracts/knowledge/links.js";
import { simplified } from "../../language/script.js";
import { ancestorsOf, subtreeOf, type Tree, type TreeNode } from "../tree/tree.js";
import { type FoundPlace, placesIn, whole } from "./places.js";
import { nodeSharing, nodesAbout, SUBJECT_SHARE } from "./subjects.js";

/** One node limits some others. */
interface Limit {
  exception: FoundPlace;
  rule: FoundPlace;
  /** The words name no clause. */
  isBroad: boolean;
}

/** A rule that can have an exception forbids, requires or charges something. */
const RESTRICTS =
  /不[得能准可予发再接允]|[，、]不|禁止|严禁|一律|[必均]须|收取|加收|扣[除款]|只[能限]|仅限|违约金|\b(?:must|shall|never|only|not|no|cannot|voids?|fees?|charged?|expires?|banned|forbidden|prohibited|required?|needs?|before)\b/i;

const limits = new WeakMap<Tree, Limit[]>();

export function isBroad({ clause, name, relative, subject }: Link): boolean {
  return relative ? relative.to === "siblings" : clause.length === 0 && !name && !subject;
}

/** What a link names in a tree. With no clause, that is all of it. */
export function targetsOf(tree: Tree, link: Link, from?: TreeNode): FoundPlace[] {
  if (link.relative || !isBroad(link)) return placesIn(tree, link, from);
  return tree.roots.map(whole);
}

/** An exception may name its rule by what it is about. "The rule above" may be the last one, or one further up. */
function limitedBy(tree: Tree, link: Link, from: TreeNode): FoundPlace[] {
  const { subject, relative } = link;
  if (!subject) return targetsOf(tree, link, from);
  const near = new Set(readWith(from));
  const passes = (node: TreeNode): boolean => !near.has(node) && node.order < from.order;
  if (link.share) {
    // An answer may leave it to its question to say what it is about.
    const question = tree.nodes[from.order - 1]?.text.match(/.*[?？]$/)?.[0] ?? "";
    const rulesIn = (node: TreeNode): string[] =>
      passes(node) && node.kind !== "section"
        ? node.text
            .split(/(?<=[。；;?？]|\. )/)
            .filter((each) => !/[?？]$/.test(each) && RESTRICTS.test(simplified(each)))
        : [];
    const rule = nodeSharing(tree, `${question} ${subject}`, link.share, rulesIn);
    return rule ? [whole(rule)] : [];
  }
  const about = nodesAbout(tree, subject, link.confidence < SURE_FROM ? 0 : SUBJECT_SHARE, passes).map(whole);
  const beside = relative ? targetsOf(tree, link, from) : [];
  return [
    ...about,
    ...beside.filter(({ node }) => about.length === 0 || (link.confidence < SURE_FROM && node.parent === from.parent)),
  ];
}

/** The exceptions that a document makes to itself. */
export function limitsIn(tree: Tree): Limit[] {
  const known = limits.get(tree);
  if (known) return known;
  const all = tree.nodes.flatMap((node) =>
    node.links
      .filter(({ kind, document }) => kind === "qualifies" && !document)
      .flatMap((link) =>
        limitedBy(tree, link, node).map((other) => {
          const [exception, rule] = link.yields ? [other, whole(node)] : [whole(node), other];
          return { exception, rule, isBroad: isBroad(link) };
        }),
      ),
  );
  // A section of exceptions that each have their rule limits nothing else.
  const placed = new Set(all.flatMap(({ exception, isBroad }) => (isBroad ? [] : exception.nodes)));
  const found = all.filter(
    ({ exception: { nodes }, isBroad }) => !isBroad || nodes.some((node) => !node.children.length && !placed.has(node)),
  );
  limits.set(tree, found);
  return found;
}

/** The nodes whose words a reader of this one reads too: its lead-ins and headings, and all under it. */
export function readWith(node: TreeNode): TreeNode[] {
  return [...ancestorsOf(node), ...subtreeOf(node)];
}
