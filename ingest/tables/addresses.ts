/** Counted from 1. */
export interface Position {
  row: number;
  column: number;
}

export function columnName(column: number): string {
  return column < 1 ? "" : columnName(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26));
}

export function positionOf(address: string): Position {
  const [, letters = "", digits] = /^([A-Z]{1,3})(\d+)/.exec(address) ?? [];
  return { row: Number(digits), column: [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) };
}
