import type { GridCell } from "../../content/model.js";
import { joinLines, widthOf } from "../../text/clean.js";
import { endsWithLeader, isNumeric, startsWithMarker } from "../../text/markers.js";
import { type Piece, quantile } from "../geometry.js";
import { joinPieces } from "../rows.js";

const CELL_GAP_EMS = 1.1;

type Column = Pick<Piece, "left" | "right">;

/** A figure at the right of its cell may touch the text of the next, which then starts just where its header does. */
function cellsOf(row: Piece[] = [], header: Piece[] = []): Piece[] {
  const cuts = row.flatMap(({ left }, at) =>
    isNumeric(row[at - 1]?.text ?? "") && header.some((title) => Math.abs(title.left - left) < 0.3) ? at : [],
  );
  const cells = [0, ...cuts].flatMap((from, at) => joinPieces(row.slice(from, cuts[at]), CELL_GAP_EMS));
  const [first] = cells;
  const isNumbered =
    first && widthOf(first.text) <= 14 && !first.text.includes(" ") && startsWithMarker(`${first.text} X`);
  const isText =
    (isNumbered && (cells.length === 2 || first.text.startsWith("第"))) ||
    endsWithLeader(cells.map(({ text }) => text).join(" "));
  return isText ? joinPieces(row) : cells;
}

function overlaps(a: Column, b: Column): boolean {
  return a.left < b.right && b.left < a.right;
}

function columnsOf(rows: Piece[][]): Column[] {
  // The fullest rows set the columns, since a header may stand over several.
  const split = rows.filter(({ length }) => length > 1);
  const usual = quantile(split, 0.5, ({ length }) => length);
  const columns: Column[] = [];
  const cells = rows.filter(({ length }) => length >= usual).flat();
  for (const { left, right } of cells.sort((a, b) => a.left - b.left)) {
    const last = columns.at(-1);
    if (last && left < last.right) last.right = Math.max(last.right, right);
    else columns.push({ left, right });
  }
  return columns;
}

/** The table without lines that starts at this row, if any: rows whose cells stand under each other. */
export function alignedTableAt(
  rows: Piece[][],
  start: number,
): { rows: Array<Array<GridCell | undefined>>; end: number } | undefined {
  const lines = [cellsOf(rows[start])];
  let model = lines[0] ?? [];
  if (model.length < 2) return undefined;
  for (let index = start + 1; index < rows.length; index++) {
    const cells = cellsOf(rows[index], lines[0]);
    const [first, above] = [cells[0], lines.at(-1)?.[0]];
    if (!first || !above || first.y - above.y > above.size * (cells.length === model.length ? 4 : 2.8)) break;
    const spans = cells.some((cell) => model.filter((other) => overlaps(cell, other)).length > 1);
    const isWrapped = first.y - above.y < above.size * 1.6 && !spans && first.left > (model[0]?.right ?? 0);
    if (cells.length < 2 ? !isWrapped : spans && cells.length <= model.length / 2) break;
    lines.push(cells);
    if (cells.length >= model.length) model = cells;
  }
  const columns = columnsOf(lines);
  if (columns.length < 2 || lines.filter(({ length }) => length > 1).length < (columns.length > 2 ? 2 : 3))
    return undefined;

  const table: string[][][] = [];
  lines.forEach((cells, index) => {
    const texts = columns.map((): string[] => []);
    for (const cell of cells) {
      const distances = columns.map((column) => Math.max(column.left, cell.left) - Math.min(column.right, cell.right));
      texts[distances.indexOf(Math.min(...distances))]?.push(cell.text);
    }
    const [first, above, last] = [cells[0], lines[index - 1]?.[0], table.at(-1)];
    const isClose = first && above && first.y - above.y < above.size * 1.6;
    const continues =
      isClose &&
      texts[0]?.length === 0 &&
      cells.length <= columns.length / 2 &&
      cells.every(({ text }) => /\p{L}/u.test(text));
    if (continues && last) for (const [column, parts] of texts.entries()) last[column]?.push(...parts);
    else table.push(texts.map((parts) => (parts.length > 0 ? [parts.join(" ")] : [])));
  });
  const joined = withHeadersOverFigures(table);
  const gutter = joined[0]?.length === columns.length ? gutterOf(columns) : undefined;
  const spaced = joined.map((row) => (gutter ? row.toSpliced(gutter, 0, []) : row));
  return { rows: spaced.map((row) => row.map((parts) => ({ text: joinLines(parts) }))), end: start + lines.length };
}

/** The column after a gap far wider than the others, where a second table may begin. */
function gutterOf(columns: Column[]): number | undefined {
  const gaps = columns.slice(1).map(({ left }, at) => left - (columns[at]?.right ?? 0));
  const [widest = 0, next = Infinity] = gaps.toSorted((a, b) => b - a);
  return widest > next * 1.5 ? gaps.indexOf(widest) + 1 : undefined;
}

/** A spreadsheet prints a header at the left of its column and the figures at the right, so that they may not overlap. */
function withHeadersOverFigures(table: string[][][]): string[][][] {
  const standsAlone = (column: number): boolean => {
    const [header, other] = table.filter((row) => row[column]?.length);
    const firstFigure = table.findIndex((row) => row[column + 1]?.length);
    return (
      header !== undefined &&
      !other &&
      table.filter((row) => row[column + 1]?.length).length > 1 &&
      table.indexOf(header) < firstFigure
    );
  };
  const alone = (table[0] ?? []).map((_, column) => standsAlone(column));
  return table.map((row) =>
    row.flatMap((parts, column) =>
      alone[column - 1] ? [] : [alone[column] ? [...parts, ...(row[column + 1] ?? [])] : parts],
    ),
  );
}
