import { type DateClaim, onDate } from "./clauses/claim.js";
import { FULL_DATE } from "./clauses/dates.js";
import { quoteOf, type TextLine, withoutTitles } from "./clauses/text.js";
import type { FieldLabel } from "./labels.js";

const KINDS = [
  "promulgated",
  "signed",
  "dated",
  "adopted",
  "approved",
  "printed",
  "published",
  "posted",
  "amended",
] as const;
export type ActKind = (typeof KINDS)[number];

/** A dated event in the making of the document. `body` is the text that names who acted. */
export type Act = { kind: ActKind; date: string; quote: string; confidence: number; body: string; isLabel?: true };

const DATE = new RegExp(FULL_DATE);
const HISTORY_LINES = 40;
const EDGE_LINES = 4;
/** Under a title, after the document's number or version. */
const BESIDE_NUMBER = new RegExp(`^[^。,《]{1,40}[号版\\dA-Z][ |]*自?(${FULL_DATE})起?(?:施行|实施|执行|生效)$`);
const HISTORY_VERBS: Array<[RegExp, ActKind]> = [
  [/修正|修订|修改/, "amended"],
  [/公布|发布|颁布|[令告]第?.{1,6}号\)?$/, "promulgated"],
  [/通过/, "adopted"],
  [/批准/, "approved"],
  [/印发\)?$/, "printed"],
];

/** The dated lines under a law's title: adopted, promulgated, amended, in force. */
export function readHistory(lines: TextLine[]): { acts: Act[]; claims: DateClaim[] } {
  const acts: Act[] = [];
  const claims: DateClaim[] = [];
  for (const [index, line] of lines.slice(0, HISTORY_LINES).entries()) {
    if (/^第[一1]条/.test(line.text)) break;
    const quote = quoteOf(line.raw);
    const text = withoutTitles(line.text.slice(0, 3000));
    const beside = index < EDGE_LINES ? BESIDE_NUMBER.exec(text)?.[1] : undefined;
    if (beside) claims.push({ field: "effective", when: onDate(beside), source: "label", quote });
    const passed = new RegExp(`[已业]经?于?.{0,30}?(${FULL_DATE})([^,。]{0,60}通过),现予`).exec(text);
    if (passed) acts.push({ kind: "adopted", date: passed[1] ?? "", quote, confidence: 0.9, body: passed[2] ?? "" });
    if (!/^(?:《》)?[(【[]? ?(?:根据|依据)?\{/.test(text) || /。.|来源|浏览|同时(?:废止|失效)/.test(text)) continue;
    for (const [, date = "", body = ""] of text.matchAll(new RegExp(`(${FULL_DATE})([^{]*)`, "g"))) {
      const kind = HISTORY_VERBS.find(([verb]) => verb.test(body.trim()))?.[1];
      if (/^起?(?:施行|实施|生效)[)。]?$/.test(body.trim())) {
        claims.push({ field: "effective", when: onDate(date), source: "label", quote });
      } else if (kind && !/的《》.*废止/.test(body)) acts.push({ kind, date, quote, confidence: 0.95, body });
    }
  }
  return {
    acts: acts.map((act) => (adoptsAgain(act, acts) ? { ...act, kind: "amended", confidence: 0.75 } : act)),
    claims,
  };
}

/** Courts record a revision only as a later session that passed the text. */
function adoptsAgain(act: Act, acts: Act[]): boolean {
  const yearOf = ({ date }: Act): number => Number(date.slice(1, 5));
  const first = acts.find(({ kind }) => kind === "adopted");
  return act.kind === "adopted" && first !== undefined && yearOf(act) - yearOf(first) > 1;
}

const ISSUER =
  /(?:政府|[厅局部委院会室署行处办司厂校]|中心|集团|小组|[盖公印]章\)?|\(章\))$|^(?:总理|主席|[省市部局区县州署行]长|主任):?.{2,4}$|^the white house,?$/i;
const SIGNATURE = new RegExp(`^([^{。:|]{0,80}?) ?\\(?(${FULL_DATE})\\)?\\.?$`);
const PRINTING = new RegExp(`^([^{。]{0,50})(${FULL_DATE})[ |]{0,3}印发?(?:\\(.{1,12}\\))?$`);

/** The date under the issuer's name, and the 印发 line at the foot. */
function readSignatures(lines: TextLine[]): Act[] {
  return lines.flatMap((line, index): Act[] => {
    const quote = quoteOf(line.raw);
    const printing = PRINTING.exec(line.text);
    if (printing)
      return [{ kind: "printed", date: printing[2] ?? "", quote, confidence: 0.95, body: printing[1] ?? "" }];
    const [, before, date] = SIGNATURE.exec(line.text) ?? [];
    const posting = index < HISTORY_LINES && new RegExp(`^(${FULL_DATE})[ \\d:]{0,9}(?:信息)?来源`).exec(line.text);
    if (posting) return [{ kind: "posted", date: posting[1] ?? "", quote, confidence: 0.6, body: "" }];
    if (!date) return [];
    const body = before || (lines[index - 1]?.text ?? "");
    if (body.length <= 80 && ISSUER.test(body)) return [{ kind: "signed", date, quote, confidence: 0.95, body }];
    if (before || (index >= EDGE_LINES && index < lines.length - EDGE_LINES && !line.raw.includes("年"))) return [];
    if (/(?:日期|时间|期限|至|date|until):?$/i.test(body.slice(-10))) return [];
    return [{ kind: /\d-\d/.test(line.raw) ? "posted" : "dated", date, quote, confidence: 0.7, body: "" }];
  });
}

function labelledActs(labels: FieldLabel[]): Act[] {
  const isWebPage = labels.some(({ name }) => name === "site" || name === "source");
  return labels.flatMap(({ name, value, quote }) => {
    const date = DATE.exec(value)?.[0];
    const kind = KINDS.find((each) => each === name);
    if (!date || !kind) return [];
    // A portal's 发布日期 is the day the page went up, which can be years after the document.
    const isPosting = kind === "posted" || (kind === "published" && isWebPage);
    return [
      { kind: isPosting ? "posted" : kind, date, quote, confidence: isPosting ? 0.7 : 0.9, body: "", isLabel: true },
    ];
  });
}

const ENGLISH_ACT = new RegExp(
  `(?:^|[),|] )(issued|signed|dated|published|adopted|passed|approved)(?: by [^{.]{1,40})?(?: on)? (${FULL_DATE})(?: by [^{.]{1,40})?(?:[.,;]|$)`,
  "i",
);

/** "Issued 4 May 2026 by Group Safety", under the title. */
function readHeadActs(lines: TextLine[]): Act[] {
  return lines.slice(0, EDGE_LINES).flatMap(({ sentences }) =>
    sentences.flatMap(({ raw, text }): Act[] => {
      const [, verb = "", date] = ENGLISH_ACT.exec(text) ?? [];
      const kind = KINDS.find((each) => each === verb.toLowerCase()) ?? "signed";
      return date ? [{ kind, date, quote: quoteOf(raw), confidence: 0.9, body: "", isLabel: true }] : [];
    }),
  );
}

export function readActs(lines: TextLine[], labels: FieldLabel[]): Act[] {
  return [...readSignatures(lines), ...labelledActs(labels), ...readHeadActs(lines)];
}
