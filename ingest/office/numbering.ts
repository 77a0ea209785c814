import type { Element } from "domhandler";
import { parseMarkup } from "../html/dom.js";
import { attributeOf, childOf, findAll } from "./archive.js";
import { bulletOf } from "./flow.js";
import { numeral } from "./numerals.js";

export interface ListLevel {
  start: number;
  /** As Word names it, such as "lowerRoman" or "bullet". */
  format: string;
  /** %1 stands for the count of the first level. */
  text: string;
  font?: string;
  /** The counts of all levels are written in digits. */
  isLegal?: boolean;
  /** Only this many of the outer levels start its count again. */
  restartsAfter?: number;
  /** The paragraph style that has this level. */
  style?: string;
}

export interface List {
  /** Lists made from one definition count on from each other. */
  counts: number[];
  levels: Map<number, ListLevel>;
  restarts: Map<number, number>;
}

type NextLabel = (listId: string, level: number | undefined, styleId?: string) => string;

/** Counts as Word does, since a file stores how its paragraphs are numbered and not their numbers. */
export function nextLabelIn({ counts, levels, restarts }: List, level: number): string {
  const own = levels.get(level);
  if (!own) return "";
  const start = (at: number): number => levels.get(at)?.start ?? 1;
  for (let above = 0; above < level; above++) counts[above] ??= start(above);
  counts[level] = restarts.get(level) ?? (counts[level] ?? start(level) - 1) + 1;
  restarts.delete(level);
  for (let below = level + 1; below < counts.length; below++) {
    if (level < (levels.get(below)?.restartsAfter ?? below)) delete counts[below];
  }
  if (own.format === "bullet") return bulletOf(own.text, own.font);
  return own.text.replace(/%([1-9])/g, (_, position: string) => {
    const at = Number(position) - 1;
    return numeral(counts[at] ?? start(at), own.isLegal ? "decimal" : (levels.get(at)?.format ?? "decimal"));
  });
}

export function countLists(lists: Map<string, List>): NextLabel {
  return (listId, statedLevel, styleId) => {
    const list = lists.get(listId);
    if (!list) return "";
    return nextLabelIn(
      list,
      statedLevel ?? [...list.levels].find(([, { style }]) => styleId && style === styleId)?.[0] ?? 0,
    );
  };
}

export function createNumbering(xml: string | undefined): NextLabel {
  return countLists(readLists(xml ?? ""));
}

function levelIn(element: Element): ListLevel {
  const setting = (name: string): string | undefined => attributeOf(childOf(element, name));
  return {
    start: Number(setting("start") ?? 1),
    format: setting("numFmt") ?? "decimal",
    text: setting("lvlText") ?? "",
    font: attributeOf(childOf(childOf(element, "rPr"), "rFonts"), "ascii"),
    isLegal: childOf(element, "isLgl") !== undefined,
    restartsAfter: setting("lvlRestart") === undefined ? undefined : Number(setting("lvlRestart")),
    style: setting("pStyle"),
  };
}

function levelsOf(parent: Element | undefined): Array<[number, ListLevel]> {
  const levels = parent ? findAll(parent, "lvl") : [];
  return levels
    .map((level): [number, ListLevel] => [Number(attributeOf(level, "ilvl")), levelIn(level)])
    .filter(([index]) => index < 9);
}

function readLists(xml: string): Map<string, List> {
  const root = parseMarkup(xml, { xmlMode: true });
  const definitions = findAll(root, "abstractNum");
  const byId = new Map(definitions.map((definition) => [attributeOf(definition, "abstractNumId"), definition]));
  const counts = new Map(definitions.map((definition): [Element | undefined, number[]] => [definition, []]));
  return new Map(
    findAll(root, "num").map((list) => {
      const named = byId.get(attributeOf(childOf(list, "abstractNumId")));
      const link = attributeOf(childOf(named, "numStyleLink"));
      const definition = link ? definitions.find((other) => attributeOf(childOf(other, "styleLink")) === link) : named;
      const restarts = findAll(list, "lvlOverride").flatMap((override): Array<[number, number]> => {
        const start = attributeOf(childOf(override, "startOverride"));
        return start === undefined ? [] : [[Number(attributeOf(override, "ilvl")), Number(start)]];
      });
      const levels = new Map([...levelsOf(definition), ...levelsOf(list)]);
      return [
        attributeOf(list, "numId") ?? "",
        { counts: counts.get(definition) ?? [], levels, restarts: new Map(restarts) },
      ];
    }),
  );
}
