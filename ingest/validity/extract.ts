import type { Repeal, Validity, Warning } from "../../contracts/knowledge/document.js";
import { readActs, readHistory } from "./acts.js";
import { chineseRepeals } from "./chinese-repeals.js";
import { chineseClaims } from "./clauses/chinese-clauses.js";
import { dateOrder } from "./clauses/dates.js";
import { englishClaims } from "./clauses/english-clauses.js";
import { fold, readLines } from "./clauses/text.js";
import { englishRepeals } from "./english-repeals.js";
import { DateChecker } from "./findings.js";
import { labelClaims, readLabels } from "./labels.js";
import { readNumber } from "./numbers.js";
import { dayReader } from "./own-days.js";
import { isRepost, readRegion, regionWarnings } from "./region.js";
import { readStatus } from "./status.js";
import { buildTimeline } from "./timeline.js";

type ValidityInput = {
  title: string;
  /** The whole document in reading order: a paragraph or table row a line, cells joined by " | ". */
  text: string;
  /** The file's own labelled metadata, such as front matter, `<meta>` and a portal's table. */
  fields: Array<{ name: string; value: string }>;
  /** Running headers and footers, where controlled documents print their number and dates. */
  margins?: string[];
};

/** No document has this many dates of its own. Keeping to the first ones bounds the work of comparing them. */
const STATEMENTS_MAX = 200;

function distinct(all: Repeal[], ownNumber: string | null): Repeal[] {
  // A controlled document keeps its code from one edition to the next.
  const repeals = all.map((each) =>
    each.title && each.number === ownNumber && /^[A-Z]+[-/]/.test(ownNumber ?? "") ? { ...each, number: null } : each,
  );
  const numbered = new Set(repeals.filter(({ number }) => number).map(({ title }) => title));
  const days = new Map(repeals.flatMap(({ title, number, from }) => (title && from && !number ? [[title, from]] : [])));
  const kept = new Map<string | null, Repeal>();
  for (const repeal of repeals) {
    const key = repeal.number ? `${repeal.number} ${repeal.title}` : repeal.title;
    const isRedundant = repeal.number ? repeal.number === ownNumber : numbered.has(repeal.title);
    const from = repeal.from ?? days.get(repeal.title ?? "");
    // A heading may name the repeal, and a later sentence its day.
    if (!isRedundant && (!kept.has(key) || (repeal.from && !kept.get(key)?.from)))
      kept.set(key, { ...repeal, ...(from && { from }) });
  }
  return [...kept.values()];
}

/** Reads what a document says of its own life. It uses no clock and no file time, so the result never changes. */
export function extractValidity(input: ValidityInput): { validity: Validity; warnings: Warning[] } {
  const title = fold(input.title.slice(0, 500));
  const lines = readLines(input.text);
  const labels = readLabels(input.fields, lines, readLines((input.margins ?? []).join("\n")));
  const text = { title, lines, labels };
  const history = readHistory(lines);
  const acts = [...history.acts, ...readActs(lines, labels)].slice(0, STATEMENTS_MAX);
  const claims = [chineseClaims(lines, title), englishClaims(lines), history.claims, labelClaims(labels)].flatMap(
    (found) => found.slice(0, STATEMENTS_MAX),
  );

  const region = readRegion(text, acts);
  const reposted = isRepost(title, labels, region?.value);
  const order = dateOrder([input.text, ...input.fields.map(({ value }) => value)].join("\n"));
  const checker = new DateChecker(order);
  const timeline = buildTimeline(reposted ? acts.filter(({ kind }) => kind !== "posted") : acts, claims, checker);
  const status = readStatus(text, timeline);
  const daysIn = dayReader(new DateChecker(order), timeline.issued?.value ?? timeline.effective?.value ?? null);
  const number = readNumber(text, history.acts);

  const replaced = input.fields.filter(({ name }) => /^(?:supersedes|replaces|[代替取][代替](?:文件)?)$/i.test(name));
  const stated = [...lines, ...readLines(replaced.map(({ name, value }) => `${name}: ${value}`).join("\n"))];

  const evidence = Object.entries({ ...timeline, region, status }).flatMap(([field, found]) =>
    found ? [[field, found.evidence] as const] : [],
  );
  return {
    validity: {
      issued: timeline.issued?.value ?? null,
      amended: timeline.amended?.value ?? null,
      effective: timeline.effective?.value ?? null,
      lastValidDay: timeline.lastValidDay?.value ?? null,
      region: region?.value ?? null,
      status: status?.value ?? null,
      number,
      repeals: distinct([...chineseRepeals(stated, daysIn), ...englishRepeals(stated, title, daysIn)], number),
      evidence: Object.fromEntries(evidence),
      conflicts: checker.conflicts,
    },
    warnings: [...checker.warnings, ...(region ? [] : regionWarnings(labels))],
  };
}
