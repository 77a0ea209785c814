import { type Element, isTag } from "domhandler";
import { childrenOf, findAll, localName } from "../office/archive.js";
import { ANY_DATE } from "../office/cell-styles.js";
import type { RunLook } from "../office/flow.js";
import type { List, ListLevel } from "../office/numbering.js";

/** The settings of a style and of those that it is based on, by their names in the file. */
export type Settings = Record<string, string | undefined>;

export interface TextLook extends RunLook {
  isStruck?: boolean;
  isHidden?: boolean;
}

const NUMBER_FORMATS: Record<string, string> = {
  "": "none",
  a: "lowerLetter",
  A: "upperLetter",
  i: "lowerRoman",
  I: "upperRoman",
  一: "chineseCounting",
  壹: "chineseLegalSimplified",
  甲: "ideographTraditional",
  "①": "decimalEnclosedCircle",
};
const CHAIN_MAX = 32;

function listLevelOf({ name, attribs, children }: Element): [number, ListLevel] {
  const level = Number(attribs["text:level"] ?? 1);
  const shown = Math.min(Number(attribs["text:display-levels"] ?? 1), level, 9);
  const counts = Array.from({ length: shown }, (_, index) => `%${level - shown + index + 1}`).join(".");
  const isBullet = /bullet|image/.test(name);
  const format = NUMBER_FORMATS[attribs["style:num-format"]?.charAt(0) ?? ""] ?? "decimal";
  const stated = attribs["loext:num-list-format"]?.replace(/%(\d)%/g, "%$1");
  const numbered = stated ?? `${attribs["style:num-prefix"] ?? ""}${counts}${attribs["style:num-suffix"] ?? ""}`;
  const font = children
    .filter(isTag)
    .map((child) => child.attribs["style:font-name"] ?? child.attribs["fo:font-family"])
    .find(Boolean);
  const text = isBullet ? (attribs["text:bullet-char"] ?? "") : numbered;
  return [
    level - 1,
    { start: Number(attribs["text:start-value"] ?? 1), format: isBullet ? "bullet" : format, text, font },
  ];
}

export class Styles {
  private readonly named = new Map<string, Element>();
  private readonly settled = new Map<string, Settings>();

  /** A later root's style takes the place of an earlier one's. */
  constructor(roots: Array<Element | undefined>) {
    for (const root of roots) {
      for (const style of [...childrenOf(root, "styles"), ...childrenOf(root, "automatic-styles")].flatMap(
        ({ children }) => children.filter(isTag),
      )) {
        const kind = localName(style.name);
        const family =
          style.attribs["style:family"] ??
          (kind === "list-style" ? "list" : kind === "outline-style" ? "outline" : "data");
        // A conditional format names a style as people see it.
        const names = family === "outline" ? [""] : [style.attribs["style:display-name"], style.attribs["style:name"]];
        for (const name of names) if (name !== undefined) this.named.set(`${family} ${name}`, style);
      }
    }
  }

  element(family: string, name: string | undefined): Element | undefined {
    return this.named.get(`${family} ${name}`);
  }

  of(family: string, name: string | undefined, depth = 0): Settings {
    const known = this.settled.get(`${family} ${name}`);
    const style = this.element(family, name);
    if (known || !style || depth > CHAIN_MAX) return known ?? {};
    const own = style.children.filter(isTag).filter((child) => child.name.endsWith("-properties"));
    const inherited = this.of(family, style.attribs["style:parent-style-name"], depth + 1);
    const settings = Object.assign({}, inherited, style.attribs, ...own.map(({ attribs }) => attribs));
    this.settled.set(`${family} ${name}`, settings);
    return settings;
  }

  /** The name that a person chose: an automatic style only adds to one. */
  chosenName(name: string | undefined): string | undefined {
    const style = this.element("paragraph", name);
    const isAutomatic = style?.parent && isTag(style.parent) && style.parent.name.endsWith("automatic-styles");
    return isAutomatic ? style.attribs["style:parent-style-name"] : name;
  }

  /** A list that has counted nothing yet. Without a name, it is the one that numbers the headings. */
  list(name?: string): List {
    const style = name === undefined ? this.element("outline", "") : this.element("list", name);
    const levels = style?.children.filter(isTag).map(listLevelOf) ?? [];
    return { counts: [], levels: new Map(levels), restarts: new Map() };
  }

  /** A number format, as far as it bears on how a date is written. */
  dateCode(name: string | undefined): string {
    const style = this.element("data", name);
    const parts = Object.entries({ year: "yyyy-", month: "mm-", day: "dd ", hours: "hh:mm", seconds: ":ss" });
    return parts.map(([part, code]) => (findAll(style, part).length > 0 ? code : "")).join("") || ANY_DATE;
  }
}

export function lookWith(around: TextLook, settings: Settings): TextLook {
  const [strike, weight, position] = [
    // In a cell, LibreOffice may state only the type.
    settings["style:text-line-through-style"] ?? settings["style:text-line-through-type"],
    settings["fo:font-weight"],
    settings["style:text-position"],
  ];
  const offset = Number.parseFloat(position?.replace("super", "1").replace("sub", "-1") ?? "");
  return {
    isStruck: strike ? strike !== "none" : around.isStruck,
    isHidden: settings["text:display"] ? settings["text:display"] === "none" : around.isHidden,
    isBold: weight ? /bold|[6-9]00/.test(weight) : around.isBold,
    script: position ? (offset > 0 ? "raised" : offset < 0 ? "lowered" : undefined) : around.script,
    font: settings["style:font-name"]?.replace(/(?<=[a-z])1$/, "") ?? around.font,
  };
}
