import assert from "node:assert/strict";
import { hasCode } from "../contracts/errors/errors.js";
import type { ChunkStore, Hit, IndexedChunk, StoreFilter, StoreQuery } from "../contracts/knowledge/store.js";
import { unitVector } from "../knowledge/encoders/types.js";
import { passageVector, queryVector } from "../knowledge/terms/terms.js";

interface ChunkOptions {
  edition?: string;
  ordinal?: number;
  basedOn?: number;
  vectors?: number[][];
  model?: string;
}

/** `open` gives another connection to the same store, or with "other" one to another team's. */
export type StoreCase = (store: ChunkStore, open: (whose?: "other") => Promise<ChunkStore>) => Promise<void>;

// No whole numbers, since Qdrant reads two rows of those as a sparse vector.
const EAST = [0.8, 0.6];
const NORTH = [-0.6, 0.8];
/** Its cosine with EAST is 0.96. */
const NEAR_EAST = [0.6, 0.8];

export function indexed(path: string, text: string, options: ChunkOptions = {}): IndexedChunk {
  const { edition = path, ordinal = 0, basedOn = 0, vectors, model = "m" } = options;
  const numbering = { unit: "article", number: "5" } as const;
  return {
    chunk: {
      ...{ format: 1, path, edition, ordinal, text, kind: "text", headingPath: ["第一章"], locator: { page: 1 } },
      nodes: [{ id: "a", parent: null, kind: "clause", span: [0, text.length], numbering }],
    },
    basedOn,
    terms: passageVector(text),
    embedding: vectors && { model, textHash: text, vectors: vectors.map((vector) => unitVector(vector)) },
  };
}

export function query(
  text: string,
  {
    vector,
    model = "m",
    limit = 50,
    ...filter
  }: Partial<StoreFilter> & { vector?: number[]; model?: string; limit?: number } = {},
): StoreQuery {
  const dense = vector && { model, vector: unitVector(vector) };
  return { terms: queryVector(text), dense, filter: { folders: ["/"], ...filter }, limit };
}

export function pathsOf(hits: Hit[]): string[] {
  return hits.map(({ chunk }) => chunk.path).sort();
}

function scoresOf(hits: Hit[], score: "bm25" | "dense"): Record<string, number | null> {
  const rounded = (value: number | null): number | null => value && Number(value.toFixed(2));
  return Object.fromEntries(hits.map((hit) => [hit.chunk.path, rounded(hit[score])]));
}

/** One query for each of a search's two lists. */
const EITHER_LIST: Array<[string, number[]?]> = [["refund"], ["", EAST]];

