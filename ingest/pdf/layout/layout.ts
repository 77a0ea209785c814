import type { GridRow } from "../../content/model.js";
import { type Page, type Piece, quantile } from "../geometry.js";
import { joinPieces, rowsOf } from "../rows.js";
import { alignedTableAt } from "./aligned-tables.js";
import { regionsOf } from "./columns.js";
import { findRuledTables, type PlacedTable } from "./ruled-tables.js";

/** A column of text, with its margins and its usual distance between lines. */
export interface Frame {
  left: number;
  right: number;
  pitch: number;
  page: number;
  scanned: boolean;
}

export interface LayoutLine extends Piece {
  frame: Frame;
}

export type Element = LayoutLine | GridRow[];

/** A page's lines and tables in reading order. */
export function layOut(page: Page): Element[] {
  const { tables, rest } = findRuledTables(page);
  // Each ruled table takes its place in the order through a piece that stands in for it.
  const standIns = new Map(
    tables.map((table): [Piece, PlacedTable] => [
      { text: "", left: table.left, right: table.right, y: table.top + 2, size: 1, bold: false },
      table,
    ]),
  );
  const located = (rows: Array<GridRow["cells"]>): GridRow[] =>
    rows.map((cells) => ({ cells, locator: { page: page.number } }));
  const regions = regionsOf([...rest, ...standIns.keys()]);
  return regions.flatMap((region) => {
    const rows = rowsOf(region);
    const frame = frameOf(
      rows.flatMap((row) => joinPieces(row)).filter(({ text }) => text),
      page,
      regions.length === 1,
    );
    const elements: Element[] = [];
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] ?? [];
      const ruled = row.flatMap((piece) => standIns.get(piece) ?? []);
      const nextRuled = rows.findIndex((other, at) => at >= index && other.some((piece) => standIns.has(piece)));
      const aligned = alignedTableAt(nextRuled < 0 ? rows : rows.slice(0, nextRuled), index);
      if (aligned) {
        elements.push(located(aligned.rows));
        index = aligned.end - 1;
        continue;
      }
      const lines = joinPieces(row.filter((piece) => !standIns.has(piece))).filter(({ text }) => text);
      elements.push(...lines.map((line) => ({ ...line, frame })), ...ruled.map((table) => table.rows));
    }
    return elements;
  });
}

function frameOf(lines: Piece[], page: Page, fillsPage: boolean): Frame {
  const left = quantile(lines, 0.1, (line) => line.left);
  const reach = quantile(lines, 0.85, (line) => line.right);
  const steps = lines.slice(1).map((line, index) => (line.y - (lines[index]?.y ?? 0)) / line.size);
  // On a page of short lines, the longest does not mark the margin.
  const right = fillsPage ? Math.max(reach, Math.min(page.width - left, page.width * 0.6)) : reach;
  return { left, right, pitch: Math.min(quantile(steps, 0.3, Number), 2.6), page: page.number, scanned: page.scanned };
}
