import type { DeclinedGroup, QualityReport } from "../../contracts/api/answers.js";
import { note } from "../base/output.js";

const WORDINGS_SHOWN = 5;
/** Each request gets further, unless new questions come faster or the gateways take turns. */
const STALLS_MAX = 5;

/** Asks again until the gateway has read and embedded every question. */
export async function whenGrouped<Report extends { pending: number }>(ask: () => Promise<Report>): Promise<Report> {
  let report = await ask();
  for (let stalls = 0; report.pending > 0 && stalls < STALLS_MAX; ) {
    note(`${report.pending} questions are not grouped yet.`);
    const before = report.pending;
    report = await ask();
    stalls = report.pending === before ? stalls + 1 : 0;
  }
  if (report.pending > 0) note(`The groups lack up to ${report.pending} questions. Ask again.`);
  return report;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

function describeGroup({ question, count, reasons, closest, wordings, pinnedAnswer }: DeclinedGroup): string {
  const why = Object.entries(reasons).map(([reason, times]) => (times === count ? reason : `${reason} ${times}`));
  const open = (wording: DeclinedGroup["wordings"][number]): string =>
    pinnedAnswer && !wording.pinnedAnswer ? " (still open)" : "";
  return [
    `${count} × ${oneLine(question)}`,
    ...wordings.slice(1, WORDINGS_SHOWN + 1).map((each) => `also: ${oneLine(each.question)}${open(each)}`),
    `why: ${why.join(", ")}`,
    ...(closest.length > 0 ? [`closest: ${closest.map(({ source }) => source).join(", ")}`] : []),
    ...(pinnedAnswer ? [`now answered by ${pinnedAnswer}`] : []),
  ].join("\n  ");
}

export function describeDeclined(
  { total, withheld, groups, groupedBy }: QualityReport["declined"],
  period: string,
): string {
  const hidden = withheld > 0 ? `. You may not see the words of ${withheld}` : "";
  const heading = `Unanswered questions, ${period}: ${total}${total > 0 ? `, grouped by ${groupedBy}` : ""}${hidden}`;
  return [heading, ...groups.map(describeGroup)].join("\n\n");
}
