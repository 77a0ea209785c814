// Pins every question of a model-labelled set at once, and counts the rewordings and near misses that get its answer.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { parse } from "yaml";
import { packed, unpacked } from "../dist/contracts/knowledge/embed-skill.js";
import { KnowledgeSettings } from "../dist/contracts/knowledge/settings.js";
import { defaultCacheDir } from "../dist/knowledge/encoders/cache-dir.js";
import { openEncoders } from "../dist/knowledge/encoders/open.js";
import { clusterQuestions, meaningOf, profileOf } from "../dist/knowledge/health/clusters.js";
import { LEXICON } from "../dist/knowledge/pinned/answers.js";
import { PinnedMatcher } from "../dist/knowledge/pinned/matcher.js";
import { synonymsOf } from "../dist/knowledge/terms/synonyms.js";

// `--groups` measures the grouping of unanswered questions instead.
const flag = { type: "boolean" };
const { values: options } = parseArgs({ options: { keywords: flag, misses: flag, groups: flag } });
const TODAY = "2026-06-01";

function setOf(name) {
  return parse(readFileSync(new URL(`pinned-answers/${name}.yaml`, import.meta.url), "utf8")).map((each) => ({
    ...each,
    entry: { path: "", pinnedAnswer: { questions: [each.question], confirmedOn: TODAY } },
  }));
}

const halfOf = (set, half) => set.filter((_, at) => at % 2 === half);
const sets = {
  questions: setOf("questions"),
  "one-word": setOf("one-word"),
  "as-typed, first half": halfOf(setOf("as-typed"), 0),
  "as-typed, second half": halfOf(setOf("as-typed"), 1),
  later: setOf("later"),
};

async function byMatching(set, models) {
  const matcher = new PinnedMatcher({ synonyms: synonymsOf(), asOf: TODAY, lexicon: LEXICON, models });
  return async (pinned, question) => (await matcher.matches(question, set)).includes(pinned);
}

/** All are unanswered at once, and the questions are commoner than their rewordings and near misses. */
async function byGrouping(set, models) {
  const texts = [set.map(({ question }) => question), set.map((each) => [each.rewordings, each.nearMisses])].flat(3);
  const members = [];
  for (const question of new Set(texts)) {
    const meaning = models && meaningOf(unpacked(packed(await models.embedder.embedQuery(question))));
    members.push({ question, profile: { ...profileOf(question, synonymsOf()), meaning } });
  }
  const groups = await clusterQuestions(members, "question");
  const groupOf = new Map(groups.flatMap((group) => group.members.map(({ question }) => [question, group])));
  return (pinned, question) => groupOf.get(pinned.question) === groupOf.get(question);
}

async function report(name, set, models) {
  const isJoined = await (options.groups ? byGrouping : byMatching)(set, models);
  const faults = { rewordings: [], nearMisses: [] };
  for (const pinned of set)
    for (const kind of Object.keys(faults))
      for (const question of pinned[kind])
        if ((await isJoined(pinned, question)) !== (kind === "rewordings"))
          faults[kind].push(`${pinned.question}  <-  ${question}`);
  const { rewordings, nearMisses } = faults;
  const total = (kind) => set.flatMap((pinned) => pinned[kind]).length;
  const joined = `${total("rewordings") - rewordings.length} of ${total("rewordings")} rewordings`;
  const outcome = options.groups ? "are in its group" : "get the answer";
  console.log(`${name}: ${joined} and ${nearMisses.length} of ${total("nearMisses")} near misses ${outcome}`);
  if (options.misses)
    console.log(
      [...rewordings.map((line) => `  missed ${line}`), ...nearMisses.map((line) => `  WRONG ${line}`)].join("\n"),
    );
}

const runtime = { cacheDir: defaultCacheDir(), hfEndpoint: process.env.HF_ENDPOINT, keywordsOnly: options.keywords };
const encoders = await openEncoders(KnowledgeSettings.parse({}), runtime, "search");
await encoders.load();
for (const [name, set] of Object.entries(sets)) {
  await report(`${name}, keywords`, set);
  if (encoders.embedder) await report(`${name}, models`, set, encoders);
}
await encoders.close();
