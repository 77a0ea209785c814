import { getOrInsert, indexBy } from "../../contracts/values/collections.js";
import { type Grams, gramsOf, likeness, wordsOf, wordsUnder } from "./likeness.js";
import { subtreeOf, type Tree, type TreeNode } from "./tree.js";

/** A node of each tree, or of one alone. The status is of its own words, and its children have pairs of their own. */
export interface NodePair {
  status: "same" | "changed" | "added" | "removed";
  /** Undefined for one that is added. */
  before: TreeNode | undefined;
  /** Undefined for one that is removed. */
  after: TreeNode | undefined;
  /** It stands elsewhere among the nodes that both trees have. */
  isMoved: boolean;
}

interface Profile {
  words: string;
  under: string;
  /** A row's first cell, which names it. */
  key: string;
  grams?: Record<"words" | "under" | "key" | "all", Grams>;
}

/** The least likeness among siblings, under a parent that one side lacks, and anywhere in the document. */
const ALIKE = { siblings: 0.42, regrouped: 0.6, moved: 0.8 };
/** A little over half, so that two headings whose contents were swapped stay with their namesakes. */
const OWN_WEIGHT = 0.55;
/** Past this many pairs, a node is tried only against those that share its rarest letters. */
const PAIRS_TRIED_MAX = 10_000;
const RARE_GRAMS = 6;
const RARE_HOLDERS_MAX = 20;

function familyOf({ kind }: TreeNode): string {
  return kind === "table" || kind === "row" ? kind : "text";
}

class Matcher {
  /** In both directions. */
  readonly partners = { before: new Map<TreeNode, TreeNode>(), after: new Map<TreeNode, TreeNode>() };
  private readonly profiles = new Map<TreeNode, Profile>();

  /** Works down from the top, so that like words under different headings are never taken for each other. */
  matchChildren(before: TreeNode[], after: TreeNode[]): void {
    const [one, other] = [before[0], after[0]];
    // Two titles, or the only answers to one question, stand for each other whatever they say.
    if (one && other && before.length + after.length === 2 && one.kind === other.kind && !/item|row/.test(one.kind))
      this.join(one, other);
    this.match(before, after, ALIKE.siblings);
    const loose = (nodes: TreeNode[], side: "before" | "after"): TreeNode[] =>
      nodes.flatMap((node) => (this.partners[side].has(node) ? [] : subtreeOf(node)));
    if (before.length > 0 && after.length > 0)
      this.match(loose(before, "before"), loose(after, "after"), ALIKE.regrouped);
  }

  match(allBefore: TreeNode[], allAfter: TreeNode[], least: number): void {
    const free = (): [TreeNode[], TreeNode[]] => [
      allBefore.filter((node) => !this.partners.before.has(node)),
      allAfter.filter((node) => !this.partners.after.has(node)),
    ];
    if (free().some(({ length }) => length === 0)) return;
    const wholeOf = (node: TreeNode): string =>
      `${familyOf(node)}\n${this.profileOf(node).words}\n${this.profileOf(node).under}`;
    const twins = indexBy(free()[1].reverse(), (node) => [wholeOf(node)]);
    for (const node of free()[0]) this.join(node, twins.get(wholeOf(node))?.pop());

    const [before, after] = free();
    const candidatesFor = this.candidatesAmong(after, before.length);
    const places = new Map(after.map((node, at) => [node, at]));
    const scored = before.flatMap((one, at) =>
      candidatesFor(one).flatMap((other) => {
        const score = this.scoreOf(one, other);
        return score < least ? [] : { one, other, score, distance: Math.abs(at - (places.get(other) as number)) };
      }),
    );
    scored.sort((a, b) => b.score - a.score || a.distance - b.distance);
    for (const { one, other } of scored) this.join(one, other);
  }

  private join(before: TreeNode, after: TreeNode | undefined): void {
    if (!after || this.partners.before.has(before) || this.partners.after.has(after)) return;
    this.partners.before.set(before, after);
    this.partners.after.set(after, before);
    this.matchChildren(before.children, after.children);
  }

