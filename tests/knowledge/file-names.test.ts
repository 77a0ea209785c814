import { expect, test } from "vitest";
import { publicPath } from "../../ingest/masking/paths.js";
import { documentOf, officeFor } from "./office.js";

const CLEAR = "/hr/李_13812345678.md";
const RULE = documentOf("Leave", ["Leave is ten days."]);

test("a clear name that reaches the indexer gets into neither the catalog nor a citation", async () => {
  const office = await officeFor();
  const { path } = await office.index(CLEAR, RULE, { source: `desk:/13812345678${CLEAR}` });
  expect(path).toMatch(/^\/hr\/李_\[PHONE\]~\w{5}\.md$/);
  expect(await office.sources("leave")).toEqual([path]);
  expect(JSON.stringify([...(await office.catalog.entries())])).not.toContain("13812345678");
});

test.each([
  ["active", 1],
  ["deprecated", 0],
])("a document that is %s under its clear name moves, and keeps its standing", async (state, found) => {
  const office = await officeFor();
  await office.index("/hr/a.md", RULE, { trust: "crawled" });
  const { entry } = (await office.catalog.entries()).get("/hr/a.md");
  await office.call("knowledge.delete", { path: "/hr/a.md" });
  await office.catalog.commit({ ...entry, path: CLEAR, source: `desk:${CLEAR}`, title: CLEAR, state }, 0);

  const shown = await publicPath(CLEAR);
  const moved = await office.index(CLEAR, RULE, { rebuild: true, replaces: entry.original.$blob });
  expect(moved).toMatchObject({ path: shown, status: "updated" });
  const entries = await office.catalog.entries();
  expect(entries.get(shown).entry).toMatchObject({ state, trust: "crawled" });
  expect(entries.get(shown).entry.history.map(({ version }) => version)).toEqual([entry.version]);
  expect(JSON.stringify([...entries])).not.toContain("13812345678");
  expect(await office.sources("leave")).toEqual(Array(found).fill(shown));
});
