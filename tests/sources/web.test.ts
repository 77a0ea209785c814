import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { page, startSite } from "../support/web-site.js";
import { syncing } from "./harness.js";

const OLD = "2020-01-01";

async function siteWith(pages, start, settings = {}, options = {}) {
  const site = await startSite(pages, options);
  onTestFinished(site.stop);
  return { ...site, ...syncing({ web: site.url + start, to: "/help/", ...settings }) };
}

const answer =
  (status, headers = {}, body = "") =>
  (_, response) =>
    response.writeHead(status, headers).end(body);
const leaves = (...names) => Object.fromEntries(names.map((name) => [name, page(name, `All about ${name}.`)]));

describe("by sitemap", () => {
  async function mapped(dates, options = {}) {
    const site = await siteWith(leaves(...Object.keys(dates)), "/sitemap.xml", {}, options);
    site.pages.set("/sitemap.xml", site.sitemap(dates));
    return site;
  }

  test("a page with a settled date is not asked for again, and any other is asked whether it changed", async () => {
    const today = new Date().toISOString().slice(0, 10);
    const site = await mapped({ "/a": OLD, "/b": today, "/c": "" });
    await site.sync();
    expect(site.entry("/help/a.html")).toMatchObject({ trust: "crawled", synced: { address: `${site.url}/a` } });
    site.requests.length = 0;
    site.restart();
    site.pages.set("/b", page("b", "Edited again today."));
    expect((await site.sync()).counts).toMatchObject({ updated: 1, unchanged: 2 });
    expect(site.requests.map(({ path, status }) => `${path} ${status}`).sort()).toEqual([
      "/b 200",
      "/c 304",
      "/robots.txt 404",
      "/sitemap.xml 200",
    ]);
  });

  test("an index, a packed sitemap and a plain list are all followed, and pictures' addresses are not pages", async () => {
    const site = await siteWith(leaves("/a", "/b", "/c"), "/sitemap.xml");
    const parts = ["/1.xml.gz", "/2.txt", "/sitemap.xml"].map(
      (path) => `<s:sitemap><s:loc>\n ${site.url}${path} </s:loc></s:sitemap>`,
    );
    site.pages.set("/sitemap.xml", `\ufeff<s:sitemapindex xmlns:s="s">${parts.join("")}</s:sitemapindex>`);
    site.pages.set(
      "/1.xml.gz",
      gzipSync(
        `<urlset><url><loc><![CDATA[${site.url}/a]]></loc><image:image><image:loc>${site.url}/c</image:loc></image:image></url></urlset>`,
      ),
    );
    site.pages.set("/2.txt", `${site.url}/b\r\n\r\nhttps://elsewhere.example/c\r\n`);
    expect([(await site.sync()).ok, site.paths()]).toEqual([true, ["/help/a.html", "/help/b.html"]]);
  });

  test.each([
    ["cut short", (whole) => whole.slice(0, whole.lastIndexOf("<url>")), "cut short"],
    ["a sign-in page", () => page("Sign in", "Who are you?"), "not a sitemap"],
    ["gone", () => answer(404), "answered 404"],
    [
      "moved to another site",
      () => answer(301, { location: "https://elsewhere.example/sitemap.xml" }),
      "may not reach",
    ],
  ])("a sitemap that is %s deletes nothing", async (_, spoil, why) => {
    const site = await mapped({ "/a": OLD, "/b": OLD, "/c": OLD });
    await site.sync();
    site.pages.set("/sitemap.xml", spoil(site.pages.get("/sitemap.xml")));
    expect([(await site.sync()).error.message, site.paths().length]).toEqual([expect.stringContaining(why), 3]);
  });

  test("a listed page goes when it is gone, closed, barred from indexes, or leads to another", async () => {
    const names = ["/", "/gone", "/closed", "/barred", "/merged", ...Array.from({ length: 9 }, (_, n) => `/${n}`)];
    const site = await mapped(Object.fromEntries(names.map((name) => [name, ""])));
    await site.sync();
    site.pages.delete("/gone");
    site.pages.set("/closed", answer(403)).set("/merged", answer(301, { location: "/" }));
    site.pages.set("/barred", page("Old", "Archived.", [], '<META NAME="Robots" content="NOINDEX, follow">'));
    site.pages.set(
      "/0",
      answer(
        200,
        { "x-robots-tag": "otherbot: noindex, nofollow", "content-type": "text/html" },
        page("0", "Stays.", [], '<meta name="robots" content="max-image-preview:none">'),
      ),
    );
    site.pages.set("/1", answer(302, { location: "/1/" })).set("/1/", page("1", "With a slash."));
    expect(await site.sync()).toMatchObject({ ok: true, counts: { deleted: 4, updated: 2 } });
  });

  test("a token that differs in each copy of a page is no change", async () => {
    const site = await mapped({ "/a": "" }, { etags: false });
    const withToken = (token) =>
      page("a", `Text.<input type="hidden" value="${token}">`, [], `<script nonce="${token}">t=${token}</script>`);
    site.pages.set("/a", withToken(1));
    await site.sync();
    site.pages.set("/a", withToken(2));
    site.restart();
    expect([(await site.sync()).counts.unchanged, site.calls]).toEqual([1, []]);
  });

  test("a format comes from the name or the header, and text in the header's encoding is kept", async () => {
    const site = await mapped({
      "/get?id=1&utm_source=x": "",
      "/notes.md": "",
      "/app.zip": "",
      "/%E4%BC%91%E5%81%87": "",
    });
    site.pages.set("/get?id=1", answer(200, { "content-type": "application/pdf" }, "%PDF"));
    site.pages.set("/notes.md", answer(200, { "content-type": "text/plain" }, "# Notes"));
    site.pages.set("/app.zip", answer(200, { "content-type": "application/zip" }, "PK"));
    site.pages.set(
      "/%E4%BC%91%E5%81%87",
      answer(200, { "content-type": "text/html; charset=Shift_JIS" }, Buffer.from("8b7889c9", "hex")),
    );
    await site.sync();
    expect([site.paths(), site.text("/help/休假.html")]).toEqual([
      ["/help/get?id=1.pdf", "/help/notes.md", "/help/休假.html"],
      "休暇",
    ]);
  });

  test("a sitemap whose pages all lie elsewhere says so", async () => {
    const site = await siteWith(leaves("/a"), "/maps/all.xml");
    site.pages.set("/maps/all.xml", site.sitemap({ "/a": "" }));
    expect((await site.sync()).error.message).toContain("Set `prefix`");
    site.restart({ prefix: "/" });
    expect((await site.sync()).counts.added).toBe(1);
  });
});

