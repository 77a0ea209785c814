import Papa from "papaparse";

export type Cell = string | number | null | undefined;

/** The fields' names, then a row for each record. */
export function rowsOf<Field extends string>(records: Array<Partial<Record<Field, Cell>>>, fields: Field[]): Cell[][] {
  return [fields, ...records.map((record) => fields.map((field) => record[field]))];
}

/** The mark makes Excel read UTF-8, and a leading quote keeps a spreadsheet from running text as a formula. */
export function toCsv(rows: Cell[][]): string {
  return `\uFEFF${Papa.unparse(rows, { escapeFormulae: /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/ })}\r\n`;
}
