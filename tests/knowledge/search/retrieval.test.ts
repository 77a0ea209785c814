import { expect, test } from "vitest";
import { documentOf, officeFor } from "../office.js";
import { startModelEndpoint } from "../servers.js";
import { describeStores } from "../stores/stores.js";

const RULE = "Refunds are paid within seven days.";
const rule = (validity) => documentOf("Refunds", [RULE], validity);
const bySource = (results, pick) => Object.fromEntries(results.map((result) => [result.source, pick(result)]));

describeStores((fresh) => {
  test("standing and trust weigh a result, and label it", async () => {
    const office = await officeFor(fresh());
    await office.index("/expired", rule({ issued: "2020-01-01", lastValidDay: "2025-05-31" }));
    await office.index("/last-day", rule({ issued: "2020-01-01", lastValidDay: "2025-06-01" }));
    await office.index("/180-days", rule({ issued: "2024-12-03" }));
    await office.index("/181-days", rule({ issued: "2024-12-02" }));
    await office.index("/amended", rule({ issued: "2001-01-01", amended: "2025-05-01" }));
    await office.index("/undated", rule());
    await office.index("/future", rule({ issued: "2025-05-01", effective: "2025-06-02" }));
    await office.index("/draft", rule({ status: "draft" }));
    await office.index("/crawled", rule(), { trust: "crawled" });
    const { results, asOf } = await office.search("refunds", { limit: 50 });
    expect(asOf).toBe("2025-06-01");
    expect(results.map(({ source, standing, score, labels }) => [source, standing, score, labels])).toEqual([
      ["/180-days", "current", 1, []],
      ["/amended", "current", 1, []],
      ["/last-day", "current", 1, []],
      ["/undated", "undated", 1, []],
      ["/181-days", "stale", 0.9, ["stale"]],
      ["/draft", "draft", 0.5, ["draft"]],
      ["/future", "not_yet_effective", 0.5, ["not_yet_effective"]],
      ["/crawled", "undated", 0.3, ["crawled"]],
      ["/expired", "expired", 0.1, ["expired"]],
    ]);
    const earlier = await office.search("refunds", { limit: 50, asOf: "2022-01-01" });
    expect(bySource(earlier.results, ({ standing }) => standing)).toMatchObject({
      "/expired": "current",
      "/180-days": "not_yet_effective",
    });
  });

  test("a pile of expired editions does not hide the one in force", async () => {
    const office = await officeFor(fresh());
    await office.index(
      "/old",
      documentOf("Old", new Array(120).fill("Refunds, refunds."), { lastValidDay: "2020-01-01" }),
    );
    await office.index("/new", rule());
    expect((await office.sources("refunds")).slice(0, 2)).toEqual(["/new", "/old"]);
  });

  test("weak matches in force do not push out the only real match because it has expired", async () => {
    const office = await officeFor(fresh());
    await office.index("/old", documentOf("", ["Parking refunds take a week."], { lastValidDay: "2020-01-01" }));
    await office.index("/new", documentOf("", ["Parking", "Refunds", "A week"]));
    expect(await office.sources("parking refunds week", { limit: 2 })).toEqual(["/new", "/old"]);
  });

  test("a deprecated document is filtered out, also when saved again, until it is restored", async () => {
    const office = await officeFor(fresh());
    await office.index("/a", rule());
    const [{ chunkId }] = (await office.search("refunds")).results;
    await office.call("knowledge.update", { path: "/a", action: "deprecate" });
    expect((await office.call("knowledge.get", { chunkIds: [chunkId] })).missing).toEqual([chunkId]);
    expect((await office.index("/a", rule({ issued: "2025-01-01" }))).warnings).toMatchObject([
      { code: "NOT_SEARCHABLE" },
    ]);
    expect(await office.sources("refunds")).toEqual([]);
    await office.call("knowledge.update", { path: "/a", action: "restore" });
    expect(await office.sources("refunds")).toEqual(["/a"]);
  });

  test("an upload is searchable only once confirmed, at the trust that the person gives it", async () => {
    const office = await officeFor(fresh());
    expect((await office.index("/a", rule(), { trust: "uploaded" })).status).toBe("awaiting_confirmation");
    expect(await office.sources("refunds")).toEqual([]);
    await office.call("knowledge.update", { path: "/a", action: "confirm" });
    expect((await office.search("refunds")).results).toMatchObject([{ score: 0.1, labels: ["uploaded"] }]);
    await office.call("knowledge.update", { path: "/a", action: "confirm", trust: "internal" });
    expect((await office.search("refunds")).results).toMatchObject([{ score: 1, labels: [] }]);
  });

  test("search, get and list keep to the caller's scope, on whole segments", async () => {
    const office = await officeFor(fresh());
    await office.index("/policy/a", rule());
    const { version } = await office.index("/policy-drafts/b", rule());
    const reader = { read: ["/policy"], write: [] };
    expect(await office.sources("refunds", {}, reader)).toEqual(["/policy/a"]);
    expect(await office.sources("refunds", { folder: "/policy-drafts" }, reader)).toEqual([]);
    expect(await office.sources("refunds", {}, { read: [] })).toEqual([]);
    expect((await office.call("knowledge.list", {}, reader)).documents).toMatchObject([{ source: "/policy/a" }]);
    expect((await office.call("knowledge.get", { chunkIds: [`${version}-0`] }, reader)).chunks).toEqual([]);
    await expect(office.call("knowledge.get", { path: "/policy-drafts/b" }, reader)).rejects.toMatchObject({
      code: "DOCUMENT_NOT_FOUND",
    });
    await expect(office.index("/policy-drafts/c", rule(), {}, { write: ["/policy"] })).rejects.toMatchObject({
      code: "OUT_OF_SCOPE",
    });
    expect(office.chunksRead).not.toContain(`${version}-0`);
  });

  test("list and search take the same filters", async () => {
    const office = await officeFor(fresh());
    await office.index("/cn/national", rule({ region: "CN", issued: "2023-12-01", effective: "2024-01-01" }));
    await office.index("/cn/shanghai", rule({ region: "310000", issued: "2025-05-01", status: "trial" }));
    await office.index("/cn/shenzhen", rule({ region: "440300", issued: "2020-03-01", lastValidDay: "2022-12-31" }));
    await office.index("/cn/tianhe", rule({ region: "440106", issued: "2024-06-01" }));
    await office.index("/plain", rule());
    for (const [filter, names] of [
      [{}, "national shanghai shenzhen tianhe plain"],
      [{ folder: "/cn/" }, "national shanghai shenzhen tianhe"],
      [{ regions: ["440000"] }, "shenzhen tianhe"],
      [{ regions: ["440100", "CN"] }, "national tianhe"],
      [{ years: [2024] }, "national tianhe"],
      [{ status: ["expired", "trial"] }, "shanghai shenzhen"],
      [{ regions: ["440000"], status: ["in_force"] }, "tianhe"],
      [{ regions: ["440000"], status: ["in_force"], asOf: "2021-01-01" }, "shenzhen"],
      [{ regions: [] }, ""],
    ]) {
      const listed = (await office.call("knowledge.list", filter)).documents.map(({ source }) => source);
      expect(listed.map((source) => source.split("/").at(-1)).join(" ")).toBe(names);
      expect((await office.sources("refunds", filter)).sort()).toEqual(listed);
    }
  });

  test("a replaced or deleted document leaves no chunk, and its history stays", async () => {
    const office = await officeFor(fresh());
    const first = await office.index("/a", documentOf("A", ["alpha", "beta"]));
    expect((await office.index("/a", documentOf("A", ["alpha", "beta"]))).status).toBe("unchanged");
    const editions = [await office.editionOf("/a")];
    expect((await office.index("/a", documentOf("A", ["gamma"]))).status).toBe("updated");
    editions.push(await office.editionOf("/a"));
    expect(await office.storedCounts(editions)).toEqual([0, 1]);
    expect((await office.call("knowledge.get", { path: "/a" })).history).toMatchObject([{ version: first.version }]);
    await office.call("knowledge.delete", { path: "/a" });
    expect(await office.storedCounts(editions)).toEqual([0, 0]);
    expect((await office.call("knowledge.get", { path: "/a" })).history).toHaveLength(2);
  });

  test("readers see the old version whole while a new one is half written", async () => {
    const office = await officeFor(fresh());
    await office.index("/a", rule());
    const stop = new AbortController();
    const long = documentOf("Refunds", new Array(100).fill("Refunds, refunds."));
    const interrupted = office.index(
      "/a",
      long,
      {},
      { signal: stop.signal, progress: (_, done) => done > 0.5 && stop.abort() },
    );
    await expect(interrupted).rejects.toThrow(/abort/);
    expect((await office.search("refunds")).results.map(({ text }) => text)).toEqual([RULE]);
    expect(await office.index("/a", long)).toMatchObject({ status: "updated", chunks: 100 });
  });

  test("an index built with another model is reported, found by keywords, and rebuilt by ingesting again", async () => {
    const endpoint = await startModelEndpoint();
    const place = fresh();
    const runtime = { ...place.runtime, keywordsOnly: false };
    const before = await officeFor({ runtime, settings: { ...place.settings, ...endpoint.settings("narrow") } });
    await before.index("/a", rule());
    const after = await officeFor({
      catalog: before.catalog,
      runtime: { ...runtime, dataDir: before.dataDir },
      settings: { ...place.settings, ...endpoint.settings("wide") },
    });
    expect(await after.search("refunds")).toMatchObject({
      degraded: true,
      notice: expect.stringMatching(/1 document was indexed with another model.*bureau reindex/),
      results: [{ source: "/a", mode: "keywords" }],
    });
    expect((await after.index("/a", rule())).status).toBe("updated");
    expect(await after.search("refunds")).toMatchObject({ degraded: false, results: [{ mode: "hybrid" }] });
  });
});

