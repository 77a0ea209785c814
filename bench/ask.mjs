// Ingests the public policies and the bundled samples, then runs search, compose and validate on the model-labelled questions in ask/.
// Usage: node bench/ask.mjs DATA_FOLDER [--half development|held-out] [--misses]
import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { KnowledgeSettings, knowledgeSearch } from "../dist/contracts/knowledge.js";
import { createReader } from "../dist/ingest/reader.js";
import { composeAnswer } from "../dist/knowledge/answer/compose.js";
import { validateAnswer } from "../dist/knowledge/answer/validate.js";
import { MemoryCatalog } from "../dist/knowledge/catalog/memory.js";
import { Indexer } from "../dist/knowledge/indexer.js";
import { Librarian } from "../dist/knowledge/librarian.js";
import { defaultCacheDir, openModels, prepareModels } from "../dist/knowledge/models/index.js";
import { openStore } from "../dist/knowledge/stores/store.js";

const HALVES = ["development", "held-out"];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { half: { type: "string" }, misses: { type: "boolean" } },
});
if (positionals.length !== 1 || ![undefined, ...HALVES].includes(options.half)) {
  console.error("Usage: node bench/ask.mjs DATA_FOLDER [--half development|held-out] [--misses]");
  process.exit(2);
}

// The labels hold on these days. Some of the policies expire soon after.
const CORPORA = [
  { name: "policies", folder: join(positionals[0], "policies"), today: "2026-03-01", halves: HALVES },
  {
    name: "samples",
    folder: fileURLToPath(new URL("../examples/samples", import.meta.url)),
    today: "2026-12-01",
    halves: ["development"],
  },
];

const settings = KnowledgeSettings.parse({});
const cacheDir = defaultCacheDir();
const runtime = { cacheDir, hfEndpoint: process.env.HF_ENDPOINT, keywordsOnly: false };
const blobs = new Map();

function contextFor(today) {
  return {
    catalog: new MemoryCatalog(),
    scope: { knowledge: { read: ["/"], write: ["/"] } },
    today,
    signal: new AbortController().signal,
    readBlob: async (ref) => blobs.get(ref.$blob),
    progress() {},
    noteChunksRead() {},
  };
}

function blobOf(bytes) {
  const $blob = createHash("sha256").update(bytes).digest("hex");
  blobs.set($blob, bytes);
  return { $blob, bytes: bytes.length };
}

async function ingest(folder, indexer, ctx) {
  const reader = createReader();
  for (const name of (await readdir(folder, { recursive: true })).filter((file) => /\.(?!jsonl)/.test(file))) {
    const bytes = await readFile(join(folder, name));
    const parsed = blobOf(Buffer.from(JSON.stringify(await reader.read({ name, bytes }))));
    await indexer.index({ path: `/${name}`, original: blobOf(bytes), parsed, trust: "internal", rebuild: false }, ctx);
  }
  await reader.close();
}

async function ask(librarian, question, ctx) {
  const search = await librarian.search(knowledgeSearch.input.parse({ query: question, passages: true }), ctx);
  const answer = composeAnswer(question, search);
  const { chunks } = await librarian.get({ chunkIds: answer.citations.map(({ chunkId }) => chunkId) }, ctx);
  const errors = validateAnswer(answer, chunks);
  if (errors.length > 0) throw new Error(`The validator refused the answer to ${question}: ${errors[0].message}`);
  return answer;
}

const squeeze = (text) => text.normalize("NFKC").replace(/\s/g, "");

async function measure(librarian, questions, ctx) {
  const lines = (await readFile(new URL(`ask/${questions}.jsonl`, import.meta.url), "utf8")).trim().split("\n");
  const outcomes = [];
  for (const { kind, question, expected } of lines.map((line) => JSON.parse(line))) {
    const started = performance.now();
    const { found, answer, citations } = await ask(librarian, question, ctx);
    const holds = ({ quote }) => expected.some((text) => squeeze(quote).includes(squeeze(text)));
    const right = expected ? citations.some(holds) : !found;
    outcomes.push({
      kind,
      right,
      found,
      first: right && found && holds(citations[0]),
      ms: performance.now() - started,
    });
    if (options.misses && !right) console.error(`${kind}: ${question}\n  ${answer.slice(0, 200)}`);
  }
  const share = (kind, test) => {
    const asked = outcomes.filter((outcome) => outcome.kind === kind);
    return `${asked.filter(test).length}/${asked.length}`;
  };
  return {
    quoted: share("answerable", ({ right }) => right),
    "quoted first": share("answerable", ({ first }) => first),
    "wrong quote": share("answerable", ({ right, found }) => found && !right),
    "unanswerable declined": share("unanswerable", ({ right }) => right),
    "off-topic declined": share("off-topic", ({ right }) => right),
    "median ms": Math.round(outcomes.map(({ ms }) => ms).sort((left, right) => left - right)[outcomes.length >> 1]),
  };
}

const readiness = await prepareModels(settings, runtime);
if (!readiness.ready) throw new Error(readiness.reason);
const models = await openModels(settings, runtime, "search");
const keywords = await openModels(settings, { ...runtime, keywordsOnly: true }, "search");
const rows = {};
for (const { name, folder, today, halves } of CORPORA) {
  // The index stays in the cache, so a second run embeds only the chunks that changed.
  const store = await openStore(settings, { ...runtime, dataDir: join(cacheDir, "evaluations", `ask-${name}`) });
  const ctx = contextFor(today);
  await ingest(folder, new Indexer(store, models), ctx);
  for (const [mode, used] of Object.entries({ models, keywords })) {
    const librarian = new Librarian({ store, models: used, settings });
    for (const half of halves.filter((one) => one === (options.half ?? one))) {
      rows[`${name}, ${mode}, ${half}`] = await measure(librarian, `${name}-${half}`, ctx);
    }
  }
  await store.close();
}
await models.close();
console.table(rows);
