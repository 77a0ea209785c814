import { hasWide, widthOf } from "../../text/clean.js";
import { endsSentence, startsWithLabel, startsWithMarker } from "../../text/markers.js";
import type { Piece } from "../geometry.js";

const LINES_MAX = 6;
const WIDTH_MIN = 20;

interface Column {
  lines: Piece[];
  width: number;
  /** The lines that go on with a sentence from the line above. */
  runOn: Piece[];
  /** The lines that start afresh, other than at the top or under a heading. */
  fresh: Piece[];
}

function columnOf(lines: Piece[]): Column {
  const reach = Math.max(...lines.map(({ right }) => right));
  const width = reach - Math.min(...lines.map(({ left }) => left));
  const column: Column = { lines, width, runOn: [], fresh: [] };
  lines.forEach((line, at) => {
    const above = lines[at - 1];
    if (!above) return;
    const isOpen = !endsSentence(above.text) && !startsWithMarker(line.text) && !startsWithLabel(line.text);
    const isFull =
      widthOf(above.text) >= WIDTH_MIN && reach - above.right < (hasWide(above.text) ? above.size * 1.5 : width * 0.35);
    const goesOn =
      /^[\p{Ll}\p{Script=Han}\p{Sc}\d]/u.test(line.text) ||
      /(,|\b(the|of|to|a|an|in|at|by|for|and|or|is|are|than|within))$/.test(above.text) ||
      hasWide(above.text);
    const isClose = line.y - above.y < line.size * 2.3 && Math.abs(line.size - above.size) < line.size * 0.1;
    const isHeading =
      above.size > line.size * 1.1 || (above.bold && !line.bold) || (at === 1 && !isFull && !endsSentence(above.text));
    if (isOpen && isFull && goesOn && isClose) column.runOn.push(line);
    else if (!isHeading) column.fresh.push(line);
  });
  return column;
}

/**
 * Whether two stacks of lines are columns of text, when one is too short to be judged by its shape. They are if
 * sentences run on down them. The cells of a table may do that too, but its rows start level with each other.
 */
export function areShortColumns(before: Piece[], after: Piece[]): boolean {
  if (Math.min(before.length, after.length) > LINES_MAX || before.length < 2) return false;
  if (![before, after].every((lines) => lines.some(({ text }) => widthOf(text) >= WIDTH_MIN))) return false;
  const [left, right] = [columnOf(before), columnOf(after)];
  const flows = ({ lines, runOn: [first] }: Column): boolean =>
    first !== undefined && lines.some(({ y, text }) => y >= first.y && endsSentence(text));
  const spills = left.runOn.length > 0 && after.length < before.length && after.some(({ text }) => endsSentence(text));
  if (!flows(left) && !flows(right) && !spills) return false;
  const isLevel = (one: Piece, other: Piece): boolean => Math.abs(one.y - other.y) < one.size * 0.5;
  const startsRow = left.fresh.some((line) => right.fresh.some((other) => isLevel(line, other)));
  const areTwins =
    flows(left) && flows(right) && Math.min(left.width, right.width) > Math.max(left.width, right.width) * 0.8;
  const isBeside = after.some((line) => line.y < (before.at(-1)?.y ?? 0) - line.size * 0.2);
  return isBeside && (!startsRow || areTwins);
}
