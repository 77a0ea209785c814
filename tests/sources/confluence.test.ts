import { describe, expect, onTestFinished, test } from "vitest";
import { IngestSettings } from "../../contracts/knowledge/document.js";
import { readDocument } from "../../ingest/pipeline.js";
import { pageOf } from "../../sources/kinds/confluence/storage.js";
import { startConfluenceStandIn, TOKEN, USER } from "./confluence-stand-in.js";
import { syncing } from "./harness.js";

describe.each(["cloud", "data-center"])("against the stand-in for Confluence %s", (flavour) => {
  async function wikiOf(count, settings = {}, token = TOKEN) {
    const wiki = await startConfluenceStandIn(flavour);
    onTestFinished(wiki.stop);
    for (let id = 1; id <= count; id++) wiki.put(id);
    const user = flavour === "cloud" ? USER : undefined;
    const written = { confluence: wiki.url, spaces: ["HR"], tokenEnv: "WIKI_TOKEN", user, to: "/wiki/", ...settings };
    return Object.assign(wiki, syncing(written, { secrets: { WIKI_TOKEN: `${token}\n` } }));
  }

  test("it follows every page of a listing, fetches what changed, and drops what is trashed or archived", async () => {
    const wiki = await wikiOf(60);
    wiki.put(61, { space: "IT" });
    expect((await wiki.sync()).counts.added).toBe(60);
    expect(wiki.entry("/wiki/HR/7.html").synced.address).toMatch(new RegExp(`^${wiki.url}/.*/Page7$`));
    wiki.bodies.length = 0;
    wiki.put(55, { storage: "<p>New</p>" });
    wiki.put(3, { status: "trashed" });
    wiki.put(4, { status: "archived" });
    wiki.put(5, { space: "IT" });
    expect(await wiki.sync()).toMatchObject({ ok: true, counts: { updated: 1, deleted: 3, unchanged: 56 } });
    expect(wiki.bodies).toEqual(["55"]);
  });

  test("a page that a listing skips, since another was deleted meanwhile, stays", async () => {
    const wiki = await wikiOf(30);
    await wiki.sync();
    wiki.before = ({ url }) => void (/start=|cursor=/.test(url) && wiki.put(1, { status: "trashed" }));
    expect((await wiki.sync()).counts).toMatchObject({ unchanged: 30, deleted: 0 });
  });

  test("a listing waits when it is told to, and one that fails part-way deletes nothing", async () => {
    const wiki = await wikiOf(30);
    let refusals = 2;
    wiki.before = () => (refusals-- > 0 ? [429, {}, { "retry-after": "0" }] : undefined);
    expect((await wiki.sync()).counts.added).toBe(30);
    wiki.before = ({ url }) => (/start=|cursor=/.test(url) ? [200, "<html>Sign in</html>"] : undefined);
    expect([(await wiki.sync()).error.message, wiki.paths().length]).toEqual([
      expect.stringContaining("Check the address"),
      30,
    ]);
  });

  test("a restriction on a page or on a folder above it takes it out at once, and its title is not shown", async () => {
    const wiki = await wikiOf(4);
    wiki.put(9, { type: "folder" });
    wiki.put(2, { parent: "9" });
    wiki.put(3, { parent: "2", title: "Layoffs" });
    await wiki.sync();
    wiki.put(9, { groups: ["board"] });
    wiki.put(4, { users: ["ceo"] });
    const report = await wiki.sync();
    expect([report.ok, wiki.paths()]).toEqual([true, ["/wiki/HR/1.html"]]);
    expect(report.leftOut.map(({ address }) => address.split("=")[1]).sort()).toEqual(["2", "3", "4"]);
    expect(JSON.stringify(report)).not.toContain("Layoffs");
  });

  test("a restricted page goes to a group's folder only if every level admits that group", async () => {
    const wiki = await wikiOf(4, { restricted: { Managers: "/managers/" } });
    wiki.put(2, { groups: ["managers", "board"] });
    wiki.put(3, { parent: "2" });
    wiki.put(4, { parent: "2", groups: ["board"] });
    await wiki.sync();
    expect(wiki.paths()).toEqual(["/managers/HR/2.html", "/managers/HR/3.html", "/wiki/HR/1.html"]);
    wiki.put(2, { groups: [] });
    wiki.put(1, { groups: ["managers"] });
    await wiki.sync();
    expect(wiki.paths()).toEqual(["/managers/HR/1.html", "/wiki/HR/2.html", "/wiki/HR/3.html"]);
  });

  test("a wrong token or space is named", async () => {
    expect((await (await wikiOf(1, {}, "wrong")).sync()).error.message).toContain("Check the token");
    expect((await (await wikiOf(1, { spaces: ["HR", "RH"] })).sync()).error.message).toContain("Space RH");
  });

  test("the pages of an archived space wait for a person", async () => {
    const wiki = await wikiOf(3);
    await wiki.sync();
    wiki.archivedSpaces.add("HR");
    expect((await wiki.sync()).held.count).toBe(3);
  });
});

