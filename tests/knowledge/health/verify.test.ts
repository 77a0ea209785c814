import { expect, test } from "vitest";
import { writeEdition } from "../../../knowledge/edition.js";
import { EmbeddedStore } from "../../../knowledge/stores/embedded.js";
import { documentOf, officeFor } from "../office.js";
import { startModelEndpoint } from "../servers.js";

const SOUND = { damaged: [], outdated: [] };

test("another model makes documents outdated, running on keywords does not, and BM25 can be switched off", async () => {
  const endpoint = await startModelEndpoint();
  const first = await officeFor({ settings: endpoint.settings("narrow"), runtime: { keywordsOnly: false } });
  await first.index("/a", documentOf("", ["refund period, with half a pair: \ud842"]));
  const reopened = (settings, keywordsOnly = false) =>
    officeFor({ settings, catalog: first.catalog, runtime: { keywordsOnly, dataDir: first.dataDir } });
  const verify = (office, ctx = {}) => office.call("knowledge.verify", {}, ctx);

  expect(await verify(first)).toEqual(SOUND);
  expect(await verify(await reopened({}, true))).toEqual(SOUND);
  const wide = await reopened(endpoint.settings("wide"));
  expect(await verify(wide)).toEqual({ damaged: [], outdated: ["/a"] });
  expect(await verify(wide, { write: ["/other"] })).toEqual(SOUND);

  const byMeaning = await reopened({ ...endpoint.settings("narrow"), bm25: false });
  expect((await first.search("refund")).results[0].scores.bm25).toBeGreaterThan(0);
  expect((await byMeaning.search("refund")).results).toMatchObject([{ source: "/a", scores: { bm25: 0 } }]);
  expect(await (await reopened({ bm25: false }, true)).sources("refund")).toEqual(["/a"]);
});

test("leftovers of a replaced version are cleared, and a version still being written is not", async () => {
  const office = await officeFor();
  const { chunks } = documentOf("", ["refund period"]);
  await office.index("/a", documentOf("", ["refund period"]));
  const { revision } = (await office.catalog.entries()).get("/a");
  const store = await EmbeddedStore.open(office.dataDir);
  for (const [edition, basedOn] of [
    ["old", revision - 1],
    ["next", revision],
  ]) {
    await writeEdition(store, undefined, { path: "/a", edition, basedOn, title: "", chunks }, () => {});
  }
  await store.close();
  expect(await office.call("knowledge.verify", {})).toEqual(SOUND);
  expect(await office.storedCounts(["old", "next", await office.editionOf("/a")])).toEqual([0, 1, 1]);
});

test("a chunk whose text is sound is damaged when its nodes are not", async () => {
  const office = await officeFor();
  const node = { id: "a", parent: null, kind: "section", heading: "Refunds, with half a pair: \ud842" };
  const { chunks } = documentOf("", [{ text: "refund period", nodes: [node] }]);
  await office.index("/a", documentOf("", chunks));
  expect(await office.call("knowledge.verify", {})).toEqual(SOUND);
  const store = await EmbeddedStore.open(office.dataDir);
  const altered = [{ ...chunks[0], nodes: [{ ...node, parent: "b" }] }];
  await writeEdition(
    store,
    undefined,
    { path: "/a", edition: await office.editionOf("/a"), basedOn: 0, title: "", chunks: altered },
    () => {},
  );
  await store.close();
  expect(await office.call("knowledge.verify", {})).toEqual({ damaged: ["/a"], outdated: [] });
});
