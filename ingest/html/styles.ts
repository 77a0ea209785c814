import Specificity from "@bramus/specificity";
import { compile } from "css-select";
import { type CssNode, parse } from "css-tree";
import { type AnyNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { textContent } from "domutils";
import { descendants, elementsOf } from "../dom.js";
import { isMark } from "../text/scripts.js";
import { inFont } from "../text/symbols.js";
import { isBlock } from "./blocks.js";

interface Declaration {
  property: string;
  value: string;
  /** Higher wins, and of two that are equal the later. */
  weight: number;
}

type Rule = Declaration & { matches: (element: Element) => boolean };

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
  return unlessInvalid(() => Specificity.calculate(value)).flatMap((selector) =>
    unlessInvalid(() => {
      const matches = compile<AnyNode, Element>(selector.selectorString());
      const specificity = selector.a * 1e6 + selector.b * 1e3 + selector.c;
      return declarations.map((declaration) => ({ ...declaration, weight: declaration.weight + specificity, matches }));
    }),
  );
}

/** A browser too passes over a selector that it does not know. One for a pseudo-element selects none of the text. */
function unlessInvalid<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** An element's own value for a property. Only rules that could matter are tried on every element. */
function cascadeOf(elements: Element[]): (element: Element, property: string, wanted?: RegExp) => string {
  const sheets = elements
    .filter(({ name, attribs }) => name === "style" && isForScreen(attribs.media))
    .map(textContent);
  const rules = [CONVENTIONS, ...sheets].flatMap((sheet) => rulesOf(parse(sheet, RAW)));
  const inline = new Map<string, Declaration[]>();
  const lists = new Map<string, Rule[]>();
  const rulesFor = (property: string, wanted?: RegExp): Rule[] => {
    const key = `${property} ${wanted?.source}`;
    if (!lists.has(key))
      lists.set(
        key,
        rules.filter((rule) => rule.property === property && (wanted?.test(rule.value) ?? true)),
      );
    return lists.get(key) ?? [];
  };
  return (element, property, wanted) => {
    const { style = "" } = element.attribs;
    if (!inline.has(style)) {
      const list = parse(style, { ...RAW, context: "declarationList" });
      inline.set(style, list.type === "DeclarationList" ? declarationsOf(list.children, INLINE) : []);
    }
    const own = inline.get(style)?.filter((declaration) => declaration.property === property) ?? [];
    if (own.length === 0 && !rulesFor(property, wanted).some(({ matches }) => matches(element))) return "";
    const all = [...rulesFor(property).filter(({ matches }) => matches(element)), ...own];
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
  const changes = elements.flatMap((element) => {
    if (element.children.length === 0) return [];
    const isGone = isStruck(element) || isHiddenPhrase(element);
    const font = styleOf(element, "font-family", /dings|^\W*symbol/) || element.attribs.face;
    const script = scriptOf(element);
    return isGone || font || script ? [{ element, isGone, font, script }] : [];
  });
  for (const { element, isGone, font, script } of changes) {
    if (script && !/^(s|del|strike|script|style)$/.test(element.name)) element.name = script;
    // The elements stay, or a struck cell would move the rest of its row.
    for (const node of isGone || font ? descendants(element) : []) {
      if (isText(node) && isGone) node.data = node.data.replace(/\S+/g, "");
      else if (isText(node) && node.parent === element)
        node.data = inFont(node.data, font?.split(",")[0]?.replace(/["']/g, ""));
      else if (isTag(node) && isGone) node.attribs.alt = "";
    }
  }
}
