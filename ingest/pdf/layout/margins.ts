import type { Dropped } from "../../../contracts/knowledge/document.js";
import { getOrInsert } from "../../../contracts/values/collections.js";
import { withoutSpaces } from "../../text/clean.js";
import { articleLabel, isNumeric } from "../../text/markers.js";
import { mainSize, type Page, type Piece } from "../geometry.js";
import { joinPieces, rowsOf, textOfRow } from "../rows.js";

const PAGE_NUMBER =
  /^(?:[-—–－一·]{0,2}(?:\d{1,5}|[ivx]{1,5})[-—–－一·]{0,2}|第\d+页(?:[,，/]?共\d+页)?|共\d+页[,，/]?第\d+页|page\d+(?:(?:of|\/)\d+)?|\d{1,3}(?:of|\/)\d{1,3})$/i;
const MARGIN_SHARE = 0.14;
const ROWS_AT_EDGE = 3;

interface EdgeRow {
  pieces: Piece[];
  text: string;
  y: number;
}

/** Takes page numbers, and lines that repeat at the top or bottom of pages, out of the pages. */
export function stripMargins(pages: Page[]): Dropped[] {
  const bodySize = mainSize(pages.flatMap(({ pieces }) => pieces));
  const edges = pages.map(edgesOf);
  const places = new Map<string, Array<{ page: number; y: number }>>();
  const note = (key: string, page: number, y: number): number => getOrInsert(places, key, () => []).push({ page, y });
  pages.forEach((page, index) => {
    for (const row of edges[index]?.flat() ?? [])
      for (const key of keysOf(row, page.number)) note(key, page.number, row.y);
    for (const text of new Set(page.sideways)) note(`sideways ${text}`, page.number, 0);
  });
  // Two in five, since left and right pages may have headers of their own.
  const pagesMin = Math.max(2, Math.min(pages.length * 0.4, 4));
  const repeats = (key: string, y: number): boolean =>
    new Set(
      places
        .get(key)
        ?.filter((place) => Math.abs(place.y - y) < 12)
        .map(({ page }) => page),
    ).size >= pagesMin;

  const dropped = new Map<string, Dropped>();
  const drop = (reason: Dropped["reason"], sample: string, page: number): void => {
    const key = reason === "page-number" ? reason : [...withoutSpaces(sample).replace(/\d/g, "")].sort().join("");
    const entry = dropped.get(key) ?? { reason, lines: 0, sample, locator: { page } };
    dropped.set(key, { ...entry, lines: entry.lines + 1 });
  };
  pages.forEach((page, index) => {
    const gone = new Set<Piece>();
    for (const edge of edges[index] ?? []) {
      for (const row of edge) {
        const isNumber = PAGE_NUMBER.test(withoutSpaces(row.text));
        const isTitle = index === 0 && mainSize(row.pieces) > bodySize * 1.2;
        const isRunning =
          !isTitle && !isBodyRow(row, page) && keysOf(row, page.number).some((key) => repeats(key, row.y));
        if (!isNumber && !isRunning) break;
        drop(isNumber ? "page-number" : "running-header", row.text, page.number);
        for (const piece of row.pieces) gone.add(piece);
      }
    }
    // A page that would be left with nothing was not framed by these lines: they are its text.
    if (gone.size < page.pieces.length || page.pieces.length === 1)
      page.pieces = page.pieces.filter((piece) => !gone.has(piece));
    const running = page.sideways.filter((text) => repeats(`sideways ${text}`, 0));
    for (const text of running) drop("running-header", text, page.number);
    page.sideways = page.sideways.filter((text) => !running.includes(text));
  });
  return [...dropped.values()];
}

/** The rows nearest the top and the bottom, each from the outside in. */
function edgesOf(page: Page): EdgeRow[][] {
  const rows = rowsOf(page.pieces).map((pieces) => ({ pieces, text: textOfRow(pieces), y: pieces[0]?.y ?? 0 }));
  const top = rows.slice(0, ROWS_AT_EDGE).filter(({ y }) => y < page.height * MARGIN_SHARE);
  // Chinese official documents set the page number well inside the page.
  const isLow = ({ y, text }: EdgeRow): boolean =>
    y > page.height * (PAGE_NUMBER.test(withoutSpaces(text)) ? 0.8 : 1 - MARGIN_SHARE);
  return [top, rows.slice(-ROWS_AT_EDGE).filter(isLow).reverse()];
}

/** A running line is the same on each page, but for one number that may keep step with the page. */
function keysOf({ text }: EdgeRow, page: number): string[] {
  const stepped = Array.from(
    text.matchAll(/\d+/g),
    ({ 0: digits, index }) =>
      `${withoutSpaces(text.slice(0, index) + text.slice(index + digits.length))} ${Number(digits) - page}`,
  );
  return [withoutSpaces(text), ...stepped];
}

/** A table's header repeats on each page too, and so may its figures or an article's first words. */
function isBodyRow({ pieces, text, y }: EdgeRow, page: Page): boolean {
  if (articleLabel(text) || page.rules.vertical.filter(({ from, to }) => from < y && y < to).length > 2) return true;
  const cells = joinPieces(pieces, 1.5);
  if (cells.length < 2 || cells.some((cell) => isNumeric(cell.text) && cells.length < 3)) return false;
  const near = page.pieces.filter((piece) => piece.y > y + 2 && piece.y < y + (pieces[0]?.size ?? 0) * 2.5);
  return y < page.height / 2 && joinPieces(rowsOf(near)[0] ?? [], 1.5).length === cells.length;
}
