import { gunzipSync } from "node:zlib";
import { Parser } from "htmlparser2";
import { codedError } from "../../../contracts/errors/errors.js";
import type { Fetched, SourceItem } from "../../../contracts/team/source.js";
import { DAY_MS } from "../../../contracts/values/days.js";
import { LIMITS } from "../../../contracts/values/limits.js";
import { refused, shown } from "../../items/fetcher.js";
import { FORBIDDEN, REDIRECTS_MAX, type Site, tooManyPages } from "./site.js";

interface Entry {
  loc: string;
  lastmod: string;
}

interface Sitemap {
  isIndex: boolean;
  entries: Entry[];
}

/** Nothing for what is no sitemap, or is cut short. */
export function parseSitemap(bytes: Buffer): Sitemap | undefined {
  const isPacked = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const text = new TextDecoder().decode(isPacked ? gunzipSync(bytes, { maxOutputLength: LIMITS.fileBytes }) : bytes);
  if (/^\s*https?:\/\//i.test(text))
    return { isIndex: false, entries: (text.match(/\S.*/g) ?? []).map((loc) => ({ loc, lastmod: "" })) };
  const entries: Entry[] = [];
  const open: string[] = [];
  let root: string | undefined;
  const handler: ConstructorParameters<typeof Parser>[0] = {
    onopentagname(name) {
      if (open.push(name.replace(/.*:/, "")) === 2) entries.push({ loc: "", lastmod: "" });
    },
    ontext(piece) {
      const [entry, field] = [entries.at(-1), open[2]];
      if (entry && open.length === 3 && (field === "loc" || field === "lastmod")) entry[field] += piece;
    },
    onclosetag() {
      const name = open.pop();
      if (open.length === 0 && new RegExp(`(</(\\w+:)?${name}\\s*>|<${name}[^>]*/>)`).test(text)) root = name;
    },
  };
  new Parser(handler, { xmlMode: true }).end(text);
  if (root !== "urlset" && root !== "sitemapindex") return undefined;
  return { isIndex: root === "sitemapindex", entries: entries.filter(({ loc }) => loc.trim()) };
}

async function* entriesFrom(site: Site, address: string, read = new Set<string>()): AsyncGenerator<Entry> {
  if (read.has(address)) return;
  if (read.add(address).size > site.settings.pagesMax) throw tooManyPages(site);
  const response = await site.follow(address);
  if (!response.ok) throw refused(address, response);
  const sitemap = parseSitemap(Buffer.from(await response.arrayBuffer()));
  if (!sitemap) throw codedError("SOURCE_FAILED", `${shown(address)} is not a sitemap, or is cut short.`);
  for (const { loc, lastmod } of sitemap.entries) {
    const resolved = URL.parse(loc.trim(), address)?.href ?? loc;
    if (sitemap.isIndex) yield* entriesFrom(site, resolved, read);
    else yield { loc: resolved, lastmod: lastmod.trim() };
  }
}

/** A page may change again within the day or the minute that its `lastmod` names, so that counts only once it is past. */
function versionOf(lastmod: string): string | undefined {
  const graceMs = /:\d\d:/.test(lastmod) ? 2000 : lastmod.includes(":") ? 62_000 : 2 * DAY_MS;
  const ageMs = Date.now() - Date.parse(lastmod);
  return lastmod.length >= "2000-01-01".length && Math.abs(ageMs) > graceMs ? lastmod : undefined;
}

/** With `doubtsDates`, every page is asked whether it has changed. */
export async function* listBySitemap(site: Site, doubtsDates: boolean): AsyncGenerator<SourceItem> {
  const listed = new Map<string, { address: string; lastmod: string }>();
  let outside: string | undefined;
  let failure: unknown;
  try {
    for await (const { loc, lastmod } of entriesFrom(site, site.settings.web)) {
      const address = site.addressOf(loc);
      const name = address && site.nameOf(address);
      if (!address || !name) outside ??= loc;
      else if (!listed.has(name) && !site.ctx.excludes(name)) listed.set(name, { address, lastmod });
      if (listed.size > site.settings.pagesMax) throw tooManyPages(site);
    }
  } catch (error) {
    failure = error;
  }
  const landings = new Set<string>();

  /** A page that only leads to another is gone. */
  async function read(name: string, first: string, tag?: string): Promise<Fetched> {
    for (let address = first, hops = 0; hops <= REDIRECTS_MAX; hops++) {
      const { redirect, ...visit } = await site.visit(address, tag);
      if (!redirect) return visit;
      const next = site.addressOf(redirect);
      const landing = next && site.nameOf(next);
      if (!next || !landing || (landing !== name && (listed.has(landing) || landings.has(landing))))
        return { leftOut: `it leads to ${shown(redirect)}` };
      landings.add(landing);
      address = next;
    }
    return { leftOut: "it redirects without end" };
  }

  for (const [name, { address, lastmod }] of listed) {
    const version = versionOf(lastmod);
    if (!site.allows(address)) yield { name, address, leftOut: FORBIDDEN };
    else yield { name, address, version, isInDoubt: doubtsDates, read: ({ tag }) => read(name, address, tag) };
  }
  if (failure) throw failure;
  if (listed.size === 0 && outside) {
    const message = `The sitemap has no page under ${site.scope}, only such as ${shown(outside)}. Set \`prefix\`, or name that site in \`web\`.`;
    throw codedError("SOURCE_FAILED", message);
  }
}
