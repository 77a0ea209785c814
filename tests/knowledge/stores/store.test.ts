import { rm } from "node:fs/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { KnowledgeSettings } from "../../../contracts/knowledge/settings.js";
import { unitVector } from "../../../knowledge/encoders/types.js";
import { openStore } from "../../../knowledge/stores/open.js";
import { passageVector, queryVector } from "../../../knowledge/terms/terms.js";
import { scratchFolder } from "../office.js";
import { listen } from "../servers.js";
import { describeQdrant, describeStores } from "./stores.js";

async function open({ settings = {}, runtime = {} } = {}) {
  const dataDir = runtime.dataDir ?? (await scratchFolder());
  const store = await openStore(KnowledgeSettings.parse(settings), { ...runtime, dataDir });
  onTestFinished(async () => {
    await store.close();
    await rm(dataDir, { recursive: true, force: true });
  });
  return store;
}

function indexed(path, text, { edition = path, ordinal = 0, basedOn = 0, vectors, model = "m" } = {}) {
  const nodes = [
    { id: "a", parent: null, kind: "clause", span: [0, text.length], numbering: { unit: "article", number: "5" } },
  ];
  return {
    chunk: {
      format: 1,
      path,
      edition,
      ordinal,
      text,
      kind: "text",
      headingPath: ["第一章"],
      locator: { page: 1 },
      nodes,
    },
    basedOn,
    terms: passageVector(text),
    embedding: vectors && { model, textHash: text, vectors: vectors.map(unitVector) },
  };
}

function query(text, { vector, model = "m", limit = 50, ...filter } = {}) {
  const dense = vector && { model, vector: unitVector(vector) };
  return { terms: queryVector(text), dense, filter: { folders: ["/"], ...filter }, limit };
}

const pathsOf = (hits) => hits.map(({ chunk }) => chunk.path).sort();

describeStores((fresh) => {
  test("a store that was never written reads as empty", async () => {
    const store = await open(fresh());
    await store.sweep("/a", 1);
    expect(await store.search(query("refund", { vector: [1, 0] }))).toEqual([]);
    expect([await store.count("a", "m"), await store.get("a", [0])]).toEqual([0, []]);
    expect((await store.vectorsOf("m", ["refund"])).size).toBe(0);
  });

  test("chunks come back as written and in order, and writing one again replaces it", async () => {
    const store = await open(fresh());
    const chunks = ["𠮷野家 '退款'", 'a "refund"; --', "third"].map((text, ordinal) =>
      indexed("/政策.md", text, { ordinal }),
    );
    await store.put([indexed("/政策.md", "obsolete"), chunks[2]]);
    await store.put(chunks.slice(0, 2));
    expect(await store.get("/政策.md", [2, 7, 0, 1])).toEqual(chunks.map(({ chunk }) => chunk));
    expect(await store.count("/政策.md", null)).toBe(3);
    expect(await store.search(query("obsolete"))).toEqual([]);
  });

  test("a scope covers whole path segments, in both lists and before the limit", async () => {
    const store = await open(fresh());
    const loud = Array.from({ length: 70 }, (_, at) =>
      indexed(`/policy-drafts/${at}`, "refund refund", { vectors: [[1, 0]] }),
    );
    const quiet = ["/policy/a.md", "/policy/deep/b.md"].map((path) =>
      indexed(path, "refund or not", { vectors: [[1, 1]] }),
    );
    await store.put([...loud, ...quiet]);
    for (const [text, vector] of [["refund"], ["", [1, 0]]]) {
      const within = async (...folders) => pathsOf(await store.search(query(text, { vector, folders, limit: 2 })));
      expect(await within("/policy")).toEqual(["/policy/a.md", "/policy/deep/b.md"]);
      expect(await within("/policy/deep/", "/other")).toEqual(["/policy/deep/b.md"]);
      expect(await within("/policy/a.md")).toEqual(["/policy/a.md"]);
      expect(await within("/pol", "/policy/a", "/POLICY", "/policy%")).toEqual([]);
      expect(await within()).toEqual([]);
    }
  });

  test("editions can be picked or left out, and picking none finds nothing", async () => {
    const store = await open(fresh());
    await store.put(["/a", "/b", "/c"].map((path) => indexed(path, "refund", { vectors: [[1, 0]] })));
    const found = async (filter) => pathsOf(await store.search(query("refund", { vector: [1, 0], ...filter })));
    expect(await found({ only: ["/a", "/b"], except: ["/b"] })).toEqual(["/a"]);
    expect(await found({ except: ["/a"] })).toEqual(["/b", "/c"]);
    expect(await found({ only: [] })).toEqual([]);
  });

  test("a hit of either list has both scores, and the cosine is its best window's", async () => {
    const store = await open(fresh());
    await store.put([
      indexed("/words", "refund refund", { vectors: [[3, 4]] }),
      indexed("/meaning", "a refund among several other words", {
        vectors: [
          [0, 1],
          [1, 0],
        ],
      }),
      indexed("/neither", "parking", { vectors: [[0, 1]] }),
    ]);
    const hits = (await store.search(query("refund", { vector: [1, 0], limit: 1 }))).sort((a, b) => b.bm25 - a.bm25);
    expect(hits).toMatchObject([
      { chunk: { path: "/words" }, dense: expect.closeTo(0.6) },
      { chunk: { path: "/meaning" }, dense: expect.closeTo(1) },
    ]);
    expect(hits[1].bm25).toBeGreaterThan(0);
  });

  test("vectors of different models never meet, and are found again by their text", async () => {
    const store = await open(fresh());
    await store.put([
      indexed("/old", "refund", { vectors: [[1, 0, 0]], model: "old" }),
      indexed("/new", "parking", {
        vectors: [
          [1, 0],
          [0, 1],
        ],
      }),
    ]);
    const hits = await store.search(query("refund", { vector: [1, 0] }));
    expect(Object.fromEntries(hits.map(({ chunk, dense }) => [chunk.path, dense]))).toEqual({
      "/old": null,
      "/new": 1,
    });
    expect([await store.count("/old", "old"), await store.count("/old", "m")]).toEqual([1, 0]);
    expect([...(await store.vectorsOf("m", ["refund", "parking"]))]).toEqual([
      ["parking", [unitVector([1, 0]), unitVector([0, 1])]],
    ]);
  });

  test("a sweep spares the kept edition, later writers and other paths", async () => {
    const store = await open(fresh());
    const editions = { lost: 1, kept: 1, later: 2 };
    await store.put([
      ...Object.entries(editions).map(([edition, basedOn]) =>
        indexed("/a", edition, { edition, basedOn, vectors: [[1, 0]] }),
      ),
      indexed("/a/b", "below", { vectors: [[1, 0]] }),
    ]);
    await store.sweep("/a", 2, "kept");
    const hits = await store.search(query("lost kept later below", { vector: [1, 0] }));
    expect(hits.map(({ chunk }) => chunk.text).sort()).toEqual(["below", "kept", "later"]);
    expect((await store.vectorsOf("m", ["lost"])).size).toBe(0);
  });

  test("two writers may start at once, and a reader follows their changes", async () => {
    const { settings, runtime } = fresh();
    const shared = { settings, runtime: { ...runtime, dataDir: await scratchFolder() } };
    const [first, second, reader] = await Promise.all([open(shared), open(shared), open(shared)]);
    await Promise.all([first.put([indexed("/a", "refund")]), second.put([indexed("/b", "refund")])]);
    expect(pathsOf(await reader.search(query("refund")))).toEqual(["/a", "/b"]);
    await first.sweep("/b", 1);
    await second.put([indexed("/c", "refund")]);
    expect(pathsOf(await reader.search(query("refund")))).toEqual(["/a", "/c"]);
  });
});

