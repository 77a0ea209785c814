import pMap from "p-map";
import type { AnswerView } from "../../../contracts/api/answers.js";
import { isBureauError } from "../../../contracts/errors/errors.js";
import type { SearchOutput } from "../../../contracts/knowledge/search.js";
import type { RunView } from "../../../contracts/runtime/views.js";
import { isRecord } from "../../../contracts/values/json.js";
import { runView } from "../../../engine/run/views.js";
import type { Call } from "../../operations/call.js";
import { visibilityOf, visibleRun } from "../../operations/visible-runs.js";
import { isSearch } from "../../projections/ratings.js";
import { joined, visibleTo, type Write } from "../../projections/run-list.js";

const RUNS_AT_ONCE = 8;

/** The FROM and WHERE of a query about the retrievals that a caller may see, with their ratings. */
export function retrievalsWhere({ caller }: Pick<Call, "caller">, ...conditions: Write[]): Write {
  const [where, values] = joined([...conditions, ...visibleTo(visibilityOf(caller))], "AND");
  const from = "retrievals CROSS JOIN runs ON runs.id = retrievals.run LEFT JOIN ratings USING (run)";
  return [`FROM ${from} WHERE ${where}`, values];
}

function textIn(value: unknown, field: string): string | null {
  const text = isRecord(value) ? value[field] : undefined;
  return typeof text === "string" ? text : null;
}

export function answerView({ runId, workflow, client, startedAt, steps, output }: RunView): AnswerView {
  const searches = steps.filter(isSearch);
  const citations = isRecord(output) && Array.isArray(output.citations) ? output.citations : [];
  const cited = new Set(citations.map((citation) => textIn(citation, "chunkId")));
  const results = searches.flatMap((step) => (step.output as Partial<SearchOutput> | undefined)?.results ?? []);
  const chunks = results
    .filter(({ chunkId }, at) => results.findIndex((other) => other.chunkId === chunkId) === at)
    .map(({ chunkId, source, text, score }) => ({ chunkId, source, text, score, isCited: cited.has(chunkId) }));
  const question = textIn(searches[0]?.input, "query");
  return { runId, workflow, client, startedAt, question, answer: textIn(output, "answer"), chunks };
}

/** Leaves out a run that has been removed, or cannot be read, since it was listed. */
export async function answersOf(call: Call, runIds: string[]): Promise<AnswerView[]> {
  const read = async (runId: string): Promise<AnswerView[]> => {
    try {
      return [answerView(runView(await visibleRun(call, runId)))];
    } catch (error) {
      if (isBureauError(error) && !error.retryable) return [];
      throw error;
    }
  };
  return (await pMap(runIds, read, { concurrency: RUNS_AT_ONCE })).flat();
}

/** Newest first. `next` continues the list. */
export async function unratedAnswers(
  call: Call,
  { before = Number.MAX_SAFE_INTEGER, limit }: { before?: number; limit: number },
): Promise<{ answers: AnswerView[]; next?: number }> {
  const [from, values] = retrievalsWhere(call, ["is_answer AND marks IS NULL AND place < ?", [before]]);
  const rows = call.services.index.select<{ run: string; place: number }>(
    `SELECT run, place ${from} ORDER BY place DESC LIMIT ?`,
    [...values, limit + 1],
  );
  const runIds = rows.slice(0, limit).map(({ run }) => run);
  return { answers: await answersOf(call, runIds), next: rows.length > limit ? rows[limit - 1]?.place : undefined };
}
