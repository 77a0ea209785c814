// What keeping a site current costs: `node bench/sources.mjs [--pages 10000] [--changed 100] [--by sitemap,links,folder]`
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { MAIN } from "./speed/bureau.mjs";
import { report, timed } from "./speed/figures.mjs";
import { startProgram, waitFor } from "./speed/processes.mjs";

const { values } = parseArgs({
  options: {
    pages: { type: "string", default: "10000" },
    changed: { type: "string", default: "100" },
    by: { type: "string", default: "sitemap,links,folder" },
  },
});
const [pages, changed] = [Number(values.pages), Number(values.changed)];
const WORDS = "refund parcel warranty invoice account password delivery voucher address receipt exchange".split(" ");

function htmlOf(n, revision) {
  const sentence = (at) =>
    `The ${WORDS[(n + at) % 11]} for item ${n} needs its ${WORDS[(n * at) % 11]} within ${at + revision} days.`;
  const paragraphs = Array.from({ length: 12 }, (_, at) => `<p>${sentence(at + 2)} ${sentence(at + 20)}</p>`);
  const linked = [0, 1, 2, ...Array.from({ length: 20 }, (_, at) => n * 20 + at + 1)].filter((each) => each < pages);
  const links = linked.map((each) => `<a href="/${each || ""}">Item ${each}</a>`);
  return `<!doctype html><title>Item ${n}</title><nav>${links.join("")}</nav><main><h1>Item ${n}</h1>${paragraphs.join("")}</main>`;
}

async function measure(by) {
  const dir = mkdtempSync(join(tmpdir(), "bureau-sources-"));
  const revisions = Array(pages).fill(1);
  const served = { requests: 0, bodies: 0 };
  const server = createServer(({ url, headers }, response) => {
    served.requests += 1;
    const n = Number(url.slice(1));
    if (url === "/sitemap.xml") {
      const entries = revisions.map(
        (revision, at) => `<url><loc>${site}/${at || ""}</loc><lastmod>2024-01-0${revision}</lastmod></url>`,
      );
      return response.end(`<urlset>${entries.join("")}</urlset>`);
    }
    if (!revisions[n]) return response.writeHead(404).end();
    const etag = `"${revisions[n]}"`;
    if (headers["if-none-match"] === etag) return response.writeHead(304).end();
    served.bodies += 1;
    response.writeHead(200, { etag, "content-type": "text/html" }).end(htmlOf(n, revisions[n]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site = `http://127.0.0.1:${server.address().port}`;
  const save = (n) => by === "folder" && writeFileSync(join(dir, "pages", `${n}.html`), htmlOf(n, revisions[n]));
  mkdirSync(join(dir, "pages"));
  for (const n of revisions.keys()) save(n);
  const place = { sitemap: { web: `${site}/sitemap.xml` }, links: { web: `${site}/` }, folder: { folder: "pages" } }[
    by
  ];
  const team = { name: "bench", patrol: { every: false }, sources: { help: { ...place, to: "/help/", every: false } } };
  writeFileSync(join(dir, "bureau.config.ts"), `export default ${JSON.stringify(team)};`);

  const data = join(dir, ".bureau");
  const args = [MAIN, "dev", "--config", dir, "--data", data, "--port", "0", "--keywords-only"];
  const launcher = startProgram(process.execPath, args, { BUREAU_LOG_LEVEL: "warn" });
  const dev = () => JSON.parse(readFileSync(join(data, "dev.json"), "utf8"));
  async function sync(step, expected) {
    Object.assign(served, { requests: 0, bodies: 0 });
    const { value, ms } = await timed(() =>
      promisify(execFile)(process.execPath, [MAIN, "sync", "--json", "--data", data]),
    );
    const { counts } = JSON.parse(value.stdout).sources[0];
    if (Object.entries(expected).some(([kind, count]) => counts[kind] !== count))
      throw new Error(JSON.stringify(counts));
    const [, kb] = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${dev().pids["worker-source-help"]}/status`, "utf8"));
    report(`${by}, ${step}`, { seconds: ms / 1000, ...served, workerMb: kb / 1024 });
  }
  try {
    await waitFor(dev);
    await sync("first", { added: pages });
    await sync("unchanged", { unchanged: pages });
    for (let at = 0; at < changed; at++) {
      const n = Math.floor((at * pages) / changed);
      revisions[n] = 2;
      save(n);
    }
    await sync(`${changed} changed`, { updated: changed, unchanged: pages - changed });
  } finally {
    await launcher.stop();
    server.close();
    rmSync(dir, { recursive: true });
  }
}

for (const by of values.by.split(",")) await measure(by);
