// Asks sets of conversations of their documents, and judges each last reply. Fails without a model or a set's data.
import { parseArgs } from "node:util";
import { composeAnswer } from "../dist/knowledge/answer/compose.js";
import { select } from "../dist/knowledge/answer/select/select.js";
import { validateAnswer } from "../dist/knowledge/answer/validate.js";
import { bothModes, conversationsOf, openKnowledgeBase, setOf, sharesOf, verdictOn } from "./ask/sets.mjs";

const USAGE = `Usage: node bench/ask.mjs SHARED_FOLDER SET... [--keywords] [--threshold CHANCE] [--misses]
  [--right-least PERCENT] [--wrong-most PERCENT]
A set is a name in bench/ask/sets, or a folder like those.`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    keywords: { type: "boolean" },
    threshold: { type: "string" },
    misses: { type: "boolean" },
    "right-least": { type: "string", default: "0" },
    "wrong-most": { type: "string", default: "100" },
  },
});
const [shared, ...names] = positionals;
const [threshold, rightLeast, wrongMost] = [options.threshold, options["right-least"], options["wrong-most"]].map(
  (value) => value && Number(value),
);
if (names.length === 0 || [threshold, rightLeast, wrongMost].some(Number.isNaN)) {
  console.error(USAGE);
  process.exit(2);
}

async function answerTo(messages, base, encoders) {
  const search = await base.search(encoders, messages);
  if (search.degraded && !options.keywords) throw new Error(search.notice);
  const choices = search.parts.map((part) => select(part, threshold));
  const answer = composeAnswer(messages.at(-1), search, choices);
  const [error] = validateAnswer(answer, await base.read(answer.citations.map(({ chunkId }) => chunkId)));
  if (!error) return answer;
  console.error(`The validator refused the answer to ${messages.at(-1)}: ${error.message}`);
  process.exitCode = 1;
  return { ...answer, citations: [] };
}

const { encoders, keywords } = await bothModes();
const outcomes = [];
try {
  for (const set of names.map((name) => setOf(name, shared))) {
    const base = await openKnowledgeBase(set, encoders);
    for (const conversation of await conversationsOf(set)) {
      const { kind, messages } = conversation;
      const started = performance.now();
      const answer = await answerTo(messages, base, options.keywords ? keywords : encoders);
      const verdict = verdictOn(answer, conversation);
      outcomes.push({ set: set.name, kind, verdict, ms: performance.now() - started });
      if (options.misses && verdict !== "right")
        console.error(`${verdict}: ${messages.join(" > ")}\n${answer.answer}\n`);
    }
    await base.close();
  }
} finally {
  await encoders.close();
}

function rowOf(some) {
  const times = some.map(({ ms }) => ms).sort((left, right) => left - right);
  return { ...sharesOf(some.map(({ verdict }) => verdict)), "median ms": Math.round(times[times.length >> 1]) };
}

function rowsBy(field) {
  const groups = [...new Set(outcomes.map((outcome) => outcome[field]))];
  return Object.fromEntries(groups.map((group) => [group, rowOf(outcomes.filter((each) => each[field] === group))]));
}

const all = rowOf(outcomes);
console.table(rowsBy("kind"));
console.table({ ...rowsBy("set"), all });
if (all.right < rightLeast || all.wrong > wrongMost) {
  console.error(`Below the floor: at least ${rightLeast}% must be right, and at most ${wrongMost}% wrong.`);
  process.exitCode = 1;
}