test("on keywords, the status and every result say so", async () => {
  const office = await officeFor();
  await office.index("/a", rule());
  expect(office.status()).toMatchObject({ search: "keywords", reason: "keywords only was asked for" });
  expect(await office.search("refund")).toMatchObject({
    mode: "keywords",
    degraded: false,
    notice: expect.stringContaining("runs on keywords"),
    results: [{ mode: "keywords" }],
  });
});

test("keywords match across width, case, word endings and Chinese word boundaries", async () => {
  const office = await officeFor();
  const texts = {
    "/id": "合同编号HT-2024",
    "/stem": "Parcels are delivered",
    "/zh": "逾期支付违约金",
    "/short": "带薪年休假",
    "/rare": "𠮷田商店",
  };
  for (const [path, text] of Object.entries(texts)) await office.index(path, documentOf("", [text]));
  const queries = {
    "ｈｔ－２０２４": ["/id"],
    "delivering a parcel": ["/stem"],
    年假: ["/short"],
    违约: ["/zh"],
    𠮷田: ["/rare"],
    '"*?(': [],
  };
  for (const [query, sources] of Object.entries(queries)) expect(await office.sources(query)).toEqual(sources);
});

test("a team's query prefix steers the search for its context alone", async () => {
  const office = await officeFor({ settings: { queryPrefixes: { tier: { gold: "[GOLD_MEMBER]" } } } });
  await office.index("/all", rule());
  await office.index("/gold", documentOf("Refunds", ["[GOLD_MEMBER] Refunds are paid within two days at the desk."]));
  expect(await office.sources("refunds", { context: { tier: "gold" } })).toEqual(["/gold", "/all"]);
  for (const context of [undefined, { tier: "silver" }, { tier: "constructor" }]) {
    expect(await office.sources("refunds", { context })).toEqual(["/all", "/gold"]);
  }
});
