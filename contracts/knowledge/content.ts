import type { Dropped, Locator, Warning } from "./document.js";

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