test("a page's storage format reads as the page does, and an included page is not read", async () => {
  const macro = (name, inner) =>
    `<ac:structured-macro ac:name="${name}" ac:schema-version="1">${inner}</ac:structured-macro>`;
  const parameter = (name, value) => `<ac:parameter ac:name="${name}">${value}</ac:parameter>`;
  const storage = [
    macro("toc", parameter("maxLevel", "2")),
    '<ac:layout><ac:layout-section ac:type="single"><ac:layout-cell><h2>Rules</h2>',
    '<p>Effective <time datetime="2024-03-01" />. Leave is <span style="text-decoration: line-through;">15</span> 20&nbsp;days, see <ac:link><ri:page ri:content-title="Carry &amp; over" /></ac:link>.</p>',
    macro(
      "info",
      `${parameter("icon", "false")}${parameter("title", "Note")}<ac:rich-text-body><p>Ask first.</p></ac:rich-text-body>`,
    ),
    macro("code", `${parameter("language", "sql")}<ac:plain-text-body><![CDATA[a < b && <c>]]></ac:plain-text-body>`),
    `<table><tbody><tr><th>Grade</th><th>Car</th></tr><tr><td>${macro("status", parameter("colour", "Red") + parameter("title", "Senior"))}</td><td><ac:emoticon ac:name="tick" /></td></tr></tbody></table>`,
    "<ac:task-list><ac:task><ac:task-id>7</ac:task-id><ac:task-status>complete</ac:task-status><ac:task-body>Sign it</ac:task-body></ac:task></ac:task-list>",
    "<p><ac:placeholder>Type here</ac:placeholder></p>",
    macro("include", parameter("", '<ac:link><ri:page ri:content-title="Salaries" /></ac:link>')),
    "</ac:layout-cell></ac:layout-section></ac:layout>",
  ].join("");
  const file = { name: "1.html", bytes: Buffer.from(pageOf("Leave <2024>", storage, "2025-03-01T09:00:00.000Z")) };
  const { title, text, validity, origin, warnings } = await readDocument(file, IngestSettings.parse({}));
  expect([title, validity.effective, origin.modified]).toEqual(["Leave <2024>", "2024-03-01", "2025-03-01"]);
  expect(text.split("\n")).toMatchInlineSnapshot(`
    [
      "Leave <2024>",
      "Rules",
      "Effective 2024-03-01. Leave is 20 days, see Carry & over.",
      "Note",
      "Ask first.",
      "a < b && <c>",
      "Grade | Car",
      "Senior | ✓",
      "- ☑ Sign it",
    ]
  `);
  expect(warnings.map(({ code }) => code)).toMatchInlineSnapshot(`
    [
      "PART_NOT_READ",
    ]
  `);
});
