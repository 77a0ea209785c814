import { pMapIterable } from "p-map";
import { codedError } from "../../../contracts/errors/errors.js";
import type { ConfluenceSettings } from "../../../contracts/team/builtin-sources.js";
import type { SourceContext, SourceItem } from "../../../contracts/team/source.js";
import { getOrInsert } from "../../../contracts/values/collections.js";
import { REQUESTS_AT_ONCE } from "../../items/fetcher.js";
import { ConfluenceApi, type Node, type Page, type Restriction } from "./api.js";
import { pageOf } from "./storage.js";

/** The groups that a restriction admits. Nothing if there is no restriction, and none if it cannot be seen. */
function groupsOf(restriction: Restriction | undefined): string[] | undefined {
  if (!restriction) return [];
  const { user, group } = restriction.restrictions;
  return user.results.length + group.results.length > 0 ? group.results.flatMap(({ name }) => name ?? []) : undefined;
}

function isCurrent({ status, space }: Page): boolean {
  return status === "current" && space?.status?.toLowerCase() !== "archived";
}

export async function* list(settings: ConfluenceSettings, ctx: SourceContext): AsyncGenerator<SourceItem> {
  const { spaces, restricted = {} } = settings;
  const api = new ConfluenceApi(settings, ctx);
  const restrictions = new Map<string, Promise<Restriction | undefined>>();
  const restrictionOf = ({ id, restrictions: given }: Node): Promise<Restriction | undefined> => {
    if (given) restrictions.set(id, Promise.resolve(given.read));
    return getOrInsert(restrictions, id, () => api.restrictionOf(id));
  };

  /** A page is for those who may view both it and every page above it. Nothing if the team has no folder for them. */
  async function folderOf(page: Page): Promise<string | undefined> {
    const all = await Promise.all([page, ...page.ancestors].map(restrictionOf));
    const levels = all.map(groupsOf).filter((groups) => groups !== undefined);
    if (levels.length === 0) return settings.to;
    if (typeof restricted === "string") return restricted;
    const admits = (group: string): boolean =>
      levels.every((groups) => groups.some((each) => each.toLowerCase() === group.toLowerCase()));
    return Object.entries(restricted).find(([group]) => admits(group))?.[1];
  }

  async function itemOf(page: Page, space: string): Promise<SourceItem> {
    const { id, version, _links } = page;
    // By its id, so that a new title makes no new document, and a restricted page's title is shown nowhere.
    const [name, byId] = [`${space}/${id}.html`, `${api.base}/pages/viewpage.action?pageId=${id}`];
    const to = await folderOf(page);
    if (!to) return { name, address: byId, leftOut: "it has view restrictions", isRestricted: true };
    async function read(): Promise<string | null> {
      const now = await api.page(id, { withBody: true });
      if (!now || !isCurrent(now)) return null;
      if ((await folderOf(now)) !== to) throw codedError("SOURCE_FAILED", "Its restrictions changed during the sync.");
      if (!now.body?.storage) throw codedError("SOURCE_FAILED", "Confluence gave it no body.");
      return pageOf(now.title, now.body.storage.value, now.version.when);
    }
    return { name, to, version: String(version.number), address: _links?.webui ? api.base + _links.webui : byId, read };
  }

  const listed = new Set<string>();
  const empty = new Set(spaces);
  for (const space of spaces) {
    for await (const page of api.pagesOf(space)) {
      empty.delete(space);
      if (listed.has(page.id)) continue;
      listed.add(page.id);
      if (isCurrent(page)) yield await itemOf(page, space);
    }
  }
  // A search skips pages when others are deleted meanwhile, or while its index is rebuilt, so each absence is checked.
  const absent = [...ctx.synced]
    .flatMap((name) => /\/(\w+)\.html$/.exec(name)?.[1] ?? [])
    .filter((id) => !listed.has(id));
  for await (const page of pMapIterable(absent, (id) => api.page(id), { concurrency: REQUESTS_AT_ONCE })) {
    const space = spaces.find((key) => key.toLowerCase() === page?.space?.key.toLowerCase());
    if (space) empty.delete(space);
    if (page && space && isCurrent(page)) yield await itemOf(page, space);
  }
  // A source that has become empty as a whole is for a person to judge.
  if (empty.size > 0 && (empty.size < spaces.length || ctx.synced.size === 0))
    throw codedError(
      "SOURCE_FAILED",
      `Space ${[...empty].join(", ")} has no page that the token may see. Check its key.`,
    );
}
