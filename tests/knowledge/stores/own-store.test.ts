import { rm } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { defineStore } from "../../../contracts/knowledge/store.js";
import { chartValuesOf } from "../../../deploy/containers/chart-values.js";
import { composeOf } from "../../../deploy/containers/compose.js";
import { embeddedStore } from "../../../knowledge/stores/open.js";
import { compileTeam } from "../../../team/load.js";
import { importTeamModule } from "../../../team/source/modules.js";
import { storeSuite } from "../../../testkit/index.js";
import { examplesIn } from "../../support/doc-examples.js";
import { writeFiles } from "../../support/system.js";
import { documentOf, officeFor, scratchFolder } from "../office.js";

const dir = await scratchFolder();
afterAll(() => rm(dir, { recursive: true, force: true }));
await writeFiles(dir, examplesIn("extending.md"));
const { folderStore } = await importTeamModule(join(dir, "stores/folder.ts"));

describe("the store in the docs", () => {
  for (const { name, run } of storeSuite(folderStore, { secrets: { CHUNKS_DIR: dir } })) test(name, run);
});

/** The embedded store, with some of its methods replaced. */
function broken(change) {
  return defineStore({
    name: "broken",
    async open(context) {
      const sound = await embeddedStore.open(context);
      const names = ["put", "sweep", "scrub", "count", "get", "search", "close"];
      return { ...Object.fromEntries(names.map((name) => [name, sound[name].bind(sound)])), ...change(sound) };
    },
  });
}

const withFilter = (change) => (store) => ({
  search: (query) => store.search({ ...query, filter: { ...query.filter, ...change(query.filter) } }),
});
const withHits =
  (change, filter = {}) =>
  (store) => ({
    search: async (query) =>
      change(await store.search({ ...query, filter: { ...query.filter, ...filter } }), query.filter),
  });
const byPrefix = (hits, { folders }) => hits.filter(({ chunk }) => folders.some((each) => chunk.path.startsWith(each)));

test.each([
  ["an empty scope", withFilter(({ folders }) => ({ folders: folders.length ? folders : ["/"] }))],
  ["whole path segments", withHits(byPrefix, { folders: ["/"] })],
  ["before the limit", withHits(byPrefix, { folders: ["/"] })],
  ["picking none", withFilter(({ only }) => ({ only: only?.length ? only : undefined }))],
  ["left out", withFilter(() => ({ except: [] }))],
  ["a rare word", withHits((hits) => hits.map((hit) => ({ ...hit, bm25: 1 })))],
  ["both scores", withHits((hits) => hits.map((hit) => ({ ...hit, dense: hit.bm25 > 0 ? null : hit.dense })))],
  ["a sweep spares", (store) => ({ sweep: (path, revision) => store.sweep(path, revision) })],
  ["a sweep spares", (store) => ({ sweep: (path, _revision, keep) => store.sweep(path, 99, keep) })],
  ["read whole", (store) => ({ get: async (...given) => (await store.get(...given)).slice(0, 100) })],
  ["different models", (store) => ({ count: (edition) => store.count(edition, null) })],
])("the suite catches a store that is wrong about %s", async (about, change) => {
  const { run } = storeSuite(broken(change)).find(({ name }) => name.includes(about));
  await expect(run()).rejects.toMatchObject({ code: "ERR_ASSERTION" });
});

async function officeWith(change, secrets = {}) {
  const office = await officeFor({ ownStore: { definition: broken(change), secrets } });
  await office.index("/public/refunds.md", documentOf("Refunds", ["A refund takes seven days."]));
  await office.index("/board/refunds.md", documentOf("Board", ["The refund budget is secret."]));
  return office;
}

test.each([
  ["ignores the filter", (hits) => hits],
  [
    "gives each chunk a readable path",
    (hits) => hits.map((hit) => ({ ...hit, chunk: { ...hit.chunk, path: "/public/refunds.md" } })),
  ],
])("a store that %s widens no scope", async (_name, change) => {
  const office = await officeWith(withHits(change, { folders: ["/"], only: undefined, except: [] }));
  const found = await office.search("refund budget", { passages: true }, { read: ["/public/"] });
  expect(found.results.map(({ source }) => source)).toEqual(["/public/refunds.md"]);
  expect(JSON.stringify(found)).not.toMatch(/secret|board/i);
  expect(await office.sources("refund", {}, { read: [] })).toEqual([]);
});

test("a store that gives another document's chunks shows none of them", async () => {
  let other;
  const office = await officeWith((store) => ({ get: (_edition, ordinals) => store.get(other, ordinals) }));
  other = await office.editionOf("/board/refunds.md");
  expect((await office.call("knowledge.get", { path: "/public/refunds.md" }, { read: ["/public/"] })).chunks).toEqual(
    [],
  );
});

test("a store's failure has a code, and none of its secrets", async () => {
  const search = () => Promise.reject(new Error("cannot reach pg://me:hunter2@db"));
  await expect(
    (await officeWith(() => ({ search }), { DB_URL: "pg://me:hunter2@db" })).search("refund"),
  ).rejects.toMatchObject({
    code: "STORE_UNAVAILABLE",
    retryable: true,
    message: "The store broken failed: cannot reach [DB_URL]",
  });
  const nonsense = await officeWith(() => ({ search: async () => [{ score: 1 }] }));
  await expect(nonsense.search("refund")).rejects.toMatchObject({ code: "STORE_FAULTY" });
});

test("a new store says how many of the asker's documents it lacks, until they are indexed again", async () => {
  const { catalog } = await officeWith(() => ({}));
  const office = await officeFor({ catalog });
  const search = () => office.search("refund", {}, { read: ["/public/"] });
  expect(await search()).toMatchObject({
    degraded: true,
    notice: expect.stringContaining("1 document is not in the store"),
  });
  await office.index("/public/refunds.md", documentOf("Refunds", ["A refund takes seven days."]));
  expect(await search()).toMatchObject({ degraded: false, results: [{ source: "/public/refunds.md" }] });
});

test("only the indexer and the librarian hold its secrets, and a deployment has no Qdrant", async () => {
  const team = await compileTeam({ definition: { name: "office", store: folderStore } });
  const holders = Object.entries(team.manifest.roles).filter(([, { secrets }]) => secrets.includes("CHUNKS_DIR"));
  expect(holders.map(([name]) => name)).toEqual(["indexer", "librarian"]);
  expect(JSON.stringify(composeOf(team, ".", "Dockerfile"))).not.toMatch(/qdrant/i);
  expect(chartValuesOf(team, "image").roles.librarian).toMatchObject({ network: "any", store: false });
});
