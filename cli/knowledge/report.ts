import type { Command } from "commander";
import type { QualityFigures, QualityReport, QuestionCluster } from "../../contracts/api/answers.js";
import type { Input } from "../../contracts/api/operations.js";
import { day, examples, wholeNumber } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { print, table } from "../base/output.js";
import { describeDeclined, whenGrouped } from "./declined.js";

const CLUSTERS_SHOWN = 10;

function share(value: number | null, of: number): string | null {
  return value === null ? null : `${Math.round(value * 100)}% of ${of}`;
}

function row(label: string, figures: QualityFigures): unknown[] {
  return [
    label,
    share(figures.unratedShare, figures.answers),
    figures.meanRating?.toFixed(1),
    share(figures.relevance, figures.markedChunks),
    share(figures.top1Accuracy, figures.markedFirstHits),
    share(figures.agreement, figures.hybridSearches),
  ];
}

function describeCluster({ topic, size, meanRating, sources, examples: questions }: QuestionCluster): string {
  const found = sources.length > 0 ? `found ${sources.join(", ")}` : "found nothing";
  const lines = questions.map(({ runId, question }) => `  ${runId}  ${question.replace(/\s+/g, " ")}`);
  return [`${size} × ${topic.join(" ")} (rated ${meanRating}; ${found})`, ...lines].join("\n");
}

function describe(report: QualityReport): string {
  const { from, to, timeZone, days, advice, lowRated, clusters } = report;
  const period = from === to ? to : `${from} to ${to}`;
  const rows = [...days.map((each) => row(each.day, each)), ...(from === to ? [] : [row(period, report)])];
  return [
    table([`DAY (${timeZone})`, "UNRATED", "RATING", "RELEVANCE", "TOP-1", "BM25 = DENSE"], rows),
    ...advice,
    `Answers rated 1 or 2, ${period}: ${lowRated}`,
    ...clusters.slice(0, CLUSTERS_SHOWN).map(describeCluster),
    ...(clusters.length > CLUSTERS_SHOWN ? [`--json has all ${clusters.length} groups.`] : []),
    describeDeclined(report.declined, period),
  ].join("\n\n");
}

export function registerReport(program: Command): void {
  program
    .command("report")
    .description("Report on the quality of a day's answers, from people's ratings")
    .option("--day <day>", "in the team's time zone (default: today)", day)
    .option("--days <n>", "cover this many days, up to that one (default: 1)", wholeNumber(1, 366))
    .addHelpText("after", examples("bureau report", "bureau report --day 2025-06-30 --days 30"))
    .action(async (period: Input<"answers.report">, command: Command) => {
      const report = await whenGrouped(() => connect(command).call("answers.report", period));
      print(command, report, () => describe(report));
    });
}
