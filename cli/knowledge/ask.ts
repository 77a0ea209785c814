import type { Command } from "commander";
import type { Answer, Citation } from "../../contracts/knowledge/answer.js";
import { day, examples } from "../base/arguments.js";
import { connect } from "../base/connection.js";
import { reportRun } from "../runs/run-report.js";

/** Said in the list of sources too, so that an old wording's document is not taken for the rule. */
const ROLES: Partial<Record<string, string>> = {
  amended: "since amended",
  repealed: "since repealed",
  coming: "coming change",
  reference: "referred to",
};

function describeSource({ source, address, title, role, headingPath, locator }: Citation, position: number): string {
  const headings = headingPath
    .filter((heading) => ![title, locator.sheet, locator.attachment].includes(heading))
    .join(" > ");
  const place = Object.entries(locator).map((pair) => pair.join(" "));
  const label = role ? ` [${ROLES[role] ?? role}]` : "";
  return `[${position + 1}] ${[source, headings, ...place].filter(Boolean).join(", ")}${label}${address ? `\n    ${address}` : ""}`;
}

export function describeAnswer({ answer, citations, notice, pinnedAnswers = [] }: Answer): string {
  const sources = [
    ...citations.map(describeSource),
    ...pinnedAnswers.map(({ author }) => `A pinned answer, by ${author}.`),
  ];
  return [answer, sources.join("\n"), notice && `(${notice})`].filter(Boolean).join("\n\n");
}

export function registerAsk(program: Command): void {
  program
    .command("ask <question...>")
    .description("Answer a question with quotations from the documents in force")
    .option("--as-of <day>", "the day on which they must be in force (default: today)", day)
    .addHelpText("after", examples('bureau ask "网购商品几天内可以无理由退货？"'))
    .action((words: string[], { asOf }: { asOf?: string }, command: Command) =>
      reportRun(command, connect(command).run("ask", { question: words.join(" "), asOf }), describeAnswer),
    );
}