/** What every store must do. Each case starts with an empty one. */
export const STORE_CASES: Record<string, StoreCase> = {
  async "a store that was never written reads as empty"(store) {
    await store.sweep("/a", 1);
    assert.deepEqual(await store.search(query("refund", { vector: EAST })), []);
    assert.deepEqual(
      [await store.count("a", "m"), await store.count("a", null), await store.get("a", [0])],
      [0, 0, []],
    );
    assert.equal((await store.vectorsOf?.("m", ["refund"]))?.size ?? 0, 0);
  },

  async "chunks come back as written and in order, and writing one again replaces it"(store) {
    const path = "/政策 'a'.md";
    const chunks = ["𠮷野家 '退款'", 'a "refund"; --', "third"].map((text, ordinal) =>
      indexed(path, text, { ordinal }),
    );
    await store.put([indexed(path, "obsolete"), ...chunks.slice(2), indexed("/other", "other", { ordinal: 7 })]);
    await store.put(chunks.slice(0, 2));
    const written = chunks.map(({ chunk }) => chunk);
    assert.deepEqual(await store.get(path, [2, 7, 0, 1]), written);
    assert.deepEqual(await store.get(path, [1]), [written[1]]);
    assert.equal(await store.count(path, null), 3);
    assert.deepEqual(await store.search(query("obsolete")), []);
    assert.deepEqual((await store.search(query("third")))[0]?.chunk, written[2]);
  },

  async "a long document is counted and read whole"(store) {
    const ordinals = [...Array(300).keys()];
    await store.put(ordinals.map((ordinal) => indexed("/long", `clause ${ordinal}`, { ordinal })));
    assert.equal(await store.count("/long", null), ordinals.length);
    assert.deepEqual(
      (await store.get("/long", ordinals)).map(({ ordinal }) => ordinal),
      ordinals,
    );
  },

  async "an empty scope matches nothing"(store) {
    await store.put([indexed("/a", "refund", { vectors: [EAST] })]);
    for (const [text, vector] of EITHER_LIST) {
      assert.deepEqual(pathsOf(await store.search(query(text, { vector }))), ["/a"]);
      assert.deepEqual(await store.search(query(text, { vector, folders: [] })), []);
    }
  },

  async "a scope covers whole path segments"(store) {
    const paths = ["/policy-drafts/c.md", "/policy/a.md", "/policy/deep/b.md"];
    await store.put(paths.map((path) => indexed(path, "refund", { vectors: [EAST] })));
    for (const [text, vector] of EITHER_LIST) {
      const within = async (...folders: string[]): Promise<string[]> =>
        pathsOf(await store.search(query(text, { vector, folders })));
      assert.deepEqual(await within("/policy"), ["/policy/a.md", "/policy/deep/b.md"]);
      assert.deepEqual(await within("/policy/deep/", "/other"), ["/policy/deep/b.md"]);
      assert.deepEqual(await within("/policy/a.md"), ["/policy/a.md"]);
      assert.deepEqual(await within("/pol", "/policy/a", "/POLICY", "/policy%", "/polic_", "/deep"), []);
    }
  },

  async "the filter applies before the limit, and the limit keeps the best"(store) {
    const loud = Array.from({ length: 70 }, (_, at) => indexed(`/drafts/${at}`, "refund refund", { vectors: [EAST] }));
    const faint = indexed("/policy/faint", "a refund among a good many other words", { vectors: [NORTH] });
    const quiet = ["/policy/a", "/policy/b"].map((path) => indexed(path, "refund or not", { vectors: [NEAR_EAST] }));
    await store.put([faint, ...loud, ...quiet]);
    for (const [text, vector] of EITHER_LIST) {
      for (const filter of [{ folders: ["/policy"] }, { except: loud.map(({ chunk }) => chunk.edition) }]) {
        const hits = await store.search(query(text, { vector, limit: 2, ...filter }));
        assert.deepEqual(pathsOf(hits), ["/policy/a", "/policy/b"]);
      }
    }
  },

  async "editions can be picked or left out, and picking none finds nothing"(store) {
    await store.put(["a", "b", "c"].map((edition) => indexed(`/${edition}`, "refund", { edition, vectors: [EAST] })));
    for (const [text, vector] of EITHER_LIST) {
      const found = async (filter: Partial<StoreFilter>): Promise<string[]> =>
        pathsOf(await store.search(query(text, { vector, ...filter })));
      assert.deepEqual(await found({ only: ["a", "b"], except: ["b"] }), ["/a"]);
      assert.deepEqual(await found({ except: ["a"] }), ["/b", "/c"]);
      assert.deepEqual(await found({ except: [] }), ["/a", "/b", "/c"]);
      assert.deepEqual(await found({ only: [] }), []);
      assert.deepEqual(await found({ only: ["a"], folders: ["/b"] }), []);
    }
  },

  async "a rare word counts for more than a common one"(store) {
    const common = ["/a", "/b", "/c", "/d"].map((path) => indexed(path, "refund"));
    await store.put([...common, indexed("/rare", "warranty"), indexed("/neither", "parking")]);
    const scores = scoresOf(await store.search(query("refund warranty")), "bm25");
    assert.deepEqual(Object.keys(scores).sort(), ["/a", "/b", "/c", "/d", "/rare"]);
    assert.ok(Number(scores["/rare"]) > Number(scores["/a"]), "a term's weight must be multiplied by its rarity");
  },

  async "a hit of either list has both scores, and the cosine is its best window's"(store) {
    await store.put([
      indexed("/words", "refund refund", { vectors: [NEAR_EAST] }),
      indexed("/meaning", "a refund among several other words", { vectors: [NORTH, EAST] }),
      indexed("/neither", "parking", { vectors: [NORTH] }),
    ]);
    const hits = await store.search(query("refund", { vector: EAST, limit: 1 }));
    assert.deepEqual(pathsOf(hits), ["/meaning", "/words"]);
    assert.deepEqual(scoresOf(hits, "dense"), { "/words": 0.96, "/meaning": 1 });
    const { "/words": more, "/meaning": less } = scoresOf(hits, "bm25");
    assert.ok(Number(more) > Number(less) && Number(less) > 0, "each hit must have its keyword score");
  },

  async "vectors of different models never meet, and are found again by their text"(store) {
    const fresh = indexed("/new", "parking", { vectors: [EAST, NORTH] });
    await store.put([
      indexed("/wide", "refund", { vectors: [[0.48, 0.64, 0.6]], model: "wide" }),
      indexed("/old", "refund", { vectors: [EAST], model: "old" }),
      indexed("/none", "refund"),
      fresh,
    ]);
    const hits = await store.search(query("refund", { vector: EAST }));
    assert.deepEqual(scoresOf(hits, "dense"), { "/wide": null, "/old": null, "/none": null, "/new": 1 });
    const counts = [
      store.count("/old", "old"),
      store.count("/old", "m"),
      store.count("/none", "m"),
      store.count("/old", null),
    ];
    assert.deepEqual(await Promise.all(counts), [1, 0, 0, 1]);
    if (store.vectorsOf)
      assert.deepEqual(
        [...(await store.vectorsOf("m", ["refund", "parking"]))],
        [["parking", fresh.embedding?.vectors]],
      );
  },

  async "a sweep spares the kept edition, later writers and other paths"(store) {
    const editions = Object.entries({ lost: 1, kept: 1, later: 2 });
    await store.put([
      ...editions.map(([edition, basedOn]) => indexed("/a", edition, { edition, basedOn, vectors: [EAST] })),
      indexed("/a/b", "below", { vectors: [EAST] }),
    ]);
    await store.sweep("/a", 2, "kept");
    const hits = await store.search(query("lost kept later below", { vector: EAST }));
    assert.deepEqual(hits.map(({ chunk }) => chunk.text).sort(), ["below", "kept", "later"]);
    assert.deepEqual([await store.get("lost", [0]), await store.count("lost", null)], [[], 0]);
    assert.equal((await store.vectorsOf?.("m", ["lost"]))?.size ?? 0, 0);
  },

  async "a scrub ends or says that text remains, and spares other documents"(store) {
    await store.put(["/a", "/b"].map((path) => indexed(path, "refund", { vectors: [EAST] })));
    await store.sweep("/a", 1);
    await store.scrub(false).catch((error: unknown) => assert.ok(hasCode(error, "STORE_KEEPS_TEXT"), error as Error));
    assert.deepEqual(pathsOf(await store.search(query("refund", { vector: EAST }))), ["/b"]);
  },

  async "two writers may start at once, and a reader follows their changes"(reader, open) {
    const [first, second] = await Promise.all([open(), open()]);
    await Promise.all([first.put([indexed("/a", "refund")]), second.put([indexed("/b", "refund")])]);
    assert.deepEqual(pathsOf(await reader.search(query("refund"))), ["/a", "/b"]);
    await first.sweep("/b", 1);
    await second.put([indexed("/c", "refund")]);
    assert.deepEqual(pathsOf(await reader.search(query("refund"))), ["/a", "/c"]);
  },

  async "two collections never meet"(store, open) {
    const other = await open("other");
    await store.put([indexed("/a", "refund")]);
    assert.deepEqual([await other.search(query("refund")), await other.count("/a", null)], [[], 0]);
    await other.sweep("/a", 1);
    assert.equal(await store.count("/a", null), 1);
  },
};
