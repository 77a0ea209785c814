import type { Block, Content, GridCell, GridRow } from "../../content/model.js";
import { gridToBlocks } from "../../tables/grid.js";
import { widthOf } from "../../text/clean.js";
import {
  articleLabel,
  DIVISION,
  endsSentence,
  endsWithLeader,
  isNumeric,
  PART,
  SUBPART,
  startsWithLabel,
  startsWithMarker,
} from "../../text/markers.js";
import { OFFICIAL_TITLE } from "../../text/title.js";
import { mainSize, type Page } from "../geometry.js";
import { type Element, type LayoutLine, layOut } from "./layout.js";
import { continues, createJoiner, isCentred } from "./paragraphs.js";

type Group = { lines: LayoutLine[] } | { rows: GridRow[] };

/** Joins the lines of all pages into paragraphs, headings and tables. */
export function pagesToBlocks(pages: Page[]): Pick<Content, "blocks" | "title"> {
  const elements = pages.flatMap(layOut);
  const lines = elements.filter((element): element is LayoutLine => !Array.isArray(element));
  const bodySize = mainSize(lines);
  const join = createJoiner(lines);
  const groups = groupElements(elements, bodySize);
  const headings = groups.flatMap((group) =>
    "lines" in group && isHeading(group.lines, join(group.lines), bodySize) ? [group] : [],
  );
  const sizeOf = (group: { lines: LayoutLine[] }): number => Math.round(group.lines[0]?.size ?? 0);
  const sizes = [...new Set(headings.map(sizeOf))].sort((a, b) => b - a);
  const levels = new Map<Group, number>(
    headings.map((group) => [group, Math.min(sizes.indexOf(sizeOf(group)) + 1, 6)]),
  );

  const opening = groups.slice(0, 8).flatMap((group) => ("lines" in group ? [group] : []));
  const isOnlyOfItsSize = (group: { lines: LayoutLine[] }): boolean =>
    headings.every((other) => other === group || sizeOf(other) < sizeOf(group));
  // The largest words on an official document name its issuer, and the title comes below them.
  const titleGroup =
    opening.find(
      (group) =>
        OFFICIAL_TITLE.test(join(group.lines)) &&
        !startsWithMarker(join(group.lines)) &&
        (levels.has(group) || group.lines.some(isCentred)),
    ) ??
    opening
      .filter((group) => levels.has(group) && (group === groups[0] || isOnlyOfItsSize(group)))
      .sort((a, b) => sizeOf(b) - sizeOf(a))[0];
  if (titleGroup) levels.set(titleGroup, 1);

  const blocks = groups.flatMap((group): Block[] => {
    if ("rows" in group) return gridToBlocks(group.rows);
    const [text, level, locator] = [join(group.lines), levels.get(group), { page: group.lines[0]?.frame.page }];
    return [level ? { kind: "heading", level, text, locator } : { kind: "paragraph", text, locator }];
  });
  return { blocks: withSidewaysText(blocks, pages), title: titleGroup && join(titleGroup.lines) };
}

function groupElements(elements: Element[], bodySize: number): Group[] {
  const groups: Group[] = [];
  let body: LayoutLine[] = [];
  for (const element of elements) {
    const last = groups.at(-1);
    if (Array.isArray(element)) {
      const rest = last && "rows" in last ? continuation(last.rows, element) : undefined;
      if (rest && last && "rows" in last) last.rows.push(...rest);
      else groups.push({ rows: element });
      body = [];
      continue;
    }
    // Footnotes may stand between the two halves of a sentence.
    const above = body.at(-1);
    const isSmall =
      above !== undefined &&
      element.size < Math.min(above.size * 0.92, bodySize * 1.1) &&
      above.size < bodySize * 1.3 &&
      !endsSentence(above.text);
    const resumes = !isSmall && above?.frame !== element.frame;
    const open = [last && "lines" in last ? last.lines : [], resumes ? body : []].find((lines) =>
      continues(lines, element, bodySize),
    );
    const lines = open ?? [];
    lines.push(element);
    if (!open) groups.push({ lines });
    if (!isSmall) body = lines;
  }
  return groups;
}

/** The rows by which a table goes on from the page before, without its repeated header. */
function continuation(above: GridRow[], below: GridRow[]): GridRow[] | undefined {
  const [last, first] = [above.at(-1), below[0]];
  if (!last || !first || last.locator.page === first.locator.page || last.cells.length !== first.cells.length)
    return undefined;
  const textOf = (row: GridRow | undefined): string => row?.cells.map((cell) => cell?.text).join("|") ?? "";
  const fresh = below.findIndex((row, index) => textOf(row) !== textOf(above[index]));
  const isNewHeader =
    fresh === 0 &&
    last.cells.some((cell) => isNumeric(cell?.text ?? "")) &&
    first.cells.every((cell) => cell?.text && !/\d/.test(cell.text));
  return isNewHeader ? undefined : withCutCells(above, below.slice(fresh < 0 ? 1 : fresh));
}

/** A row's label that is merged down leaves an empty cell on the next page. */
function withCutCells(above: GridRow[], below: GridRow[]): GridRow[] {
  const [before, last] = [above.at(-2)?.cells ?? [], above.at(-1)?.cells ?? []];
  const labels = new Map<GridCell | undefined, GridCell | undefined>();
  for (const [column, cell] of below[0]?.cells.entries() ?? []) {
    const isMerged = last[column] === before[column] || cell === below[1]?.cells[column];
    if (!cell || cell.text || !isMerged) break;
    labels.set(cell, last[column]);
  }
  return below.map((row) => ({ ...row, cells: row.cells.map((cell) => labels.get(cell) ?? cell) }));
}

function isHeading(lines: LayoutLine[], text: string, bodySize: number): boolean {
  const [first] = lines;
  if (!first || first.frame.scanned || lines.length > 4 || widthOf(text) > 160 || !/\p{L}{2}/u.test(text)) return false;
  // Chinese numbering gives these their level.
  if (DIVISION.test(text) || PART.test(text) || SUBPART.test(text) || (articleLabel(text) && text.startsWith("第")))
    return false;
  if ((endsSentence(text) && !/[?？]$/.test(text)) || endsWithLeader(text)) return false;
  if (first.size >= bodySize * 1.15) return true;
  return (
    lines.every(({ bold }) => bold) && first.size >= bodySize * 0.95 && lines.length <= 2 && !startsWithLabel(text)
  );
}

function withSidewaysText(blocks: Block[], pages: Page[]): Block[] {
  const pageOf = (block: Block): number =>
    (block.kind === "table" ? block.rows[0]?.locator.page : block.locator.page) ?? 0;
  const notes = pages
    .filter(({ sideways }) => sideways.join("").length > 0)
    .map(({ sideways, number }): Block => ({ kind: "paragraph", text: sideways.join(" "), locator: { page: number } }));
  return [...blocks, ...notes].sort((a, b) => pageOf(a) - pageOf(b));
}
