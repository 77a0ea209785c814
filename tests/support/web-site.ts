import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";

type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

export function page(title: string, text: string, links: string[] = [], head = "") {
  const anchors = links.map((link) => `<a href="${link}">more</a>`).join(" ");
  return `<!doctype html><html><head><title>${title}</title>${head}</head><body><nav>${anchors}</nav><main><h1>${title}</h1><p>${text}</p></main></body></html>`;
}

/** A web server on a free loopback port. `pages` holds, by path, a body or a handler, and may be changed at any time. */
export async function startSite(given: Record<string, string | Uint8Array | Handler> = {}, { etags = true } = {}) {
  const pages = new Map(Object.entries(given));
  const requests: Array<{ path: string; status: number; at: number; headers: IncomingMessage["headers"] }> = [];
  const server = createServer((request, response) => {
    const { url: path = "", headers } = request;
    const at = Date.now();
    response.on("close", () => requests.push({ path, status: response.statusCode, at, headers }));
    const found = pages.get(path) ?? pages.get("*");
    if (typeof found === "function") return found(request, response);
    if (found === undefined) return response.writeHead(404).end("Not found");
    const etag = `"${createHash("sha1").update(found).digest("hex")}"`;
    if (etags && headers["if-none-match"] === etag) return response.writeHead(304).end();
    const type = path.endsWith(".xml") ? "application/xml" : path.endsWith(".txt") ? "text/plain" : "text/html";
    response.writeHead(200, { "content-type": type, ...(etags && { etag }) }).end(found);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    pages,
    requests,
    /** The paths whose bodies were sent since this was last called, but for the site's own files. */
    sent: () =>
      requests
        .splice(0)
        .flatMap(({ path, status }) => (status === 200 && !/sitemap|robots/.test(path) ? path : []))
        .sort(),
    /** By path, each page's `lastmod`, if any. */
    sitemap: (dates: Record<string, string>) =>
      `<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${Object.entries(
        dates,
      )
        .map(
          ([path, date]) =>
            `<url><loc>${url}${path.replaceAll("&", "&amp;")}</loc>${date && `<lastmod>${date}</lastmod>`}</url>`,
        )
        .join("\n")}</urlset>`,
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
