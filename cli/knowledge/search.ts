import type { Command } from "commander";
import type { BureauClient } from "../../client/client.js";
import type { ChunkChange } from "../../contracts/knowledge/links.js";
import type { SearchOutput, SearchResult } from "../../contracts/knowledge/search.js";
import { day, examples, knowledgePath, wholeNumber } from "../base/arguments.js";
import { connect, outputOf } from "../base/connection.js";
import { print } from "../base/output.js";

const ACTIONS: Record<ChunkChange["action"], string> = {
  substitutes: "Amended",
  replaces: "Replaced",
  inserts: "Added to",
  repeals: "Repealed",
  unclear: "Perhaps amended",
};
const OPENING_LENGTH = 40;

/** A stored text is never rewritten, so what no longer holds is said under it. */
function describeChange({ action, from, words, spans, by }: ChunkChange, text: string): string {
  const old = [...(spans[0] ? text.slice(...spans[0]) : "")];
  const opening = old.slice(0, OPENING_LENGTH).join("") + (old.length > OPENING_LENGTH ? "…" : "");
  const what = words ? `${words.old} → ${words.new}` : opening;
  const notice = by?.source ?? "a document that cannot be shown to you";
  return `! ${ACTIONS[action]}${from ? ` from ${from}` : ""} by ${notice}${what && `: ${what}`}`;
}

export function describeResult(result: SearchResult, position: number): string {
  const { source, score, labels, headingPath, text, changes = [] } = result;
  const marks = labels.map((label) => ` [${label}]`).join("");
  return [
    `${position + 1}. ${source}${marks}  (${score.toFixed(2)})`,
    headingPath.join(" > "),
    text,
    ...changes.map((change) => describeChange(change, text)),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Search only labels an amended document. A client that may also read it is told which words changed. */
async function withChanges(client: BureauClient, found: SearchOutput): Promise<SearchOutput> {
  const chunkIds = found.results.filter(({ labels }) => labels.includes("amended")).map(({ chunkId }) => chunkId);
  if (chunkIds.length === 0) return found;
  const read = await client.run("knowledge.get@1", { chunkIds, asOf: found.asOf }).catch(() => undefined);
  const changes = new Map(read?.output?.chunks.map((chunk) => [chunk.chunkId, chunk.changes]));
  return { ...found, results: found.results.map((result) => ({ ...result, changes: changes.get(result.chunkId) })) };
}

async function search(words: string[], options: object, command: Command): Promise<void> {
  const client = connect(command);
  const input = { query: words.join(" "), ...options };
  const found = await withChanges(client, await outputOf(client, "knowledge.search@1", input));
  const results = found.results.map(describeResult).join("\n\n") || "Nothing was found.";
  print(command, found, () => (found.notice ? `${results}\n\n(${found.notice})` : results));
}

export function registerSearch(program: Command): void {
  program
    .command("search <query...>")
    .description("Find the passages that best answer a query")
    .option("--as-of <day>", "the day by which validity is judged (default: today)", day)
    .option("--limit <n>", "how many results (default: 5)", wholeNumber(1, 50))
    .option("--rerank <n>", "how many candidates to rerank", wholeNumber(0, 50))
    .option("--folder <path>", "only under this knowledge path", knowledgePath)
    .addHelpText("after", examples('bureau search "annual leave" --as-of 2025-01-01'))
    .action(search);
}
