import ExcelJS from "exceljs";
import type { Content } from "../content/model.js";
import { propertiesOf, unpack } from "../office/archive.js";
import { readWorkbook } from "../office/sheets.js";
import { plainWorkbook } from "../office/workbook.js";

export async function parse(bytes: Buffer): Promise<Content> {
  const parts = unpack(bytes);
  const { archive, ...plain } = plainWorkbook(parts);
  const workbook = await new ExcelJS.Workbook().xlsx.load(archive as unknown as ExcelJS.Buffer);
  const { author, modified } = propertiesOf(parts);
  const hasComments = [...parts.keys()].some((path) => /comments?\d*\.xml$/i.test(path));
  return { author, modified, ...readWorkbook(workbook, plain, hasComments) };
}
