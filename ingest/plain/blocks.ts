import type { Block, Paragraph } from "../content/model.js";
import { gridToBlocks } from "../tables/grid.js";
import { cleanText } from "../text/clean.js";
import { startsWithMarker } from "../text/markers.js";
import { unwrap } from "../text/unwrap.js";

interface Line {
  raw: string;
  line: number;
}

export function plainBlocks(text: string): Block[] {
  const passages: Line[][] = [[]];
  text.split("\n").forEach((raw, index) => {
    if (cleanText(raw)) passages.at(-1)?.push({ raw, line: index + 1 });
    else passages.push([]);
  });
  return passages.flatMap(passageToBlocks);
}

function passageToBlocks(lines: Line[]): Block[] {
  const [first, second] = lines;
  if (first && second && /^(={3,}|-{3,})$/.test(second.raw.trim())) {
    const level = second.raw.includes("=") ? 1 : 2;
    return [
      { kind: "heading", level, text: cleanText(first.raw), locator: { line: first.line } },
      ...bodyOf(lines.slice(2)),
    ];
  }
  return bodyOf(lines);
}

function bodyOf(lines: Line[]): Block[] {
  // Rows pasted from a spreadsheet are separated by tabs.
  if (lines.length > 1 && lines.every(({ raw }) => raw.trim().includes("\t") && !startsWithMarker(raw.trim()))) {
    return gridToBlocks(
      lines.map(({ raw, line }) => ({
        cells: raw.split("\t").map((cell) => ({ text: cleanText(cell) })),
        locator: { line },
      })),
    );
  }
  return unwrap(
    lines.map(({ raw, line }): Paragraph => ({ kind: "paragraph", text: cleanText(raw), locator: { line } })),
  );
}
