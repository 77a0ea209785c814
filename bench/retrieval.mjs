// Measures each stage of search on the four public sets, with one setting for all. Exits 1 if a target is missed.
// `--against` names another built checkout, which runs the first `--sample` queries too, for a ratio of CPU times.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { cpuMsOf } from "./speed/processes.mjs";

const USAGE = `Usage: node bench/retrieval.mjs DATA_FOLDER [--set NAME] [--limit N] [--floor NDCG] [--settings JSON]
  [--against CHECKOUT] [--sample N]`;
const TARGETS = { "stard-5k": 0.578, "xquad-zh-en": 0.942, "cmrc2018-dev": 0.982, scifact: 0.706 };

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    set: { type: "string", multiple: true, default: Object.keys(TARGETS) },
    limit: { type: "string", default: "300" },
    floor: { type: "string" },
    settings: { type: "string", default: "{}" },
    against: { type: "string" },
    sample: { type: "string", default: "40" },
  },
});
if (
  positionals.length !== 1 ||
  !options.set.every((name) => name in TARGETS) ||
  ![options.limit, options.sample, options.floor ?? 1].every((value) => Number(value) > 0)
) {
  console.error(USAGE);
  process.exit(2);
}

/** Of this process and its children, which run the models. Linux only. */
function cpuMs() {
  if (process.platform !== "linux") return Number.NaN;
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").match(/\d+/g) ?? [];
  return [process.pid, ...children].reduce((sum, pid) => sum + cpuMsOf(pid), 0);
}

/** An evaluation by one checkout's code, with the CPU time of each whole search. */
async function measure(checkout, dir, limit) {
  const load = (path) => import(pathToFileURL(resolve(checkout, "dist", path)));
  const { KnowledgeSettings } = await load("contracts/knowledge/settings.js");
  const { evaluateWith } = await load("knowledge/evaluation/evaluate.js");
  const { defaultCacheDir } = await load("knowledge/encoders/cache-dir.js");
  const { openEncoders, prepareEncoders } = await load("knowledge/encoders/open.js");
  const settings = KnowledgeSettings.parse(JSON.parse(options.settings));
  const cacheDir = process.env.BUREAU_CACHE_DIR ?? defaultCacheDir();
  const runtime = { cacheDir, hfEndpoint: process.env.HF_ENDPOINT, keywordsOnly: false };
  const readiness = await prepareEncoders(settings, runtime);
  if (!readiness.ready) throw new Error(readiness.reason);

  const encoders = await openEncoders(settings, runtime, "search");
  // The whole search is each query's last stage, and the only one that starts by asking for the models.
  const [starts, ends] = [[], []];
  const watched = { ...encoders, load: () => encoders.load().then(() => void starts.push(cpuMs())) };
  const onProgress = ({ stage }) => stage === "searching" && ends.push(cpuMs());
  try {
    const evaluation = await evaluateWith(watched, { dir, limit, settings, runtime, onProgress });
    ends.push(cpuMs());
    if (starts.length !== ends.length) throw new Error("A search must ask for the models once, or it cannot be timed");
    return { ...evaluation, cpu: ends.map((end, at) => end - starts[at]).slice(1) };
  } finally {
    await encoders.close();
  }
}

const meanOf = (values) => Math.round(values.reduce((sum, value) => sum + value, 0) / values.length);

for (const name of options.set) {
  const dir = join(positionals[0], "retrieval", name);
  const { queries, stages, notice, cpu } = await measure(join(import.meta.dirname, ".."), dir, Number(options.limit));
  // A slice is too noisy for the targets, so a floor takes their place.
  const target = Number(options.floor ?? TARGETS[name]);
  const betterHalf = options.floor ? 0 : Math.max(stages.bm25.ndcg10, stages.dense.ndcg10);
  const misses = [
    stages.final.ndcg10 < target && `final is below ${target}`,
    stages.hybrid.ndcg10 < betterHalf && "hybrid is below its better half",
    notice,
  ].filter(Boolean);
  console.log(`${name}, ${queries} queries, ${meanOf(cpu)} ms of CPU each: ${misses.join("; ") || "targets met"}`);
  console.table(stages);
  if (misses.length > 0) process.exitCode = 1;
  if (options.against) {
    const other = await measure(options.against, dir, Math.min(queries, Number(options.sample)));
    const [ours, theirs] = [meanOf(cpu.slice(0, other.queries)), meanOf(other.cpu)];
    console.log(`CPU on the first ${other.queries}: ${ours} ms against ${theirs} ms, or ${(ours / theirs).toFixed(2)}`);
  }
}
