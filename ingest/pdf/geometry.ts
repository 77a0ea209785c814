import { indexBy } from "../../contracts/values/collections.js";
export type Transform = number[];
export const IDENTITY: Transform = [1, 0, 0, 1, 0, 0];

/** How far a piece's baseline lies below its middle. */
export const BASELINE_EMS = 0.35;

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** A run of text on a page, in points from the top left corner. */
export interface Piece {
  text: string;
  left: number;
  right: number;
  /** The height of its middle. */
  y: number;
  size: number;
  bold: boolean;
}

/** A drawn line: `at` is its place across, and `from` and `to` its extent along. */
export interface Rule {
  at: number;
  from: number;
  to: number;
}

export interface Rules {
  horizontal: Rule[];
  vertical: Rule[];
}

export interface Page {
  number: number;
  width: number;
  height: number;
  pieces: Piece[];
  rules: Rules;
  /** Text at a right angle to the rest, such as a note along the margin. */
  sideways: string[];
  scanned: boolean;
}

/** Finds the items within `reach` of a height, and a few more, in a time that does not grow with the page. */
export function byHeight<Item>(items: Item[], heightOf: (item: Item) => number, reach: number): (y: number) => Item[] {
  const bands = indexBy(items, (item) => [Math.floor(heightOf(item) / reach)]);
  return (y) => [-1, 0, 1].flatMap((offset) => bands.get(Math.floor(y / reach) + offset) ?? []);
}

/** The size that this share of the items lies below. */
export function quantile<Item>(items: Item[], share: number, sizeOf: (item: Item) => number): number {
  return items.map(sizeOf).sort((a, b) => a - b)[Math.min(items.length - 1, Math.floor(items.length * share))] ?? 0;
}

/** The size in which most of the text is set. */
export function mainSize(pieces: Array<Pick<Piece, "text" | "size">>): number {
  let rest = pieces.reduce((sum, { text }) => sum + text.length, 0) / 2;
  for (const { text, size } of pieces.toSorted((a, b) => a.size - b.size)) {
    rest -= text.length;
    if (rest <= 0) return size;
  }
  return 0;
}

/** Where a rectangle lands on the page. */
export function boxOf(
  [x1 = 0, y1 = 0, x2 = 0, y2 = 0]: number[],
  [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: Transform,
): Box {
  const xs = [a * x1 + c * y1 + e, a * x2 + c * y2 + e];
  const ys = [b * x1 + d * y1 + f, b * x2 + d * y2 + f];
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}
