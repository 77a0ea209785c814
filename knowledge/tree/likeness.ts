import { dice } from "../../contracts/values/collections.js";
import { subtreeOf, type TreeNode } from "./tree.js";

/** Pairs of neighbouring letters, with a text's figures and without them. */
export interface Grams {
  exact: Set<string>;
  worded: Set<string>;
}

const SERIAL_COLUMN = /^(?:序号|序號|编号|#|No\.?|S\/N) \|/i;
const CLOSING = /(?:[;,] ?(?:and|or)|[;,.。])$/;
/** Figures are what changes most between versions, so they count for little. */
const FIGURES_WEIGHT = 0.25;

/** What a node says, without its number, its spacing and the mark that its place in a list gives it. */
export function wordsOf({ text, label, kind, parent }: TreeNode): string {
  const isSerial = kind === "row" && SERIAL_COLUMN.test(parent?.text ?? "");
  const words = isSerial
    ? text.replace(/^\d+ \|/, "")
    : label && text.startsWith(label)
      ? text.slice(label.length)
      : text;
  return words
    .normalize("NFKC")
    .trim()
    .replace(CLOSING, "")
    .replace(/(?<!\d)\s+|\s+(?!\d)/g, "");
}

export function wordsUnder(node: TreeNode): string {
  return subtreeOf(node).slice(1).map(wordsOf).join("\n");
}

function pairsOf(text: string): Set<string> {
  const letters = [...text.toLowerCase()];
  return new Set(letters.map((letter, at) => letter + (letters[at + 1] ?? "")));
}

export function gramsOf(text: string): Grams {
  return { exact: pairsOf(text), worded: pairsOf(text.replace(/\d[\d,.]*/g, "0")) };
}

/** From 0 to 1. */
export function likeness(left: Grams, right: Grams): number {
  return FIGURES_WEIGHT * dice(left.exact, right.exact) + (1 - FIGURES_WEIGHT) * dice(left.worded, right.worded);
}
