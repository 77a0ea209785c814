import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { KnowledgeSettings } from "../../contracts/knowledge/settings.js";
import { openEncoders } from "../../knowledge/encoders/open.js";
import { evaluateWith } from "../../knowledge/evaluation/evaluate.js";
import { scratchFolder } from "./office.js";
import { startModelEndpoint } from "./servers.js";

async function evaluateRetrieval(options) {
  const encoders = await openEncoders(options.settings, options.runtime, "search");
  return evaluateWith(encoders, options).finally(() => encoders.close());
}

const jsonl = (texts) =>
  Object.entries(texts)
    .map(([_id, text]) => `${JSON.stringify({ _id, text })}\r\n`)
    .join("");

const SET = {
  "corpus.jsonl": `\uFEFF${jsonl({ all: "refund period", gold: "[GOLD] the official refund period for members", car: "parking" })}`,
  "queries.jsonl": jsonl({ unjudged: "leave", first: "refund period", second: "parking" }),
  "qrels.tsv": "query-id\tcorpus-id\tscore\r\nfirst\tgold\t1\r\nsecond\tcar\t1\r\n",
};
const SECOND_PLACE = 0.6309;

async function optionsFor(files = SET, settings = undefined) {
  const dir = await scratchFolder();
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) await writeFile(join(dir, name), text);
  const runtime = { cacheDir: dir, dataDir: dir, keywordsOnly: !settings };
  return { dir, runtime, settings: KnowledgeSettings.parse(settings ?? {}) };
}

test("each stage is scored on the judged queries, and a second run embeds no passage", async () => {
  const endpoint = await startModelEndpoint();
  const options = await optionsFor(SET, endpoint.settings());
  const firstStage = { ndcg10: expect.closeTo((SECOND_PLACE + 1) / 2, 3), top1: 0.5 };
  expect(await evaluateRetrieval(options)).toMatchObject({
    queries: 2,
    passages: 3,
    stages: { bm25: firstStage, dense: firstStage, hybrid: firstStage, final: { ndcg10: 1, top1: 1 } },
  });
  endpoint.requests.length = 0;
  await evaluateRetrieval(options);
  expect(endpoint.requests.flatMap(({ input = [] }) => input).join()).not.toContain("members");
});

test("it measures what a query prefix gains", async () => {
  const options = { ...(await optionsFor()), limit: 1 };
  expect((await evaluateRetrieval(options)).stages).toMatchObject({ dense: null, final: { ndcg10: SECOND_PLACE } });
  expect((await evaluateRetrieval({ ...options, queryPrefix: "[GOLD]" })).stages.final.ndcg10).toBe(1);
});

test("a broken set is refused by file and line", async () => {
  const { "qrels.tsv": _, ...unjudged } = SET;
  await expect(evaluateRetrieval(await optionsFor(unjudged))).rejects.toThrow(/has no qrels.tsv/);
  const broken = { ...SET, "queries.jsonl": `${SET["queries.jsonl"]}{oops` };
  await expect(evaluateRetrieval(await optionsFor(broken))).rejects.toThrow("Line 4 of queries.jsonl is not JSON");
});
