import { countsOf } from "../../../contracts/values/collections.js";
import { widthOf } from "../../text/clean.js";
import { endsSentence } from "../../text/markers.js";
import { type Piece, quantile } from "../geometry.js";
import { joinPieces, rowsOf } from "../rows.js";
import { areShortColumns } from "./short-columns.js";

const COLUMN_LINES_MIN = 4;
const DEPTH_MAX = 12;

interface Split {
  x: number;
  from: number;
  to: number;
}

/** Cuts a page into regions that are each read top to bottom, in reading order. */
export function regionsOf(pieces: Piece[], depth = 0): Piece[][] {
  if (pieces.length === 0) return [];
  const rows = rowsOf(pieces);
  const split = depth < DEPTH_MAX ? findGutter(rows.map((row) => joinPieces(row, 0.7))) : undefined;
  if (!split) return [pieces];
  const band = rows.slice(split.from, split.to).flat();
  return [
    rows.slice(0, split.from).flat(),
    band.filter(({ left }) => left < split.x),
    band.filter(({ left }) => left >= split.x),
    rows.slice(split.to).flat(),
  ].flatMap((region) => regionsOf(region, depth + 1));
}

/** The tallest strip of white with running text on both sides. A table has such strips too, but short cells. */
function findGutter(rows: Piece[][]): Split | undefined {
  const starts = countsOf(rows.flat().map(({ left }) => Math.floor(left / 2) * 2));
  let best: Split | undefined;
  for (const [start, count] of [...starts].sort(([a], [b]) => a - b)) {
    const x = start - 2;
    let from = 0;
    for (let to = 0; to <= rows.length; to++) {
      const isClear = rows[to]?.every(({ left, right }) => right <= x || left >= x);
      if (isClear && (to === from || !isBelowPicture(rows[to]?.[0], rows[to - 1]?.[0]))) continue;
      const isTaller = to - from > (best ? best.to - best.from : 0);
      if (isTaller && isGutter(rows.slice(from, to), x, count))
        best = { x, from, to: from + depthOf(rows.slice(from, to), x) };
      from = isClear ? to : to + 1;
    }
  }
  return best;
}

/** Columns start over under a picture that spans them, which leaves a tall gap in the text. */
function isBelowPicture(line: Piece | undefined, above: Piece | undefined): boolean {
  return line !== undefined && above !== undefined && above.text !== "" && line.y - above.y > above.size * 10;
}

/** The rows that the columns take. A few short lines that stand apart below them belong to the page. */
function depthOf(rows: Piece[][], x: number): number {
  const last = rows.findLastIndex((row) => row.some(({ left }) => left >= x));
  if (!endsSentence(rows[last]?.at(-1)?.text ?? "")) return rows.length;
  const apart = rows.findIndex(([line], at) => {
    const above = rows[at - 1]?.[0];
    return (
      at > last &&
      at >= rows.length - 3 &&
      line &&
      above &&
      endsSentence(above.text) &&
      line.y - above.y > line.size * 2.2
    );
  });
  return apart < 0 ? rows.length : apart;
}

function isGutter(rows: Piece[][], x: number, linesStarting: number): boolean {
  const before = rows.flatMap((row) => row.findLast(({ left }) => left < x) ?? []);
  const after = rows.flatMap((row) => row.find(({ left }) => left >= x) ?? []);
  const edge = Math.min(...after.map(({ left }) => left));
  const nearest = after.filter(({ left, size }) => left < edge + size * 4);
  const reach = Math.max(...before.map(({ right }) => right));
  const isProse = (lines: Piece[]): boolean => {
    const widthAt = (share: number): number => quantile(lines, share, ({ left, right }) => right - left);
    const runsOn = lines.filter(({ text }) => /^[\p{Ll}\p{Script=Han}]/u.test(text)).length >= lines.length * 0.25;
    const isFull = widthAt(0.5) > widthAt(0.9) * 0.7;
    const isWide = quantile(lines, 0.5, ({ text }) => widthOf(text)) >= 24;
    return lines.length >= COLUMN_LINES_MIN && isWide && isFull && runsOn;
  };
  const own = before.filter(({ left, right }) => reach - left < (right - left) * 4);
  if (linesStarting > 1 && isProse(own) && isProse(nearest)) return true;
  const hasCells = rows.some((row) => row.length > 2 && row.some(({ text }) => widthOf(text) < 16));
  return !hasCells && edge - x < 4 && nearest.length === after.length && areShortColumns(before, after);
}
