import { rm } from "node:fs/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { KnowledgeSettings } from "../../../contracts/knowledge/settings.js";
import { embeddedStore, openStore, qdrantStore } from "../../../knowledge/stores/open.js";
import { passageVector } from "../../../knowledge/terms/terms.js";
import { storeSuite } from "../../../testkit/index.js";
import { indexed, pathsOf, query } from "../../../testkit/store-cases.js";
import { scratchFolder } from "../office.js";
import { listen } from "../servers.js";
import { describeQdrant } from "./stores.js";

async function open({ settings = {}, runtime = {} } = {}) {
  const dataDir = runtime.dataDir ?? (await scratchFolder());
  const store = await openStore(KnowledgeSettings.parse(settings), { ...runtime, dataDir });
  onTestFinished(async () => {
    await store.close();
    await rm(dataDir, { recursive: true, force: true });
  });
  return store;
}

describe("embedded store", () => {
  for (const { name, run } of storeSuite(embeddedStore)) test(name, run);
});

describeQdrant((fresh, prefix) => {
  const options = {
    prefix,
    get secrets() {
      const { qdrantUrl, qdrantApiKey } = fresh().runtime;
      return { QDRANT_URL: qdrantUrl, QDRANT_API_KEY: qdrantApiKey };
    },
  };
  for (const { name, run } of storeSuite(qdrantStore, options)) test(name, run);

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
