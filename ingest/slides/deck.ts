import type { Warning } from "../../contracts/knowledge/document.js";
import { type Block, type Content, linesOf, withLocators } from "../content/model.js";
import { unreadWarnings } from "../content/unread.js";
import { joinLines } from "../text/clean.js";

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Shape {
  box?: Box;
  blocks: Block[];
  isTitle?: boolean;
}

export interface Slide {
  isHidden: boolean;
  shapes: Shape[];
  notes: Block[];
  /** The kind of each part that is not read. */
  unread: string[];
  hasComments: boolean;
}

type Placed = Shape & { box: Box };

/** Boxes that overlap by less than this share of their size still lie apart. */
const OVERLAP = 0.1;
/** More rows than this, of boxes side by side, are a table drawn by hand. */
const COLUMN_ROWS_MAX = 2;

function split(shapes: Placed[], start: "top" | "left", end: "bottom" | "right"): Placed[][] {
  const groups: Placed[][] = [];
  let reached = Number.NEGATIVE_INFINITY;
  for (const shape of shapes.toSorted((a, b) => a.box[start] - b.box[start])) {
    const slack = (shape.box[end] - shape.box[start]) * OVERLAP;
    if (shape.box[start] + slack >= reached) groups.push([]);
    groups.at(-1)?.push(shape);
    reached = Math.max(reached, shape.box[end] - slack);
  }
  return groups;
}

function byPlace(shapes: Placed[]): Placed[] {
  const columnsIn = (some: Placed[]): Placed[][] => split(some, "left", "right");
  const rows = split(shapes, "top", "bottom");
  if (rows.length < 2) {
    const columns = columnsIn(shapes);
    return columns.length > 1 ? columns.flatMap(byPlace) : (rows[0] ?? []);
  }
  // Headings side by side, each over its own text, are read by column.
  const bands: Placed[][][] = [];
  for (const row of rows) {
    const [above, count] = [bands.at(-1)?.at(-1), columnsIn(row).length];
    const isAligned =
      above && count > 1 && [above, [...above, ...row]].every((some) => columnsIn(some).length === count);
    if (isAligned) bands.at(-1)?.push(row);
    else bands.push([row]);
  }
  const isByColumn = (band: Placed[][]): boolean => band.length === COLUMN_ROWS_MAX;
  return bands.flatMap((band) => (isByColumn(band) ? columnsIn(band.flat()) : band)).flatMap(byPlace);
}

/** A file lists shapes from back to front, which is mostly the order in which they were drawn. */
export function inReadingOrder(shapes: Shape[]): Block[] {
  const filled = shapes.filter(({ blocks }) => blocks.length > 0);
  const placed = filled.filter((shape): shape is Placed => shape.box !== undefined);
  return [...filled.filter(({ box }) => !box), ...byPlace(placed)].flatMap(({ blocks }) => blocks);
}

/** What lies wholly beside the slide is never shown. */
export function isOnSlide({ box }: Shape, width = Infinity, height = Infinity): boolean {
  return !box || (box.right >= 0 && box.bottom >= 0 && box.left <= width && box.top <= height);
}

export function readDeck(slides: Slide[]): Content {
  const warnings: Warning[] = [];
  let title: string | undefined;
  const blocks = slides.flatMap(({ isHidden, shapes, notes, unread }, index) => {
    const locator = { slide: index + 1 };
    if (isHidden) {
      warnings.push({ code: "SLIDE_HIDDEN", message: `The hidden slide ${index + 1} was left out.`, locator });
      return [];
    }
    warnings.push(...unreadWarnings(unread, locator));
    const heading = shapes.find(({ isTitle, blocks: own }) => isTitle && own.length > 0);
    const text = joinLines(heading?.blocks.flatMap(linesOf) ?? []);
    if (index === 0 && text) title = text;
    const opening: Block[] = text ? [{ kind: "heading", level: index === 0 ? 1 : 2, text, locator }] : [];
    return withLocators(
      [...opening, ...inReadingOrder(shapes.filter((shape) => shape !== heading)), ...notes],
      () => locator,
    );
  });
  if (slides.some(({ hasComments }) => hasComments))
    warnings.push({ code: "COMMENTS_NOT_READ", message: "The comments on slides were not read." });
  return { title, blocks, warnings };
}
