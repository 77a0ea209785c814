import type { Rule, Rules } from "../geometry.js";

export interface Pixels {
  width: number;
  height: number;
  /** Red, green, blue and alpha. */
  data: Uint8Array;
}

/** Red is the channel that is read, so that a red seal or letterhead draws no line. */
const INK_MAX = 190;
/** A scan breaks thin lines. */
const GAP_PIXELS_MAX = 1;

/** The lines of tables in the picture of a level page: runs of ink that are longer than any stroke of its text. */
export function scannedRules({ width, height, data }: Pixels, textPixels: number, pixelsPerPoint: number): Rules {
  const runs = (lines: number, length: number, acrossStep: number, alongStep: number): Rule[] => {
    const found: Rule[] = [];
    for (let at = 0; at < lines - 1; at++) {
      let [from, to] = [0, Number.NEGATIVE_INFINITY];
      for (let along = 0; along <= length + GAP_PIXELS_MAX + 1; along++) {
        const index = (at * acrossStep + along * alongStep) * 4;
        // Two lines of pixels at once, since some skew is always left.
        const isInk = along < length && Math.min(data[index] ?? 255, data[index + acrossStep * 4] ?? 255) < INK_MAX;
        if (isInk && to < 0) from = along;
        if (isInk) to = along;
        else if (to >= 0 && along - to > GAP_PIXELS_MAX) {
          if (to - from > textPixels * (alongStep === 1 ? 4 : 1.5))
            found.push({ at: at / pixelsPerPoint, from: from / pixelsPerPoint, to: to / pixelsPerPoint });
          to = Number.NEGATIVE_INFINITY;
        }
      }
    }
    return found;
  };
  return { horizontal: runs(height, width, width, 1), vertical: runs(width, height, 1, width) };
}