  private candidatesAmong(nodes: TreeNode[], seekers: number): (node: TreeNode) => TreeNode[] {
    if (nodes.length * seekers <= PAIRS_TRIED_MAX) return () => nodes;
    const marksOf = (node: TreeNode): string[] => {
      const { words, key } = this.profileOf(node);
      return [`=${key}`, `=${words.replace(/\d/g, "")}`, ...this.gramsOf(node).all.exact];
    };
    const holders = indexBy(nodes, marksOf);
    return (node) => {
      const lists = marksOf(node).map((mark) => holders.get(mark) ?? []);
      const rare = lists.filter(({ length }) => length > 0 && length <= RARE_HOLDERS_MAX);
      return [
        ...new Set(
          rare
            .sort((a, b) => a.length - b.length)
            .slice(0, RARE_GRAMS)
            .flat(),
        ),
      ];
    };
  }

  private scoreOf(before: TreeNode, after: TreeNode): number {
    if (familyOf(before) !== familyOf(after)) return 0;
    const [one, other] = [this.gramsOf(before), this.gramsOf(after)];
    const alike = (part: keyof typeof one): number => likeness(one[part], other[part]);
    if (before.kind === "row") {
      const isNamesake = this.profileOf(before).key === this.profileOf(after).key;
      return OWN_WEIGHT * (isNamesake ? 1 : alike("key") ** 2 / 2) + (1 - OWN_WEIGHT) * alike("words");
    }
    if (before.children.length === 0 && after.children.length === 0) return alike("words");
    if (before.children.length > 0 && after.children.length > 0)
      return OWN_WEIGHT * alike("words") + (1 - OWN_WEIGHT) * alike("under");
    // A paragraph that has come under a new heading is not that heading.
    const isHeadingOfOther = (before.kind === "section") !== (after.kind === "section");
    return isHeadingOfOther ? alike("words") ** 2 : Math.max(alike("words"), OWN_WEIGHT * alike("all"));
  }

  private profileOf(node: TreeNode): Profile {
    return getOrInsert(this.profiles, node, () => {
      const words = wordsOf(node);
      return { words, under: wordsUnder(node), key: node.kind === "row" ? (words.split("|", 1)[0] ?? "") : words };
    });
  }

  private gramsOf(node: TreeNode): NonNullable<Profile["grams"]> {
    const profile = this.profileOf(node);
    if (profile.grams) return profile.grams;
    const { words, under, key } = profile;
    const own = gramsOf(words);
    profile.grams = {
      words: own,
      under: gramsOf(under),
      key: key === words ? own : gramsOf(key),
      all: under ? gramsOf(words + under) : own,
    };
    return profile.grams;
  }
}

/** The longest run of nodes that are in reading order. */
function steadyOf(nodes: TreeNode[]): Set<TreeNode> {
  const ends: TreeNode[] = [];
  const previous = new Map<TreeNode, TreeNode | undefined>();
  for (const node of nodes) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as TreeNode).order < node.order) low = middle + 1;
      else high = middle;
    }
    previous.set(node, ends[low - 1]);
    ends[low] = node;
  }
  const steady = new Set<TreeNode>();
  for (let node = ends.at(-1); node; node = previous.get(node)) steady.add(node);
  return steady;
}

/** Aligns two trees by best match, whatever their numbering. Every node is in one pair, in the later tree's order. */
export function compareTrees(before: Tree, after: Tree): NodePair[] {
  const matcher = new Matcher();
  matcher.matchChildren(before.roots, after.roots);
  // An article says the same in any chapter. An item or a paragraph does not.
  const standsAlone = ({ kind, numbering }: TreeNode): boolean =>
    /clause|section/.test(kind) && numbering?.unit === "article";
  matcher.match(before.nodes.filter(standsAlone), after.nodes.filter(standsAlone), ALIKE.moved);

  const { partners } = matcher;
  const steady = steadyOf(after.nodes.flatMap((node) => partners.after.get(node) ?? []));
  const pairs: NodePair[] = [];
  let passed = 0;
  const addRemoved = (): void => {
    for (let node = before.nodes[passed]; node && !steady.has(node); node = before.nodes[++passed]) {
      if (!partners.before.has(node)) pairs.push({ status: "removed", before: node, after: undefined, isMoved: false });
    }
  };
  addRemoved();
  for (const node of after.nodes) {
    const earlier = partners.after.get(node);
    const status = !earlier ? "added" : wordsOf(earlier) === wordsOf(node) ? "same" : "changed";
    pairs.push({ status, before: earlier, after: node, isMoved: earlier !== undefined && !steady.has(earlier) });
    if (!earlier || !steady.has(earlier)) continue;
    passed++;
    addRemoved();
  }
  return pairs;
}
