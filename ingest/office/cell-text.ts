import ExcelJS, { type Cell, type RichText } from "exceljs";
import { format, getFormatDateInfo, isDateFormat, isValidFormat } from "numfmt";
import { scripted, scriptNamed } from "../text/scripts.js";
import { inFont } from "../text/symbols.js";
import { ANY_DATE, type CellStyle } from "./cell-styles.js";

export const DAYS_1900_TO_1904 = 1462;

export interface CellReading {
  date1904: boolean;
  keepsStruck: boolean;
}

/** A cell as its reader sees it, except that every date is written YYYY-MM-DD. Undefined if it was never computed. */
export function cellText(
  { value, type }: Cell,
  style: CellStyle,
  { date1904, keepsStruck }: CellReading,
): string | undefined {
  if (type === ExcelJS.ValueType.Formula) return undefined;
  if (typeof value === "object" && value && "richText" in value)
    return value.richText.map((run) => runText(run, style, keepsStruck)).join("");
  if ((style.isStruck && !keepsStruck) || value === undefined || value === null) return "";
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  if (typeof value === "number") return numberText(value, style.code, date1904);
  if (typeof value === "string") {
    const text = inFont(value, style.font).replace(/^(\d{4}-\d\d-\d\d)T00:00:00(\.0+)?Z?$/, "$1");
    // A format may add a unit to text too.
    return text && style.code?.includes("@") && isValidFormat(style.code) ? format(style.code, text) : text;
  }
  return "error" in value ? value.error : "";
}

/** A run with a font of its own takes nothing from the cell's. */
function runText({ text = "", font }: Partial<RichText>, style: CellStyle, keepsStruck: boolean): string {
  if (!keepsStruck && (font ? font.strike : style.isStruck)) return text.replace(/\S+/g, "");
  return scripted(inFont(text, font ? font.name : style.font), scriptNamed(font?.vertAlign));
}

function numberText(value: number, code: string | undefined, date1904: boolean): string {
  if (!Number.isFinite(value)) return "";
  const plain = String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  // Scientific notation would hide most digits of a long number.
  if (!code || /^(general|@)$|E\+0/i.test(code) || !isValidFormat(code)) return plain;
  if (!isDateFormat(code)) return format(code, value);
  const { year, month, day, hours, seconds } = getFormatDateInfo(code);
  if (/\[[hms]+\]/i.test(code)) return format(code, value);
  const time = seconds ? "hh:mm:ss" : "hh:mm";
  if (!year && !month && !day && value < 1) return format(time, value);
  const serial = date1904 ? value + DAYS_1900_TO_1904 : value;
  const date = year && month && !day && format("d", serial) === "1" ? "yyyy-mm" : "yyyy-mm-dd";
  const hasTime = Math.abs(value - Math.round(value)) > 1e-6;
  return format(hasTime && (hours || code === ANY_DATE) ? `${date} ${time}` : date, serial);
}
