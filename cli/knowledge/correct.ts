import { type Command, Option } from "commander";
import type { Contract } from "../../client/types.js";
import { codedError } from "../../contracts/errors/errors.js";
import { day, knowledgePath } from "../base/arguments.js";

type Update = Contract<never, "knowledge.update">;
type LinkInput = NonNullable<Update["input"]["links"]>[number];

export interface CorrectOptions {
  all?: boolean;
  issued?: string;
  amended?: string;
  effective?: string;
  lastValidDay?: string;
  region?: string[];
  setRegion?: string;
  title?: string;
  clause?: string;
  notice?: string;
  noticeClause?: string;
  link?: string;
  from?: string;
  reason?: string;
}

const AS_READ = /^as[-_]read$/i;

/** "none" is null, and "as-read" drops a correction. */
function correctedValue(text: string): string | null {
  return AS_READ.test(text) ? "as_read" : /^none$/i.test(text) ? null : text;
}

function correctedDay(text: string): string {
  return AS_READ.test(text) || correctedValue(text) === null ? text : day(text);
}

function linksOf({ clause, notice, noticeClause, link, from }: CorrectOptions): LinkInput[] | undefined {
  if (!(clause ?? notice ?? noticeClause ?? link ?? from)) return undefined;
  const action = (link ?? "amends").replace("-", "_") as LinkInput["action"];
  if (action === "wrong" && !notice) throw codedError("USAGE", "--link wrong needs --notice.");
  if (action !== "wrong" && action !== "as_read" && !(clause && notice && noticeClause))
    throw codedError("USAGE", "Give --clause, --notice and --notice-clause.");
  return [{ action, clause, notice, noticeClause, from }];
}

export function correctionOf(options: CorrectOptions): Partial<Update["input"]> {
  const { issued, amended, effective, lastValidDay, title, reason } = options;
  const days = Object.entries({ issued, amended, effective, lastValidDay }).flatMap(([field, text]) =>
    text ? [[field, correctedValue(text)]] : [],
  );
  const correction = {
    dates: days.length > 0 ? Object.fromEntries(days) : undefined,
    region: options.setRegion === undefined ? undefined : correctedValue(options.setRegion),
    title: title?.replace(AS_READ, "as_read"),
    links: linksOf(options),
  };
  if (Object.values(correction).some((value) => value !== undefined)) return { ...correction, reason };
  throw codedError("USAGE", "Give --issued, --amended, --effective, --last-valid-day, --region, --title or --notice.");
}

export function describeCorrected({ title, region, dates, links }: Update["output"]): string {
  return Object.entries({ title, region, ...dates, ...(links && { "corrected links": links }) })
    .map(([field, value]) => `${field} ${value ?? "-"}`)
    .join(", ");
}

export function withCorrections(command: Command): Command {
  for (const field of ["issued", "amended", "effective", "last-valid-day"])
    command.option(`--${field} <day>`, "a day, none or as-read", correctedDay);
  return command
    .option("--set-region <place>", "a name, a code, none or as-read. Without --all, --region says the same")
    .option("--title <text>", "a title, or as-read")
    .option("--clause <label>", 'the clause that is changed, such as 第五条 or "Section 3.2"')
    .option("--notice <path>", "the document that changes it", knowledgePath)
    .option("--notice-clause <label>", "the clause of the notice that makes the change")
    .addOption(
      new Option("--link <action>", "what the notice does (default: amends)").choices([
        "amends",
        "replaces",
        "repeals",
        "wrong",
        "as-read",
      ]),
    )
    .option("--from <day>", "the change's first day (default: the notice's)", day)
    .option("--reason <text>", "why")
    .hook("preAction", () => {
      const { all, region, setRegion } = command.opts<CorrectOptions>();
      // With --all it is a filter.
      if (region && !all && !setRegion)
        command.setOptionValue("setRegion", region.join(", ")).setOptionValue("region", undefined);
      correctionOf(command.opts());
    });
}
