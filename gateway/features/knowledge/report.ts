import type { QualityReport, QuestionCluster } from "../../../contracts/api/answers.js";
import { addDays } from "../../../contracts/values/days.js";
import { dayIn, startOfDay } from "../../../engine/clock.js";
import { adviceOn, type Counts, figuresOf, NO_COUNTS, STEADY, sumOf } from "../../../knowledge/health/quality.js";
import type { Call } from "../../operations/call.js";
import type { Write } from "../../projections/run-list.js";
import { answersOf, retrievalsWhere } from "./answers.js";

const LOW_RATING = 2;
/** Each is read from its run, so only the newest are clustered. */
const CLUSTERED_MAX = 500;

/** A mark counts only for a chunk that the run found. */
const MARKS = "FROM json_each(marks) AS mark WHERE mark.key IN (SELECT value FROM json_each(chunks))";
const FIRST_MARK = "(SELECT value FROM json_each(marks) WHERE key = json_extract(chunks, '$[0]'))";

const SUMS: Record<keyof Counts, string> = {
  // A bare search is no answer that waits for a rating, but it counts once it has one.
  answers: "is_answer OR marks IS NOT NULL",
  unrated: "is_answer AND marks IS NULL",
  ratings: "rating IS NOT NULL",
  ratingSum: "rating",
  lowRated: `rating <= ${LOW_RATING}`,
  marked: `(SELECT count(*) ${MARKS})`,
  relevant: `(SELECT sum(mark.value) ${MARKS})`,
  firstMarked: `${FIRST_MARK} IS NOT NULL`,
  firstRelevant: FIRST_MARK,
  compared: "compared",
  agreed: "agreed",
};
const COLUMNS = Object.entries(SUMS).map(([name, term]) => `total(${term}) AS ${name}`);

function during(from: string, to: string, zone: string): Write {
  return ["at >= ? AND at < ?", [startOfDay(from, zone), startOfDay(addDays(to, 1), zone)]];
}

async function clustersOf(call: Call, period: Write): Promise<QuestionCluster[]> {
  const [from, values] = retrievalsWhere(call, period, [SUMS.lowRated, []]);
  const sql = `SELECT run, rating ${from} ORDER BY at DESC LIMIT ${CLUSTERED_MAX}`;
  const rows = call.services.index.select<{ run: string; rating: number }>(sql, values);
  if (rows.length === 0) return [];
  const ratings = new Map(rows.map(({ run, rating }) => [run, rating]));
  const questions = (await answersOf(call, [...ratings.keys()])).flatMap(({ runId, question, chunks }) =>
    question ? { runId, question, rating: ratings.get(runId) ?? 0, source: chunks[0]?.source } : [],
  );
  return (await import("../../../knowledge/health/clusters.js")).clusterQuestions(questions);
}

/** From the gateway's index, by the day on which each answer was given. Its cost grows with those days' answers alone. */
export async function qualityReport(call: Call, asked: { day?: string; days: number }): Promise<QualityReport> {
  const { index, control } = call.services;
  const { timeZone } = control.team.manifest.settings;
  const to = asked.day ?? dayIn(Date.now(), timeZone);
  const from = addDays(to, 1 - asked.days);
  const daily: Array<Counts & { day: string }> = [];
  for (let back = Math.max(asked.days, STEADY.days) - 1; back >= 0; back--) {
    const day = addDays(to, -back);
    const [where, values] = retrievalsWhere(call, during(day, day, timeZone));
    daily.push({ ...NO_COUNTS, ...index.select<Counts>(`SELECT ${COLUMNS.join()} ${where}`, values)[0], day });
    // The query blocks, and other requests need their turn.
    await new Promise(setImmediate);
  }
  const total = sumOf(daily.slice(-asked.days));
  return {
    from,
    to,
    timeZone,
    ...figuresOf(total),
    days: daily.map((counts) => ({ day: counts.day, ...figuresOf(counts) })),
    advice: adviceOn(daily),
    lowRated: total.lowRated,
    clusters: await clustersOf(call, during(from, to, timeZone)),
  };
}
