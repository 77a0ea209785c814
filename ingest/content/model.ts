import type { Block, Row } from "../../contracts/knowledge/content.js";
import type { IngestSettings, Locator } from "../../contracts/knowledge/document.js";

export type { Block, Content, Field, Heading, Paragraph, Row, Table } from "../../contracts/knowledge/content.js";

export interface InputFile {
  name: string;
  bytes: Uint8Array;
}

/** A bar inside a cell loses its spaces, so that " | " always parts two cells. */
export function rowText(row: Row): string {
  return row.cells
    .map((cell) => cell.replace(/ ?\| ?/g, "|"))
    .join(" | ")
    .trim();
}

/** The sheet, slide or attachment that a place lies in. No heading reaches from one into the next. */
export function divisionOf({ attachment, sheet, slide }: Locator = {}): string {
  return [attachment, sheet, slide].join("\n");
}

export function withLocators(blocks: Block[], change: (locator: Locator) => Locator): Block[] {
  const place = <Item extends { locator: Locator }>(item: Item): Item => ({ ...item, locator: change(item.locator) });
  return blocks.map((block) => (block.kind === "table" ? { ...block, rows: block.rows.map(place) } : place(block)));
}

export function linesOf(block: Block): string[] {
  return block.kind === "table" ? block.rows.map(rowText) : [block.text];
}

export interface ReadSettings extends IngestSettings {
  nerModelFolder?: string;
}

/** A merged cell is one object that stands at every position it covers. */
export interface GridCell {
  text: string;
  isHeader?: boolean;
  /** In a header, names the table that the file itself puts the column in. */
  table?: string;
  /** A table inside the cell, and whatever follows it there. */
  nested?: Block[];
}

export interface GridRow {
  cells: Array<GridCell | undefined>;
  locator: Locator;
}
