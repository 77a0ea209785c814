import ExcelJS from "exceljs";
import type { Warning } from "../../contracts/document.js";
import { columnName, positionOf } from "../addresses.js";
import { type Cell, GRID_CELLS_MAX, type GridRow, sheetToBlocks } from "../grid.js";
import type { Block, Content } from "../model.js";
import { propertiesOf, unpack } from "../office/archive.js";
import { cellText } from "../office/cell-text.js";
import type { ValueAt } from "../office/conditional-strikes.js";
import { type PlainWorkbook, plainWorkbook, type SheetEntry } from "../office/workbook.js";
import { tooLarge } from "../refusals.js";
import { cleanText } from "../text/clean.js";
import { unreadWarnings } from "../unread.js";

export async function parse(bytes: Buffer): Promise<Content> {
  const parts = unpack(bytes);
  const { archive, sheets, ...settings } = plainWorkbook(parts);
  const workbook = await new ExcelJS.Workbook().xlsx.load(archive as unknown as ExcelJS.Buffer);
  const { author, modified } = propertiesOf(parts);
  const content = readSheets(workbook, sheets, settings);
  if (content.blocks.length === 0) {
    // Where nothing is left standing, the strike withdraws the document, and does not amend it.
    const styles = settings.styles.map((style) => ({ ...style, isStruck: false }));
    content.blocks = readSheets(workbook, sheets, { ...settings, styles }).blocks;
    const message = "Every cell is struck out, so the file was read as a document that is repealed.";
    if (content.blocks.length > 0) content.warnings.push({ code: "STRUCK_TEXT", message });
    content.fields = [{ name: "Status", value: "Withdrawn" }];
  }
  if ([...parts.keys()].some((path) => /comments?\d*\.xml$/i.test(path)))
    content.warnings.push({ code: "COMMENTS_NOT_READ", message: "The comments attached to cells were not read." });
  return { author, modified, ...content };
}

type Settings = Pick<PlainWorkbook, "styles" | "date1904">;

function readSheets(
  workbook: ExcelJS.Workbook,
  sheets: SheetEntry[],
  settings: Settings,
): Content & { warnings: Warning[] } {
  const warnings: Warning[] = [];
  const blocks = sheets.flatMap((entry, index): Block[] => {
    const sheet = cleanText(entry.name);
    const worksheet = workbook.getWorksheet(index + 1);
    if (entry.hidden)
      warnings.push({ code: "SHEET_HIDDEN", message: `The hidden sheet "${sheet}" was left out.`, locator: { sheet } });
    if (entry.hidden || !worksheet) return [];
    const { rows, uncomputed } = readSheet(worksheet, { ...entry, name: sheet }, settings);
    if (uncomputed.length > 0) {
      const message = `Formulas with no stored result were read as empty (${uncomputed.length} on "${sheet}").`;
      warnings.push({ code: "FORMULA_NOT_COMPUTED", message, locator: { sheet, cell: uncomputed[0] } });
    }
    warnings.push(...unreadWarnings(entry.unread, { sheet }));
    if (entry.strikes.isUncertain) {
      const message = `A conditional format on "${sheet}" strikes cells out. Its rule is not worked out, so they were read.`;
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
  { name, merges, strikes }: SheetEntry,
  { styles, date1904 }: Settings,
): { rows: GridRow[]; uncomputed: string[] } {
  const grid: Array<Array<Cell | undefined>> = [];
  const uncomputed: string[] = [];
  let width = 0;
  const valueAt: ValueAt = ({ row, column }) => {
    const cell = worksheet.findCell(row, column);
    return typeof cell?.value === "number" || typeof cell?.value === "boolean" ? cell.value : (cell?.text ?? "");
  };
  worksheet.eachRow((row, rowNumber) => {
    const cells: Array<Cell | undefined> = [];
    row.eachCell((cell, column) => {
      if (strikes.isStruck({ row: rowNumber, column }, valueAt)) return;
      const text = cellText(cell, styles[Number(cell.numFmt ?? 0)] ?? {}, date1904);
      if (text === undefined) uncomputed.push(cell.address);
      else if (text) cells[column - 1] = { text: cleanText(text) };
    });
    grid[rowNumber - 1] = cells;
    width = Math.max(width, cells.length);
  });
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
  return { rows, uncomputed };
}
