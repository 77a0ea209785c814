import { mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codedError } from "../../contracts/errors/errors.js";
import { excluderOf } from "../../sources/items/names.js";
import { writeFiles } from "../support/system.js";
import { syncing } from "./harness.js";

/** A source over a map from names to texts, or to items' own fields. */
function over(count, settings = {}, options = {}) {
  const items = new Map(Array.from({ length: count }, (_, n) => [`${n}.md`, `Text ${n}`]));
  const state = { items, reads: [], failsAfter: Infinity };
  async function* list() {
    for (const [at, [name, item]] of [...items].entries()) {
      if (at >= state.failsAfter) throw new Error("Page 2 could not be read");
      const read = () => state.reads.push(name) && item;
      yield typeof item === "string" ? { name, version: item, read } : { name, ...item };
    }
  }
  return Object.assign(state, syncing({ to: "/docs/", list, ...settings }, options));
}

test("only what changed is read, by a new worker too", async () => {
  const source = over(5);
  expect((await source.sync()).counts).toMatchObject({ added: 5 });
  source.items.set("1.md", "New").delete("2.md");
  source.reads.length = 0;
  source.restart();
  expect(await source.sync()).toMatchObject({ ok: true, counts: { updated: 1, unchanged: 3, deleted: 1 } });
  expect([source.reads, source.text("/docs/1.md")]).toEqual([["1.md"], "New"]);
  await source.sync({ full: true });
  expect([source.reads.length, source.calls]).toEqual([5, []]);
});

test.each([
  [10, 3, false],
  [10, 4, true],
  [4, 3, true],
  [5, 3, false],
  [3, 2, false],
  [30, 10, false],
  [30, 11, true],
  [1, 1, true],
])("of %i documents, the loss of %i is held: %s", async (count, lost, isHeld) => {
  const source = over(count);
  await source.sync();
  for (let n = 0; n < lost; n++) source.items.delete(`${n}.md`);
  const { held, ok } = await source.sync();
  expect([ok, held?.count, source.paths().length]).toEqual(
    isHeld ? [false, lost, count] : [true, undefined, count - lost],
  );
});

test("an agreement holds only for the documents that were shown, and only once", async () => {
  const source = over(12);
  await source.sync();
  const all = new Map(source.items);
  for (let n = 0; n < 6; n++) source.items.delete(`${n}.md`);
  const { digest } = (await source.sync()).held;
  source.items.delete("6.md");
  expect((await source.sync({ agreed: digest })).held.count).toBe(7);
  source.items.set("6.md", all.get("6.md"));
  expect((await source.sync()).held.digest).toBe(digest);
  expect((await source.sync({ agreed: digest })).counts.deleted).toBe(6);
});

test("documents that all moved are no short listing, but files of other formats do not fill one", async () => {
  const source = over(9);
  await source.sync();
  for (const [name, text] of [...source.items]) source.items.set(`new/${name}`, text).delete(name);
  expect(await source.sync()).toMatchObject({ ok: true, counts: { added: 9, deleted: 9 } });
  for (const [name, text] of [...source.items]) source.items.set(`${name}.bak`, text).delete(name);
  expect((await source.sync()).held.count).toBe(9);
});

test("a listing that fails brings what it had, and deletes only what was restricted", async () => {
  const source = over(6);
  await source.sync();
  source.items.set("0.md", "New").set("1.md", { leftOut: "only managers may see it", isRestricted: true });
  source.failsAfter = 2;
  expect(await source.sync()).toMatchObject({
    ok: false,
    error: { message: "Page 2 could not be read" },
    counts: { updated: 1, deleted: 1 },
    leftOut: [{ path: "/docs/1.md", reason: "only managers may see it" }],
  });
  expect(source.paths()).toHaveLength(5);
});

test("a document that moves to a narrower folder leaves the old one even if it cannot be read", async () => {
  const source = over(2, { folders: ["/docs/board/"] });
  await source.sync();
  source.items.set("1.md", { to: "/docs/board", read: () => Promise.reject(new Error("Down")) });
  await source.sync();
  expect(source.paths()).toEqual(["/docs/0.md"]);
  source.items.set("1.md", { to: "/elsewhere/", read: () => "Text" });
  await expect(source.sync()).rejects.toThrow("not among its `folders`");
});

