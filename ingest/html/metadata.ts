import { type AnyNode, type Element, isTag, isText } from "domhandler";
import { textContent } from "domutils";
import { orElse } from "../../contracts/values/functions.js";
import type { Content, Field } from "../content/model.js";
import { cleanText, withoutSpaces } from "../text/clean.js";
import { flatText } from "./blocks.js";

const LABEL =
  "(?:发布|成文|发文|印发|公布|公开|发表|实施|施行|生效|失效|废止|截止|更新|修改)(?:日期|时间)|有效期至?|有效性|时效性?|" +
  "(?:文件|效力)状态|文号|发文字号|文件编号|统一编号|索引号|主题分类|主题词|标题|名称|发文机关|发布机构|信息来源|来源|作者";
const LABELLED = new RegExp(`^[【\\[]?(${LABEL})[】\\]]?(?:[:：]|$)`);

/** What a page says of itself. `nodes` is the whole page, and `article` the part that is read as text. */
export function metadataOf(nodes: AnyNode[], article: Set<AnyNode>): Omit<Content, "blocks"> {
  const elements = nodes.filter(isTag);
  const fields = [
    ...metaFields(elements),
    ...timeFields(elements, article),
    ...portalFields(nodes, article),
    ...linkedDataFields(elements),
  ];
  const field = (name: RegExp): string | undefined => fields.find((candidate) => name.test(candidate.name))?.value;
  const withClass = (name: string): Element | undefined =>
    elements.find(({ attribs }) => attribs.class?.split(/\s+/).includes(name));
  const textOf = (element: Element | undefined): string => (element ? cleanText(textContent(element)) : "");

  const windowTitle = textOf(elements.find(({ name }) => name === "title"));
  const headings = elements.filter(({ name }) => name === "h1");
  const heading =
    headings.find((element) => article.has(element)) ??
    headings.find((element) => textOf(element) && windowTitle.startsWith(textOf(element)));
  const byline = withClass("page-metadata");
  // Confluence writes "Space : Page", and sites write "Page - Site".
  const pageTitle = byline ? windowTitle.replace(/^.*? : /, "") : windowTitle.split(/ [-|–—] |_|\|/)[0];
  const savedFrom = nodes.map((node) =>
    "data" in node && !isText(node) ? /saved from url=\(\d+\)(\S+)/.exec(node.data)?.[1] : undefined,
  );
  return {
    title:
      field(/^(ArticleTitle|标题)$/i) || (!byline && heading && flatText(heading)) || field(/^og:title$/) || pageTitle,
    address: elements.find(({ attribs }) => attribs.rel === "canonical")?.attribs.href ?? savedFrom.find(Boolean),
    author: byline && textOf(withClass("author")),
    modified: /(?: on |于)(?!.*(?: on |于))(.+)/.exec(textOf(byline).slice(0, 300))?.[1],
    fields,
  };
}

function metaFields(elements: Element[]): Field[] {
  return elements.flatMap(({ name: tag, attribs }) => {
    const name = attribs.name ?? attribs.property ?? attribs.itemprop ?? attribs["http-equiv"];
    const value = cleanText(attribs.content ?? "");
    // The "Expires" header speaks to caches, not of the rules on the page.
    const forCaches = attribs["http-equiv"] !== undefined && !/last-modified/i.test(name ?? "");
    return tag === "meta" && name && value && !forCaches ? [{ name, value }] : [];
  });
}

/** The schema.org description that publishing systems put in a script. */
function linkedDataFields(elements: Element[]): Field[] {
  return elements
    .filter(({ name, attribs }) => name === "script" && attribs.type === "application/ld+json")
    .map((script) => orElse(() => JSON.parse(textContent(script)), undefined))
    .flatMap((data) => [data?.["@graph"] ?? data].flat())
    .flatMap((thing) =>
      ["author", "datePublished", "dateModified"].flatMap((name) => {
        const [stated] = [thing?.[name]].flat();
        const value: unknown = stated?.name ?? stated;
        return typeof value === "string" ? [{ name, value: cleanText(value) }] : [];
      }),
    );
}

function timeFields(elements: Element[], article: Set<AnyNode>): Field[] {
  const isAside = (node: AnyNode | null): boolean =>
    node !== null && ((isTag(node) && /^(aside|nav|li)$/.test(node.name)) || isAside(node.parent));
  return elements
    .filter((element) => element.name === "time" && (article.has(element) || !isAside(element)))
    .map((time) => ({
      name: labelBefore(time) || time.attribs.itemprop || time.attribs.class || "time",
      value: time.attribs.datetime ?? cleanText(textContent(time)),
    }));
}

function labelBefore(node: AnyNode): string {
  let before = node.prev;
  while (before && !textContent(before).trim()) before = before.prev;
  if (!before)
    return node.parent && isTag(node.parent) && /^(td|dd|span|b|strong|em)$/.test(node.parent.name)
      ? labelBefore(node.parent)
      : "";
  const words = cleanText(textContent(before).slice(-60)).replace(/ ?[:：]$/, "");
  return (
    words
      .split(/[.。,，;；|·]/)
      .at(-1)
      ?.trim() ?? ""
  );
}

/** A label such as 实施日期 and its value, in the table or byline that a portal puts around the article. */
function portalFields(nodes: AnyNode[], article: Set<AnyNode>): Field[] {
  const isCode = (node: AnyNode): boolean =>
    node.parent !== null && isTag(node.parent) && /^(script|style)$/.test(node.parent.name);
  const pieces = nodes.filter(isText).filter((node) => node.data.trim() && !isCode(node));
  const found = new Map<string, string>();
  pieces.forEach((piece, index) => {
    const name = LABELLED.exec(withoutSpaces(piece.data))?.[1];
    if (!name || found.has(name) || (article.has(piece) && !/日期|时间|文号|字号/.test(name))) return;
    const inline = cleanText(/[:：](.*)/s.exec(piece.data)?.[1] ?? "");
    const next = cleanText(
      pieces.slice(index + 1, index + 3).find(({ data }) => !/^\s*[:：]\s*$/.test(data))?.data ?? "",
    );
    const value =
      inline ||
      (LABELLED.test(withoutSpaces(next)) ||
      /[:：]$/.test(next) ||
      article.has(piece) !== article.has(pieces[index + 1] ?? piece)
        ? ""
        : next.replace(/^[:：] ?/, ""));
    if (value) found.set(name, value);
  });
  return [...found].map(([name, value]) => ({ name, value }));
}