describeQdrant((fresh) => {
  test("an erasure names every collection that held the text, each time, and search goes on", async () => {
    const place = fresh();
    const store = await open(place);
    await store.put(["/a", "/b"].map((path) => indexed(path, "refund", { vectors: [[1, 0]] })));
    await store.sweep("/a", 1);
    for (const isRepeat of [false, true]) {
      const { code, message } = await store.scrub(isRepeat).catch((error) => error);
      expect(code).toBe("STORE_KEEPS_TEXT");
      for (const kind of ["chunks", "vectors"]) expect(message).toContain(`${place.settings.collection}_${kind}_1`);
    }
    expect(pathsOf(await store.search(query("refund", { vector: [1, 0] })))).toEqual(["/b"]);
  });

  test("it gives the same hits and scores as the embedded store", async () => {
    const words = "退货 退款 运费 发票 会员 年假 合同 违约金 refund parcel warranty invoice leave HT-2024".split(" ");
    const text = (maxLength) =>
      fc.array(fc.constantFrom(...words), { minLength: 1, maxLength }).map((list) => list.join(" "));
    const vector = fc.array(fc.noBias(fc.integer({ min: -999, max: 999 })), { minLength: 8, maxLength: 8 });
    const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 7, numRuns });
    const chunks = sample(fc.tuple(text(12), fc.array(vector, { minLength: 1, maxLength: 3 })), 150).map(
      ([wording, vectors], at) => indexed(`/${at % 3}/${at}`, wording, { vectors }),
    );
    const [embedded, qdrant] = [await open(), await open(fresh())];
    await Promise.all([embedded.put(chunks), qdrant.put(chunks)]);
    for (const [wording, direction] of sample(fc.tuple(text(4), vector), 15)) {
      const asked = query(wording, { vector: direction, folders: ["/0", "/2"], limit: 100 });
      const [expected, actual] = await Promise.all([embedded.search(asked), qdrant.search(asked)]);
      const scoresOf = (hits, as) =>
        Object.fromEntries(hits.map((hit) => [hit.chunk.path, [as(hit.bm25), as(hit.dense)]]));
      expect(expected).toHaveLength(100);
      expect(scoresOf(actual, Number)).toEqual(scoresOf(expected, (score) => expect.closeTo(score, 3)));
    }
  });

  test("a wrong key is named, and is not retried", async (context) => {
    const { settings, runtime } = fresh();
    if (!runtime.qdrantApiKey) context.skip("this server asks for no key");
    const store = await open({ settings, runtime: { ...runtime, qdrantApiKey: "wrong" } });
    await expect(store.search(query("refund"))).rejects.toMatchObject({ code: "STORE_REFUSED", retryable: false });
  });
});

