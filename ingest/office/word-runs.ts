import { type AnyNode, type Element, isTag, type ParentNode } from "domhandler";
import { textContent } from "domutils";
import type { Dropped } from "../../contracts/knowledge/document.js";
import { PICTURES } from "../content/unread.js";
import { elementsOf, parseMarkup } from "../html/dom.js";
import { cleanText } from "../text/clean.js";
import { scripted } from "../text/scripts.js";
import { inFont } from "../text/symbols.js";
import { attributeOf, childOf, findAll, localName } from "./archive.js";
import { fieldText } from "./word-fields.js";
import { type Look, lookOf, PLAIN, type StylesOf } from "./word-styles.js";

/** `w` is the file's own namespace prefix, with its colon. */
export function textElement(w: string, text: string): string {
  return `<${w}t xml:space="preserve">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</${w}t>`;
}

interface RunContext {
  stylesOf: StylesOf;
  /** The text that holds the place of an embedded file or a diagram. */
  slotFor: (element: Element) => string;
  onUnread: (kind: string) => void;
}

const UNREAD_KINDS = new Map([
  ["chart", "charts"],
  ["OLEObject", "embedded objects"],
  ["objectEmbed", "embedded objects"],
  ["control", "ActiveX controls"],
  ["subDoc", "linked documents"],
  ["contentPart", "ink drawings"],
]);

/** Rewrites as plain runs what mammoth would lose or misread, and drops hidden and struck text. */
export function plainRuns(source: string, { stylesOf, slotFor, onUnread }: RunContext): string {
  const xml = source
    .replace(/<\/?\w+:(?:fldSimple|dir|bdo)\b[^<>]*>/g, "")
    .replace(/(<\/?v:)(?:oval|polyline|line|arc|curve)\b/g, "$1shape");
  const w = /<(\w+:)(?:document|footnotes|endnotes)\b/.exec(xml)?.[1] ?? "w:";
  const run = (text: string): string => `<${w}r>${textElement(w, text)}</${w}r>`;

  const rewritten = (parent: ParentNode, look: Look, from: number, to: number): string => {
    let [copied, text] = [from, ""];
    for (const child of parent.children.filter(isTag)) {
      const [start, end] = [child.startIndex ?? 0, (child.endIndex ?? 0) + 1];
      const own = lookOf(child, look, stylesOf);
      text += xml.slice(copied, start) + (replacementOf(child, own) ?? rewritten(child, own, start, end));
      copied = end;
    }
    return text + xml.slice(copied, to);
  };
  const whole = (element: Element): string =>
    rewritten(element, PLAIN, element.startIndex ?? 0, (element.endIndex ?? 0) + 1);

  /** mammoth reads a drawing's pictures, and a text box only from the copy that Word keeps for older programs. */
  const drawn = (drawing: Element): string | undefined => {
    const fallback = childOf(drawing, "Fallback");
    const shown = childOf(drawing, "Choice") ?? drawing;
    const diagrams = findAll(shown, "relIds");
    if (diagrams.length > 0) return textElement(w, diagrams.map(slotFor).join(""));
    const boxes = findAll(shown, "txbxContent");
    if (boxes.length === 0 || (fallback && findAll(fallback, "txbxContent").length > 0)) return undefined;
    for (const _ of findAll(shown, "pic")) onUnread(PICTURES);
    return `<${w}pict>${boxes.map(whole).join("")}</${w}pict>`;
  };

  const replacementOf = (element: Element, look: Look): string | undefined => {
    const name = localName(element.name);
    const kind = UNREAD_KINDS.get(name);
    if (kind) onUnread(kind);
    switch (name) {
      case "r":
        return look.isGone ? "" : undefined;
      case "t": {
        if (!look.script && !look.font) return undefined;
        return textElement(w, scripted(inFont(textContent(element), look.font), look.script));
      }
      case "sym": {
        const character = String.fromCharCode(Number.parseInt(attributeOf(element, "char") ?? "", 16));
        return textElement(w, inFont(character, attributeOf(element, "font")));
      }
      case "fldChar": {
        const text = fieldText(element);
        return text === undefined ? undefined : textElement(w, text);
      }
      case "oMath":
      case "oMathPara":
        return run(formulaText(element));
      case "ruby":
        return textElement(w, shownText(childOf(element, "rubyBase") ?? element));
      case "altChunk":
        return `<${w}p>${run(slotFor(element))}</${w}p>`;
      case "drawing":
      case "AlternateContent":
        return look.isInRun ? drawn(element) : undefined;
      case "trPr": {
        // A row may start some columns in, and its cells must stay under their headers.
        const skipped = Number(attributeOf(childOf(element, "gridBefore")));
        const span = `<${w}tcPr><${w}gridSpan ${w}val="${skipped}"/></${w}tcPr>`;
        return skipped > 0 ? `${whole(element)}<${w}tc>${span}</${w}tc>` : undefined;
      }
      default:
        return undefined;
    }
  };
  return rewritten(parseMarkup(xml, { xmlMode: true }), PLAIN, 0, xml.length);
}

const FORMULA_MARKS: Record<string, string> = { den: "/", sup: "^", sub: "_" };

/** A formula on one line, such as 里程/(100+n). */
function formulaText(node: AnyNode): string {
  if (!isTag(node) || localName(node.name) === "del") return "";
  const name = localName(node.name);
  if (name === "t") return textContent(node);
  const inner = node.children.map(formulaText).join("");
  if (!inner) return "";
  if (name === "d" || name === "rad") return `${name === "rad" ? "√" : ""}(${inner})`;
  if (name === "nary") return (attributeOf(childOf(childOf(node, "naryPr"), "chr")) ?? "∫") + inner;
  const isGroup = (name === "num" || name in FORMULA_MARKS) && /[^\p{L}\d.]/u.test(inner);
  return (FORMULA_MARKS[name] ?? "") + (isGroup ? `(${inner})` : inner);
}

function shownText(element: Element): string {
  const textOf = (inner: Element): string =>
    ({ t: textContent(inner), tab: " ", br: " ", p: " ", tc: " | " })[localName(inner.name)] ?? "";
  return cleanText(elementsOf(element).map(textOf).join("")).replace(/^\| ?/, "");
}

/** The lines of a header or footer, a table's row as one. They stay out of the text, but may hold the document's dates. */
export function runningLines(xml: string): Dropped[] {
  const lines = [...findAll(xml, "tr"), ...findAll(xml, "p").filter(({ parent }) => parent?.parent?.type === "root")];
  return lines.map(shownText).flatMap((sample) => (sample ? [{ reason: "running-header", lines: 1, sample }] : []));
}
