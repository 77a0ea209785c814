import type { Element } from "domhandler";
import { type Block, type GridCell, linesOf } from "../content/model.js";
import { attributeOf, childOf, childrenOf } from "../office/archive.js";
import { shapeText } from "../office/drawings.js";
import { bulletOf } from "../office/flow.js";
import { numeral } from "../office/numerals.js";
import { gridToBlocks } from "../tables/grid.js";
import { cleanText } from "../text/clean.js";
import { startsWithMarker } from "../text/markers.js";

const NUMBER_FORMATS = Object.entries({
  alphaLc: "lowerLetter",
  alphaUc: "upperLetter",
  romanLc: "lowerRoman",
  romanUc: "upperRoman",
  circleNum: "decimalEnclosedCircle",
  ea1: "chineseCounting",
});

function numberLabel(scheme: string, count: number): string {
  const number = numeral(count, NUMBER_FORMATS.find(([prefix]) => scheme.startsWith(prefix))?.[1] ?? "decimal");
  if (scheme.endsWith("ParenBoth")) return `(${number})`;
  return number + (scheme.endsWith("ParenR") ? ")" : scheme.endsWith("Period") ? "." : "");
}

/** `inherited` are the list styles of the placeholders and the master that the text falls back on. */
export function textBlocks(body: Element | undefined, inherited: Array<Element | undefined> = []): Block[] {
  const counts: number[] = [];
  const lists = [childOf(body, "lstStyle"), ...inherited];
  return childrenOf(body, "p").flatMap((paragraph) => {
    const own = childOf(paragraph, "pPr");
    const level = Math.min(Math.max(Number(own?.attribs.lvl) || 0, 0), 8);
    const layers = [own, ...lists.map((list) => childOf(list, `lvl${level + 1}pPr`))];
    const defaults = Object.assign({}, ...layers.map((layer) => childOf(layer, "defRPr")?.attribs).reverse());
    const lines = shapeText(paragraph, defaults).split("\n").map(cleanText).filter(Boolean);
    if (!childOf(paragraph, "r") && lines.length === 0) return [];
    const bulleted = layers.find((layer) =>
      ["buNone", "buChar", "buAutoNum", "buBlip"].some((name) => childOf(layer, name)),
    );
    const numbering = childOf(bulleted, "buAutoNum")?.attribs;
    counts.length = numbering ? level + 1 : level;
    if (numbering) counts[level] = (counts[level] ?? Number(numbering.startAt ?? 1) - 1) + 1;
    const font = attributeOf(layers.map((layer) => childOf(layer, "buFont")).find(Boolean), "typeface");
    const label = numbering
      ? numberLabel(numbering.type ?? "", counts[level] ?? 1)
      : bulleted &&
        !childOf(bulleted, "buNone") &&
        bulletOf(attributeOf(childOf(bulleted, "buChar"), "char") ?? "", font);
    return lines.map((line, index): Block => {
      const text = label && index === 0 && !(label === "-" && startsWithMarker(line)) ? `${label} ${line}` : line;
      return { kind: "paragraph", text, locator: {}, ...(label && { depth: level + 1 }) };
    });
  });
}

/** Every position has a cell, and one that a merge covers says so. */
export function tableBlocks(table: Element): Block[] {
  let above: GridCell[] = [];
  const rows = childrenOf(table, "tr").map((row) => {
    const cells: GridCell[] = [];
    for (const cell of childrenOf(row, "tc")) {
      const isSet = (name: string): boolean => /^(1|true)$/.test(cell.attribs[name] ?? "");
      const merged = isSet("vMerge") ? above[cells.length] : isSet("hMerge") ? cells.at(-1) : undefined;
      cells.push(merged ?? { text: textBlocks(childOf(cell, "txBody")).flatMap(linesOf).join(" ") });
    }
    above = cells;
    return { cells, locator: {} };
  });
  return gridToBlocks(rows);
}
