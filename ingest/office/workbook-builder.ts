import ExcelJS, { type CellValue } from "exceljs";
import { getOrInsert } from "../../contracts/values/collections.js";
import { DAY_MS } from "../../contracts/values/days.js";
import type { Content } from "../content/model.js";
import { tooLarge } from "../content/refusals.js";
import { columnName, type Position } from "../tables/addresses.js";
import { GRID_CELLS_MAX } from "../tables/grid.js";
import type { CellStyle } from "./cell-styles.js";
import { DAYS_1900_TO_1970, readWorkbook } from "./sheets.js";
import type { SheetEntry } from "./workbook.js";

const ROWS_MAX = 1_048_576;
export const COLUMNS_MAX = 16_384;

/** A formula with no stored result. */
export const NOT_COMPUTED: CellValue = { formula: "NA()" };

/** The number by which a workbook stores a time such as 2025-03-01T09:30:00. */
export function serialOf(time: string): number | undefined {
  const days = Date.parse(`${time.slice(0, 10)}T${time.slice(11, 19) || "00:00:00"}Z`) / DAY_MS + DAYS_1900_TO_1970;
  // A time of day alone is put on a day at the end of 1899.
  return Number.isNaN(days) ? undefined : days < 2 ? days % 1 : days;
}

export function rangeOf({ row, column }: Position, rows: number, columns: number): string {
  return `${columnName(column)}${row}:${columnName(Math.min(column + columns - 1, COLUMNS_MAX))}${row + rows - 1}`;
}

/** Takes the cells of a workbook in another format, so that it is read as the same one in .xlsx would be. */
export class WorkbookBuilder {
  private readonly workbook = new ExcelJS.Workbook();
  private readonly sheets: SheetEntry[] = [];
  private readonly styles = new Map<CellStyle, number>();
  private worksheet: ExcelJS.Worksheet | undefined;
  private cells = 0;
  hasComments = false;

  addSheet(name: string, hidden: boolean): SheetEntry {
    const entry = { name, hidden, merges: [], lines: [], unread: [], strikes: [], tables: [] };
    this.worksheet = this.workbook.addWorksheet(`s${this.sheets.push(entry)}`);
    return entry;
  }

  /** In the sheet that was added last. Cells of one style share its object. */
  set({ row, column }: Position, value: CellValue, style: CellStyle): void {
    if (++this.cells > GRID_CELLS_MAX) throw tooLarge(`it has over ${GRID_CELLS_MAX} cells.`);
    if (row > ROWS_MAX || column > COLUMNS_MAX)
      throw tooLarge(`a sheet passes ${ROWS_MAX} rows or ${COLUMNS_MAX} columns.`);
    const numFmt = String(getOrInsert(this.styles, style, () => this.styles.size));
    Object.assign(this.worksheet?.getCell(row, column) ?? {}, { value, numFmt });
  }

  read(date1904 = false): Content {
    const { workbook, sheets, hasComments } = this;
    return readWorkbook(workbook, { sheets, styles: [...this.styles.keys()], date1904 }, hasComments);
  }
}
