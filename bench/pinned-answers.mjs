// Pins every question of a model-labelled set at once, and counts the rewordings and near misses that get its answer.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { parse } from "yaml";
import { KnowledgeSettings } from "../dist/contracts/knowledge/settings.js";
import { defaultCacheDir } from "../dist/knowledge/encoders/cache-dir.js";
import { openEncoders } from "../dist/knowledge/encoders/open.js";
import { LEXICON } from "../dist/knowledge/pinned/answers.js";
import { LIKENESS, PinnedMatcher } from "../dist/knowledge/pinned/matcher.js";
import { synonymsOf } from "../dist/knowledge/terms/synonyms.js";

const flag = { type: "boolean" };
const { values: options } = parseArgs({ options: { keywords: flag, fit: flag, misses: flag } });
const TODAY = "2026-06-01";

const set = parse(readFileSync(new URL("pinned-answers/questions.yaml", import.meta.url), "utf8")).map((each) => ({
  ...each,
  entry: { path: "", pinnedAnswer: { questions: [each.question], confirmedOn: TODAY } },
}));
const [fitted, heldOut] = [0, 1].map((half) => set.filter((_, at) => at % 2 === half));

async function measure(half, embedder, likeness = LIKENESS) {
  const matcher = new PinnedMatcher({ synonyms: synonymsOf(), asOf: TODAY, lexicon: LEXICON, embedder, likeness });
  const faults = { rewordings: [], nearMisses: [] };
  for (const pinned of half)
    for (const kind of Object.keys(faults))
      for (const question of pinned[kind]) {
        const isGiven = (await matcher.matches(question, set)).includes(pinned);
        if (isGiven !== (kind === "rewordings")) faults[kind].push(`${pinned.question}  <-  ${question}`);
      }
  return faults;
}

async function report(name, half, embedder) {
  const { rewordings, nearMisses } = await measure(half, embedder);
  const total = (kind) => half.flatMap((pinned) => pinned[kind]).length;
  const answered = `${total("rewordings") - rewordings.length} of ${total("rewordings")} rewordings`;
  console.log(`${name}: ${answered} and ${nearMisses.length} of ${total("nearMisses")} near misses get the answer`);
  if (options.misses)
    console.log(
      [...rewordings.map((line) => `  missed ${line}`), ...nearMisses.map((line) => `  WRONG ${line}`)].join("\n"),
    );
}

const runtime = { cacheDir: defaultCacheDir(), hfEndpoint: process.env.HF_ENDPOINT, keywordsOnly: options.keywords };
const encoders = await openEncoders(KnowledgeSettings.parse({}), runtime, "indexing");
await encoders.load();
const vectors = new Map();
const embedder = encoders.embedder && {
  embedQuery: (text) => vectors.get(text) ?? vectors.set(text, encoders.embedder.embedQuery(text)).get(text),
};
for (const [name, half] of Object.entries(options.fit ? { fitted } : { fitted, "held out": heldOut })) {
  await report(`${name}, keywords`, half);
  if (embedder) await report(`${name}, models`, half, embedder);
}
for (const words of options.fit && embedder ? [0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9] : [])
  for (const questions of [0.7, 0.8, 0.9]) {
    const { rewordings, nearMisses } = await measure(fitted, embedder, { words, questions });
    console.log(`words ${words}, questions ${questions}: ${rewordings.length} missed, ${nearMisses.length} wrong`);
  }
await encoders.close();
