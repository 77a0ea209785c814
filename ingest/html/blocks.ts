import { type AnyNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { textContent } from "domutils";
import type { Locator } from "../../contracts/knowledge/document.js";
import { type Block, type GridCell, type GridRow, linesOf, type Paragraph } from "../content/model.js";
import { tooLarge } from "../content/refusals.js";
import { GRID_CELLS_MAX, gridToBlocks } from "../tables/grid.js";
import { cleanText, hasWide, joinLines, widthOf } from "../text/clean.js";
import { articleLabel, endsSentence, startsWithMarker } from "../text/markers.js";
import { scripted, scriptNamed } from "../text/scripts.js";
import { tickBox } from "../text/symbols.js";
import { unwrap } from "../text/unwrap.js";
import { elementsOf } from "./dom.js";

const names = (list: string): Set<string> => new Set(list.split(" "));
const UNREAD = names(
  "script style title noscript template svg iframe object canvas select textarea del s strike rt rp",
);
const BLOCKS = names(
  "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form " +
    "header hr legend li main nav ol p pre section summary table tbody td tfoot th thead tr ul h1 h2 h3 h4 h5 h6",
);

const FOLDING = /accordion|collaps|expand|faq|answer|panel|tab-?pane|region|until-found/i;

/** Help pages fold each answer away under a button that holds the question, and both are read. */
export function isUnread({ name, attribs, parent }: Element): boolean {
  const isHidden = name !== "body" && ("hidden" in attribs || /display\s*:\s*none/i.test(attribs.style ?? ""));
  if (!isHidden && name !== "button") return UNREAD.has(name);
  const above = parent && isTag(parent) ? parent : undefined;
  const marks = [attribs.class, attribs.id, attribs.role, attribs.hidden].join(" ");
  const folds = FOLDING.test(marks) || /accordion|faq/i.test(above?.attribs.class ?? "");
  return UNREAD.has(name) || !(folds || (!isHidden && /^(h\d|dt)$/.test(above?.name ?? "")));
}

export function isBlock(element: Element): boolean {
  return BLOCKS.has(element.name);
}

/**
 * Reads HTML in order. Rendered Markdown names its source lines in `data-source-line`, and may be hard-wrapped.
 * Rendered Word has no lists, and gives an item's depth in `data-list-depth`.
 */
export function htmlToBlocks(root: Pick<ParentNode, "children">, { markdown = false } = {}): Block[] {
  const blocks: Block[] = [];
  let lines: string[][] = [[]];
  let marker = "";
  let line: number | undefined;
  let [lists, bolds] = [0, 0];
  let statedDepth = 0;
  const plainLines = new WeakSet<string[]>();
  const at = (offset = 0): Locator => (line === undefined ? {} : { line: line + offset });

  function flush(preformatted = false): void {
    const depth = statedDepth || lists;
    statedDepth = 0;
    const paragraphs = lines
      .map(
        (parts, index): Paragraph => ({
          kind: "paragraph",
          text: inlineText(parts),
          locator: at(index),
          ...(depth > 0 && { depth }),
          ...(!plainLines.has(parts) && !preformatted && /\p{L}/u.test(parts.join("")) && { isBold: true }),
        }),
      )
      .filter(({ text }) => text);
    lines = [[]];
    const [first] = paragraphs;
    if (!first) return;
    if (!startsWithMarker(first.text)) first.text = marker + first.text;
    marker = "";
    for (const paragraph of markdown && !preformatted ? unwrap(paragraphs) : paragraphs) blocks.push(paragraph);
  }

  function visit(node: AnyNode, preformatted: boolean): void {
    if (isText(node)) {
      const [first = "", ...rest] = preformatted ? node.data.split("\n") : [node.data];
      lines.at(-1)?.push(first);
      if (bolds === 0 && /\p{L}/u.test(first)) plainLines.add(lines.at(-1) ?? []);
      for (const part of rest) lines.push([part]);
    } else if (!isTag(node) || isUnread(node)) return;
    else if (node.name === "br") lines.push([]);
    else if (node.name === "input") lines.at(-1)?.push(inputText(node));
    else if (/^su[pb]$/.test(node.name)) lines.at(-1)?.push(scriptText(node));
    else if (isBlock(node)) visitBlock(node, preformatted || node.name === "pre");
    else {
      statedDepth = Number(node.attribs["data-list-depth"]) || statedDepth;
      const bold = Number(/^(b|strong)$/.test(node.name));
      bolds += bold;
      for (const child of node.children) visit(child, preformatted);
      bolds -= bold;
    }
  }

  function visitBlock(element: Element, preformatted: boolean): void {
    flush(preformatted && element.name !== "pre");
    if (markdown) line = sourceLine(element) ?? line;
    if (/^h[1-6]$/.test(element.name) && isHeading(flatText(element))) {
      blocks.push({ kind: "heading", level: Number(element.name[1]), text: flatText(element), locator: at() });
    } else if (element.name === "table" && !isLayout(element)) {
      for (const caption of element.children.filter((child) => isTag(child) && child.name === "caption")) {
        visit(caption, false);
      }
      for (const block of gridToBlocks(gridOf(element, at()))) blocks.push(block);
    } else {
      let count = Number.parseInt(element.attribs.start ?? "", 10) || 1;
      const list = Number(/^[ou]l$/.test(element.name));
      lists += list;
      for (const child of element.children) {
        const isItem = isTag(child) && child.name === "li";
        if (isItem) {
          flush();
          count = Number.parseInt(child.attribs.value ?? "", 10) || count;
          marker = element.name === "ol" ? `${ordinal(count++, element.attribs.type)}. ` : "- ";
        }
        visit(child, preformatted);
        if (isItem) marker = "";
      }
      flush(preformatted);
      lists -= list;
    }
  }

  for (const child of root.children) visit(child, false);
  flush();
  return blocks;
}

/** A line break in the source is no space between two Chinese characters. */
function inlineText(parts: string[]): string {
  const lines = parts.join("").split("\n").map(cleanText).filter(Boolean);
  return lines.some(hasWide) ? joinLines(lines) : lines.join(" ");
}

export function flatText(element: Element): string {
  return joinLines(htmlToBlocks(element).flatMap(linesOf));
}

function scriptText(element: Element): string {
  const source = textContent(element);
  const [before, after] = [/^\s/.test(source) ? " " : "", /\s$/.test(source) ? " " : ""];
  return before + scripted(flatText(element), scriptNamed(element.name)) + after;
}

/** Pages also use a box that nobody sees to open menus and answers. */
function inputText({ attribs }: Element): string {
  const isSwitch = /toggle|menu|nav|tab\b|accordion|collaps/i.test(`${attribs.class} ${attribs.id}`);
  return /^(checkbox|radio)$/i.test(attribs.type ?? "") && !isSwitch ? tickBox("checked" in attribs) : "";
}

function ordinal(count: number, type: string | undefined): string {
  const isLetter = (type === "a" || type === "A") && count >= 1 && count <= 26;
  return isLetter ? String.fromCharCode(type.charCodeAt(0) + count - 1) : String(count);
}

function sourceLine(element: Element): number | undefined {
  return Number(element.attribs["data-source-line"]) || undefined;
}

/** Writers also give heading styles to whole rules, which must stay quotable. */
function isHeading(text: string): boolean {
  return text !== "" && widthOf(text) <= 240 && !(text.endsWith("。") && (widthOf(text) > 60 || articleLabel(text)));
}

function childrenNamed(element: Element, pattern: RegExp): Element[] {
  return element.children.filter(isTag).flatMap((child) => {
    if (isUnread(child) || child.name === "table") return [];
    return pattern.test(child.name) ? [child] : childrenNamed(child, pattern);
  });
}

/** Old sites and Word templates use tables to place whole pages. */
function isLayout(table: Element): boolean {
  const rows = childrenNamed(table, /^tr$/).map((row) => childrenNamed(row, /^t[dh]$/));
  if (table.attribs.role === "presentation" || rows.every((cells) => cells.length < 2)) return true;
  if (rows.flat().some((cell) => cell.name === "th")) return false;
  const holdsPage = (cell: Element): boolean => {
    const inner = elementsOf(cell);
    return (
      inner.some(({ name }) => /^(table|h[12])$/.test(name)) ||
      inner.filter(({ name }) => /^(p|br)$/.test(name)).length > 12
    );
  };
  const [first = [], ...others] = rows.filter((cells) => cells.length > 1);
  const isLabel = (cell: Element | undefined): boolean =>
    cell !== undefined &&
    /^.{1,40}$/.test(cleanText(textContent(cell))) &&
    !elementsOf(cell).some(({ name }) => /^(a|table|h\d)$/.test(name));
  // Short labels above or beside an inner table say what it is about.
  const isLabelled =
    others.length === 1 && (first.every(isLabel) || [first, ...others].every(([cell]) => isLabel(cell)));
  const nests = isLabelled && rows.flat().some((cell) => elementsOf(cell).some(({ name }) => name === "table"));
  return others.length < 2 && !nests && rows.flat().some(holdsPage);
}

function gridOf(table: Element, locator: Locator): GridRow[] {
  const sources = childrenNamed(table, /^tr$/);
  const rows = sources.map(
    (row): GridRow => ({ cells: [], locator: sourceLine(row) ? { line: sourceLine(row) } : locator }),
  );
  const span = (value: string | undefined): number =>
    Math.min(Math.max(Number.parseInt(value ?? "", 10) || 1, 1), 1000);
  let positions = 0;
  sources.forEach((source, index) => {
    let column = 0;
    for (const element of childrenNamed(source, /^t[dh]$/)) {
      const cell: GridCell = { ...cellContent(element), isHeader: element.name === "th" };
      while (rows[index]?.cells[column]) column++;
      const width = span(element.attribs.colspan);
      for (const { cells } of rows.slice(index, index + span(element.attribs.rowspan))) {
        for (let offset = 0; offset < width; offset++) cells[column + offset] = cell;
        positions += width;
      }
      if (positions > GRID_CELLS_MAX) throw tooLarge(`a table has over ${GRID_CELLS_MAX} cells.`);
      column += width;
    }
  });
  return rows;
}

function cellContent(cell: Element): GridCell {
  const blocks = htmlToBlocks(cell);
  const inner = blocks.findIndex((block) => block.kind === "table" && block.rows.length > 1);
  const lines = (inner < 0 ? blocks : blocks.slice(0, inner)).flatMap((block) =>
    block.kind === "table" ? block.rows.map(({ cells }) => cells.filter(Boolean).join(" ")) : block.text,
  );
  return inner < 0 ? { text: cellText(cell, lines) } : { text: lines.join(" "), nested: blocks.slice(inner) };
}

/** A short Chinese label broken over lines is one word, while other lines of a cell stay apart. */
function cellText(cell: Element, lines: string[]): string {
  // A tick or a cross is often a picture.
  if (lines.length === 0) return cleanText(elementsOf(cell).find(({ name }) => name === "img")?.attribs.alt ?? "");
  const isLabel = lines.every((text) => /^\p{Script=Han}{1,4}$/u.test(text) && !endsSentence(text));
  return lines.join(isLabel && lines.length === 2 ? "" : " ");
}
