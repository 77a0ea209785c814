// Measures each stage of search on the four public sets, with one setting for all. Exits 1 if a target is missed.
// Usage: node bench/retrieval.mjs DATA_FOLDER [--set NAME] [--limit N] [--floor NDCG] [--settings JSON]
import { join } from "node:path";
import { parseArgs } from "node:util";
import { KnowledgeSettings } from "../dist/contracts/knowledge.js";
import { evaluateRetrieval } from "../dist/knowledge/evaluate.js";
import { defaultCacheDir, prepareModels } from "../dist/knowledge/models/index.js";

const TARGETS = { "stard-5k": 0.58, "xquad-zh-en": 0.93, "cmrc2018-dev": 0.97, scifact: 0.71 };

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    set: { type: "string", multiple: true, default: Object.keys(TARGETS) },
    limit: { type: "string", default: "300" },
    floor: { type: "string" },
    settings: { type: "string", default: "{}" },
  },
});
if (
  positionals.length !== 1 ||
  !options.set.every((name) => name in TARGETS) ||
  ![options.limit, options.floor ?? 1].every((value) => Number(value) > 0)
) {
  console.error(
    "Usage: node bench/retrieval.mjs DATA_FOLDER [--set NAME] [--limit N] [--floor NDCG] [--settings JSON]",
  );
  process.exit(2);
}

const settings = KnowledgeSettings.parse(JSON.parse(options.settings));
const runtime = { cacheDir: defaultCacheDir(), hfEndpoint: process.env.HF_ENDPOINT, keywordsOnly: false };
const readiness = await prepareModels(settings, runtime);
if (!readiness.ready) throw new Error(readiness.reason);

for (const name of options.set) {
  const dir = join(positionals[0], "retrieval", name);
  const { queries, stages, notice } = await evaluateRetrieval({ dir, limit: Number(options.limit), settings, runtime });
  // A slice is too noisy for the targets, so a floor takes their place.
  const target = Number(options.floor ?? TARGETS[name]);
  const betterHalf = options.floor ? 0 : Math.max(stages.bm25.ndcg10, stages.dense.ndcg10);
  const misses = [
    stages.final.ndcg10 < target && `final is below ${target}`,
    stages.hybrid.ndcg10 < betterHalf && "hybrid is below its better half",
    notice,
  ].filter(Boolean);
  console.log(`${name}, ${queries} queries: ${misses.join("; ") || "targets met"}`);
  console.table(stages);
  if (misses.length > 0) process.exitCode = 1;
}
