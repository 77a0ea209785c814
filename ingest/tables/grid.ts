import type { Block, GridCell, GridRow, Row, Table } from "../content/model.js";
import { widthOf } from "../text/clean.js";
import { endsSentence, isNumeric, startsWithLabel } from "../text/markers.js";
import { sideBySide } from "./side-by-side.js";

export const GRID_CELLS_MAX = 5_000_000;
const HEADER_ROWS_MAX = 3;

function filled(row: GridRow | undefined): GridCell[] {
  return [...new Set(row?.cells)].filter((cell): cell is GridCell => Boolean(cell?.text || cell?.nested));
}

function hasNumbers(row: GridRow): boolean {
  return filled(row).some(({ text }) => isNumeric(text) && !/^(19|20)\d\d$/.test(text));
}

/** A sheet may hold several tables, though an empty row alone does not end one. */
export function sheetToBlocks(rows: GridRow[]): Block[] {
  return stackedTables(rows).flatMap((band) => {
    const { sides, guess } = sideBySide(band, { isSheet: true });
    return marked(sides.length > 1 ? sides.flatMap(sheetToBlocks) : tableToBlocks(band), guess);
  });
}

function stackedTables(rows: GridRow[]): GridRow[][] {
  const tables: GridRow[][] = [[]];
  let afterGap = false;
  let recent: GridRow[] = [];
  rows.forEach((row, index) => {
    const table = tables.at(-1) ?? [];
    const isEmpty = filled(row).length === 0;
    if (!isEmpty && afterGap && startsTable(recent, rows.slice(index, index + 3))) tables.push([row]);
    else table.push(row);
    if (!isEmpty) recent = [...(tables.at(-1) === table ? recent.slice(-3) : []), row];
    afterGap = isEmpty;
  });
  return tables;
}

function startsTable(above: GridRow[], below: GridRow[]): boolean {
  const last = above.findLast((row) => filled(row).length > 1);
  const header = below.find((row) => filled(row).length > 1);
  if (!last || !header || hasNumbers(header)) return false;
  const hasTitle = header !== below[0];
  return hasTitle || header.cells.some((cell, column) => cell?.text && isNumeric(last.cells[column]?.text ?? ""));
}

export function gridToBlocks(grid: GridRow[]): Block[] {
  const { sides, guess } = sideBySide(grid);
  return marked(sides.flatMap(tableToBlocks), guess);
}

function marked(blocks: Block[], guess: Table["guess"]): Block[] {
  const first = guess && blocks.find((block) => block.kind === "table");
  if (first) first.guess = guess;
  return blocks;
}

/** Makes a table with one header row. Titles above it and notes below it become paragraphs. */
function tableToBlocks(grid: GridRow[]): Block[] {
  const rows = grid.filter((row) => filled(row).length > 0);
  const counts = rows.map((row) => filled(row).length);
  const widest = counts.reduce((most, count) => Math.max(most, count), 0);
  if (widest < 2) return asParagraphs(rows);
  const isPreamble = (row: GridRow, index: number): boolean =>
    counts[index] === 1 ||
    ((counts[index] ?? 0) < widest && filled(row).some(({ text }) => /[:：]$/.test(text) || startsWithLabel(text)));
  const start = rows.findIndex((row, index) => !isPreamble(row, index));
  const end = rows.findLastIndex((row) => !isNote(row)) + 1;
  const body = withoutSpareColumns(rows.slice(start, end));
  return [...asParagraphs(rows.slice(0, start)), ...asTables(body), ...asParagraphs(rows.slice(end))];
}

/** A table in a cell follows its row as a table of its own, and the outer one goes on under its header. */
function asTables(body: GridRow[]): Block[] {
  const depth = headerDepth(body);
  const header = mergeHeader(body.slice(0, depth));
  const isHeaded = !body.slice(0, depth).some(({ cells }) => cells.some((cell) => cell?.nested));
  let open: Row[] | undefined = [header];
  const blocks: Block[] = [{ kind: "table", rows: open }];
  body.forEach((row, index) => {
    if (index >= depth) {
      if (!open) {
        open = isHeaded ? [{ cells: header.cells, locator: row.locator }] : [];
        blocks.push({ kind: "table", rows: open });
      }
      open.push(toRow(row));
    }
    row.cells.forEach((cell, column) => {
      if (!cell?.nested || cell === row.cells[column - 1] || cell === body[index - 1]?.cells[column]) return;
      const labels = row.cells.filter((other) => other && !other.nested && widthOf(other.text) <= 60).slice(0, 1);
      const heading = index >= depth && isHeaded && row.cells.length > 2 ? header.cells[column] : "";
      const label = [labels[0]?.text, heading].filter(Boolean).join(" / ");
      for (const block of cell.nested) blocks.push(labelled(block, label));
      open = undefined;
    });
  });
  return blocks;
}