describe("by links", () => {
  const PAGES = {
    "/docs": answer(301, { location: "/docs/" }),
    "/docs/": page("Home", "Welcome.", [
      "a",
      "sub/#top",
      "index.html",
      "/docs-old/x",
      "/blog",
      "mailto:a@b.example",
      "private/x",
      "nothing",
    ]),
    "/docs/index.html": page("Home", "Welcome."),
    "/docs/sub/": page("Sub", "More.", ["b.html", "../a?utm_source=sub"]),
    "/robots.txt": "User-agent: other\nDisallow: /\n\nUser-agent: *\nDisallow: /docs/private/",
    ...leaves("/docs/a", "/docs/sub/b.html", "/docs-old/x", "/blog", "/docs/private/x"),
  };
  const ALL = ["a", "index", "sub/b", "sub/index"].map((name) => `/help/${name}.html`);

  test("a page that refreshes to another at once only leads there", async () => {
    const refresh = (content) => `<meta http-equiv="Refresh" content="${content}">`;
    const pages = {
      "/": page("Moved", "Redirecting.", [], refresh("0; URL='latest/'")),
      "/latest/": page("Home", "Welcome.", ["live", "app"], refresh("0; url=#top")),
      "/latest/live": page("Live", "Figures.", [], refresh("10; url=/")),
      "/latest/app": page("App", "Steps.", [], `<noscript>${refresh("0; url=/enable-scripts")}</noscript>`),
    };
    const site = await siteWith(pages, "/");
    await site.sync();
    expect(site.paths()).toEqual(["app", "index", "live"].map((name) => `/help/latest/${name}.html`));
  });

  test("it stays within its prefix and robots.txt, and is sent each page once", async () => {
    const site = await siteWith(PAGES, "/docs");
    const { ok, leftOut } = await site.sync();
    expect([ok, site.paths(), leftOut.map(({ reason }) => reason)]).toEqual([
      true,
      ALL,
      ["robots.txt forbids it", "it answered 404"],
    ]);
    expect(site.requests.every(({ headers }) => headers["user-agent"] === "Bureau")).toBe(true);
    expect(site.sent()).toEqual(["/docs/", "/docs/a", "/docs/index.html", "/docs/sub/", "/docs/sub/b.html"]);
    expect([(await site.sync()).counts.unchanged, site.sent()]).toEqual([4, []]);
    site.restart();
    expect([(await site.sync()).counts.unchanged, site.calls]).toEqual([4, []]);
  });

  test("a page behind unchanged ones is kept current, and one that nothing links to goes", async () => {
    const site = await siteWith(PAGES, "/docs/");
    await site.sync();
    site.pages.set("/docs/sub/b.html", page("b", "Edited."));
    expect((await site.sync()).counts.updated).toBe(1);
    site.pages.set("/docs/sub/", page("Sub", "More."));
    expect([(await site.sync()).counts.deleted, site.paths()]).toEqual([
      1,
      ALL.filter((path) => !path.endsWith("b.html")),
    ]);
  });

  test("a page that fails takes neither its document nor those behind it", async () => {
    const site = await siteWith(PAGES, "/docs/");
    await site.sync();
    site.pages.set("/docs/sub/", answer(500));
    expect(await site.sync()).toMatchObject({ error: undefined, counts: { failed: 1, unchanged: 3, deleted: 0 } });
    site.restart();
    expect([(await site.sync()).error.message, site.paths()]).toEqual([expect.stringContaining("answered 500"), ALL]);
  });

  test("a first page that is gone, or a robots.txt that fails, fails the source", async () => {
    const site = await siteWith(PAGES, "/docs/");
    await site.sync();
    site.pages.delete("/docs/");
    expect((await site.sync()).error.message).toContain("answered 404");
    site.pages.set("/robots.txt", answer(503));
    site.requests.length = 0;
    expect([(await site.sync()).error.message, site.paths()]).toEqual([expect.stringContaining("robots.txt"), ALL]);
    expect(site.requests.every(({ path }) => path === "/robots.txt")).toBe(true);
  });

  test("a site without end is not followed for ever", async () => {
    const echo = await siteWith({ "*": page("App", "Loading.", ["a/", "b/"]) }, "/");
    expect([(await echo.sync()).ok, echo.paths()]).toEqual([true, ["/help/index.html"]]);
    const day = ({ url }, response) => response.end(page(url, "Free.", [`?day=${Number(url.split("=")[1] ?? 0) + 1}`]));
    const calendar = await siteWith({ "*": day }, "/", { pagesMax: 20 });
    expect((await calendar.sync()).error.message).toContain("over 20 pages");
  });
});

