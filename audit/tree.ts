import type { Commit } from "../contracts/events/commit.js";
import type { Leaf } from "../contracts/events/signed-events.js";
import { sha256 } from "../contracts/values/json.js";
import { EMPTY_CHAIN } from "./chain.js";

/** A Merkle tree, in which a branch that is not shown is its hash. So an export of one run names no other. */
export type MerkleTree = Leaf | [MerkleTree, MerkleTree] | string;

const NOTHING = sha256("");

export function leafOf({ seq, chain, events }: Commit): Leaf {
  const { n, hash } = events.at(-1) ?? EMPTY_CHAIN;
  return [seq, chain, n, hash];
}

export function rootOf(tree: MerkleTree): string {
  if (typeof tree === "string") return tree;
  return tree.length === 2
    ? sha256(`node ${rootOf(tree[0])} ${rootOf(tree[1])}`)
    : sha256(`leaf ${JSON.stringify(tree)}`);
}

export function treeOf(leaves: readonly Leaf[], isShown: (leaf: Leaf) => boolean = () => true): MerkleTree {
  const branch = (from: number, to: number): MerkleTree => {
    if (to - from === 1) {
      const leaf = leaves[from] as Leaf;
      return isShown(leaf) ? leaf : rootOf(leaf);
    }
    const middle = from + Math.ceil((to - from) / 2);
    const halves: MerkleTree = [branch(from, middle), branch(middle, to)];
    return typeof halves[0] === "string" && typeof halves[1] === "string" ? rootOf(halves) : halves;
  };
  return leaves.length > 0 ? branch(0, leaves.length) : NOTHING;
}

/** The leaves that a tree shows, in order, and whether it hides any. */
export function shownIn(tree: MerkleTree, found = { leaves: [] as Leaf[], hidesSome: false }): typeof found {
  if (typeof tree === "string") found.hidesSome ||= tree !== NOTHING;
  else if (tree.length === 2) for (const half of tree) shownIn(half, found);
  else found.leaves.push(tree);
  return found;
}
