import { startSite } from "../support/web-site.js";

export const TOKEN = "NjQ5-stand-in-token";
export const USER = "sync@corp.example";

/**
 * A stand-in for Confluence, written from its REST documentation. Cloud lives under /wiki, takes Basic credentials,
 * pages by cursor and has retired getting a page by id. Data Center takes a bearer token, pages by offset, and does not
 * expand ancestors' restrictions. Both lower a `limit`, expand only what is asked for, and answer 429 when told to.
 */
export async function startConfluenceStandIn(flavour: "cloud" | "data-center") {
  const isCloud = flavour === "cloud";
  const context = isCloud ? "/wiki" : "/confluence";
  const credentials = isCloud ? `Basic ${btoa(`${USER}:${TOKEN}`)}` : `Bearer ${TOKEN}`;
  const pages = new Map();
  /** `before` may answer a request itself. `unindexed` holds the ids that a search misses. */
  const state = { before: undefined, unindexed: new Set(), archivedSpaces: new Set(), bodies: [] };
  const holders = (names = []) => ({ results: names.map((name) => ({ name })), size: names.length });
  const restrictionOf = ({ users, groups }) => ({
    operation: "read",
    restrictions: { user: holders(users), group: holders(groups) },
  });
  const ancestorsOf = ({ parent }) => (parent ? [...ancestorsOf(pages.get(parent)), pages.get(parent)] : []);

  function viewOf(page, expand, prefix = "") {
    const has = (name) => expand.some((each) => `${each}.`.startsWith(`${prefix}${name}.`));
    const { id, title, space, status, version, type } = page;
    const isExpanded = has("restrictions.read.restrictions.user") && has("restrictions.read.restrictions.group");
    if (has("body.storage")) state.bodies.push(id);
    return {
      ...{ id, type, status, title },
      ...(has("version") && { version: { number: version, when: "2025-03-01T09:00:00.000Z" } }),
      ...(has("space") && { space: { key: space, status: state.archivedSpaces.has(space) ? "archived" : "current" } }),
      ...(has("ancestors") && { ancestors: ancestorsOf(page).map((each) => viewOf(each, expand, "ancestors.")) }),
      ...(has("body.storage") && { body: { storage: { value: page.storage, representation: "storage" } } }),
      ...(isExpanded && (isCloud || !prefix) && { restrictions: { read: restrictionOf(page) } }),
      _links: { webui: isCloud ? `/spaces/${space}/pages/${id}/${title}` : `/display/${space}/${title}` },
    };
  }

  function search(query, expand) {
    const [, space] = /space="(.*?)"/.exec(query.get("cql")) ?? [];
    const [, id] = /^id=(\d+)$/.exec(query.get("cql")) ?? [];
    const isFound = (page) =>
      page.status === "current" && !state.unindexed.has(page.id) && !state.archivedSpaces.has(page.space);
    const all = [...pages.values()].filter(
      (page) => (page.id === id || (page.space === space && page.type === "page")) && isFound(page),
    );
    const limit = Math.min(Number(query.get("limit") ?? 25), 25);
    const rest = isCloud
      ? all.filter((page) => Number(page.id) > Number(atob(query.get("cursor") ?? "")))
      : all.slice(Number(query.get("start")));
    const results = rest.slice(0, limit);
    if (isCloud) query.set("cursor", btoa(results.at(-1)?.id));
    else query.set("start", Number(query.get("start")) + limit);
    const next = rest.length > limit ? `/rest/api/content/search?${query}` : undefined;
    return {
      results: results.map((page) => viewOf(page, expand)),
      limit,
      size: results.length,
      _links: { next, context },
    };
  }

  function answer({ url, headers }) {
    const { pathname, searchParams: query } = new URL(url, "http://stand-in");
    const expand = query.get("expand")?.split(",") ?? [];
    const [, id, rest] = new RegExp(`^${context}/rest/api/content/(\\w+)(.*)`).exec(pathname) ?? [];
    if (!id) return [404, "<html>Page not found</html>"];
    if (headers.authorization !== credentials) return [401, { message: "Unauthorized" }];
    if (id === "search") return [200, search(query, expand)];
    if (isCloud && !rest) return [410, { message: "This deprecated endpoint has been removed" }];
    const page = pages.get(id);
    if (!page || page.status === "trashed") return [404, { message: `No content found with id: ${id}` }];
    return [200, rest ? restrictionOf(page) : viewOf(page, expand)];
  }

  const site = await startSite({
    "*"(request, response) {
      const [status, body, headers] = state.before?.(request) ?? answer(request);
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(typeof body === "string" ? body : JSON.stringify(body));
    },
  });
  /** Adds a page, or changes one. Only a new body is a new version. */
  const put = (number, fields = {}) => {
    const id = String(number);
    const page = pages.get(id) ?? {
      id,
      type: "page",
      space: "HR",
      status: "current",
      title: `Page${id}`,
      storage: `<p>Text ${id}</p>`,
      version: 0,
    };
    pages.set(
      id,
      Object.assign(page, fields, { version: page.version + Number(!page.version || "storage" in fields) }),
    );
  };
  return Object.assign(state, { url: site.url + context, requests: site.requests, stop: site.stop, put });
}
