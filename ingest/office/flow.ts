import { type ChildNode, Element, Text } from "domhandler";
import { textContent } from "domutils";
import type { Dropped } from "../../contracts/knowledge/document.js";
import { type Block, linesOf } from "../content/model.js";
import { tooLarge } from "../content/refusals.js";
import { htmlToBlocks } from "../html/blocks.js";
import { type Script, scripted } from "../text/scripts.js";
import { inFont } from "../text/symbols.js";

export const TABLE_DEPTH_MAX = 20;
/** The outline level of a paragraph in the style Title. */
export const TITLE = 0;

export interface RunLook {
  isBold?: boolean;
  script?: Script;
  font?: string;
}

export interface ParagraphLook {
  level?: number;
  /** Its number or bullet. */
  label?: string;
  depth?: number;
}

/** In a format that stores a table as a run of paragraphs. */
export interface CellShape {
  right: number;
  continuesLeft?: boolean;
  continuesAbove?: boolean;
}

export interface RowShape {
  left: number;
  cells: CellShape[];
  isHeader?: boolean;
}

interface OpenTable {
  rows: Array<RowShape & { contents: ChildNode[][] }>;
  contents: ChildNode[][];
  cell: ChildNode[];
}

export function tag(name: string, children: ChildNode[] = [], attributes: Record<string, string> = {}): Element {
  return new Element(name, attributes, children);
}

/** A checklist's bullets say which items hold. */
export function bulletOf(character: string, font?: string): string {
  return /[☑☒☐]/.exec(inFont(character, font))?.[0] ?? "-";
}

export function runOf(text: string, { isBold, script, font }: RunLook = {}): ChildNode {
  const shown = new Text(scripted(inFont(text, font), script));
  return isBold ? tag("b", [shown]) : shown;
}

/** Builds the HTML that a Word file gives, so that one document reads alike in every word processor's format. */
export class Prose {
  private readonly headings: Array<[Element, number]> = [];
  private readonly notes: Element[] = [];

  paragraph(runs: ChildNode[], { level, label, depth = 1 }: ParagraphLook = {}): Element {
    const isLabelled = label && textContent(runs).trim();
    const opening = isLabelled ? [tag("span", [new Text(`${label} `)], { "data-list-depth": String(depth) })] : [];
    const paragraph = tag("p", [...opening, ...runs]);
    if (level !== undefined) this.headings.push([paragraph, level]);
    return paragraph;
  }

  /** Keeps a footnote for the end, and gives its mark. */
  note(body: ChildNode[]): ChildNode {
    return tag("sup", [new Text(`[${this.notes.push(tag("li", body))}]`)]);
  }

  blocks(body: ChildNode[]): Block[] {
    const shift = Number(this.headings.some(([, level]) => level === TITLE));
    for (const [heading, level] of this.headings) heading.name = `h${Math.min(level + shift, 6)}`;
    return htmlToBlocks({ children: [...body, tag("ol", this.notes)] });
  }
}

/** The lines of a header or footer stay out of the text, but may hold the document's dates. */
export function runningLinesIn(body: ChildNode[]): Dropped[] {
  const lines = htmlToBlocks({ children: body }).flatMap(linesOf);
  return lines.map((sample) => ({ reason: "running-header", lines: 1, sample }));
}

/** In twentieths of a point. The edges of one column differ a little from row to row. */
const EDGE_SLACK = 30;

/** Cells are merged across by being wider, so the columns come from the edges of all of them. */
function tableOf(rows: OpenTable["rows"]): Element {
  const edges = [...new Set(rows.flatMap(({ left, cells }) => [left, ...cells.map(({ right }) => right)]))];
  const columns = new Map<number, number>();
  let [count, start] = [-1, Number.NEGATIVE_INFINITY];
  for (const edge of edges.sort((a, b) => a - b)) {
    if (edge - start > EDGE_SLACK) [count, start] = [count + 1, edge];
    columns.set(edge, count);
  }
  const grow = (cell: Element, span: "rowspan" | "colspan", by: number): void => {
    cell.attribs[span] = String(Number(cell.attribs[span] ?? 1) + by);
  };
  let above = new Map<number, Element>();
  const lines = rows.map(({ left, cells, contents, isHeader }) => {
    let column = columns.get(left) ?? 0;
    const line = column > 0 ? [tag("td", [], { colspan: String(column) })] : [];
    const here = new Map<number, Element>();
    let before: Element | undefined;
    contents.forEach((content, index) => {
      const { right = Number.NaN, continuesLeft, continuesAbove } = cells[index] ?? {};
      const width = Math.max((columns.get(right) ?? 0) - column, 1);
      const upper = continuesAbove ? above.get(column) : undefined;
      if (continuesLeft && before && !textContent(content).trim()) {
        if (before === line.at(-1)) grow(before, "colspan", width);
      } else {
        before = upper ?? tag(isHeader ? "th" : "td", content, { colspan: String(width) });
        if (upper) grow(upper, "rowspan", 1);
        else line.push(before);
        here.set(column, before);
      }
      column += width;
    });
    above = here;
    return tag("tr", line);
  });
  return tag("table", lines);
}

/** Gathers paragraphs that each say how many tables they lie in, as those of RTF and Word 97 do. */
export class Flow {
  private readonly body: ChildNode[] = [];
  private readonly tables: OpenTable[] = [];

  add(node: ChildNode, depth: number): void {
    (this.reach(depth)?.cell ?? this.body).push(node);
  }

  endCell(depth: number): void {
    const table = this.reach(depth);
    table?.contents.push(table.cell.splice(0));
  }

  endRow(depth: number, shape: RowShape): void {
    const table = this.reach(depth);
    const contents = table?.contents.splice(0) ?? [];
    // A row that was deleted as a tracked change has nothing left.
    if (contents.some((content) => textContent(content).trim()) || shape.cells.some((cell) => cell.continuesAbove))
      table?.rows.push({ ...shape, contents });
  }

  end(): ChildNode[] {
    this.reach(0);
    return this.body;
  }

  private reach(depth: number): OpenTable | undefined {
    if (depth > TABLE_DEPTH_MAX) throw tooLarge(`its tables nest over ${TABLE_DEPTH_MAX} deep.`);
    while (this.tables.length > Math.max(depth, 0)) {
      const { rows, contents, cell } = this.tables.pop() as OpenTable;
      (this.tables.at(-1)?.cell ?? this.body).push(tableOf(rows), tag("div", [...contents.flat(), ...cell]));
    }
    while (this.tables.length < depth) this.tables.push({ rows: [], contents: [], cell: [] });
    return this.tables.at(-1);
  }
}
