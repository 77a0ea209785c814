import Papa from "papaparse";
import type { Content, GridRow } from "../content/model.js";
import { corrupt } from "../content/refusals.js";
import { sheetToBlocks } from "../tables/grid.js";
import { cleanText } from "../text/clean.js";
import { decodeText } from "../text/decode.js";

const DELIMITERS = ["\t", ";", ",", "|"];

export function parse(bytes: Buffer): Content {
  const { text, warnings } = decodeText(bytes);
  // Excel names the delimiter on a line of its own.
  const [hint = "", named] = /^"?sep=(.)"?\n/i.exec(text) ?? [];
  const body = text.slice(hint.length);
  const delimiter = named ?? delimiterOf(body);
  const { data, errors } = Papa.parse<string[]>(withoutPadding(body, delimiter), { delimiter, newline: "\n" });
  let line = hint ? 2 : 1;
  const rows = data.map((cells): GridRow => {
    const locator = { line };
    line += cells.join("").split("\n").length;
    return { cells: cells.map((cell) => ({ text: cleanText(cell) })), locator };
  });
  const unclosed = errors.find(({ code }) => code === "MissingQuotes");
  if (unclosed) throw corrupt(`a quotation mark on line ${rows[unclosed.row ?? 0]?.locator.line} is never closed.`);
  return { blocks: sheetToBlocks(rows), warnings };
}

/** People type a space after the delimiter, which would turn the quotation mark behind it into text. */
function withoutPadding(text: string, delimiter: string): string {
  return text.replace(/ {0,40}("[^"]*")/g, (whole, quoted: string, at: number) =>
    text[at - 1] === delimiter ? quoted : whole,
  );
}

/** The delimiter that gives the most rows of one width. Papa's own guess is misled by titles and empty rows. */
function delimiterOf(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const widths = Papa.parse<string[]>(text.slice(0, 100_000), { delimiter, newline: "\n", preview: 200 }).data.map(
      (row) => row.length,
    );
    const agreeing = widths.map((width) =>
      width > 1 ? widths.filter((other) => other === width).length + width / 1000 : 0,
    );
    return Math.max(0, ...agreeing);
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ",";
}
