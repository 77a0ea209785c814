import type { Element } from "domhandler";
import { parseMarkup } from "../html/dom.js";
import { attributeOf, childOf, findAll, isOn } from "./archive.js";

export interface CellStyle {
  /** The number format. */
  code?: string;
  font?: string;
  isStruck?: boolean;
}

interface WorkbookStyles {
  cells: CellStyle[];
  /** For each conditional format, whether it puts a strike on or takes it off. */
  conditional: Array<boolean | undefined>;
}

export const ANY_DATE = "mm-dd-yy";

/** The built-in formats have no code in the file. Those that depend on the locale are dates and times. */
const BUILT_IN = new Map(
  Object.entries({
    "0": [1],
    "0.00": [2],
    "#,##0": [3],
    "#,##0.00": [4],
    "0%": [9],
    "0.00%": [10],
    "# ?/?": [12],
    "# ??/??": [13],
    [ANY_DATE]: [14, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58],
    "d-mmm-yy": [15, 16],
    "mmm-yy": [17],
    "h:mm": [18, 20],
    "h:mm:ss": [19, 21, 32, 33, 34, 35, 45, 47, 55, 56],
    "#,##0;(#,##0)": [37, 38],
    "#,##0.00;(#,##0.00)": [39, 40],
    "[h]:mm:ss": [46],
  }).flatMap(([code, ids]) => ids.map((id) => [id, code])),
);

export function formatCodeOf(id: number, stored: string | undefined): string | undefined {
  // Chinese Excel shows the escape as "!", and programs that copy a format from its dialog store it so.
  return stored?.replace(/(?<=[0#])!\./g, "\\.") ?? BUILT_IN.get(id);
}

export function strikeIn(format: Element | undefined): boolean | undefined {
  const strike = childOf(childOf(format, "font"), "strike");
  return strike && isOn(strike);
}

export function readStyles(xml: string | undefined): WorkbookStyles {
  const root = parseMarkup(xml ?? "", { xmlMode: true });
  const listed = (list: string, name: string) => findAll(findAll(root, list)[0], name);
  const codes = new Map(
    listed("numFmts", "numFmt").map(({ attribs }) => [Number(attribs.numFmtId), attribs.formatCode]),
  );
  const fonts = listed("fonts", "font");
  return {
    cells: listed("cellXfs", "xf").map(({ attribs }) => {
      const [id, font] = [Number(attribs.numFmtId), fonts[Number(attribs.fontId ?? 0)]];
      return {
        code: formatCodeOf(id, codes.get(id)),
        font: attributeOf(childOf(font, "name")),
        isStruck: isOn(childOf(font, "strike")),
      };
    }),
    conditional: listed("dxfs", "dxf").map(strikeIn),
  };
}

/**
 * exceljs drops the backslashes from a format, and turns any value under one with an "m" or a "d" into a date.
 * So it gets these styles, in which each one's format is only its own position.
 */
export function numberedStyles({ cells }: WorkbookStyles): string {
  const formats = cells.map((_, at) => `<numFmt numFmtId="${at + 164}" formatCode="${at}"/>`);
  const styles = cells.map((_, at) => `<xf numFmtId="${at + 164}"/>`);
  return `<styleSheet><numFmts>${formats.join("")}</numFmts><cellXfs>${styles.join("")}</cellXfs></styleSheet>`;
}