test("a file that cannot be read fails the source only where it leaves an old version, and is read once", async () => {
  const source = over(4);
  await source.sync();
  source.items.set("new.md", "CORRUPT").set("0.md", "EMPTY");
  expect(await source.sync()).toMatchObject({ ok: true, counts: { leftOut: 2, deleted: 1 } });
  source.items.set("1.md", "CORRUPT too");
  await source.sync();
  expect(await source.sync()).toMatchObject({ ok: false, failed: [{ path: "/docs/1.md", reason: "It is corrupt." }] });
  expect([source.calls, source.text("/docs/1.md")]).toEqual([[], "Text 1"]);
});

test("other bytes that read the same make no version", async () => {
  const source = over(1);
  await source.sync();
  source.items.set("0.md", "Text 0<!-- saved at noon -->");
  expect([(await source.sync()).counts.unchanged, source.calls]).toEqual([1, ["document.parse"]]);
  await source.sync();
  expect(source.calls).toEqual([]);
});

test("a change of trust, of address or of `exclude` reaches the documents that are there", async () => {
  const source = over(8);
  await source.sync();
  source.items.set("7.md", { version: "Text 7", address: "https://docs.example/7", read: () => "Text 7" });
  await source.sync();
  expect(source.entry("/docs/7.md").synced.address).toBe("https://docs.example/7");
  source.restart({ trust: "crawled", exclude: ["[0-5].md"] });
  expect(await source.sync()).toMatchObject({ ok: true, counts: { updated: 2, deleted: 6 } });
  expect(source.entry("/docs/6.md").trust).toBe("crawled");
});

test("names, addresses and reasons hold no personal value or secret, and no name leaves the folder", async () => {
  const source = over(0, {}, { secrets: { TOKEN: "sk-live-12345678" } });
  const read = () => "Text";
  source.items
    .set("李_13812345678.md", { address: "https://docs.example/%E6%9D%8E_13812345678", read })
    .set("script.md", { address: "javascript:alert(1)", read })
    .set("../up.md", { read })
    .set("down.md", { read: () => Promise.reject(new Error("sk-live-12345678 of amy@corp.example was refused")) });
  const report = await source.sync();
  expect(source.paths()).toEqual(["/docs/script.md", expect.stringMatching(/^\/docs\/李_\[PHONE]~\w{5}\.md$/)]);
  expect(source.paths().map((path) => source.entry(path).synced.address)).toEqual([undefined, undefined]);
  expect(report.failed[0].reason).toBe("[SECRET] of [EMAIL] was refused");
  expect(JSON.stringify([report, source.paths().map(source.entry)])).not.toContain("13812345678");
  expect((await source.sync()).counts).toMatchObject({ unchanged: 2, deleted: 0 });
});

test("another source's document, and one that someone wrote meanwhile, are left alone", async () => {
  const source = over(6, {}, { others: ["wiki"] });
  source.commit({ path: "/docs/0.md", state: "active", synced: { source: "wiki", name: "0.md" } });
  expect((await source.sync()).leftOut[0].reason).toContain("source wiki");
  source.items.delete("1.md");
  source.items.set("2.md", { read: () => source.commit(source.entry("/docs/1.md")) && "Text 2" });
  expect((await source.sync()).counts.deleted).toBe(0);
});

test.each([
  [["*.html"], ["a.html", "page", "v1.2"], ["leave.md", "a.pdf"]],
  [["drafts/*", "!drafts/keep.md"], ["drafts/x.md"], ["drafts/keep.md", "leave.md"]],
  [["*", "!*/", "!*.html"], ["a/b.pdf"], ["a/b.html", "a/page"]],
  [
    ["Report (old).docx", "./top.md"],
    ["a/report (old).docx", "top.md"],
    ["Report old.docx", "a/top.md", ""],
  ],
  [
    ["login", "search?*"],
    ["a/login", "login/index", "search?q=1"],
    ["logins", "../a.md"],
  ],
])("`exclude` reads %j as .gitignore does", (patterns, excluded, kept) => {
  expect([...excluded, ...kept].filter(excluderOf(patterns))).toEqual(excluded);
});

