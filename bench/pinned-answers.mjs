// Pins every question of a model-labelled set at once, and counts the rewordings and near misses that get its answer.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { parse } from "yaml";
import { KnowledgeSettings } from "../dist/contracts/knowledge/settings.js";
import { defaultCacheDir } from "../dist/knowledge/encoders/cache-dir.js";
import { openEncoders } from "../dist/knowledge/encoders/open.js";
import { LEXICON } from "../dist/knowledge/pinned/answers.js";
import { PinnedMatcher } from "../dist/knowledge/pinned/matcher.js";
import { synonymsOf } from "../dist/knowledge/terms/synonyms.js";

// `--fit` leaves the held-out half unseen.
const flag = { type: "boolean" };
const { values: options } = parseArgs({ options: { keywords: flag, fit: flag, misses: flag } });
const TODAY = "2026-06-01";

const [first, typed] = ["questions", "as-typed"].map((name) =>
  parse(readFileSync(new URL(`pinned-answers/${name}.yaml`, import.meta.url), "utf8")).map((each) => ({
    ...each,
    entry: { path: "", pinnedAnswer: { questions: [each.question], confirmedOn: TODAY } },
  })),
);
const [fitted, heldOut] = [0, 1].map((half) => typed.filter((_, at) => at % 2 === half));

async function report(name, set, models) {
  const matcher = new PinnedMatcher({ synonyms: synonymsOf(), asOf: TODAY, lexicon: LEXICON, ...models });
  const faults = { rewordings: [], nearMisses: [] };
  for (const pinned of set)
    for (const kind of Object.keys(faults))
      for (const question of pinned[kind]) {
        const isGiven = (await matcher.matches(question, set)).includes(pinned);
        if (isGiven !== (kind === "rewordings")) faults[kind].push(`${pinned.question}  <-  ${question}`);
      }
  const { rewordings, nearMisses } = faults;
  const total = (kind) => set.flatMap((pinned) => pinned[kind]).length;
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
const sets = { "questions.yaml": first, "as-typed.yaml, fitted": fitted, "as-typed.yaml, held out": heldOut };
for (const [name, set] of Object.entries(sets).slice(0, options.fit ? -1 : undefined)) {
  await report(`${name}, keywords`, set);
  if (encoders.embedder) await report(`${name}, models`, set, { embedder: encoders.embedder });
}
await encoders.close();