describe("a stand-in for what may answer at Qdrant's address", () => {
  const CALLS = {
    put: (store) => store.put([indexed("/a", "refund")]),
    sweep: (store) => store.sweep("/a", 1),
    count: (store) => store.count("/a", "m"),
    get: (store) => store.get("/a", [0]),
    vectorsOf: (store) => store.vectorsOf("m", ["refund"]),
    search: (store) => store.search(query("refund", { vector: [1, 0] })),
  };
  const missing = (name) => JSON.stringify({ status: { error: `Not found: Collection \`${name}\` doesn't exist!` } });
  const outcomes = async (reply) => {
    const qdrantUrl = await listen((request, response) => {
      const [status, body] = reply(request);
      response.writeHead(status).end(body);
    });
    const store = await open({ runtime: { qdrantUrl } });
    const settled = Object.values(CALLS).map((call) => call(store).catch(({ code }) => code));
    return Promise.all(settled);
  };

  test.each([
    ["a proxy's 404", 404, "<h1>404 Not Found</h1>"],
    ["a 404 for a wrong prefix", 404, ""],
    ["a 404 in JSON", 404, '{"status":{"error":"Not found"}}'],
    ["a 404 about another collection", 404, missing("collections")],
    ["a sign-in page", 200, "<html>Sign in</html>"],
    ["an empty 200", 200, ""],
    ["another service's object", 200, '{"result":{}}'],
    ["another service's word", 200, '{"result":"ok"}'],
    ["no content", 204, ""],
    ["a bad gateway", 502, "Bad Gateway"],
  ])("%s fails every call", async (_name, status, body) => {
    expect(await outcomes(() => [status, body])).toEqual(Array(6).fill("STORE_UNAVAILABLE"));
  });

  test("a sweep fails when only its delete is turned away", async () => {
    const listing = JSON.stringify({ result: { collections: [{ name: "bureau_chunks_1" }] } });
    const [, sweep] = await outcomes(({ url }) => (url === "/collections" ? [200, listing] : [404, "Not Found"]));
    expect(sweep).toBe("STORE_UNAVAILABLE");
  });

  test("Qdrant's own word that the collection is missing reads as empty", async () => {
    const [, , ...reads] = await outcomes(({ url }) => [404, missing(url.split("/")[2])]);
    expect(reads).toEqual([0, [], new Map(), []]);
  });
});

test("a Qdrant address without a scheme is refused", async () => {
  await expect(open({ runtime: { qdrantUrl: "qdrant:6333" } })).rejects.toMatchObject({ code: "INVALID_SETTING" });
});

test("over thousands of chunks, the embedded store follows writes and deletes with exact scores", async () => {
  const shared = { runtime: { dataDir: await scratchFolder() } };
  const [writer, reader] = [await open(shared), await open(shared)];
  const write = (path, size) =>
    writer.put(Array.from({ length: size }, (_, ordinal) => indexed(path, `${ordinal}item filler`, { ordinal })));
  const expectHolders = async (ordinal, paths, total) => {
    const hits = await reader.search(query(`${ordinal}item`));
    const rarity = Math.log(1 + (total - paths.length + 0.5) / (paths.length + 0.5));
    expect(pathsOf(hits)).toEqual(paths);
    for (const { chunk, bm25 } of hits) {
      expect([chunk.ordinal, bm25]).toEqual([ordinal, expect.closeTo(rarity * passageVector(chunk.text).values[0], 5)]);
    }
  };
  await write("/a", 700);
  await write("/b", 2500);
  await expectHolders(650, ["/a", "/b"], 3200);
  await write("/c", 1100);
  await write("/a", 700);
  await expectHolders(650, ["/a", "/b", "/c"], 4300);
  await writer.sweep("/b", 1);
  await expectHolders(650, ["/a", "/c"], 1800);
  await expectHolders(2400, [], 1800);
  await writer.sweep("/a", 1);
  await write("/d", 700);
  await expectHolders(699, ["/c", "/d"], 1800);
});