/** Each row of an inner table keeps the label of the row that held it, whichever chunk it comes to be in. */
function labelled(block: Block, label: string): Block {
  if (block.kind !== "table" || !label) return block;
  return { ...block, rows: block.rows.map((row) => ({ ...row, cells: [label, ...row.cells] })) };
}

function isNote(row: GridRow): boolean {
  const [cell, ...others] = filled(row);
  if (!cell || others.length > 0) return false;
  return endsSentence(cell.text) || startsWithLabel(cell.text) || row.cells.indexOf(cell) < row.cells.lastIndexOf(cell);
}

function asParagraphs(rows: GridRow[]): Block[] {
  return rows.flatMap((row, index): Block[] => {
    const cells = filled(row).filter((cell) => !rows[index - 1]?.cells.includes(cell));
    const text = cells.flatMap((cell) => cell.text || []).join(" ");
    const nested = cells.flatMap((cell) => cell.nested ?? []);
    return text ? [{ kind: "paragraph", text, locator: row.locator }, ...nested] : nested;
  });
}

/** Leaves out the columns that are empty, or only continue cells merged from the left. */
function withoutSpareColumns(rows: GridRow[]): GridRow[] {
  const used = new Set<number>();
  for (const { cells } of rows) {
    cells.forEach((cell, column) => {
      if ((cell?.text || cell?.nested) && cell !== cells[column - 1]) used.add(column);
    });
  }
  const columns = [...used].sort((a, b) => a - b);
  return rows.map(({ cells, locator }) => ({ cells: columns.map((column) => cells[column]), locator }));
}

function headerDepth(rows: GridRow[]): number {
  let depth = 1;
  while (depth < Math.min(HEADER_ROWS_MAX, rows.length - 1)) {
    const [above, row, next] = rows.slice(depth - 1, depth + 2);
    if (!above || !row || !next || !extendsHeader(above, row, next)) break;
    depth++;
  }
  return depth;
}

function extendsHeader(above: GridRow, row: GridRow, next: GridRow): boolean {
  const cells = filled(row);
  if (cells.length < 2 || hasNumbers(row) || cells.some(({ text }) => widthOf(text) > 40)) return false;
  const splits = (column: number): boolean => {
    const [left, right] = [above.cells[column], above.cells[column + 1]];
    const [first, second] = [row.cells[column], row.cells[column + 1]];
    return Boolean(left?.text && (left === right || !right?.text) && first?.text && second?.text && first !== second);
  };
  if (!row.cells.some((_, column) => splits(column))) return false;
  // A second header row stands under groups, beside a first column that has no value of its own.
  const [corner, below] = [above.cells[0], row.cells[0]];
  const allGrouped = filled(above).every((cell) => above.cells.indexOf(cell) < above.cells.lastIndexOf(cell));
  const sharesCell = cells.some((cell) => above.cells.includes(cell));
  const namesFigures = row.cells.some(
    (cell, column) =>
      cell?.text && !above.cells[column]?.text && isNumeric(next.cells[column]?.text ?? "") && !/\d/.test(cell.text),
  );
  return (
    namesFigures || cells.every((cell) => cell.isHeader) || sharesCell || !below?.text || !corner?.text || allGrouped
  );
}

function mergeHeader(rows: GridRow[]): Row {
  const levels = rows.map(({ cells }, index) => {
    let group = "";
    return cells.map((cell, column) => {
      // With no merges, as in CSV, a group's name stands over its first column only.
      group = cell?.text || (rows[index + 1]?.cells[column]?.text ? group : "");
      return group;
    });
  });
  const cells = (levels[0] ?? []).map((_, column) =>
    [...new Set(levels.map((level) => level[column]).filter(Boolean))].join(" / "),
  );
  return { cells: withoutEmptyEnd(cells), locator: rows[0]?.locator ?? {} };
}

/** A value merged down or across holds for every position, but a row's label and a long text are written once. */
function toRow({ cells, locator }: GridRow): Row {
  const texts = cells.map((cell, column) => {
    const repeats = column > 0 && cell === cells[column - 1];
    return !cell || (repeats && (cell === cells[0] || widthOf(cell.text) > 40)) ? "" : cell.text;
  });
  return { cells: withoutEmptyEnd(texts), locator };
}

function withoutEmptyEnd(texts: string[]): string[] {
  return texts.slice(0, texts.findLastIndex(Boolean) + 1);
}
