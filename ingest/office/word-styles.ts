import type { Element } from "domhandler";
import { prevElementSibling, textContent } from "domutils";
import { isMark, type Script, scriptNamed } from "../text/scripts.js";
import { attributeOf, childOf, findAll, isOn, localName } from "./archive.js";

/** The style that a `pStyle` or `rStyle` names, and then those that it is based on. */
export type StylesOf = (reference: Element | undefined) => Element[];

export function readWordStyles(xml: string | undefined): StylesOf {
  const styles = new Map(findAll(xml, "style").map((style) => [attributeOf(style, "styleId"), style]));
  return (reference) => {
    const chain: Element[] = [];
    let style = styles.get(attributeOf(reference) ?? "");
    while (style && !chain.includes(style)) {
      chain.push(style);
      style = styles.get(attributeOf(childOf(style, "basedOn")) ?? "");
    }
    return chain;
  };
}

/** How the text inside an element is shown. */
export interface Look {
  paragraphStyles: Element[];
  isInRun?: boolean;
  /** Hidden or struck out. */
  isGone?: boolean;
  script?: Script;
  /** Only if it may be a symbol font. */
  font?: string;
}

export const PLAIN: Look = { paragraphStyles: [] };

/** In half-points. Less only nudges text into line. */
const LIFT_MIN = 4;
const USUAL_SIZE = 21;

/** A run's own settings come before its style's, and those before its paragraph's style. */
export function lookOf(element: Element, around: Look, stylesOf: StylesOf): Look {
  const name = localName(element.name);
  if (name === "p") return { paragraphStyles: stylesOf(childOf(childOf(element, "pPr"), "pStyle")) };
  if (name !== "r") return around;
  const { paragraphStyles } = around;
  const own = childOf(element, "rPr");
  const layers = [
    own,
    ...[...stylesOf(childOf(own, "rStyle")), ...paragraphStyles].map((style) => childOf(style, "rPr")),
  ];
  const setting = (key: string): Element | undefined => layers.map((layer) => childOf(layer, key)).find(Boolean);
  const fonts = layers.map((layer) => childOf(layer, "rFonts"));
  const font = fonts.map((named) => attributeOf(named, "ascii") ?? attributeOf(named, "hAnsi")).find(Boolean);
  return {
    paragraphStyles,
    isInRun: true,
    isGone: ["vanish", "strike", "dstrike"].some((key) => isOn(setting(key))),
    script: scriptNamed(attributeOf(setting("vertAlign"))) ?? liftOf(element),
    font: /dings|^symbol/i.test(font ?? "") ? font : undefined,
  };
}

/** A mark may also be moved off the line of the run before it by hand. */
function liftOf(run: Element): Script | undefined {
  const numberOf = (each: Element, key: string): number => Number(attributeOf(childOf(childOf(each, "rPr"), key)));
  const position = numberOf(run, "position");
  if (!position || !isMark(textContent(run))) return undefined;
  let before = prevElementSibling(run);
  while (before && !childOf(before, "t")) before = prevElementSibling(before);
  if (!before) return undefined;
  const isSmaller = numberOf(run, "sz") < (numberOf(before, "sz") || USUAL_SIZE);
  if (Math.abs(position - (numberOf(before, "position") || 0)) < (isSmaller ? LIFT_MIN / 2 : LIFT_MIN))
    return undefined;
  return position > 0 ? "raised" : "lowered";
}
