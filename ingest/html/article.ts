import { type AnyNode, type Document, type Element, hasChildren, isTag, isText, type ParentNode } from "domhandler";
import { textContent } from "domutils";
import type { Dropped } from "../../contracts/knowledge/document.js";
import { cleanText, widthOf, withoutSpaces } from "../text/clean.js";
import { isBlock, isUnread } from "./blocks.js";
import { elementsOf } from "./dom.js";

/** The names that common publishing systems give to the element that holds the article. */
const BODY_NAME =
  /^(ucap-content|zoom(con)?|trs_editor|trs_editor_view|pages_content|(article|entry|post|news)[-_]?(content|body)|markdown-body|mw-parser-output)$/i;
const CHROME_NAME =
  /(^|[-_ ])((main|top|sub|side)?(nav|menu)(bar|igation)?|breadcrumbs?|crumbs?|sidebar|foot(er)?|masthead|toolbar|share|cookies?|pagination|search(box)?|qr(code)?|ewm|copyright|skip)($|[-_ ])/i;
const CHROME_ROLE = /^(navigation|banner|contentinfo|search|menu|menubar|dialog)$/;
const BREADCRUMB = /^(您|你)?(当前|现在)?(所在)?的?位置[:：]|^首页[>›»]|^(Youarehere|Home[>›»])/;

interface Weight {
  text: number;
  linked: number;
  links: number;
  /** Text outside links that reads as sentences. */
  prose: number;
}

const NOTHING: Weight = { text: 0, linked: 0, links: 0, prose: 0 };

function weigh(root: AnyNode): (node: AnyNode) => Weight {
  const weights = new Map<AnyNode, Weight>();
  const visit = (node: AnyNode, inLink: boolean): Weight => {
    const weight = { ...NOTHING };
    if (isText(node)) {
      weight.text = widthOf(withoutSpaces(node.data));
      if (inLink) weight.linked = weight.text;
      else if (/[。；！？]|[a-z][.!?](\s|$)/.test(node.data)) weight.prose = weight.text;
    } else if (hasChildren(node) && !(isTag(node) && isUnread(node))) {
      const isLink = isTag(node) && node.name === "a" && !/^(mailto:|tel:|$)/.test(node.attribs.href ?? "");
      if (isLink) weight.links++;
      for (const child of node.children) {
        const inner = visit(child, inLink || isLink);
        for (const key of ["text", "linked", "links", "prose"] as const) weight[key] += inner[key];
      }
    }
    weights.set(node, weight);
    return weight;
  };
  visit(root, false);
  return (node) => weights.get(node) ?? NOTHING;
}

function namesOf({ attribs }: Element): string[] {
  return `${attribs.id ?? ""} ${attribs.class ?? ""}`.split(/\s+/).filter(Boolean);
}

/** Finds the part of a page that is the document, and takes the site's navigation out of the tree. */
export function findArticle(page: Document): { root: ParentNode; dropped: Dropped[] } {
  const weightOf = weigh(page);
  const own = (node: AnyNode): number => weightOf(node).text - weightOf(node).linked;
  const elements = elementsOf(page);
  const holdsMost = (element: Element): boolean =>
    own(element) > 0 && weightOf(element).prose >= weightOf(page).prose * 0.6 && own(element) >= own(page) * 0.2;
  const confluence = elements.find(
    ({ attribs }) => attribs.id === "main-content" && /wiki-content/.test(attribs.class ?? ""),
  );
  const body =
    confluence?.parent ??
    elements.find((element) => namesOf(element).some((name) => BODY_NAME.test(name)) && holdsMost(element));
  const landmarks = ["main", "article"].map((kind) =>
    elements.filter(({ name, attribs }) => name === kind || attribs.role === kind),
  );
  const landmark = landmarks.find((found) => found.length === 1 && found.every(holdsMost))?.[0];

  const isChrome = (element: Element): boolean => {
    const { name, attribs } = element;
    const { text, linked, links, prose } = weightOf(element);
    if (text === 0 || (prose > 0 && prose >= weightOf(page).prose * 0.5)) return false;
    if (name === "nav" || CHROME_ROLE.test(attribs.role ?? "")) return true;
    if (body || !isBlock(element) || own(element) > own(page) * 0.5 || /^(h\d|t[dhr]|tbody|thead)$/.test(name))
      return false;
    // A section's id is often made from its heading, such as "cookie-policy", so prose outweighs a name.
    if (
      CHROME_NAME.test(namesOf(element).join(" ")) &&
      (prose < 40 ||
        /foot|cookies?-(banner|bar|consent)/i.test(
          namesOf(element)
            .join(" ")
            .replace(/footnote/gi, ""),
        ))
    )
      return true;
    if (name === "footer") return !landmark;
    if (text < 200 && BREADCRUMB.test(withoutSpaces(textContent(element)))) return true;
    return !landmark && name !== "table" && name !== "p" && links >= 3 && linked > text * 0.7 && prose === 0;
  };
  let root: ParentNode = body ?? landmark ?? page;
  const removed = prune(root, isChrome);
  if (root === page && removed.length > 0) root = narrow(page, weigh(page));

  const outside = root === page ? removed : [...surroundings(root), ...removed];
  const lines = outside.filter((node) => weightOf(node).text > 0);
  const sample = lines
    .slice(0, 3)
    .map((node) => visibleText(node))
    .join(" ");
  return {
    root,
    dropped: lines.length > 0 ? [{ reason: "navigation", lines: lines.length, sample: cleanText(sample) }] : [],
  };
}

function visibleText(node: AnyNode): string {
  if (isText(node)) return node.data;
  return isTag(node) && !isUnread(node) ? node.children.map(visibleText).join("") : "";
}

function prune(parent: ParentNode, isChrome: (element: Element) => boolean): AnyNode[] {
  const removed = new Set<AnyNode>(parent.children.filter((child) => isTag(child) && isChrome(child)));
  parent.children = parent.children.filter((child) => !removed.has(child));
  return [...removed, ...parent.children.filter(isTag).flatMap((child) => prune(child, isChrome))];
}

/** Steps into the child that holds every sentence, as long as no section, list or table of data is left behind. */
function narrow(parent: ParentNode, weightOf: (node: AnyNode) => Weight): ParentNode {
  const total = weightOf(parent);
  const children = parent.children.filter(isTag);
  const inner = children.find(
    (child) => weightOf(child).prose === total.prose && weightOf(child).text > total.text / 2,
  );
  if (!inner || total.prose === 0 || !/^(html|body|div|section|form|center|main|article)$/.test(inner.name))
    return parent;
  const isOwn = (element: Element, kinds: RegExp): boolean => {
    const { text, linked } = weightOf(element);
    return kinds.test(element.name) && linked < text / 3;
  };
  const isContent = (other: Element): boolean =>
    isOwn(other, /^(h[2-3]|p|pre|[uod]l|table|section)$/) ||
    elementsOf(other).some((element) => isOwn(element, /^(h[23]|th)$/));
  return children.some((child) => child !== inner && isContent(child)) ? parent : narrow(inner, weightOf);
}

function surroundings(node: AnyNode): AnyNode[] {
  return node.parent ? [...surroundings(node.parent), ...node.parent.children.filter((other) => other !== node)] : [];
}
