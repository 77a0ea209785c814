import type { GridCell, GridRow } from "../../content/model.js";
import { gridToBlocks } from "../../tables/grid.js";
import { isNumeric } from "../../text/markers.js";
import type { Box, Page, Piece, Rule, Rules } from "../geometry.js";
import { joinPieces, rowsOf, textOfArea, textOfRow } from "../rows.js";

const SLACK = 3;
/** More lines than any table has: the page is a chart or a map. */
const RULES_MAX = 600;

export interface PlacedTable extends Omit<Box, "bottom"> {
  rows: GridRow[];
}

/** Finds the tables that are drawn with lines, and returns the text that lies outside them. */
export function findRuledTables({ pieces, rules: drawn, number }: Page): { tables: PlacedTable[]; rest: Piece[] } {
  const rules = { horizontal: joinRules(drawn.horizontal), vertical: joinRules(drawn.vertical) };
  let tables: PlacedTable[] = [];
  let rest = pieces;
  if (rules.horizontal.length + rules.vertical.length > RULES_MAX) return { tables, rest };
  const grids = latticesOf(rules).map((lattice) => {
    const [xs, ys] = [positions(lattice.vertical, lattice.horizontal), positions(lattice.horizontal, lattice.vertical)];
    const [left = 0, right = 0, top = 0, bottom = 0] = [xs[0], xs.at(-1), ys[0], ys.at(-1)];
    return { ...lattice, xs, ys, left, right, top, bottom };
  });
  // The narrowest first, so that a table inside a cell takes its own text.
  for (const grid of grids.sort((a, b) => a.right - a.left - (b.right - b.left))) {
    const { xs, ys, left, right, top, bottom } = grid;
    const holds = (x: number, y: number): boolean => x > left && x < right && y > top && y < bottom;
    const inside = rest.filter((piece) => holds(middle(piece), piece.y));
    if (xs.length < 3 || ys.length < 3 || inside.length < 3) continue;
    const inner = tables.filter((table) => holds(middle(table), table.top));
    const rows = fill(inside, inner, grid);
    if (!rows) continue;
    const located = rows.map((cells) => ({ cells, locator: { page: number } }));
    tables = [...tables.filter((table) => !inner.includes(table)), { left, right, top, rows: located }];
    rest = rest.filter((piece) => !holds(middle(piece), piece.y));
  }
  return { tables, rest };
}

/** A lattice, with the places of its lines. */
type Grid = Rules & { xs: number[]; ys: number[] };
type Cells = Array<GridRow["cells"]>;

function middle({ left, right }: Pick<Piece, "left" | "right">): number {
  return (left + right) / 2;
}

/** Producers draw a border cell by cell. */
function joinRules(rules: Rule[]): Rule[] {
  let at = Number.NEGATIVE_INFINITY;
  const snapped = rules
    .toSorted((a, b) => a.at - b.at)
    .map((rule) => {
      if (rule.at - at > SLACK) at = rule.at;
      return { ...rule, at };
    });
  const joined: Rule[] = [];
  for (const rule of snapped.sort((a, b) => a.at - b.at || a.from - b.from)) {
    const last = joined.at(-1);
    if (last?.at === rule.at && rule.from <= last.to + SLACK) last.to = Math.max(last.to, rule.to);
    else joined.push(rule);
  }
  return joined;
}

/** Groups the lines that touch each other. */
function latticesOf({ horizontal, vertical }: Rules): Rules[] {
  const reaches = (rule: Rule, at: number): boolean => at >= rule.from - SLACK && at <= rule.to + SLACK;
  let lattices: Rules[] = vertical.map((rule) => ({ horizontal: [], vertical: [rule] }));
  for (const rule of horizontal) {
    const touched = lattices.filter((lattice) =>
      lattice.vertical.some((other) => reaches(rule, other.at) && reaches(other, rule.at)),
    );
    if (touched.length === 0) continue;
    const merged = {
      horizontal: [rule, ...touched.flatMap((part) => part.horizontal)],
      vertical: touched.flatMap((part) => part.vertical),
    };
    lattices = [...lattices.filter((lattice) => !touched.includes(lattice)), merged];
  }
  return lattices.filter((lattice) => lattice.horizontal.length > 1);
}

