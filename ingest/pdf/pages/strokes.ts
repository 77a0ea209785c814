import { groupAdjacent } from "../../../contracts/values/collections.js";
import { type Box, byHeight, type Rule } from "../geometry.js";
import type { Glyph } from "./glyphs.js";
import { boundsOf, edgesOf, type Point, traceOf } from "./paths.js";

/** A level line, straight or not, that could strike text out. */
export interface Stroke extends Rule {
  thickness: number;
  /** How far it swings, from its highest point to its lowest. */
  swing?: number;
  /** Its ink is in a pattern, a picture or dots, which may as well be a background. */
  isTextured?: boolean;
  /** Too short to be a line by itself. */
  isDot?: boolean;
  /** Its place in the order of painting. */
  order: number;
}

/** In points. */
const [HEIGHT_MAX, DOT_HEIGHT_MAX, TEXTURE_HEIGHT_MAX] = [8, 4, 12];
const [DASH_MAX, GAP_MAX, PAIR_GAP_MAX] = [12, 7, 3.5];

function strokeIn({ left, right, top, bottom }: Box, look: Omit<Stroke, keyof Rule>): Stroke[] {
  const isDot = right - left <= (bottom - top) * 2;
  if (bottom - top >= (isDot ? DOT_HEIGHT_MAX : HEIGHT_MAX)) return [];
  return [{ at: (top + bottom) / 2, from: left, to: right, isDot, ...look }];
}

/** A path that keeps going one way and stays low is one line, however it waves. Of any other, each straight edge is. */
export function penStrokes(points: Point[], thickness: number, order: number): Stroke[] {
  const trace = traceOf(points);
  const steps = trace.slice(1).map(({ x }, at) => x - (trace[at]?.x ?? x));
  const isOneWay = steps.length > 1 && (steps.every((step) => step > -0.5) || steps.every((step) => step < 0.5));
  const box = boundsOf(trace);
  const wave = isOneWay ? strokeIn(box, { thickness, swing: box.bottom - box.top, order }) : [];
  return wave.length > 0 ? wave : edgesOf(points).flatMap((edge) => strokeIn(edge, { thickness, order }));
}

/** A long shape may be the outline of a wave, and is as thick as its ink. A short one may be the outline of a letter. */
export function filledStrokes(points: Point[], order: number): Stroke[] {
  const trace = traceOf(points);
  const box = boundsOf(trace);
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const area = trace.reduce((sum, { x, y }, at) => {
    const before = trace.at(at - 1) ?? { x, y };
    return sum + ((x - before.x) * (y + before.y)) / 2;
  }, 0);
  return strokeIn(box, { thickness: width > height * 3 ? Math.abs(area) / width : height, swing: height, order });
}

/** Browsers print a wave as a low box that is filled with a pattern, and leave room around its ink. */
export function texturedStrokes({ left, right, top, bottom }: Box, order: number): Stroke[] {
  const look = { thickness: 0, swing: (bottom - top) * 0.7, isTextured: true, order };
  return bottom - top < Math.min(right - left, TEXTURE_HEIGHT_MAX)
    ? [{ at: (top + bottom) / 2, from: left, to: right, ...look }]
    : [];
}

/** What shows of a stroke. A wave is often drawn too long, and cut to its text. */
export function clipped(stroke: Stroke, { left, right, top, bottom }: Box): Stroke[] {
  const [from, to] = [Math.max(stroke.from, left), Math.min(stroke.to, right)];
  return from <= to && stroke.at >= top && stroke.at <= bottom ? [{ ...stroke, from, to }] : [];
}

/** Makes one line of each row of dashes or dots, and leaves out the dots that stand alone. */
export function joinDashes(strokes: Stroke[]): Stroke[] {
  const isShort = ({ from, to }: Stroke): boolean => to - from <= DASH_MAX;
  const levelOf = ({ at }: Stroke): number => Math.round(at * 4);
  const dashes = strokes.filter(isShort).sort((a, b) => levelOf(a) - levelOf(b) || a.from - b.from);
  const rows = groupAdjacent(dashes, (last, dash) => levelOf(last) === levelOf(dash) && dash.from - last.to <= GAP_MAX);
  const joined = rows.flatMap((row) => {
    const [first, last] = [row[0], row.at(-1)] as [Stroke, Stroke];
    const isLine =
      row.length > 2 || (!first.isDot && last.from - first.to <= Math.max(PAIR_GAP_MAX, first.thickness * 3));
    return isLine
      ? { ...first, to: Math.max(first.to, last.to), isTextured: first.isTextured || first.isDot }
      : row.filter(({ isDot }) => !isDot);
  });
  return [...strokes.filter((stroke) => !isShort(stroke)), ...joined];
}

/** A typewriter, and LibreOffice too, strikes words out by printing a row of / or X over them. */
export function overtyped(glyphs: Glyph[]): Stroke[] {
  const rows: Glyph[][] = [];
  glyphs.forEach((glyph, at) => {
    const [{ text, order, left, size }, before] = [glyph, glyphs[at - 1]];
    const goesOn = before?.text === text && before.order === order && left - before.right < size * 0.1;
    if (!/^[/X]$/.test(text)) return;
    if (!goesOn) rows.push([]);
    rows.at(-1)?.push(glyph);
  });
  const letters = rows.some((row) => row.length > 1)
    ? glyphs.filter(({ text }) => /[\p{L}\d]/u.test(text) && text !== "X")
    : [];
  const lettersAt = byHeight(letters, ({ baseline }) => baseline, 1);
  return rows.flatMap((row) => {
    const [{ left: from, baseline, size, order }, { right: to }] = [row[0], row.at(-1)] as [Glyph, Glyph];
    const line = row.length > 1 ? lettersAt(baseline) : [];
    const under = line.filter(
      (glyph) => glyph.order < order && glyph.left + glyph.right > from * 2 && glyph.left + glyph.right < to * 2,
    );
    const covered = under.reduce((sum, { left, right }) => sum + right - left, 0);
    return covered > (to - from) / 2 ? [{ at: baseline - size * 0.3, from, to, thickness: 0, order }] : [];
  });
}
