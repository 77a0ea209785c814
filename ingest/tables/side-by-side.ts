import type { Warning } from "../../contracts/knowledge/document.js";
import { groupAdjacent } from "../../contracts/values/collections.js";
import type { Block, GridRow, Table } from "../content/model.js";
import { columnName } from "./addresses.js";

/** The texts of some columns, in the rows that have any. */
type Side = Array<{ row: number; texts: string[]; count: number }>;

type Guess = NonNullable<Table["guess"]>;

const ROWS_JUDGED = 2000;
/** Headers of columns that say more about a row, and are the subject of no table. */
const ATTRIBUTE =
  /^(notes?|remarks?|comments?|description|details|status|e-?mail|phone|tel|mobile|address|备注|備註|说明|說明|状态|狀態|邮箱|電郵|电话|電話|地址)$/i;

/** Parts a grid into the tables that stand beside each other in it. An empty column may also be a spacer within one. */
export function sideBySide(rows: GridRow[], { isSheet = false } = {}): { sides: GridRow[][]; guess?: Guess } {
  // A title or a note may run across all of the tables.
  const full = rows.filter(({ cells }) => {
    const first = cells.find((cell) => cell?.text);
    return cells.some((cell) => cell?.text && cell !== first);
  });
  const judged = rows.slice(0, ROWS_JUDGED);
  const declared: Array<string | undefined> = [];
  for (const { cells } of judged) {
    cells.forEach((cell, column) => {
      declared[column] ??= cell?.table;
    });
  }
  const groups = columnGroups(full, declared);
  let guess: Guess | undefined;
  const cuts: number[] = [];
  let opening = groups[0] ?? [];
  for (const [at, group] of groups.entries()) {
    // The table so far is known by its first columns, which hold its labels, and its last.
    const left = [...new Set([...opening, ...(groups[at - 1] ?? [])])];
    if (at === 0) continue;
    const [before, own] = [declared[left.at(-1) ?? 0], declared[group[0] ?? 0]];
    // A filter spreads over all columns that touch, so it says something only across a gap.
    const isDeclared = before && own && (before !== own || group[0] !== (left.at(-1) ?? 0) + 1);
    const verdict = isDeclared ? before !== own : areApart(sideOf(judged, left), sideOf(judged, group), isSheet);
    if (typeof verdict === "string") guess ??= verdict;
    if (!verdict || verdict === "joined") continue;
    cuts.push(group[0] ?? 0);
    opening = group;
  }
  if (cuts.length === 0) return { sides: [rows], guess };
  return { sides: [0, ...cuts].map((from, at) => rows.map((row) => partOf(row, from, cuts[at]))), guess };
}

const GUESSES: Record<Guess, string> = {
  parted: "Columns on either side of a gap were read as two tables, and may be one. If so, remove the gap.",
  joined: "Columns on either side of a gap were read as one table, and may be two. If so, give each a title.",
};

/** One warning for each kind of guess, at the first table that needed it. */
export function guessWarnings(blocks: Block[]): Warning[] {
  return Object.entries(GUESSES).flatMap(([guess, message]) => {
    const tables = blocks.filter((block): block is Table => block.kind === "table" && block.guess === guess);
    const more = tables.length > 1 ? ` The file has ${tables.length} such places.` : "";
    return tables[0]
      ? [{ code: "TABLES_UNCERTAIN", message: message + more, locator: tables[0].rows[0]?.locator }]
      : [];
  });
}

/** Runs of columns, which end at an empty column, between declared tables, or where the header starts over. */
function columnGroups(rows: GridRow[], declared: Array<string | undefined>): number[][] {
  const used = new Set<number>();
  for (const { cells } of rows) cells.forEach((cell, column) => void (cell?.text && used.add(column)));
  const columns = [...used].sort((a, b) => a - b);
  const runs = groupAdjacent(columns, (last, column) => {
    const [before, own] = [declared[last], declared[column]];
    return last === column - 1 && !(before && own && before !== own);
  });
  return runs.flatMap((run) => {
    const header = run.map((column) => rows[0]?.cells[column]?.text);
    const period = header.indexOf(header[0], 1);
    const repeats =
      period > 1 && run.length % period === 0 && header.every((text, at) => text && text === header[at % period]);
    if (!repeats) return [run];
    return Array.from({ length: run.length / period }, (_, at) => run.slice(at * period, (at + 1) * period));
  });
}

function sideOf(rows: GridRow[], columns: number[]): Side {
  return rows.flatMap(({ cells }, row) => {
    const own = columns.map((column) => cells[column]);
    const count = new Set(own.filter((cell) => cell?.text)).size;
    const isOverrun = own[0]?.text && own[0] === cells[(columns[0] ?? 0) - 1];
    return count > 0 && !isOverrun ? [{ row, texts: own.map((cell) => cell?.text ?? ""), count }] : [];
  });
}

function isFigure(text: string): boolean {
  return /^\P{L}*\d/u.test(text) && (text.match(/\p{L}/gu)?.length ?? 0) <= 6;
}

function shapeOf(side: Side) {
  const [header, ...body] = side.filter(({ count }) => count > 1);
  if (!header || body.length === 0) return undefined;
  const figures = header.texts.map((_, column) => {
    const values = body.flatMap(({ texts }) => texts[column] || []);
    return values.filter(isFigure).length > values.length / 2;
  });
  return {
    corner: header.texts[0] ?? "",
    top: header.row,
    bottom: body.at(-1)?.row ?? 0,
    isDense: body.every(({ row, texts }, at) => texts[0] && row === header.row + at + 1),
    hasTitle: side.some(({ row, texts }) => row < header.row && texts[0]),
    hasLabels: !figures[0],
    hasKeys: new Set(body.map(({ texts }) => texts[0])).size === body.length,
    hasFigures: figures.includes(true, 1),
  };
}

/** A guess, where the cells allow both readings. */
function areApart(leftSide: Side, rightSide: Side, isSheet: boolean): boolean | Guess {
  const [left, right] = [shapeOf(leftSide), shapeOf(rightSide)];
  if (!left || !right) return false;
  if (left.corner && left.corner === right.corner) return true;
  if (right.bottom > left.bottom && right.isDense) return true;
  // Figures under a heading such as Q3 or 2024 go on with the rows at their left.
  if (!right.hasLabels && /\d/.test(right.corner)) return false;
  if (left.hasTitle && right.hasTitle && right.hasLabels) return true;
  if (right.isDense && right.bottom < left.bottom) return true;
  if (!right.hasLabels) return false;
  if (right.top !== left.top || (left.hasFigures && right.hasFigures)) return true;
  if (!right.isDense || ATTRIBUTE.test(right.corner)) return false;
  // In a sheet an empty column usually ends a table, and on a page it may be only a wide margin. Words after figures
  // usually comment on them, and a table of its own names each row once.
  return isSheet && right.hasKeys && !left.hasFigures ? "parted" : "joined";
}

function partOf({ cells, locator }: GridRow, from: number, to: number | undefined): GridRow {
  const own = cells.slice(from, to).map((cell) => (cell === cells[from - 1] ? undefined : cell));
  const cell = locator.cell?.replace(/^[A-Z]+/, columnName(from + own.findIndex((each) => each?.text) + 1));
  return { cells: own, locator: cell ? { ...locator, cell } : locator };
}
