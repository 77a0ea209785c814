import { createHash } from "node:crypto";
import { Parser } from "htmlparser2";
import { decodeText } from "../../../ingest/text/decode.js";

/** What a crawl needs of a web page. */
export interface PageFacts {
  /** Of what a reader sees. Many sites put a new token in each copy of a page. */
  digest: string;
  links: string[];
  canonical?: string;
  /** Where it sends its reader at once. Static hosts have no other redirect. */
  refresh?: string;
  /** What its `robots` tags say. */
  directives: string;
}

const LINKS: Partial<Record<string, string>> = { a: "href", area: "href", frame: "src", iframe: "src" };
const AT_ONCE = /^\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i;
const UNSEEN_ATTRIBUTE = /^(href|src|srcset|action|nonce|integrity|id|for|data-.*|aria-(controls|\w+by)|on\w+)$/;

function isUnseen(tag: string, { type = "", name = "" }: Record<string, string>): boolean {
  if (tag === "script") return type !== "application/ld+json";
  return (tag === "input" && type === "hidden") || (tag === "meta" && /csrf|token|nonce|request|trace/i.test(name));
}

export function factsOf(bytes: Buffer, address: string): PageFacts {
  const hash = createHash("sha256");
  const hrefs = new Set<string>();
  let base: string | undefined;
  let canonical: string | undefined;
  let refresh: string | undefined;
  let directives = "";
  let isInNoscript = false;
  let isInScript = false;
  new Parser({
    onopentag(tag, attributes) {
      const { rel = "", name = "", href, content } = attributes;
      const link = attributes[LINKS[tag] ?? ""];
      if (link && !/\bnofollow\b/i.test(rel)) hrefs.add(link);
      if (tag === "base") base ??= href;
      if (tag === "link" && /\bcanonical\b/i.test(rel)) canonical ??= href;
      if (tag === "meta" && /^(robots|bureau)$/i.test(name)) directives += `,${content}`;
      // In `noscript` it leads only to a request to turn scripts on.
      isInNoscript ||= tag === "noscript";
      if (tag === "meta" && !isInNoscript && /^refresh$/i.test(attributes["http-equiv"] ?? ""))
        refresh ??= AT_ONCE.exec(content ?? "")?.[1];
      isInScript = tag === "script" && isUnseen(tag, attributes);
      if (isUnseen(tag, attributes)) return;
      hash.update(`<${tag} ${Object.entries(attributes).filter(([key]) => !UNSEEN_ATTRIBUTE.test(key))}>`);
    },
    ontext(text) {
      if (!isInScript) hash.update(text);
    },
    onclosetag(tag) {
      isInScript = false;
      isInNoscript &&= tag !== "noscript";
      hash.update(`</${tag}>`);
    },
  }).end(decodeText(bytes).text);
  const resolved = (href: string): string | undefined =>
    URL.parse(href, URL.parse(base ?? "", address)?.href ?? address)?.href;
  return {
    digest: hash.digest("base64url").slice(0, 22),
    links: [...hrefs].flatMap((href) => resolved(href) ?? []),
    canonical: canonical && resolved(canonical),
    refresh: refresh && resolved(refresh),
    directives,
  };
}
