import type { WebSettings } from "../../../contracts/team/builtin-sources.js";
import type { SourceContext, SourceItem } from "../../../contracts/team/source.js";
import { getOrInsert } from "../../../contracts/values/collections.js";
import { DAY_MS } from "../../../contracts/values/days.js";
import { Crawl, type Pages } from "./crawl.js";
import { Site } from "./site.js";
import { listBySitemap } from "./sitemap.js";

const SITEMAP = /(\.xml|\.gz|\.txt|\/sitemap|\/sitemap[^/]*\.(php|aspx?|ashx))$/i;

interface Memory {
  pages: Pages;
  doubtedAt: number;
}

export async function* list(settings: WebSettings, ctx: SourceContext): AsyncGenerator<SourceItem> {
  const memory = getOrInsert(ctx.memory, "web", () => ({ pages: new Map(), doubtedAt: Date.now() })) as Memory;
  const isSitemap = SITEMAP.test(new URL(settings.web).pathname);
  const site = new Site(settings, ctx, isSitemap);
  await site.readRobots();
  if (!isSitemap) return yield* new Crawl(site, memory.pages).list();
  // A sitemap's dates are often wrong, and it may go on listing a page that is gone.
  const doubtsDates = Date.now() - memory.doubtedAt > DAY_MS;
  yield* listBySitemap(site, doubtsDates);
  if (doubtsDates) memory.doubtedAt = Date.now();
}
