import type { Element } from "domhandler";
import { parseMarkup } from "../html/dom.js";
import { inFont } from "../text/symbols.js";
import { attributeOf, childOf, findAll } from "./archive.js";
import { numeral } from "./numerals.js";

interface List {
  /** Lists made from one definition count on from each other. */
  counts: number[];
  levels: Map<number, Element>;
  restarts: Map<number, number>;
}

type NextLabel = (listId: string, level: number | undefined, styleId: string | undefined) => string;

/** Counts as Word does, since a file stores how its paragraphs are numbered and not their numbers. */
export function createNumbering(xml: string | undefined): NextLabel {
  const lists = readLists(xml ?? "");
  return (listId, statedLevel, styleId) => {
    const list = lists.get(listId);
    if (!list) return "";
    const setting = (level: number, name: string): string | undefined =>
      attributeOf(childOf(list.levels.get(level), name));
    const level =
      statedLevel ?? [...list.levels.keys()].find((key) => styleId && setting(key, "pStyle") === styleId) ?? 0;
    if (!list.levels.has(level)) return "";
    const start = (at: number): number => Number(setting(at, "start") ?? 1);
    const { counts, restarts } = list;
    for (let above = 0; above < level; above++) counts[above] ??= start(above);
    counts[level] = restarts.get(level) ?? (counts[level] ?? start(level) - 1) + 1;
    restarts.delete(level);
    for (let below = level + 1; below < counts.length; below++) {
      if (level < Number(setting(below, "lvlRestart") ?? below)) delete counts[below];
    }
    if (setting(level, "numFmt") === "bullet") {
      const font = attributeOf(childOf(childOf(list.levels.get(level), "rPr"), "rFonts"), "ascii");
      // A checklist's bullets say which items hold.
      return /[☑☒☐]/.exec(inFont(setting(level, "lvlText") ?? "", font))?.[0] ?? "-";
    }
    const allDigits = childOf(list.levels.get(level), "isLgl") !== undefined;
    return (setting(level, "lvlText") ?? "").replace(/%([1-9])/g, (_, position: string) => {
      const at = Number(position) - 1;
      return numeral(counts[at] ?? start(at), allDigits ? "decimal" : (setting(at, "numFmt") ?? "decimal"));
    });
  };
}

function levelsOf(parent: Element | undefined): Array<[number, Element]> {
  const levels = parent ? findAll(parent, "lvl") : [];
  return levels
    .map((level): [number, Element] => [Number(attributeOf(level, "ilvl")), level])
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
