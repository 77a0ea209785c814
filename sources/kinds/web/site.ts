import robotsParser from "robots-parser";
import { codedError } from "../../../contracts/errors/errors.js";
import type { WebSettings } from "../../../contracts/team/builtin-sources.js";
import type { Fetched, FetchOptions, SourceContext } from "../../../contracts/team/source.js";
import { sha256 } from "../../../contracts/values/json.js";
import { contentOf, mediaTypeOf } from "../../items/fetched.js";
import { refused, shown, USER_AGENT } from "../../items/fetcher.js";
import { factsOf } from "./page.js";

export const REDIRECTS_MAX = 10;
export const FORBIDDEN = "robots.txt forbids it";

const TRACKING = /^(utm_\w+|fbclid|gclid|msclkid|spm|phpsessid|jsessionid)(=|$)/i;
/** Its types describe an ES module, and it is not one. */
const parseRobots = robotsParser as unknown as typeof robotsParser.default;

/** What is known of a page that was fetched. As text, it is the page's tag. */
interface Seen {
  etag?: string;
  modified?: string;
  digest?: string;
}

/** What an address answered. It has no `content` if it is as its tag says. */
export interface Visit extends Fetched {
  digest?: string;
  /** Absent if the server said that nothing has changed. */
  links?: string[];
  redirect?: string;
}

function decoded(part: string): string {
  try {
    const text = decodeURIComponent(part);
    return /[/\p{Cc}]/u.test(text) ? part : text;
  } catch {
    return part;
  }
}

function partsOf(path: string): string[] {
  return path.split("/").filter(Boolean).map(decoded);
}

export function redirectOf({ status, headers }: Response, address: string): string | undefined {
  const location = status >= 300 && status < 400 && headers.get("location");
  // Headers are read as Latin-1, and servers send UTF-8.
  return location ? URL.parse(Buffer.from(location, "latin1").toString(), address)?.href : undefined;
}

/** A time to the second tells two copies apart only if the page was older than that when it was sent. */
function settledTimeOf({ headers }: Response): string | undefined {
  const modified = headers.get("last-modified") ?? undefined;
  return Date.parse(headers.get("date") ?? "") - Date.parse(modified ?? "") >= 2000 ? modified : undefined;
}

/** A header's directives may each be for one named crawler. */
function directivesOf({ headers }: Response): string {
  return (headers.get("x-robots-tag") ?? "").replace(
    /\b(?!bureau:|max-|unavailable)(?<!-)[\w-]+: *[a-z, ]*?(?=[\w-]+:|$)/gi,
    "",
  );
}

/** One web site: which addresses are its pages, what they are called, and what it allows. */
export class Site {
  readonly origin: string;
  readonly prefix: string[];
  private robots: ReturnType<typeof parseRobots> | undefined;

  constructor(
    readonly settings: WebSettings,
    readonly ctx: SourceContext,
    isSitemap: boolean,
  ) {
    const { origin, pathname } = new URL(settings.web);
    const isFile = isSitemap || /\.[a-z]\w{1,4}$/i.test(pathname);
    this.origin = origin;
    this.prefix = partsOf(settings.prefix ?? (isFile ? pathname.replace(/[^/]*$/, "") : pathname));
  }

  get scope(): string {
    return [this.origin, ...this.prefix, ""].join("/");
  }

  /** One spelling of a page's address, or nothing for one that lies outside. */
  addressOf(link: string): string | undefined {
    const url = URL.parse(link);
    if (url?.origin !== this.origin || url.username || url.password) return undefined;
    const path = url.pathname.replace(/;jsessionid=[^/]*/i, "");
    const parts = partsOf(path);
    if (this.prefix.some((part, at) => part !== parts[at])) return undefined;
    const query = url.search
      .slice(1)
      .split("&")
      .filter((pair) => pair && !TRACKING.test(pair));
    return `${this.origin}${path}${query.length > 0 ? `?${query.join("&")}` : ""}`;
  }

  /** `/a` and `/a.html` have one name, and so have `/b/` and `/b/index.html`. */
  nameOf(address: string): string {
    const { pathname, search } = new URL(address);
    const parts = partsOf(pathname).slice(this.prefix.length);
    const path = [...parts, ...(pathname.endsWith("/") || parts.length === 0 ? ["index"] : [])].join("/");
    return path.replace(/(?<=[^/.])\.html?$/i, "") + decoded(search.replaceAll("/", "%2F"));
  }

