import { isMark, type Script, scripted } from "../../text/scripts.js";
import { BASELINE_EMS, byHeight, type Piece } from "../geometry.js";
import type { Glyph } from "./glyphs.js";

/** Cuts a run wherever its size or baseline changes, and leaves out what is struck. That keeps its room on the line. */
export function piecesOf(run: Piece, glyphs: Array<Glyph | undefined>, struck: Set<Glyph>): Piece[] {
  const pieces: Piece[] = [];
  let before: Glyph | undefined;
  glyphs.forEach((glyph, at) => {
    if (
      glyph &&
      (!before || Math.abs(glyph.baseline - before.baseline) + Math.abs(glyph.size - before.size) > before.size * 0.15)
    ) {
      const { left, right, size, baseline } = glyph;
      pieces.push(
        before ? { ...run, text: "", left, right, size, y: baseline - size * BASELINE_EMS } : { ...run, text: "" },
      );
    }
    before = glyph ?? before;
    const piece = pieces.at(-1);
    if (piece && glyph) piece.right = glyph.right;
    if (piece && !(glyph && struck.has(glyph))) piece.text += run.text.charAt(at);
  });
  const last = pieces.at(-1);
  if (last) last.right = run.right;
  return pieces;
}

function scriptOf(mark: Piece, host: Piece, gap: number): Script | undefined {
  const lift = (host.y + host.size * BASELINE_EMS - mark.y - mark.size * BASELINE_EMS) / host.size;
  const ratio = mark.size / host.size;
  const isSmall = ratio < 0.9;
  if (ratio < 0.35 || ratio > 1.05 || gap < -0.3 * host.size || gap > (isSmall ? 0.35 : 0.15) * host.size)
    return undefined;
  if (lift > (isSmall ? 0.15 : 0.22) && lift < 0.75) return "raised";
  return lift < (isSmall ? -0.08 : -0.18) && lift > -0.45 ? "lowered" : undefined;
}

const REACH = 16;

/** Joins each raised or lowered mark to the text that it follows, in characters that keep it apart from a number. */
export function attachMarks(pieces: Piece[]): Piece[] {
  const piecesAt = byHeight(pieces, ({ y }) => y, REACH);
  const joined = new Set<Piece>();
  const marks = pieces.filter(({ text }) => isMark(text) || /^(st|nd|rd|th)$/.test(text));
  for (const mark of marks.sort((a, b) => a.left - b.left)) {
    const near = piecesAt(mark.y);
    const host = near.find(
      (other) => !joined.has(other) && other.left < mark.left && scriptOf(mark, other, mark.left - other.right),
    );
    if (host) {
      const gap = mark.left - host.right;
      const space = gap > host.size * 0.2 && !host.text.endsWith(" ") ? " " : "";
      host.text += space + scripted(mark.text, scriptOf(mark, host, gap));
      host.right = mark.right;
      joined.add(mark);
    } else if (
      near.some(
        (next) =>
          /^\d/.test(next.text) &&
          mark.size < next.size * 0.9 &&
          scriptOf(mark, next, next.left - mark.right) === "raised",
      )
    ) {
      // A note's own number may stand before a figure.
      mark.text = scripted(mark.text, "raised");
    }
  }
  return pieces.filter((piece) => !joined.has(piece));
}
