import { groupAdjacent } from "../../contracts/values/collections.js";
import { cleanText, hasWide, joinLines } from "../text/clean.js";
import { mainSize, type Piece } from "./geometry.js";

/** Groups pieces that stand at one height, top to bottom and each left to right. */
export function rowsOf(pieces: Piece[]): Piece[][] {
  const rows: Piece[][] = [];
  let anchor: Piece | undefined;
  for (const piece of pieces.toSorted((a, b) => a.y - b.y)) {
    if (anchor && piece.y - anchor.y < Math.min(Math.max(anchor.size, piece.size) * 0.5, anchor.size, piece.size)) {
      rows.at(-1)?.push(piece);
      if (piece.size > anchor.size * 1.2) anchor = piece;
    } else {
      rows.push([piece]);
      anchor = piece;
    }
  }
  // Some producers fake bold by printing a text twice.
  const isEcho = (piece: Piece, before: Piece | undefined): boolean =>
    before?.text === piece.text && piece.left - before.left < (piece.right - piece.left) * 0.2;
  return rows.map((row) =>
    row.sort((a, b) => a.left - b.left).filter((piece, index) => !isEcho(piece, row[index - 1])),
  );
}

/** Joins a row's pieces wherever the gap is under `gapEms` times their size. */
export function joinPieces(row: Piece[], gapEms = Number.POSITIVE_INFINITY): Piece[] {
  const isClose = (last: Piece, piece: Piece): boolean =>
    piece.left - last.right < gapEms * Math.max(last.size, piece.size);
  return groupAdjacent(row, isClose).map((group) => {
    const size = mainSize(group);
    const y = group.find((piece) => piece.size === size)?.y ?? 0;
    const texts = group.map((piece, index) => {
      const before = group[index - 1];
      if (!before) return piece.text;
      // Chinese is set with a little air around digits, and with more when it is justified.
      const spaceEms = hasWide(before.text.slice(-1)) || hasWide(piece.text.charAt(0)) ? 0.7 : 0.15;
      const isRaised =
        piece.size < size * 0.8 && piece.y < y - size * 0.1 && /^\d/.test(piece.text) && /\d$/.test(before.text);
      return (isRaised || piece.left - before.right > spaceEms * size ? " " : "") + piece.text;
    });
    const right = group.reduce((most, piece) => Math.max(most, piece.right), 0);
    return {
      text: cleanText(texts.join("")),
      left: group[0]?.left ?? 0,
      right,
      y,
      size,
      bold: group.every(({ bold }) => bold),
    };
  });
}

export function textOfRow(row: Piece[]): string {
  return joinPieces(row)[0]?.text ?? "";
}

/** The lines of a cell. Two numbers one above the other stay two numbers. */
export function textOfArea(pieces: Piece[]): string {
  return joinLines(rowsOf(pieces).map(textOfRow));
}
