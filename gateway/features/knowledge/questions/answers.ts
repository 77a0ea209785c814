import pMap from "p-map";
import type { AnswerView } from "../../../../contracts/api/answers.js";
import { ignoreRefusal } from "../../../../contracts/errors/errors.js";
import { Earlier } from "../../../../contracts/knowledge/answer.js";
import type { SearchOutput } from "../../../../contracts/knowledge/search.js";
import type { RunView } from "../../../../contracts/runtime/views.js";
import { shared } from "../../../../contracts/skills/scope.js";
import { fieldsOf, isRecord } from "../../../../contracts/values/json.js";
import { isWithin } from "../../../../contracts/values/paths.js";
import type { Run } from "../../../../engine/run/run.js";
import { runView } from "../../../../engine/run/views.js";
import type { Caller } from "../../../operations/call.js";
import type { VisibleRuns } from "../../../operations/visible-runs.js";
import { isSearch } from "../../../projections/ratings.js";

const RUNS_AT_ONCE = 8;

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

export function askedIn(run: Run, { steps, labels }: RunView, caller: Caller): AnswerView["asked"] {
  const search = steps.find(isSearch);
  if (!search) return undefined;
  const read = run.steps.get(search.id)?.dispatch?.terms.scope.knowledge.read;
  return {
    earlier: Earlier.safeParse(fieldsOf(search.input).earlier).data,
    asOf: textIn(search.output, "asOf") ?? undefined,
    within: read && shared(read, caller.grants.knowledge.read, isWithin),
    labels,
  };
}

/** Leaves out a run that has been removed, or cannot be read, since it was listed. */
export async function answersOf(runs: VisibleRuns, caller: Caller, runIds: string[]): Promise<AnswerView[]> {
  const read = async (runId: string): Promise<AnswerView> => answerView(runView(await runs.get(caller, runId)));
  const answers = await pMap(runIds, (runId) => read(runId).catch(ignoreRefusal), { concurrency: RUNS_AT_ONCE });
  return answers.filter((answer) => answer !== undefined);
}