describe("waiting", () => {
  test("Retry-After holds every request, and is no failure", async () => {
    const site = await siteWith({ "/": page("Home", "Hello.", ["a"]), ...leaves("/a") }, "/");
    let toldAt;
    site.pages.set("/robots.txt", (request, response) => {
      toldAt = Date.now();
      site.pages.delete("/robots.txt");
      answer(429, { "retry-after": "1" })(request, response);
    });
    expect((await site.sync()).counts.added).toBe(2);
    expect(Math.min(...site.requests.slice(1).map(({ at }) => at))).toBeGreaterThanOrEqual(toldAt + 1000);
  });

  test("a wait of hours ends the sync, and the next one asks nothing", async () => {
    const later = new Date(Date.now() + 7_200_000).toUTCString();
    const site = await siteWith({ "*": answer(503, { "retry-after": later }) }, "/");
    await site.sync();
    expect([(await site.sync()).error.message, site.requests.length]).toEqual([
      expect.stringContaining("wait until"),
      1,
    ]);
  });

  test("a crawl delay keeps requests apart", async () => {
    const robots = "User-agent: bureau\nCrawl-delay: 0.1";
    const site = await siteWith(
      { "/robots.txt": robots, "/": page("Home", "Hello.", ["a", "b", "c"]), ...leaves("/a", "/b", "/c") },
      "/",
    );
    const began = Date.now();
    await site.sync();
    expect(Math.max(...site.requests.map(({ at }) => at))).toBeGreaterThanOrEqual(began + 400);
  });

  test("a body that is cut off is fetched again", async () => {
    const site = await siteWith({}, "/");
    site.pages.set("/", (_, response) => {
      site.pages.set("/", page("Home", "Whole."));
      response.writeHead(200, { "content-length": 500 }).write("<p>Half", () => response.destroy());
    });
    expect([(await site.sync()).ok, site.text("/help/index.html")]).toEqual([true, page("Home", "Whole.")]);
  });
});
