import ExcelJS from "exceljs";
import type { Warning } from "../../contracts/knowledge/document.js";
import { DAY_MS } from "../../contracts/values/days.js";
import type { Block, Content, GridCell, GridRow } from "../content/model.js";
import { tooLarge } from "../content/refusals.js";
import { CELL_COMMENTS, unreadWarnings } from "../content/unread.js";
import { columnName, positionOf } from "../tables/addresses.js";
import { GRID_CELLS_MAX, sheetToBlocks } from "../tables/grid.js";
import { cleanText } from "../text/clean.js";
import { type CellReading, cellText, DAYS_1900_TO_1904 } from "./cell-text.js";
import { createStrikeJudge } from "./conditional-strikes.js";
import type { StoredSheet } from "./formulas.js";
import type { PlainWorkbook, SheetEntry } from "./workbook.js";

export const DAYS_1900_TO_1970 = 25_569;

/** A workbook of any format. In `workbook`, a cell's number format is only the position of its style. */
export function readWorkbook(
  workbook: ExcelJS.Workbook,
  { sheets, ...settings }: Omit<PlainWorkbook, "archive">,
  hasComments: boolean,
): Content {
  const content = readSheets(workbook, sheets, { ...settings, keepsStruck: false });
  if (content.blocks.length === 0) {
    // Where nothing is left standing, the strike withdraws the document. Refusing it would leave its last version in force.
    content.blocks = readSheets(workbook, sheets, { ...settings, keepsStruck: true }).blocks;
    content.isWithdrawn = content.blocks.length > 0;
    const message = "Every cell is struck out, so the file was read as a document that is repealed.";
    if (content.isWithdrawn) content.warnings.push({ code: "STRUCK_TEXT", message });
  }
  if (hasComments) content.warnings.push(CELL_COMMENTS);
  return content;
}

type Settings = Pick<PlainWorkbook, "styles"> & CellReading;

function storedSheet(worksheet: ExcelJS.Worksheet): StoredSheet {
  return {
    rows: worksheet.rowCount,
    columns: worksheet.columnCount,
    valueAt({ row, column }) {
      const cell = worksheet.findCell(row, column);
      if (cell?.type === ExcelJS.ValueType.Formula) return undefined;
      if (cell?.type === ExcelJS.ValueType.Error) return Number.NaN;
      return typeof cell?.value === "number" || typeof cell?.value === "boolean" ? cell.value : (cell?.text ?? "");
    },
  };
}

function readSheets(
  workbook: ExcelJS.Workbook,
  sheets: SheetEntry[],
  settings: Settings,
): Content & { warnings: Warning[] } {
  const warnings: Warning[] = [];
  const stored = new Map(
    sheets.map(({ name }, index) => {
      const worksheet = workbook.getWorksheet(index + 1);
      return [name.toLowerCase(), worksheet && storedSheet(worksheet)];
    }),
  );
  const blocks = sheets.flatMap((entry, index): Block[] => {
    const sheet = cleanText(entry.name);
    const worksheet = workbook.getWorksheet(index + 1);
    if (entry.hidden)
      warnings.push({ code: "SHEET_HIDDEN", message: `The hidden sheet "${sheet}" was left out.`, locator: { sheet } });
    if (entry.hidden || !worksheet) return [];
    let dependsOnDay = false;
    const isStruck = createStrikeJudge(settings.keepsStruck ? [] : entry.strikes, {
      sheet: (name = entry.name) => stored.get(name.toLowerCase()),
      today() {
        dependsOnDay = true;
        return Math.floor(Date.now() / DAY_MS) + DAYS_1900_TO_1970 - (settings.date1904 ? DAYS_1900_TO_1904 : 0);
      },
    });
    const { rows, uncomputed, doubtful } = readSheet(worksheet, { ...entry, name: sheet }, isStruck, settings);
    if (uncomputed.length > 0) {
      const message = `Formulas with no stored result were read as empty (${uncomputed.length} on "${sheet}").`;
      warnings.push({ code: "FORMULA_NOT_COMPUTED", message, locator: { sheet, cell: uncomputed[0] } });
    }
    warnings.push(...unreadWarnings(entry.unread, { sheet }));
    if (doubtful.length > 0) {
      const message = `A conditional format may strike out cells of "${sheet}" (${doubtful.length}). Its rule is not worked out, so they were read.`;
      warnings.push({ code: "STRIKE_UNCERTAIN", message, locator: { sheet, cell: doubtful[0] } });
    }
    if (dependsOnDay) {
      const message = `A conditional format on "${sheet}" strikes cells out by the date. They stay as on the day of reading, until \`bureau reindex --all\`.`;
      warnings.push({ code: "STRIKE_UNCERTAIN", message, locator: { sheet } });
    }
    const drawn = entry.lines.map((text): Block => ({ kind: "paragraph", text, locator: { sheet } }));
    const content = [...sheetToBlocks(rows), ...drawn];
    const isNamed = content.length > 0 && !/^(sheet|工作表) ?\d*$/i.test(sheet);
    return isNamed ? [{ kind: "heading", level: 2, text: sheet, locator: { sheet } }, ...content] : content;
  });
  return { blocks, warnings };
}

function readSheet(
  worksheet: ExcelJS.Worksheet,
  { name, merges, tables }: SheetEntry,
  isStruck: ReturnType<typeof createStrikeJudge>,
  settings: Settings,
): { rows: GridRow[]; uncomputed: string[]; doubtful: string[] } {
  const grid: Array<Array<GridCell | undefined>> = [];
  const uncomputed: string[] = [];
  const doubtful: string[] = [];
  let width = 0;
  worksheet.eachRow((row, rowNumber) => {
    const cells: Array<GridCell | undefined> = [];
    row.eachCell((cell, column) => {
      const text = cellText(cell, settings.styles[Number(cell.numFmt ?? 0)] ?? {}, settings);
      const struck = text ? isStruck({ row: rowNumber, column }) : false;
      if (struck) return;
      if (struck === undefined) doubtful.push(cell.address);
      if (text === undefined) uncomputed.push(cell.address);
      else if (text) cells[column - 1] = { text: cleanText(text) };
    });
    grid[rowNumber - 1] = cells;
    width = Math.max(width, cells.length);
  });
  for (const table of tables) {
    const [from, to] = table.split(":").map(positionOf);
    for (const cell of (from && to && grid[from.row - 1]?.slice(from.column - 1, to.column)) || [])
      if (cell) cell.table ??= table;
  }
  let covered = 0;
  for (const range of merges) {
    const [from, to] = range.split(":").map(positionOf);
    const cell = from && grid[from.row - 1]?.[from.column - 1];
    if (!from || !to || !cell) continue;
    for (const cells of grid.slice(from.row - 1, to.row)) {
      for (let column = from.column - 1; cells && column < Math.min(to.column, width); column++, covered++)
        cells[column] = cell;
    }
    if (covered > GRID_CELLS_MAX) throw tooLarge(`its merged cells cover over ${GRID_CELLS_MAX} positions.`);
  }
  const rows = Array.from(grid, (cells = [], index) => ({
    cells,
    locator: { sheet: name, cell: `${columnName(cells.findIndex(Boolean) + 1)}${index + 1}` },
  }));
  return { rows, uncomputed, doubtful };
}
