import type { Command } from "commander";
import type { DeclinedReport } from "../../contracts/api/answers.js";
import { day, examples, wholeNumber } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { print } from "../base/output.js";
import { describeDeclined, whenGrouped } from "./declined.js";
import { registerPinnedAnswers } from "./pinned-answers.js";
import { registerWhy } from "./why.js";

function describe(report: DeclinedReport): string {
  const { from, to, timeZone, groups, groupCount } = report;
  const more =
    groupCount > groups.length ? `${groups.length} of ${groupCount} groups are shown. Use --limit or --offset.` : [];
  return [describeDeclined(report, `${from === to ? to : `${from} to ${to}`} (${timeZone})`), more].flat().join("\n\n");
}

export function registerAnswers(program: Command): void {
  const answers = program.command("answers").description("See how questions were answered, and improve the answers");
  answers
    .command("declined")
    .description("List the questions that got no answer, in groups, the commonest first")
    .option("--day <day>", 'one day in the team\'s time zone, or "yesterday"', (text) =>
      text === "yesterday" ? text : day(text),
    )
    .option("--days <n>", "this many days, up to that one or today (default: 7, or 1 with --day)", wholeNumber(1, 366))
    .option("--limit <n>", "how many groups to show (default: 50)", wholeNumber(1, 200))
    .option("--offset <n>", "how many groups to skip", wholeNumber(0))
    .addHelpText("after", examples("bureau answers declined", "bureau answers declined --day yesterday"))
    .action(async (options: { day?: string; days?: number; limit?: number; offset?: number }, command: Command) => {
      const input = { ...(options.day && { days: 1 }), ...options };
      const report = await whenGrouped(() => connect(command).call("answers.declined", input));
      print(command, report, () => describe(report));
    });
  registerPinnedAnswers(answers);
  registerWhy(answers);
}
