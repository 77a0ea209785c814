import type { Command } from "commander";
import { codedError } from "../../contracts/errors/errors.js";
import type { Explanation, RankedRow, ScoredRow } from "../../contracts/knowledge/why.js";
import { day, examples, knowledgePath } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { factLines, table } from "../base/output.js";
import { reportRun } from "../runs/run-report.js";
import { describeAnswer } from "./ask.js";

interface Options {
  expect?: string[];
  earlier?: string[];
  asOf?: string;
  run?: string;
  language?: "en" | "zh";
}

const ROWS = 5;
const TEXT_LENGTH = 48;

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function cellsOf({ rank, isExpected, score, source, text }: RankedRow): unknown[] {
  const start = [...text].slice(0, TEXT_LENGTH).join("");
  return [`${rank}${isExpected ? " *" : ""}`, score, source, start === text ? text : `${start}…`];
}

function describeRanking(title: string, rows: RankedRow[]): string[] {
  const shown = rows.filter(({ rank, isExpected }) => rank <= ROWS || isExpected);
  return shown.length > 0 ? [`${title}\n${table(["#", "SCORE", "DOCUMENT", "TEXT"], shown.map(cellsOf))}`] : [];
}

function describeWeighed({ rank, weighed }: ScoredRow): string {
  const lines = weighed.map(({ effect, says }) => `  ${effect > 0 ? "+" : ""}${effect.toFixed(2)}  ${says}`);
  return [`What weighed most for ${rank}:`, ...lines].join("\n");
}

function describePart(part: Explanation["parts"][number]): string[] {
  const { question, shape, conditions, searches, reranked, threshold, scored } = part;
  const named = conditions.map(({ kind, written }) => `, ${kind} "${written}"`).join("");
  const rows = scored.map((row) => [...cellsOf(row), row.outcome]);
  return [
    `== ${question} (${shape}${named})`,
    ...searches.flatMap(({ text, keywords, meaning, fused }) => [
      ...describeRanking(`By keywords: ${text}`, keywords),
      ...describeRanking(`By meaning: ${text}`, meaning),
      ...describeRanking(`Fused: ${text}`, fused),
    ]),
    ...describeRanking("Reranked", reranked),
    `Scored, against ${threshold}\n${table(["#", "CHANCE", "DOCUMENT", "TEXT", "OUTCOME"], rows, "Nothing was found.")}`,
    ...scored.filter(({ rank, isExpected }) => rank === 1 || isExpected).map(describeWeighed),
  ];
}

function describeExplanation({ answer, mended, synonyms, parts, expected }: Explanation): string {
  const plan = factLines({
    Mended: mended.map(({ typed, meant }) => `${typed} → ${meant}`).join(", ") || undefined,
    Synonyms: synonyms.map(({ typed, searched }) => `${typed} → ${searched.join(" / ")}`).join(", ") || undefined,
  });
  const verdict = expected && `Expected (*): ${expected.says}\n${expected.advice}`;
  return [describeAnswer(answer), plan.join("\n"), ...parts.flatMap(describePart), verdict]
    .filter(Boolean)
    .join("\n\n");
}

async function why(words: string[], { run: runId, expect, ...options }: Options, command: Command): Promise<void> {
  if (words.length > 0 === Boolean(runId)) throw codedError("INVALID_INPUT", "Give either a question or --run.");
  const client = connect(command);
  const past = runId ? await client.call("answers.get", { runId }) : undefined;
  const question = past ? past.question : words.join(" ");
  if (question === null) throw codedError("INVALID_INPUT", `Run ${runId} has no question that you may see.`);
  const [path, ...others] = expect?.filter((each) => each.startsWith("/")) ?? [];
  if (others.length > 0) throw codedError("INVALID_INPUT", "Give --expect one path at most.");
  const text = expect?.filter((each) => each !== path).join(" ") || undefined;
  const { labels, ...asked } = past?.asked ?? {};
  const input = {
    ...asked,
    ...options,
    question,
    expect: expect && { path: path && knowledgePath(path), words: text },
  };
  await reportRun(command, client.run("why", input, { labels }), describeExplanation);
}

export function registerWhy(answers: Command): void {
  answers
    .command("why [question...]")
    .description("Show how a question is answered, and why the passage that you expected lost")
    .option("--expect <path-or-words>", "the document's path, or words of the passage; repeat it to give both", collect)
    .option("--earlier <message>", "an earlier message of the conversation; repeat it, oldest first", collect)
    .option("--as-of <day>", "the day on which documents must be in force (default: today)", day)
    .option("--run <id>", "take the question from a past run, within what both its asker and you may read")
    .option("--language <en|zh>", "of the explanation (default: the question's)")
    .addHelpText(
      "after",
      examples('bureau answers why "Can I keep unused PTO?" --expect /hr/leave.md --expect "carried over"'),
    )
    .action(why);
}
