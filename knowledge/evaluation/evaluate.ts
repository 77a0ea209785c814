import { join } from "node:path";
import { codedError } from "../../contracts/errors/errors.js";
import type { CatalogEntry } from "../../contracts/knowledge/catalog.js";
import type { KnowledgeRuntime, KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import { MemoryCatalog } from "../catalog/memory.js";
import { viewOf } from "../catalog/view.js";
import { parseChunkId } from "../chunks/chunk.js";
import { digest } from "../chunks/digest.js";
import { writeEdition } from "../edition.js";
import type { Encoders } from "../encoders/types.js";
import { firstStage, ranked } from "../ranking/first-stage.js";
import type { SearchParts } from "../ranking/stages.js";
import { Search } from "../search.js";
import { embeddedStore, openStore, type StoreChoice } from "../stores/open.js";
import { queryVector } from "../terms/terms.js";
import { INDEX_FORMAT } from "../versions.js";
import { type BeirRow, type Grades, judgementsOf, rowsOf } from "./beir.js";

interface EvaluationOptions {
  /** corpus.jsonl, queries.jsonl, and qrels.tsv or qrels/test.tsv. */
  dir: string;
  /** How many judged queries to run, from the first. */
  limit?: number;
  /** Put before every query, to measure what a query prefix gains. */
  queryPrefix?: string;
  settings: KnowledgeSettings;
  runtime: KnowledgeRuntime;
  ownStore?: StoreChoice;
  onProgress?(progress: { stage: "indexing" | "searching"; done: number; total: number }): void;
}

export interface StageFigures {
  ndcg10: number;
  top1: number;
  /** For a query that runs up to and including this stage. */
  p95Ms: number;
}

export interface Evaluation {
  queries: number;
  passages: number;
  mode: "hybrid" | "keywords";
  notice: string | null;
  /** `dense` is null on keywords only. */
  stages: { bm25: StageFigures; dense: StageFigures | null; hybrid: StageFigures; final: StageFigures };
}

type Outcome = { ndcg: number; top: number; ms: number };

const DEPTH = 10;
const PATH = "/corpus";
const DAY = "2000-01-01";
function ndcgOf(found: readonly string[], grades: Grades): number {
  const gain = (list: number[]): number =>
    list.slice(0, DEPTH).reduce((sum, grade, at) => sum + grade / Math.log2(at + 2), 0);
  return gain(found.map((id) => grades.get(id) ?? 0)) / gain([...grades.values()].sort((left, right) => right - left));
}

function figuresOf(outcomes: Outcome[]): StageFigures {
  const mean = (key: "ndcg" | "top"): number =>
    Number((outcomes.reduce((sum, outcome) => sum + outcome[key], 0) / outcomes.length).toFixed(4));
  const times = outcomes.map(({ ms }) => ms).sort((left, right) => left - right);
  return {
    ndcg10: mean("ndcg"),
    top1: mean("top"),
    p95Ms: Number(times[Math.ceil(times.length * 0.95) - 1]?.toFixed(1)),
  };
}

/** The corpus becomes one undated document, with each passage a whole chunk under its title. */
async function load(
  { store, encoders }: SearchParts,
  corpus: BeirRow[],
  edition: string,
  { onProgress }: EvaluationOptions,
): Promise<MemoryCatalog> {
  const model = encoders.embedder?.id ?? null;
  if ((await store.count(edition, model)) !== corpus.length) {
    const chunks = corpus.map(({ title, text }) => ({
      text,
      kind: "text" as const,
      headingPath: title ? [title] : [],
      locator: {},
    }));
    await writeEdition(store, encoders.embedder, { path: PATH, edition, basedOn: 0, title: "", chunks }, (done) =>
      onProgress?.({ stage: "indexing", done, total: corpus.length }),
    );
  }
  await store.sweep(PATH, 1, edition);
  const blob = { $blob: edition + edition, bytes: 0 };
  const dates = { issued: null, amended: null, effective: null, lastValidDay: null };
  const entry: CatalogEntry = {
    format: 1,
    path: PATH,
    version: edition,
    edition,
    original: blob,
    parsed: blob,
    parser: "beir",
    title: "",
    origin: { address: null, author: null, modified: null },
    validity: { ...dates, region: null, status: null, number: null, repeals: [], evidence: {}, conflicts: [] },
    corrections: {},
    trust: "internal",
    admitted: true,
    state: "active",
    stateReason: null,
    requiredRoles: [],
    chunks: corpus.length,
    model,
    indexedOn: DAY,
    history: [],
  };
  const catalog = new MemoryCatalog();
  await catalog.commit(entry, 0);
  return catalog;
}

/** Measures each stage of search on a BEIR-layout set, in the team's own store or else the embedded one. */
export async function evaluateWith(encoders: Encoders, options: EvaluationOptions): Promise<Evaluation> {
  const { dir, limit, queryPrefix, settings, runtime, onProgress } = options;
  const [corpus, judgements] = await Promise.all([rowsOf(dir, "corpus.jsonl"), judgementsOf(dir)]);
  const queries = (await rowsOf(dir, "queries.jsonl")).filter(({ _id }) => judgements.has(_id)).slice(0, limit);
  if (queries.length === 0) throw codedError("INVALID_INPUT", `No query in ${dir} has a relevant passage`);
  await encoders.load();
  const { embedder } = encoders;
  // The index stays in the cache, so a second run, or one that was interrupted, embeds nothing twice.
  const name = digest([embedder?.id, corpus]);
  const edition = digest([INDEX_FORMAT, name]);
  const store = await openStore(
    { ...settings, collection: `evaluation-${name}` },
    { ...runtime, dataDir: join(runtime.cacheDir, "evaluations", name) },
    options.ownStore ?? { definition: embeddedStore, secrets: {} },
  );
  try {
    const parts = { store, encoders, settings };
    const catalog = await load(parts, corpus, edition, options);
    const scope = { knowledge: { read: ["/"], write: [] }, data: { read: [], write: [] } };
    const ctx = { catalog, scope, today: DAY, signal: new AbortController().signal, noteChunksRead(): void {} };
    const common = { readable: ["/"], filter: {}, asOf: DAY };
    let notice: string | null = null;

    async function firstStageOf(query: string, by: "bm25" | "dense" | "hybrid"): Promise<number[]> {
      const terms = queryVector(by === "dense" ? "" : query);
      const dense =
        embedder && by !== "bm25" ? { model: embedder.id, vector: await embedder.embedQuery(query) } : undefined;
      const candidates = await firstStage(store, await viewOf(catalog), { ...common, terms, dense });
      return ranked(candidates, (hit) => hit[by] ?? 0).map(({ chunk }) => chunk.ordinal);
    }
    async function search(query: string): Promise<number[]> {
      const output = await new Search(parts, { query, limit: DEPTH, passages: false }, ctx).run();
      notice ??= output.notice;
      return output.results.flatMap(({ chunkId }) => parseChunkId(chunkId)?.ordinal ?? []);
    }
    await firstStageOf("预热 warm-up", "hybrid");
    const outcomes: Record<keyof Evaluation["stages"], Outcome[]> = { bm25: [], dense: [], hybrid: [], final: [] };
    for (const [done, { _id, text }] of queries.entries()) {
      onProgress?.({ stage: "searching", done, total: queries.length });
      const grades = judgements.get(_id) as Grades;
      const query = queryPrefix ? `${queryPrefix} ${text}` : text;
      for (const stage of ["bm25", "dense", "hybrid", "final"] as const) {
        const started = performance.now();
        const ordinals = await (stage === "final" ? search(query) : firstStageOf(query, stage));
        const ms = performance.now() - started;
        const found = ordinals.map((at) => corpus[at]?._id ?? "");
        outcomes[stage].push({ ms, ndcg: ndcgOf(found, grades), top: Number(grades.has(found[0] ?? "")) });
      }
    }
    const [bm25, hybrid, final] = [figuresOf(outcomes.bm25), figuresOf(outcomes.hybrid), figuresOf(outcomes.final)];
    const stages = { bm25, dense: embedder ? figuresOf(outcomes.dense) : null, hybrid, final };
    return { queries: queries.length, passages: corpus.length, mode: embedder ? "hybrid" : "keywords", notice, stages };
  } finally {
    await store.close();
  }
}
