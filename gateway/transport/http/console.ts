import { readFile } from "node:fs/promises";
import type { FastifyInstance } from "fastify";
import { CONSOLE_PAGES } from "../../../contracts/api/console-pages.js";
import { codedError } from "../../../contracts/errors/errors.js";
import { sha256 } from "../../../contracts/values/json.js";

const BUILT = new URL("../../../console/", import.meta.url);

const ASSETS = {
  "main.js": "text/javascript; charset=utf-8",
  "main.css": "text/css; charset=utf-8",
  "icon.svg": "image/svg+xml",
};

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; "),
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cache-control": "no-cache",
};

async function built(name: string): Promise<{ body: Buffer; etag: string }> {
  const body = await readFile(new URL(name, BUILT)).catch(() => {
    throw codedError("CONSOLE_NOT_FOUND", "The console is not built. Run `npm run build`.");
  });
  return { body, etag: `"${sha256(body)}"` };
}

/** The pages hold no data, so they need no token. */
export function serveConsole(app: FastifyInstance): void {
  const serve = (urls: string[], name: string, type: string): void => {
    let file: Awaited<ReturnType<typeof built>> | undefined;
    for (const url of urls) {
      app.get(url, async (request, reply) => {
        file ??= await built(name);
        reply.headers({ ...HEADERS, etag: file.etag });
        if (request.headers["if-none-match"] === file.etag) return reply.code(304).send();
        return reply.type(type).send(file.body);
      });
    }
  };
  serve(["/", "/runs/:runId", ...CONSOLE_PAGES.map((page) => `/${page}`)], "index.html", "text/html; charset=utf-8");
  for (const [name, type] of Object.entries(ASSETS)) serve([`/console/${name}`], name, type);
}
