// Fits the scorer, and writes its weights into the source. Build and run it again after that: the reranked stage
// reads what the stage before it ranks first. It prints how each set does under weights fitted on the others.
// Usage: node bench/ask/fit.mjs SHARED_FOLDER
import { writeFile } from "node:fs/promises";
import { composeAnswer } from "../../dist/knowledge/answer/compose.js";
import { chanceOf, STAGES } from "../../dist/knowledge/answer/match/scorer.js";
import { select } from "../../dist/knowledge/answer/select/select.js";
import { fitted } from "./regression.mjs";
import {
  bothModes,
  conversationsOf,
  examplesOf,
  FITTED_ON,
  openKnowledgeBase,
  setOf,
  sharesOf,
  verdictOn,
} from "./sets.mjs";

const RIDGE = 2;
/** Features overlap, and a free fit would count some of these against a passage, to make up for the others. */
const MORE_IS_BETTER =
  "bm25 cosine coverageLead covered coveredBelowTitle coveredInBody freshCovered headingAsked hybrid inRange lead logit share".split(
    " ",
  );
const THRESHOLDS = [0.4, 0.5, 0.6, 0.7, 0.8];
const CANDIDATES = 20;
/** One conversation in this many is also asked of its closest document alone, as a small library would answer it. */
const ALONE_EVERY = 4;

const [shared] = process.argv.slice(2);
if (!shared) {
  console.error("Usage: node bench/ask/fit.mjs SHARED_FOLDER");
  process.exit(2);
}

const { encoders, keywords } = await bothModes();
const ways = { keywords: [keywords], meaning: [encoders, 0], reranked: [encoders] };
const asked = [];
for (const set of FITTED_ON.map((name) => setOf(name, shared))) {
  const base = await openKnowledgeBase(set, encoders);
  for (const [at, conversation] of (await conversationsOf(set)).entries()) {
    for (const stage of STAGES) {
      const [used, rerank] = ways[stage];
      const searchIn = (folder) => base.search(used, conversation.messages, { kept: CANDIDATES, rerank, folder });
      const search = await searchIn(undefined);
      const closest = at % ALONE_EVERY === 0 && search.results[0];
      const searches = closest ? [search, await searchIn(closest.source)] : [search];
      const examples = searches.flatMap((each) => examplesOf(each, conversation));
      asked.push({ set: set.name, stage, conversation, search, examples });
    }
  }
  await base.close();
  console.error(`Asked ${set.name}`);
}
await encoders.close();

function weightsOf(stage, leftOut) {
  const rows = asked.filter((row) => row.stage === stage && row.set !== leftOut);
  return fitted(
    rows.flatMap(({ examples }) => examples),
    RIDGE,
    MORE_IS_BETTER,
  );
}

function verdictUnder(weights, threshold, { conversation, search }) {
  const choices = search.parts.map((part) => {
    const candidates = part.candidates.map((each) => ({ ...each, score: chanceOf(each.features, weights) }));
    return select({ ...part, candidates: candidates.sort((left, right) => right.score - left.score) }, threshold);
  });
  return verdictOn(composeAnswer(conversation.messages.at(-1), search, choices), conversation);
}

for (const stage of STAGES) {
  const without = new Map(FITTED_ON.map((set) => [set, weightsOf(stage, set)]));
  const rows = asked.filter((row) => row.stage === stage);
  const sharesAt = (threshold) => sharesOf(rows.map((row) => verdictUnder(without.get(row.set), threshold, row)));
  console.table(Object.fromEntries(THRESHOLDS.map((threshold) => [`${stage}, ${threshold}`, sharesAt(threshold)])));
}

const columns = STAGES.map((stage) => weightsOf(stage));
const names = [...new Set(columns.flatMap(Object.keys))].sort();
await writeFile(
  new URL("../../knowledge/answer/match/weights.ts", import.meta.url),
  `// Written by bench/ask/fit.mjs. Each feature has a weight for each stage: ${STAGES.join(", ")}.
export const WEIGHTS: Record<string, readonly number[]> = {
${names.map((name) => `  ${name}: [${columns.map((weights) => weights[name] ?? 0).join(", ")}],`).join("\n")}
};
`,
);
