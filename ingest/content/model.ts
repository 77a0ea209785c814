import type { Dropped, IngestSettings, Locator, Warning } from "../../contracts/knowledge/document.js";

export interface InputFile {
  name: string;
  bytes: Uint8Array;
}

export interface Heading {
  kind: "heading";
  level: number;
  text: string;
  locator: Locator;
}

export interface Paragraph {
  kind: "paragraph";
  text: string;
  locator: Locator;
  /** How many lists it lies in, where the file says. */
  depth?: number;
  /** All of it is. */
  isBold?: boolean;
}

export interface Row {
  cells: string[];
  locator: Locator;
}

/** The first row is the header. */
export interface Table {
  kind: "table";
  rows: Row[];
  /** What was made of a gap between columns, where it could as well be one table as two. */
  guess?: "parted" | "joined";
}

export type Block = Heading | Paragraph | Table;

/** A labelled value that the file states about itself. */
export interface Field {
  name: string;
  value: string;
}

/** What every parser returns: unmasked blocks in reading order, and what the file says of itself. */
export interface Content {
  blocks: Block[];
  title?: string;
  address?: string;
  author?: string;
  modified?: string;
  requiredRoles?: string[];
  fields?: Field[];
  /** All of it is struck out. */
  isWithdrawn?: boolean;
  warnings?: Warning[];
  dropped?: Dropped[];
}

export interface ParseOptions {
  pdfPagesMax?: number;
  ocrModelFolder?: string | null;
  /** Called after each page of a PDF. */
  onProgress?: () => void;
}

/** A bar inside a cell loses its spaces, so that " | " always parts two cells. */
export function rowText(row: Row): string {
  return row.cells
    .map((cell) => cell.replace(/ ?\| ?/g, "|"))
    .join(" | ")
    .trim();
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
