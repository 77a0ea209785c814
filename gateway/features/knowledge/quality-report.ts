import type { QualityReport, QuestionCluster } from "../../../contracts/api/answers.js";
import { addDays } from "../../../contracts/values/days.js";
import { dayIn, startOfDay } from "../../../engine/clock.js";
import { adviceOn, type Counts, figuresOf, STEADY, sumOf } from "../../../knowledge/health/quality.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Caller } from "../../operations/call.js";
import { type VisibleRuns, visibilityOf } from "../../operations/visible-runs.js";
import type { Period, Ratings } from "../../projections/ratings.js";
import { answersOf } from "./answers.js";

/** Each is read from its run, so only the newest are clustered. */
const CLUSTERED_MAX = 500;

export interface ReportParts {
  ratings: Ratings;
  visible: VisibleRuns;
  control: ControlLog;
}

function during(from: string, to: string, zone: string): Period {
  return [startOfDay(from, zone), startOfDay(addDays(to, 1), zone)];
}

async function clustersOf(parts: ReportParts, caller: Caller, period: Period): Promise<QuestionCluster[]> {
  const rows = parts.ratings.lowRated(visibilityOf(caller), period, CLUSTERED_MAX);
  if (rows.length === 0) return [];
  const ratings = new Map(rows.map(({ run, rating }) => [run, rating]));
  const questions = (await answersOf(parts.visible, caller, [...ratings.keys()])).flatMap(
    ({ runId, question, chunks }) =>
      question ? { runId, question, rating: ratings.get(runId) ?? 0, source: chunks[0]?.source } : [],
  );
  return (await import("../../../knowledge/health/clusters.js")).clusterQuestions(questions);
}

/** From the gateway's index, by the day on which each answer was given. Its cost grows with those days' answers alone. */
export async function qualityReport(
  parts: ReportParts,
  caller: Caller,
  asked: { day?: string; days: number },
): Promise<QualityReport> {
  const { ratings, control } = parts;
  const { timeZone } = control.team.manifest.settings;
  const to = asked.day ?? dayIn(Date.now(), timeZone);
  const from = addDays(to, 1 - asked.days);
  const daily: Array<Counts & { day: string }> = [];
  for (let back = Math.max(asked.days, STEADY.days) - 1; back >= 0; back--) {
    const day = addDays(to, -back);
    daily.push({ ...ratings.counts(visibilityOf(caller), during(day, day, timeZone)), day });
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
    clusters: await clustersOf(parts, caller, during(from, to, timeZone)),
  };
}
