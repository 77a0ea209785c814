// What search and ingestion cost beyond their models. Usage: node bench/search.mjs BEIR_SET. See docs/speed.md.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { outputOf } from "../dist/cli/base/connection.js";
import { knowledgeRuntime } from "../dist/cli/base/environment.js";
import { BureauClient } from "../dist/client/client.js";
import { KnowledgeSettings } from "../dist/contracts/knowledge/settings.js";
import { passageOf } from "../dist/knowledge/chunks/chunk.js";
import { openEncoders } from "../dist/knowledge/encoders/open.js";
import { unitVector } from "../dist/knowledge/encoders/types.js";
import { excerptsFor } from "../dist/knowledge/ranking/excerpt.js";
import { EmbeddedStore } from "../dist/knowledge/stores/embedded.js";
import { passageVector, queryVector } from "../dist/knowledge/terms/terms.js";
import { MAIN } from "./speed/bureau.mjs";
import { report, timed } from "./speed/figures.mjs";
import { startProgram, waitFor } from "./speed/processes.mjs";
import { median, quantile } from "./speed/workload.mjs";

const rowsOf = (name) =>
  readFileSync(join(process.argv[2], name), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).text);
const [passages, queries] = [rowsOf("corpus.jsonl"), rowsOf("queries.jsonl")];
const dir = mkdtempSync(join(tmpdir(), "bureau-search-"));

/** Real text, repeated, with one filler vector a chunk. */
async function firstStage() {
  const store = await EmbeddedStore.open(join(dir, "large"));
  const filler = () => unitVector(Array.from({ length: 384 }, () => Math.random() - 0.5));
  const terms = passages.map((text) => passageVector(text));
  for (let document = 0; document < 1000; document++) {
    const chunks = Array.from({ length: 100 }, (_, ordinal) => {
      const at = (document * 100 + ordinal) % passages.length;
      const chunk = {
        format: 1,
        path: `/d/${document}`,
        edition: `e${document}`,
        ordinal,
        text: passages[at],
        kind: "text",
        headingPath: [],
        locator: {},
      };
      return {
        chunk,
        basedOn: 0,
        terms: terms[at],
        embedding: { model: "filler", textHash: `${document} ${ordinal}`, vectors: [filler()] },
      };
    });
    await store.put(chunks);
    if (document !== 99 && document !== 999) continue;
    const times = [];
    for (const query of queries.slice(0, 105)) {
      const dense = { model: "filler", vector: filler() };
      times.push(
        (await timed(() => store.search({ terms: queryVector(query), dense, filter: { folders: ["/"] }, limit: 50 })))
          .ms,
      );
    }
    report(`first stage over ${(document + 1) * 100} chunks`, {
      loadMs: times[0],
      p50: median(times.slice(5)),
      p95: quantile(times.slice(5), 0.95),
    });
  }
  await store.close();
}

async function ingest(client, from, count) {
  const paths = Array.from({ length: count }, (_, n) => `/${from + n}.md`);
  const waiting = [...paths.entries()].values();
  const lane = async () => {
    for (const [n, path] of waiting) {
      const sections = passages
        .slice((from + n) * 40, (from + n + 1) * 40)
        .map((text, at) => `## ${at + 1}\n\n${text}`);
      await outputOf(client, "ingest", {
        path,
        file: await client.call("files.put", Buffer.from(sections.join("\n\n"))),
      });
    }
  };
  await Promise.all([lane(), lane(), lane(), lane()]);
  return paths;
}

async function besideTheModels(client, { embedder, reranker }) {
  const asPassages = (chunks) => chunks.map((chunk) => passageOf(chunk.title, chunk));
  await ingest(client, 0, 1);
  const ingested = await timed(() => ingest(client, 1, 12));
  const chunks = (await Promise.all(ingested.value.map((path) => outputOf(client, "knowledge.get", { path })))).flatMap(
    (got) => got.chunks,
  );
  await embedder.embedPassages(asPassages(chunks.slice(0, 20)));
  const bare = await timed(() => embedder.embedPassages(asPassages(chunks)));
  const again = await timed(() => ingest(client, 1, 12));
  report(`ingesting ${chunks.length} chunks`, {
    ms: ingested.ms,
    modelMs: bare.ms,
    shareOfModelRate: bare.ms / ingested.ms,
    unchangedMs: again.ms,
  });

  const search = (query) => timed(() => outputOf(client, "knowledge.search", { query, limit: 20 }));
  const [whole, ofModels, busy] = [[], [], []];
  for (const query of queries.slice(0, 13)) {
    const { value, ms } = await search(query);
    whole.push(ms);
    // The models get only what the search gave them: an excerpt of each candidate that it read.
    const excerptOf = excerptsFor(query);
    const read = value.results
      .filter(({ scores }) => scores.rerank !== null)
      .map((result) => passageOf(result.title, { ...result, text: excerptOf(result) }));
    ofModels.push((await timed(() => embedder.embedQuery(query).then(() => reranker.score(query, read)))).ms);
  }
  let isIngesting = true;
  const batch = ingest(client, 13, 20).finally(() => {
    isIngesting = false;
  });
  for (let at = 0; isIngesting; at++) busy.push((await search(queries[1 + (at % 12)])).ms);
  await batch;
  const [ms, modelMs, whileIngestingMs] = [whole, ofModels, busy].map((times) => median(times.slice(1)));
  report("a reranked search", { ms, modelMs, ratio: ms / modelMs, whileIngestingMs, busyRatio: whileIngestingMs / ms });
}

await firstStage();
const dev = startProgram(process.execPath, [MAIN, "dev", "--data", dir, "--port", "0"], {
  BUREAU_LOG_LEVEL: "error",
  NATS_URL: "",
  QDRANT_URL: "",
});
try {
  await waitFor(() => existsSync(join(dir, "dev.json")));
  const { url, clients } = JSON.parse(readFileSync(join(dir, "dev.json"), "utf8"));
  const encoders = await openEncoders(KnowledgeSettings.parse({}), knowledgeRuntime(dir), "search");
  await encoders.load();
  await besideTheModels(new BureauClient({ url, token: clients.admin.token }), encoders).finally(() =>
    encoders.close(),
  );
} finally {
  await dev.stop();
  rmSync(dir, { recursive: true, force: true });
}
