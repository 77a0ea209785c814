import { z } from "zod";
import { codedError } from "../../../contracts/errors/errors.js";
import type { ConfluenceSettings } from "../../../contracts/team/builtin-sources.js";
import type { SourceContext } from "../../../contracts/team/source.js";
import { shown } from "../../items/fetcher.js";

const Id = z.coerce.string().regex(/^\w+$/);
const Holders = z.object({ results: z.array(z.object({ name: z.string().nullish() })) });

/** Who may view one page. With nobody named, all who may view its space. */
const Restriction = z.object({ restrictions: z.object({ user: Holders, group: Holders }) });
export type Restriction = z.infer<typeof Restriction>;

const Node = z.object({
  id: Id,
  /** Absent if the server did not expand all of it. */
  restrictions: z.object({ read: Restriction }).optional().catch(undefined),
});
export type Node = z.infer<typeof Node>;

const Page = Node.extend({
  title: z.string(),
  status: z.string().default("current"),
  version: z.object({ number: z.number(), when: z.string().optional() }),
  space: z.object({ key: z.string(), status: z.string().optional() }).optional(),
  ancestors: z.array(Node),
  body: z.object({ storage: z.object({ value: z.string() }).optional() }).optional(),
  _links: z.object({ webui: z.string().optional() }).optional(),
});
export type Page = z.infer<typeof Page>;

const Listing = z.object({ results: z.array(Page), _links: z.object({ next: z.string().nullish() }).optional() });

const VIEWERS = ["user", "group"].map((kind) => `restrictions.read.restrictions.${kind}`);
const EXPAND = ["version", "space", "ancestors", ...VIEWERS, ...VIEWERS.map((each) => `ancestors.${each}`)].join();
/** Servers lower it as they see fit. */
const PAGE_SIZE = 100;

/** The part of the REST API that Confluence Cloud and Data Center share. */
export class ConfluenceApi {
  readonly base: string;
  private readonly headers: Record<string, string> = { accept: "application/json" };
  /** Cloud is retiring the call that gets a page by its id. */
  private getsById = true;

  constructor(
    { confluence, tokenEnv, user }: ConfluenceSettings,
    private readonly ctx: SourceContext,
  ) {
    const { origin, hostname, pathname } = new URL(confluence);
    this.base = origin + (hostname.endsWith(".atlassian.net") ? "/wiki" : pathname.replace(/\/+$/, ""));
    const token = [user, tokenEnv && ctx.secrets[tokenEnv]?.trim()].filter(Boolean).join(":");
    if (token)
      this.headers.authorization = token.includes(":")
        ? `Basic ${Buffer.from(token).toString("base64")}`
        : `Bearer ${token}`;
  }

  async *pagesOf(space: string): AsyncGenerator<Page> {
    const asked = new Set<string>();
    const cql = `space="${space}" and type=page order by created`;
    for (let path: string | undefined = searchFor(cql, EXPAND); path; ) {
      if (asked.size === asked.add(path).size)
        throw codedError("SOURCE_FAILED", `The listing of ${space} goes round in a circle.`);
      const { results, _links }: z.infer<typeof Listing> = await this.read(Listing, await this.get(path), path);
      yield* results;
      // Only its query is taken, so that the token goes nowhere else.
      const next: URL | null = _links?.next ? URL.parse(_links.next, this.base) : null;
      if (next && !next.searchParams.has("expand")) next.searchParams.set("expand", EXPAND);
      path = next ? `content/search${next.search}` : undefined;
    }
  }

  /** Nothing if it is gone, or hidden from the token. */
  async page(id: string, { withBody = false } = {}): Promise<Page | undefined> {
    const expand = withBody ? `${EXPAND},body.storage` : EXPAND;
    if (this.getsById) {
      const path = `content/${id}?expand=${expand}`;
      const response = await this.get(path);
      if (response.status === 410) this.getsById = false;
      else if (response.status === 404) return undefined;
      else return this.read(Page, response, path);
    }
    const path = searchFor(`id=${id}`, expand);
    return (await this.read(Listing, await this.get(path), path)).results.find((page) => page.id === id);
  }

  /** Nothing if the token may not see it. */
  async restrictionOf(id: string): Promise<Restriction | undefined> {
    const path = `content/${id}/restriction/byOperation/read?expand=restrictions.user,restrictions.group`;
    const response = await this.get(path);
    return response.status === 403 || response.status === 404 ? undefined : this.read(Restriction, response, path);
  }

  private get(path: string): Promise<Response> {
    return this.ctx.fetch(`${this.base}/rest/api/${path}`, { headers: this.headers, redirect: "manual" });
  }

  private async read<Value>(schema: z.ZodType<Value>, response: Response, path: string): Promise<Value> {
    const body: unknown = await response.json().catch(() => undefined);
    const { data } = schema.safeParse(body);
    if (response.ok && data) return data;
    const said = z.object({ message: z.string() }).safeParse(body).data?.message;
    const advice = [401, 403].includes(response.status)
      ? "Check the token. Confluence Cloud also needs `user`."
      : (said ?? "That is not what Confluence answers. Check the address, with any path such as /wiki.");
    throw codedError("SOURCE_FAILED", `${this.base}/rest/api/${shown(path)} answered ${response.status}. ${advice}`);
  }
}

function searchFor(cql: string, expand: string): string {
  return `content/search?cql=${encodeURIComponent(cql)}&expand=${expand}&limit=${PAGE_SIZE}`;
}
