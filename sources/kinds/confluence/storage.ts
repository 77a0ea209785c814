import { type AnyNode, type Element, hasChildren, isTag, isText } from "domhandler";
import { textContent } from "domutils";
import { parseMarkup } from "../../../ingest/html/dom.js";

const KEPT_ATTRIBUTES = ["href", "style", "colspan", "rowspan", "start", "type"];
/** They add nothing to what a page says. */
const NAVIGATION = /^(toc|anchor|children|pagetree\w*|livesearch|recently-updated|contributors|create-from-template)$/;
const SIGNS: Partial<Record<string, string>> = { tick: "✓", cross: "✗", warning: "⚠" };

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function childOf({ children }: Element, name: string, parameter?: string): Element | undefined {
  return children
    .filter(isTag)
    .find((child) => child.name === name && (!parameter || child.attribs["ac:name"] === parameter));
}

function inside(node: AnyNode | undefined): string {
  return node && hasChildren(node) ? node.children.map(htmlOf).join("") : "";
}

function macroOf(macro: Element): string {
  const name = macro.attribs["ac:name"] ?? "";
  const parameter = (key: string): string => inside(childOf(macro, "ac:parameter", key));
  const [rich, plain] = [childOf(macro, "ac:rich-text-body"), childOf(macro, "ac:plain-text-body")];
  const title = parameter("title") && `<p>${parameter("title")}</p>`;
  if (NAVIGATION.test(name) || parameter("hidden") === "true") return "";
  if (name === "status") return parameter("title");
  if (name === "jira" && parameter("key")) return parameter("key");
  if (rich) return `<div>${title}${inside(rich)}</div>`;
  if (plain) return name === "html" ? textContent(plain) : `${title}<pre>${inside(plain)}</pre>`;
  // What it shows comes from elsewhere, and the parser says that such a part was not read.
  return "<embed>";
}

function linkOf(link: Element): string {
  const label = inside(childOf(link, "ac:link-body") ?? childOf(link, "ac:plain-text-link-body"));
  const { attribs = {} } = link.children.filter(isTag).find(({ name }) => name.startsWith("ri:")) ?? {};
  const target =
    attribs["ri:content-title"] ?? attribs["ri:filename"] ?? attribs["ri:space-key"] ?? link.attribs["ac:anchor"];
  return label || (childOf(link, "ri:user") ? "[NAME]" : escaped(target ?? ""));
}

function taskOf(task: Element): string {
  const box = inside(childOf(task, "ac:task-status")).trim() === "complete" ? "☑" : "☐";
  return `<li>${box} ${inside(childOf(task, "ac:task-body"))}</li>`;
}

const CONVERSIONS: Partial<Record<string, (element: Element) => string>> = {
  "ac:structured-macro": macroOf,
  "ac:macro": macroOf,
  "ac:link": linkOf,
  "ac:task-list": (list) => `<ul>${inside(list)}</ul>`,
  "ac:task": taskOf,
  "ac:image": (image) => `<img alt="${escaped(image.attribs["ac:alt"] ?? "")}">${inside(childOf(image, "ac:caption"))}`,
  "ac:emoticon": ({ attribs }) => SIGNS[attribs["ac:name"] ?? ""] ?? escaped(attribs["ac:emoji-fallback"] ?? ""),
  "ac:adf-extension": (extension) => inside(childOf(extension, "ac:adf-fallback")) || inside(extension),
  "ac:adf-attribute": () => "",
  "ac:placeholder": () => "",
  "ac:layout-cell": (cell) => `<div>${inside(cell)}</div>`,
  time: (time) => inside(time) || escaped(time.attribs.datetime ?? ""),
};

function htmlOf(node: AnyNode): string {
  if (isText(node)) return escaped(node.data);
  if (!isTag(node)) return inside(node);
  const { name, attribs } = node;
  if (Object.hasOwn(CONVERSIONS, name)) return CONVERSIONS[name]?.(node) ?? "";
  if (name.includes(":")) return inside(node);
  const attributes = KEPT_ATTRIBUTES.flatMap((key) =>
    attribs[key] === undefined ? [] : ` ${key}="${escaped(attribs[key])}"`,
  );
  const opening = `<${name}${attributes.join("")}>`;
  return /^(br|hr|col|img)$/.test(name) ? opening : `${opening}${inside(node)}</${name}>`;
}

/**
 * A page in Confluence's storage format, as HTML. Confluence's own rendering is not used, since it fills in other
 * pages with the rights of the token, whatever their restrictions.
 */
export function pageOf(title: string, storage: string, modified = ""): string {
  const markup = storage.replace(/<!\[CDATA\[(.*?)\]\]>/gs, (_, text: string) => escaped(text));
  const head = `<meta charset="utf-8"><title>${escaped(title)}</title><meta name="last-modified" content="${escaped(modified)}">`;
  return `<!doctype html><html><head>${head}</head><body><main><h1>${escaped(title)}</h1>${inside(parseMarkup(markup))}</main></body></html>`;
}
