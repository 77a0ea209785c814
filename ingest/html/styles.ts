import Specificity from "@bramus/specificity";
import { compile } from "css-select";
import { type CssNode, ident, parse } from "css-tree";
import { type AnyNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { textContent } from "domutils";
import { getOrInsert, indexBy } from "../../contracts/values/collections.js";
import { orElse } from "../../contracts/values/functions.js";
import { isMark } from "../text/scripts.js";
import { inFont } from "../text/symbols.js";
import { isBlock } from "./blocks.js";
import { descendants, elementsOf } from "./dom.js";

interface Declaration {
  property: string;
  value: string;
  /** Higher wins, and of two that are equal the later. */
  weight: number;
}

interface Rule extends Declaration {
  /** A class, id or tag that every element it matches has, or "*". */
  key: string;
  matches: (element: Element) => boolean;
}

/** A saved page has lost its linked style sheets, but these classes say what they did. */
const CONVENTIONS = `:where(.line-through, .text-decoration-line-through, .strikethrough, .strike-through, .strikeout,
  .struck, span.strike, .diff-html-removed) { text-decoration: line-through }
  :where(.superscript, span.sup, .align-super) { vertical-align: super } :where(.subscript, .align-sub) { vertical-align: sub }`;
const PROPERTIES =
  /^(--.+|text-decoration|vertical-align|font-(family|size|variant-position)|position|top|bottom|display)$/;
const [INLINE, IMPORTANT] = [1e9, 1e10];
const RAW = { parseValue: false, parseRulePrelude: false, parseAtrulePrelude: false };

function declarationsOf(nodes: Iterable<CssNode>, weight: number): Declaration[] {
  return [...nodes].flatMap((node) => {
    if (node.type !== "Declaration" || node.value.type !== "Raw") return [];
    const property = node.property.toLowerCase().replace(/^(?:-webkit-)?(text-decoration)-line$/, "$1");
    const value = node.value.value.trim().toLowerCase();
    return PROPERTIES.test(property) ? [{ property, value, weight: weight + (node.important ? IMPORTANT : 0) }] : [];
  });
}

function isForScreen(media = ""): boolean {
  return !/^\s*(only\s+)?(print|speech)\b[^,]*$/i.test(media);
}

function rulesOf(node: CssNode): Rule[] {
  if (node.type === "StyleSheet" || node.type === "Block") return node.children.toArray().flatMap(rulesOf);
  if (node.type === "Atrule") {
    const applies =
      /^(media|supports|layer)$/i.test(node.name) &&
      isForScreen(node.prelude?.type === "Raw" ? node.prelude.value : "");
    // What is hidden on some screens is shown on others.
    return applies && node.block
      ? rulesOf(node.block).filter(({ value, property }) => property !== "display" || value !== "none")
      : [];
  }
  if (node.type !== "Rule" || node.prelude.type !== "Raw") return [];
  const declarations = declarationsOf(node.block.children, 0);
  if (declarations.length === 0) return [];
  const { value } = node.prelude;
  // A browser too passes over a selector that it does not know. One for a pseudo-element selects none of the text.
  return orElse(() => Specificity.calculate(value), []).flatMap((selector) =>
    orElse(() => {
      const matches = compile<AnyNode, Element>(selector.selectorString());
      const specificity = selector.a * 1e6 + selector.b * 1e3 + selector.c;
      const key = keyOf(selector.selectorString());
      return declarations.map((each) => ({ ...each, weight: each.weight + specificity, key, matches }));
    }, []),
  );
}

function keyOf(selector: string): string {
  const tree = parse(selector, { context: "selector" });
  const parts = tree.type === "Selector" ? tree.children.toArray() : [];
  const names = parts.slice(parts.findLastIndex(({ type }) => type === "Combinator") + 1).flatMap((part) => {
    const isNamed = part.type === "ClassSelector" || part.type === "IdSelector" || part.type === "TypeSelector";
    return isNamed ? ident.decode(part.name).toLowerCase() : [];
  });
  return names.at(-1) ?? "*";
}

/** An element's own value for a property. A page may have thousands of rules, so each is tried only where its key is. */
function cascadeOf(elements: Element[]): (element: Element, property: string, wanted?: RegExp) => string {
  const sheets = elements
    .filter(({ name, attribs }) => name === "style" && isForScreen(attribs.media))
    .map(textContent);
  const rules = [CONVENTIONS, ...sheets].flatMap((sheet) => rulesOf(parse(sheet, RAW)));
  const inline = new Map<string, Declaration[]>();
  const filed = indexBy(rules.keys(), (at) => [`${rules[at]?.property} ${rules[at]?.key}`]);
  const properties = new Set(rules.map(({ property }) => property));
  const rulesFor = ({ name, attribs }: Element, property: string): Rule[] => {
    const keys = properties.has(property)
      ? `* ${name} ${attribs.id ?? ""} ${attribs.class ?? ""}`.toLowerCase().split(/\s+/)
      : [];
    const places = keys.flatMap((key) => filed.get(`${property} ${key}`) ?? []);
    return places.sort((a, b) => a - b).flatMap((at) => rules[at] ?? []);
  };
  return (element, property, wanted) => {
    const { style = "" } = element.attribs;
    const own = getOrInsert(inline, style, () => {
      const list = parse(style, { ...RAW, context: "declarationList" });
      return list.type === "DeclarationList" ? declarationsOf(list.children, INLINE) : [];
    }).filter((declaration) => declaration.property === property);
    const all = [...rulesFor(element, property).filter(({ matches }) => matches(element)), ...own];
    if (all.length === 0) return "";
    const { value } = all.reduce((best, next) => (next.weight >= best.weight ? next : best));
    return (wanted?.test(value) ?? true) ? value : "";
  };
}

/** Whether a length is a quarter of a line or more. Smaller ones only nudge text into line. */
function isLift(length: string): boolean {
  const [, amount, unit = ""] = /^([\d.]+)(r?em|ex|px|pt|%)$/.exec(length) ?? [];
  return Number(amount) >= ({ px: 4, pt: 3, "%": 20, ex: 0.5 }[unit] ?? 0.25);
}

/** Rewrites a page as its styles show it: struck and hidden phrases go, marks become `sup` and `sub`, and dingbats their symbols. */
export function applyStyles(root: ParentNode): void {
  const elements = elementsOf(root);
  const styleOf = cascadeOf(elements);
  const scriptOf = (element: Element): string | undefined => {
    if (isBlock(element)) return undefined;
    const align =
      styleOf(element, "vertical-align", /^(super|sub|(text-)?top|[\d.]+.+)$/) ||
      styleOf(element, "font-variant-position");
    if (align === "super" || align === "sub") return align.slice(0, 3);
    if (!element.children.every((child) => isText(child) && isMark(child.data))) return undefined;
    const isSmall = (): boolean => /^(0?\.\d+r?em|\d\d%|.*small)/.test(styleOf(element, "font-size"));
    const isMoved =
      styleOf(element, "position", /relative/) &&
      (isLift(styleOf(element, "top", /^-/).slice(1)) || isLift(styleOf(element, "bottom")));
    return isMoved || isLift(align) || (align.endsWith("top") && isSmall()) ? "sup" : undefined;
  };
  // Longer text that a style sheet hides is what a script unfolds, such as a tab or the rest of an answer.
  const isHiddenPhrase = (element: Element): boolean =>
    /^(span|font|b|i|em|strong|small)$/.test(element.name) &&
    styleOf(element, "display", /^none$/) !== "" &&
    textContent(element).length <= 40;
  const variableOf = (node: ParentNode | null, name: string): string =>
    node && isTag(node) ? styleOf(node, name) || variableOf(node.parent, name) : "";
  const isStruck = (element: Element): boolean =>
    styleOf(element, "text-decoration", /line-through|var\(/)
      .replace(/var\(\s*(--[\w-]+)[^)]*\)/g, (call, name) => variableOf(element, name) || call.replace(name, ""))
      .includes("line-through");
  // Selectors must see the page as it was written, so nothing changes until all is decided.
  const symbolFonts = new Map<ParentNode | null, string>();
  const changes = elements.flatMap((element) => {
    if (element.children.length === 0) return [];
    const isGone = isStruck(element) || isHiddenPhrase(element);
    const family = styleOf(element, "font-family") || element.attribs.face || symbolFonts.get(element.parent) || "";
    const font = /dings|^\W*symbol/i.test(family) ? family : undefined;
    if (font) symbolFonts.set(element, font);
    const script = scriptOf(element);
    return isGone || font || script ? [{ element, isGone, font, script }] : [];
  });
  for (const { element, isGone, font, script } of changes) {
    if (script && !/^(s|del|strike|script|style)$/.test(element.name)) element.name = script;
    // The elements stay, or a struck cell would move the rest of its row. Its pictures and tick boxes say nothing.
    for (const node of isGone ? descendants(element) : font ? element.children : []) {
      if (isText(node) && isGone) node.data = node.data.replace(/\S+/g, "");
      else if (isText(node)) node.data = inFont(node.data, font?.split(",")[0]?.replace(/["']/g, ""));
      else if (isTag(node) && isGone) Object.assign(node.attribs, { alt: "", type: "" });
    }
  }
}