  allows(address: string): boolean {
    return this.robots?.isDisallowed(address, USER_AGENT) !== true;
  }

  /** As RFC 9309 has it: a file that is not there allows all, and one that fails allows nothing. */
  async readRobots(): Promise<void> {
    const address = `${this.origin}/robots.txt`;
    const response = await this.follow(address);
    if (response.status >= 500) throw refused(address, response);
    this.robots = parseRobots(address, response.ok ? await response.text() : "");
    this.ctx.pace((this.robots.getCrawlDelay(USER_AGENT) ?? 0) * 1000);
  }

  /** For the site's own files, which may lie outside the prefix. */
  async follow(first: string): Promise<Response> {
    for (let address = first, hops = 0; hops <= REDIRECTS_MAX; hops++) {
      if (URL.parse(address)?.origin !== this.origin) {
        const message = `${shown(first)} leads to ${shown(address)}, which this source may not reach. Name that site in \`web\`.`;
        throw codedError("SOURCE_FAILED", message);
      }
      if (!this.allows(address)) throw codedError("SOURCE_FAILED", `${shown(address)}: ${FORBIDDEN}.`);
      const response = await this.get(address);
      const next = redirectOf(response, address);
      if (!next) return response;
      address = next;
    }
    throw codedError("SOURCE_FAILED", `${shown(first)} redirects without end.`);
  }

  async visit(address: string, tag?: string): Promise<Visit> {
    if (!this.allows(address)) return { leftOut: FORBIDDEN };
    const earlier: Seen = tag?.startsWith("{") ? JSON.parse(tag) : {};
    const { etag, modified } = earlier;
    const headers = { ...(etag ? { "if-none-match": etag } : modified && { "if-modified-since": modified }) };
    const isReadable = (response: Response): boolean =>
      !mediaTypeOf(response)?.startsWith("image/") &&
      this.ctx.reads(this.nameOf(address), mediaTypeOf(response) ?? "text/html");
    const response = await this.get(address, { headers, wantsBody: isReadable });
    const { status } = response;
    const redirect = redirectOf(response, address);
    if (redirect) return { redirect };
    if (status === 304) return { tag, digest: earlier.digest };
    if ([400, 401, 403, 404, 405, 410, 451].includes(status)) return { leftOut: `it answered ${status}` };
    if (!response.ok) throw refused(address, response);
    const validators: Seen = { etag: response.headers.get("etag") ?? undefined, modified: settledTimeOf(response) };
    if (!isReadable(response)) return { tag: JSON.stringify(validators), links: [], leftOut: "not a supported format" };

    const [content, mediaType = "text/html"] = [await contentOf(response), mediaTypeOf(response)];
    const facts = mediaType.includes("html") ? factsOf(content, address) : undefined;
    const { digest = sha256(content), links = [], canonical, refresh } = facts ?? {};
    if (refresh && this.addressOf(refresh) !== address) return { redirect: refresh };
    const directives = `${directivesOf(response)},${facts?.directives}`;
    // Only a page's own query is taken on trust, since some sites call their home page every page's original.
    const original = address.includes("?") && canonical === shown(address) ? canonical : undefined;
    const isBarred = /(?<!: ?)\bnone\b|\bnoindex\b/i.test(directives);
    const leftOut = isBarred ? "it asks not to be indexed" : original && `it is a copy of ${original}`;
    return {
      ...{ tag: JSON.stringify({ ...validators, digest: leftOut ? undefined : digest }), digest, mediaType, leftOut },
      content: digest === earlier.digest ? undefined : content,
      links: /(?<!: ?)\bnone\b|\bnofollow\b/i.test(directives) ? [] : [...links, ...(original ? [original] : [])],
    };
  }

  private get(address: string, options: FetchOptions = {}): Promise<Response> {
    const { tokenEnv } = this.settings;
    const token = tokenEnv && { authorization: `Bearer ${this.ctx.secrets[tokenEnv]?.trim()}` };
    return this.ctx.fetch(address, { ...options, headers: { ...options.headers, ...token }, redirect: "manual" });
  }
}

export function tooManyPages({ settings }: Site): Error {
  const message = `The site has over ${settings.pagesMax} pages. Narrow it with \`prefix\` or \`exclude\`, or raise \`pagesMax\`.`;
  return codedError("SOURCE_FAILED", message);
}
