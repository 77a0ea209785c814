import { tickBox } from "../../text/symbols.js";
import { type Box, byHeight, type Piece } from "../geometry.js";
import { boundsOf, edgesOf, type Point } from "./paths.js";

/** A drawn shape that is small enough to be a tick box or its mark. */
export interface Figure extends Box {
  form: "square" | "round" | "slant";
  isStroked: boolean;
  /** Filled with ink, as a bullet or a chart's key is. */
  isSolid: boolean;
}

const [SIDE_MIN, SIDE_MAX] = [5, 24];
/** A box is about as tall as its label's type, and stands close to it. */
const [EMS_MIN, EMS_MAX, GAP_EMS_MAX] = [0.55, 1.7, 3];
const TYPED_MARK = /^[xX×✓✔✗✘✕✖√]$/;

export function figureOf(points: Point[], isStroked: boolean, isSolid: boolean): Figure | undefined {
  const box = boundsOf(points);
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  if (Math.min(width, height) < 2 || Math.max(width, height) > SIDE_MAX) return undefined;
  const sizes = edgesOf(points).map(({ left, right, top, bottom }) => [right - left, bottom - top]);
  const level = sizes.reduce((sum, [x = 0, y = 0]) => sum + (Math.min(x, y) < 0.2 ? x + y : 0), 0);
  const isEven = Math.abs(width - height) < width * 0.2;
  const isOnCircle = ({ x, y }: Point): boolean =>
    Math.abs(Math.hypot(x - box.left - width / 2, y - box.top - height / 2) / width - 0.5) < 0.05;
  const isRound = points.filter(({ via }) => via).length > 3 && points.every(isOnCircle);
  const isSlanted = sizes.some((size) => Math.min(...size) > 1) || points.some(({ via }) => via);
  if (isEven && level > width * 2.2) return { ...box, form: "square", isStroked, isSolid };
  if (isEven && isRound) return { ...box, form: "round", isStroked, isSolid };
  return isSlanted ? { ...box, form: "slant", isStroked, isSolid } : undefined;
}

const sideOf = ({ left, right }: Box): number => right - left;
const middleOf = ({ top, bottom }: Box): number => (top + bottom) / 2;

function holds(box: Box, x: number, y: number): boolean {
  return x > box.left && x < box.right && y > box.top && y < box.bottom;
}

function isLabelOf(box: Box, { left, right, y, size }: Piece): boolean {
  const [ems, gap] = [sideOf(box) / size, Math.max(left - box.right, box.left - right) / size];
  return ems > EMS_MIN && ems < EMS_MAX && gap < GAP_EMS_MAX && Math.abs(y - middleOf(box)) < size * 0.6;
}

/** What a frame shows, given the figures around it. Undefined if it is a bullet, an icon or a cell of a grid. */
function stateOf(frame: Figure, near: Figure[], isTypedIn: boolean): string | undefined {
  const side = sideOf(frame);
  const within = near.filter((other) => holds(frame, other.left + sideOf(other) / 2, middleOf(other)));
  const layers = within.filter((other) => other.form === frame.form && sideOf(other) > side * 0.8);
  const marks = within.filter(
    (other) => !layers.includes(other) && (other.isStroked || other.isSolid || frame.isSolid),
  );
  const isInGrid = near.some(
    (other) =>
      other.form === frame.form &&
      !within.includes(other) &&
      Math.max(Math.abs(other.left - frame.left), Math.abs(other.top - frame.top)) < side + 0.5,
  );
  if (isInGrid || layers.some((other) => sideOf(other) > side * 1.25)) return undefined;
  const isOutline = layers.some(({ isStroked }) => isStroked) && !layers.some(({ isSolid }) => isSolid);
  const isTicked = marks.some(({ form }) => form === "slant");
  if (frame.form === "square" && (isTicked || isTypedIn)) return tickBox(true);
  return isOutline && !isTicked ? tickBox(marks.length > 0 || isTypedIn) : undefined;
}

/** Adds the tick boxes and radio buttons that a page only draws, as a printed form does. `fields` have their own. */
export function withTickBoxes(pieces: Piece[], figures: Figure[], fields: Box[]): Piece[] {
  const frames = figures.filter((figure) => figure.form !== "slant" && sideOf(figure) >= SIDE_MIN);
  if (frames.length === 0) return pieces;
  const [piecesAt, figuresAt] = [byHeight(pieces, ({ y }) => y, SIDE_MAX), byHeight(figures, middleOf, SIDE_MAX)];
  const found: Array<{ frame: Figure; piece: Piece; typed: Piece[] }> = [];
  const taken = new Set<Figure>();
  for (const frame of frames.sort((a, b) => sideOf(b) - sideOf(a))) {
    const [x, y] = [frame.left + sideOf(frame) / 2, middleOf(frame)];
    if (taken.has(frame) || fields.some((field) => holds(field, x, y))) continue;
    const line = piecesAt(y).filter((piece) => piece.text.trim() && Math.abs(piece.y - y) < piece.size * 0.6);
    const typed = line.filter(({ left, right }) => left < x && right > x && right - left < sideOf(frame) * 1.5);
    const label = line.find((piece) => !typed.includes(piece) && isLabelOf(frame, piece));
    if (!label || !typed.every(({ text }) => TYPED_MARK.test(text.trim()))) continue;
    const near = figuresAt(y);
    for (const other of near) if (holds(frame, other.left + sideOf(other) / 2, middleOf(other))) taken.add(other);
    const text = stateOf(frame, near, typed.length > 0);
    if (text)
      found.push({ frame, typed, piece: { ...label, text, left: frame.left, right: frame.right, bold: false } });
  }
  // Rings with no dot in any of them are a list's bullets.
  const hasChoice = found.some(({ frame, piece }) => frame.form === "round" && piece.text === tickBox(true));
  const boxes = found.filter(({ frame }) => frame.form === "square" || hasChoice);
  const replaced = new Set(boxes.flatMap(({ typed }) => typed));
  return [...pieces.filter((piece) => !replaced.has(piece)), ...boxes.map(({ piece }) => piece)];
}