/** Where the lines stand. A table with open sides ends where the crossing lines do. */
function positions(rules: Rule[], crossing: Rule[]): number[] {
  const ends = [Math.min(...crossing.map(({ from }) => from)), Math.max(...crossing.map(({ to }) => to))];
  const all = [
    ...rules.map(({ at }) => at),
    ...ends.filter((end) => rules.every(({ at }) => Math.abs(at - end) > SLACK * 3)),
  ];
  return [...new Set(all)].sort((a, b) => a - b);
}

function fill(pieces: Piece[], inner: PlacedTable[], { xs, ys, horizontal, vertical }: Grid): Cells | undefined {
  const isDrawn = (rules: Rule[], at: number | undefined, from = 0, to = 0): boolean =>
    rules.some((rule) => rule.at === at && rule.from < (from + to) / 2 && rule.to > (from + to) / 2);
  // Positions with no line between them share one list of pieces.
  const areas: Piece[][][] = [];
  for (let row = 0; row < ys.length - 1; row++) {
    const line: Piece[][] = [];
    for (let column = 0; column < xs.length - 1; column++) {
      const left = isDrawn(vertical, xs[column], ys[row], ys[row + 1]) ? undefined : line[column - 1];
      const above = isDrawn(horizontal, ys[row], xs[column], xs[column + 1]) ? undefined : areas[row - 1]?.[column];
      line.push(left ?? above ?? []);
    }
    areas.push(line);
  }
  const areaAt = (x: number, y: number): Piece[] | undefined =>
    areas[ys.findLastIndex((edge) => edge < y)]?.[xs.findLastIndex((edge) => edge < x)];
  for (const piece of pieces) areaAt(middle(piece), piece.y)?.push(piece);
  const tablesIn = (area: Piece[]): PlacedTable[] => inner.filter((table) => areaAt(middle(table), table.top) === area);
  // A box around rows and columns of its own is a frame, as on a form, and not a cell.
  const isFrame = (area: Piece[]): boolean =>
    rowsOf(area).filter((row) => tablesIn(area).length > 0 || joinPieces(row, 1.5).length > 1).length >= 4;
  if ([...new Set(areas.flat())].some(isFrame)) return undefined;
  const cellOf = (area: Piece[]): GridCell => {
    const nested = tablesIn(area)
      .sort((a, b) => a.top - b.top)
      .flatMap(({ rows }) => gridToBlocks(rows));
    return { text: textOfArea(area), ...(nested.length > 0 && { nested }) };
  };
  const cells = new Map([...new Set(areas.flat())].map((area) => [area, cellOf(area)]));
  return areas.flatMap((line, row) => {
    // An underline that reaches a border starts no row.
    if (line.every((area, column) => area === areas[row - 1]?.[column])) return [];
    const unruled = inner.length > 0 ? undefined : unruledRows(line, areas[row - 1], areas[row + 1]);
    return unruled ?? [line.map((area) => cells.get(area))];
  });
}

/** Tables of figures often rule only every few rows. */
function unruledRows(line: Piece[][], above: Piece[][] = [], below: Piece[][] = []): Cells | undefined {
  const own = [...new Set(line)].filter((area) => !above.includes(area) && !below.includes(area));
  const stacks = own.map((area) => rowsOf(area).map(textOfRow)).filter((texts) => texts.length > 0);
  const figures = stacks.filter((texts) => texts.length > 1 && texts.every(isNumeric));
  if (figures.length === 0 || figures.length < (stacks.length - 1) / 2 || stacks[0]?.length !== figures[0]?.length)
    return undefined;
  return rowsOf(own.flat()).map((row) => {
    const cells = new Map(
      line.map((area) => [
        area,
        { text: own.includes(area) ? textOfRow(row.filter((piece) => area.includes(piece))) : textOfArea(area) },
      ]),
    );
    return line.map((area) => cells.get(area));
  });
}