test("a long sync goes on in further runs, and reads each item once", async () => {
  const source = over(50, {}, { slice: { calls: 10, ms: 60_000 } });
  const first = await source.run({});
  expect(first.report.counts.added).toBeLessThan(15);
  expect((await source.sync(first.next)).counts.added).toBe(50);
  expect(source.reads).toHaveLength(50);
  for (let n = 0; n < 16; n++) source.items.delete(`${n}.md`);
  expect([(await source.sync()).counts.deleted, source.paths().length]).toEqual([16, 34]);
});

test("a worker whose sync another has finished reads nothing again, and deletes nothing that came back", async () => {
  const source = over(60, {}, { slice: { calls: 6, ms: 60_000 } });
  const afterAnother = async (meanwhile) => {
    const { next } = await source.run({});
    const goBack = source.restart();
    meanwhile?.();
    await source.sync(next);
    goBack();
    await source.sync();
    return source.calls;
  };
  expect([await afterAnother(), source.reads.length]).toEqual([[], 60]);
  for (let n = 0; n < 18; n++) source.items.delete(`${n}.md`);
  const comeBack = () => {
    for (let n = 0; n < 18; n++) source.items.set(`${n}.md`, "Back");
  };
  expect([await afterAnother(comeBack), source.paths().length]).toEqual([[], 60]);
});

test("a sync that is asked for during another sees what changed before it was asked for", async () => {
  const source = over(30, {}, { slice: { calls: 10, ms: 60_000 } });
  await source.run({});
  source.items.set("0.md", "New");
  await source.sync();
  expect(source.text("/docs/0.md")).toBe("New");
});

test("an indexer that is away ends the sync with nothing deleted, and the next one starts afresh", async () => {
  const source = over(20);
  await source.sync();
  source.items.set("0.md", "New").delete("19.md");
  const index = source.skills["knowledge.index"];
  source.skills["knowledge.index"] = () => Promise.reject(codedError("STORE_UNAVAILABLE", "Away"));
  await expect(source.sync()).rejects.toThrow("Away");
  expect(source.paths()).toHaveLength(20);
  source.skills["knowledge.index"] = index;
  expect((await source.sync()).counts).toMatchObject({ updated: 1, deleted: 1 });
});

test("a task that is set aside with a call open does not hold up the next", async () => {
  const source = over(3);
  const [parse, stopping] = [source.skills["document.parse"], new AbortController()];
  source.skills["document.parse"] = () => new Promise(() => stopping.abort(new Error("Set aside")));
  await expect(source.run({}, stopping.signal)).rejects.toThrow("Set aside");
  source.skills["document.parse"] = parse;
  expect((await source.sync()).counts.added).toBe(3);
});

test("a folder: an edit of the same size at once is seen, and a subfolder that is unmounted deletes nothing", async () => {
  const dir = await mkdtemp(join(tmpdir(), "bureau-folder-"));
  onTestFinished(() => rm(dir, { recursive: true }));
  await writeFiles(dir, { "share/a b.md": "1", "share/~$a.docx": "", "share/old/x.md": "x", "mount/c.md": "c" });
  await writeFile(join(dir, "share/li.ming@corp.example.md"), "A name that is masked");
  await symlink(join(dir, "mount"), join(dir, "share/linked"));
  const source = syncing(
    { folder: "share", to: "/hr", exclude: ["old/", "*@corp.example.md"], address: "https://files.example/hr/" },
    { dir },
  );
  await source.sync();
  expect(source.paths()).toEqual(["/hr/a b.md", "/hr/linked/c.md"]);
  expect(source.entry("/hr/a b.md").synced.address).toBe("https://files.example/hr/a%20b.md");
  await writeFile(join(dir, "share/a b.md"), "2");
  await rm(join(dir, "mount"), { recursive: true });
  expect(await source.sync()).toMatchObject({ error: { code: "FILE_UNREADABLE" }, counts: { updated: 1, deleted: 0 } });
});
