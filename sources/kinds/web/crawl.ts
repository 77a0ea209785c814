import { pMapIterable } from "p-map";
import { codedError } from "../../../contracts/errors/errors.js";
import type { SourceItem } from "../../../contracts/team/source.js";
import { REQUESTS_AT_ONCE, shown } from "../../items/fetcher.js";
import { type Site, tooManyPages, type Visit } from "./site.js";

/** By address, what a page last answered, without its content. A page that has only ever failed has no `links`. */
export type Pages = Map<string, Visit>;

interface Step {
  address: string;
  visit: Visit;
  error?: unknown;
}

/** Follows links outward from the first page. An unchanged page is not sent again, since its links are remembered. */
export class Crawl {
  /** One copy of each address, since most pages of a site have the same links. */
  private readonly found = new Map<string, string>();
  private readonly named = new Set<string>();
  private readonly byDigest = new Map<string | undefined, string>();
  private upcoming: string[] = [];
  /** A failure that may hide pages. */
  private blindSpot: unknown;

  constructor(
    private readonly site: Site,
    private readonly pages: Pages,
  ) {}

  async *list(): AsyncGenerator<SourceItem> {
    const { site, pages } = this;
    const first = site.addressOf(site.settings.web);
    if (!first) throw codedError("SOURCE_FAILED", `${shown(site.settings.web)} is not under ${site.scope}.`);
    this.found.set(first, first);
    let opening: string | undefined = first;
    for (let level = [first]; level.length > 0; [level, this.upcoming] = [this.upcoming, []]) {
      const steps = pMapIterable(level, (address) => this.step(address), { concurrency: REQUESTS_AT_ONCE });
      for await (const step of steps) {
        if (step.address === opening) opening = this.afterOpening(step);
        yield* this.itemsOf(step);
        if (this.found.size > site.settings.pagesMax) throw tooManyPages(site);
      }
    }
    if (this.blindSpot) throw this.blindSpot;
    for (const address of pages.keys()) if (!this.found.has(address)) pages.delete(address);
  }

  /** The first page must open. Returns where it leads, if it only does that. */
  private afterOpening({ address, visit: { redirect, leftOut, links }, error }: Step): string | undefined {
    if (error) throw error;
    const next = redirect && this.site.addressOf(redirect);
    if (next || links) return next;
    const why = redirect ? `it leads to ${shown(redirect)}, outside ${this.site.scope}` : leftOut;
    throw codedError("SOURCE_FAILED", `${shown(address)}: ${why}.`);
  }

  private async step(address: string): Promise<Step> {
    const { site, pages } = this;
    const earlier = pages.get(address);
    try {
      const answered = await site.visit(address, site.ctx.isFull ? undefined : earlier?.tag);
      const visit = answered.tag && !answered.links ? { ...earlier } : answered;
      return { address, visit };
    } catch (error) {
      site.ctx.signal.throwIfAborted();
      // A link that was broken last time too, and never was a document, must not hold up deletions for ever.
      if (!earlier?.links && (!earlier || site.ctx.synced.has(site.nameOf(address)))) this.blindSpot ??= error;
      return { address, visit: { ...earlier, leftOut: undefined, redirect: undefined }, error };
    }
  }

  private follow(links: string[]): string[] {
    const { site, found } = this;
    return links.flatMap((link) => {
      const address = found.has(link) ? link : site.addressOf(link);
      if (!address || (!found.has(address) && site.ctx.excludes(site.nameOf(address)))) return [];
      if (!found.has(address)) this.upcoming.push(address) && found.set(address, address);
      return found.get(address) ?? [];
    });
  }

  private *itemsOf({ address, visit, error }: Step): Generator<SourceItem> {
    const { site } = this;
    const { content, digest, redirect, leftOut } = visit;
    const twin = digest && this.byDigest.get(digest);
    // A site that answers any address with one page has no end of them, each under the last.
    const isEcho =
      twin &&
      shown(address).startsWith(shown(twin).replace(/[^/]*$/, "")) &&
      address.split("/").length > twin.split("/").length;
    const links = visit.links && (isEcho ? visit.links : this.follow(visit.links));
    this.pages.set(address, { ...visit, content: undefined, links });
    const name = site.nameOf(address);
    if (redirect) return void this.follow([redirect]);
    if (this.named.has(name)) return;
    if (leftOut || twin) return yield { name, address, leftOut: leftOut ?? `it is a copy of ${twin}` };
    this.named.add(name);
    if (digest) this.byDigest.set(digest, address);
    const read = async (): Promise<Visit> => {
      if (error) throw error;
      return content ? visit : site.visit(address);
    };
    yield { name, address, version: error ? undefined : digest, read };
  }
}
