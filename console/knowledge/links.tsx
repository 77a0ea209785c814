import type { ComponentChildren, VNode } from "preact";
import type { Locator } from "../../contracts/knowledge/document.js";
import { t } from "../base/language.js";
import { withQuery } from "../base/router.js";
import { mayCall, useMe } from "../base/session.js";

interface Props {
  path: string;
  highlight?: string;
  chunk?: string;
  node?: string;
  children?: ComponentChildren;
}

/** Keeps an address within what servers accept, though a Chinese character takes nine bytes in it. */
const HIGHLIGHT_MAX = 600;

/** Plain text for a role that cannot read documents. */
export function DocumentLink({ path, highlight = "", chunk, node, children = path }: Props): VNode {
  if (!mayCall(useMe(), "knowledge.get")) return <span>{children}</span>;
  const query = { path, highlight: [...highlight].slice(0, HIGHLIGHT_MAX).join(""), chunk, node };
  return <a href={withQuery("/documents", query)}>{children}</a>;
}

export function placeOf({ attachment, page, slide, sheet, cell }: Locator = {}): string {
  return [
    attachment,
    page && t(`page ${page}`, `第 ${page} 页`),
    slide && t(`slide ${slide}`, `第 ${slide} 张幻灯片`),
    sheet,
    cell,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A document's own address. Only a web address becomes a link. */
export function AddressLink({ address }: { address: string }): VNode {
  if (!/^https?:\/\//i.test(address)) return <span>{address}</span>;
  return (
    <a href={address} target="_blank" rel="noreferrer" class="address">
      {address}
    </a>
  );
}
