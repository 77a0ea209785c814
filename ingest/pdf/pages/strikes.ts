import { getOrInsert } from "../../../contracts/values/collections.js";
import type { Rule } from "../geometry.js";
import type { Glyph } from "./glyphs.js";
import type { Stroke } from "./strokes.js";

// In ems above the baseline. An underline lies below this band, and the rule over a row above it.
const [BAND_FROM, BAND_TO] = [0.12, 0.55];
const [NEAR_FROM, NEAR_TO] = [-0.4, 1];
const [OVERSHOOT_EMS, SWING_EMS] = [1.2, 0.55];
const TOUCH = 1.5;

/** Raised and lowered marks share the fate of their text: an underline crosses a lowered one, and a strike misses a raised one. */
function crossedBy({ at, from, to, thickness }: Stroke, near: Glyph[]): Glyph[] {
  const heightIn = ({ baseline, size }: Glyph): number => (baseline - at) / size;
  const along = near.filter(({ left, right }) => left + right > from * 2 && left + right < to * 2);
  const size = along.reduce((most, glyph) => (heightIn(glyph) < BAND_TO ? Math.max(most, glyph.size) : most), 0);
  const isMark = (glyph: Glyph): boolean => glyph.size < size * 0.9;
  const isCrossed = (glyph: Glyph): boolean => heightIn(glyph) > BAND_FROM && heightIn(glyph) < BAND_TO;
  const crosses = thickness < size * 0.25 && along.some((glyph) => !isMark(glyph) && isCrossed(glyph));
  return crosses ? along.filter((glyph) => isMark(glyph) || isCrossed(glyph)) : [];
}

/** The glyphs that a line strikes out, the lines that do so, and whether some other line lies over text. */
export function findStruck(
  glyphs: Glyph[],
  strokes: Stroke[],
  uprights: Rule[],
): { struck: Set<Glyph>; striking: Stroke[]; isUncertain: boolean } {
  const byHeight = new Map<number, Glyph[]>();
  for (const glyph of strokes.length > 0 ? glyphs : []) {
    const size = Math.min(glyph.size, 200);
    for (let y = Math.floor(glyph.baseline - size * NEAR_TO); y <= glyph.baseline - size * NEAR_FROM; y++)
      getOrInsert(byHeight, y, () => []).push(glyph);
  }
  const struck = new Set<Glyph>();
  const doubtful: Glyph[][] = [];
  const striking: Stroke[] = [];
  for (const stroke of strokes) {
    const { at, from, to, order, swing = 0, isTextured } = stroke;
    const crossed = crossedBy(stroke, byHeight.get(Math.floor(at)) ?? []);
    const [first] = crossed;
    if (!first) continue;
    const left = crossed.reduce((least, glyph) => Math.min(least, glyph.left), to);
    const right = crossed.reduce((most, glyph) => Math.max(most, glyph.right), from);
    const isJoined = (x: number): boolean =>
      uprights.some((rule) => Math.abs(rule.at - x) < TOUCH && rule.from < at + TOUCH && rule.to > at - TOUCH);
    const overshoot = Math.max(left - from, to - right) / first.size;
    // A table's rule runs from border to border, and a form's line or a chart's grid lies under what is written on it.
    const isRule = overshoot > 0.1 && isJoined(from) && isJoined(to);
    const isOnTop = order > first.order;
    const isLine = swing < first.size * SWING_EMS && (isOnTop || !isTextured);
    const isStrike = isLine && !isRule && (overshoot < OVERSHOOT_EMS || (isOnTop && right - left > (to - from) * 0.6));
    if (isStrike) striking.push(stroke);
    if (isStrike) for (const glyph of crossed) struck.add(glyph);
    else if (isOnTop) doubtful.push(crossed);
  }
  return { struck, striking, isUncertain: doubtful.flat().some((glyph) => !struck.has(glyph)) };
}
