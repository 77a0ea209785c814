import Papa from "papaparse";

export type Cell = string | number | null | undefined;

/** The mark makes Excel read UTF-8, and a leading quote keeps a spreadsheet from running text as a formula. */
export function toCsv(rows: Cell[][]): string {
  return `\uFEFF${Papa.unparse(rows, { escapeFormulae: /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/ })}\r\n`;
}
