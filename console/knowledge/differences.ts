import { diffArrays } from "diff";
import { compareTrees, type NodePair } from "../../knowledge/tree/compare.js";
import type { Tree, TreeNode } from "../../knowledge/tree/tree.js";

export interface Part {
  text: string;
  differs: boolean;
}

/** A node of each document, or of one alone. */
interface Pair {
  left: Part[];
  right: Part[];
  status: NodePair["status"] | "moved";
  isHeading?: boolean;
}

const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

function alone(text: string | undefined): Part[] {
  return text === undefined ? [] : [{ text, differs: true }];
}

export function compareWords(left: string, right: string): Pair {
  const words = (text: string): string[] => [...segmenter.segment(text)].map(({ segment }) => segment);
  const changes = diffArrays(words(left), words(right), { maxEditLength: 400 });
  if (!changes) return { left: alone(left), right: alone(right), status: "changed" };
  const side = (other: "added" | "removed"): Part[] =>
    changes
      .filter((change) => !change[other])
      .map(({ value, added, removed }) => ({ text: value.join(""), differs: added || removed }));
  return { left: side("added"), right: side("removed"), status: left === right ? "same" : "changed" };
}

function pairOf({ status, before, after, isMoved }: NodePair): Pair {
  const isHeading = [before, after].some((node) => node?.kind === "section" || node?.kind === "table");
  if (!before || !after) return { left: alone(before?.text), right: alone(after?.text), status, isHeading };
  // A new number is no change.
  const split = ({ text, label = "" }: TreeNode): [Part, string] => {
    const own = status === "same" ? text : text.startsWith(label) ? label : "";
    return [{ text: own, differs: false }, text.slice(own.length)];
  };
  const [[leftLabel, left], [rightLabel, right]] = [split(before), split(after)];
  const words = compareWords(left, right);
  return {
    left: [leftLabel, ...words.left],
    right: [rightLabel, ...words.right],
    status: isMoved && status === "same" ? "moved" : status,
    isHeading,
  };
}

/** Lines up two documents' nodes, and marks the words that differ. */
export function compareDocuments(left: Tree, right: Tree): Pair[] {
  return compareTrees(left, right).map(pairOf);
}
