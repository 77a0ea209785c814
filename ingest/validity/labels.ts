import { chineseEnd, chinesePeriod, chinesePoint } from "./clauses/chinese-time.js";
import { type Bounds, claimsOf, type DateClaim, onDate } from "./clauses/claim.js";
import { DATE } from "./clauses/dates.js";
import { englishEnd, englishPeriod, englishPoint } from "./clauses/english-time.js";
import { fold, normalise, quoteOf, type TextLine, withoutNumbering } from "./clauses/text.js";

/** Names are compared in lower case with no spaces or marks. No name for a file's modification time is here. */
const NAMES = {
  effective:
    "(?:生效|实施|施行|执行|启用|起始)(?:日期|时间|日)|生效|effective(?:date|from|on|asof)?|dateeffective|validfrom|commencement(?:date)?",
  lastValidDay:
    "(?:失效|废止|到期|终止|有效截止|有效期截止)(?:日期|时间|日)|有效期?[至到止]|expir(?:es|y|ation)(?:date|on|at)?|valid(?:until|through|thru|to|till)|effective(?:until|to|through)|lastvalidday|sunset(?:date)?|repealdate",
  period:
    "(?:文件|政策)?(?:有效|执行|实施|试行|适用)(?:期|期限|期间)|validity(?:period)?|valid|validfor|effectiveperiod",
  campaign: "(?:活动|补贴)(?:时间|期限|期间)|(?:promotion|offer|program(?:me)?)period",
  signed:
    "(?:成文|签发|签署|发文|落款)(?:日期|时间)|signed(?:on)?|datesigned|signingdate|issued(?:on|at|date)?|issuedate|dateofissue|dateissued|dctermsissued",
  dated: "日期|发送时间|dated?|sent|dcdate",
  promulgated: "(?:公布|颁布)(?:日期|时间)|promulgated",
  printed: "印发(?:日期|时间)",
  adopted: "通过日期|adopted(?:on)?",
  approved: "批准日期|approved(?:on)?|approvaldate|dateapproved",
  published: "发布(?:日期|时间)|发布于|published(?:on|at|date)?|publi(?:sh|cation)date|releasedate",
  posted:
    "(?:发表|公开|上网)(?:日期|时间)|时间|time|pubdate|posted(?:on)?|articlepublishedtime|datepublished|firstpublishedtime",
  amended: "(?:最[后近新])?(?:修订|修正)(?:日期|时间)|(?:last)?(?:revised|amended)(?:on)?|revisiondate",
  number: "文号|发文字号|发文号|文件编号|制度编号|文件号|(?:policy|document|doc)(?:number|no)|number",
  status: "(?:文件|效力|有效)?状态|有效性|时效性?|是否有效|status|draft",
  region: "(?:适用|所属)?(?:地区|区域)|省份|城市|region|jurisdiction|province|city",
  issuer: "(?:发文|发布|制定|颁布|印发)(?:机关|机构|单位|部门)|issuer|issuedby|agency",
  source: "(?:信息|文章)?来源|contentsource",
  site: "sitename|ogsitename",
};
export type LabelName = keyof typeof NAMES;
const PATTERNS = Object.entries(NAMES).map(
  ([name, words]) => [name as LabelName, new RegExp(`^(?:${words})$`)] as const,
);

/** A named value, from the file's metadata (`field`) or written in its text (`label`). */
export type FieldLabel = { name: LabelName; value: string; quote: string; source: "field" | "label" };

const NAME_LENGTH_MAX = 40;
const VALUE_LENGTH_MAX = 200;
/** Further in than this, a label is likelier to belong to a form or to one item than to the document. */
const HEAD_LINES = 40;
const FOOT_LINES = 15;

function nameOf(text: string): LabelName | undefined {
  if (text.length > NAME_LENGTH_MAX) return undefined;
  const key = withoutNumbering(fold(text))
    .toLowerCase()
    .replace(/[^\p{L}]/gu, "");
  const halves = /^(\p{Script=Han}+)([a-z]+)$/u.exec(key)?.slice(1) ?? [key];
  return PATTERNS.find(([, pattern]) => halves.some((half) => pattern.test(half)))?.[0];
}

function label(name: string, value: string, quote: string, source: FieldLabel["source"]): FieldLabel[] {
  const known = nameOf(name);
  if (!known || !value.trim()) return [];
  const text = value.slice(0, VALUE_LENGTH_MAX).trim();
  const isDate = !["number", "region", "issuer", "source", "site", "status"].includes(known);
  return [{ name: known, value: normalise(isDate ? spelledOut(text) : text), quote: quoteOf(quote), source }];
}

/** 20240301, and 45352 as a spreadsheet counts days once a cell has lost its format. */
function spelledOut(value: string): string {
  if (/^[45]\d{4}$/.test(value)) return new Date(Date.UTC(1899, 11, 30 + Number(value))).toISOString().slice(0, 10);
  return value.replace(/^((?:19|20)\d\d)(\d\d)(\d\d)$/, "$1-$2-$3");
}

function cellsOf(line: TextLine | undefined): string[] {
  const cells = line?.raw.split(/(?<!\S)\|(?!\S)/) ?? [];
  return cells.length > 1 ? cells.map((cell) => cell.trim()) : [];
}

function inlineLabels({ raw }: TextLine): FieldLabel[] {
  return raw
    .split(
      /\||(?<=\s)(?=\p{Script=Han}{2,6}[:：])|[;；,，](?=\s?[\p{L} ]{2,20}[:：])|(?<=\s\s)(?=[A-Z][\w ]{2,20}:)|(?<=[\dA-Z)] |: \w+ )(?=[A-Z][a-z]+(?: [A-Za-z]+\.?)?:)/u,
    )
    .flatMap((part) => {
      const [, name = "", value = ""] =
        /^([^:：]{1,40})[:：](.+)/.exec(part) ?? /^(\p{Script=Han}{2,6})\s(\d.+)/u.exec(part) ?? [];
      return label(name, value, part, "label");
    });
}

/** Rows of name and value pairs, and columns that hold one value throughout. */
function tableLabels(lines: TextLine[], index: number): FieldLabel[] {
  const cells = cellsOf(lines[index]);
  const quote = lines[index]?.raw ?? "";
  const isHeader = !cells.some((cell) => /\d|[年月]$/.test(cell)) && (cells.length > 2 || cells.every(nameOf));
  if (!isHeader) return cells.flatMap((cell, at) => (at % 2 ? [] : label(cell, cells[at + 1] ?? "", quote, "label")));
  if (cellsOf(lines[index - 1]).length === cells.length) return [];
  if (!cells.some((cell) => nameOf(cell.split(" / ").at(-1) ?? cell))) return [];
  const rows: string[][] = [];
  // A row is shorter than its header when its last cells are empty.
  for (let row = index + 1; cells.length && cellsOf(lines[row]).length; row++) rows.push(cellsOf(lines[row]));
  // A table of other documents or of certificates has dates of its own.
  if (cells.some((cell) => /文件名|标题|文号|证|卡|title|certificate|licen[cs]e|card/i.test(cell))) return [];
  return cells.flatMap((name, at) => {
    const [value, other] = new Set(rows.map((row) => row[at]).filter(Boolean));
    return value && !other
      ? label(name.split(" / ").at(-1) ?? name, value, lines[index + 1]?.raw ?? value, "field")
      : [];
  });
}

export function readLabels(
  fields: Array<{ name: string; value: string }>,
  lines: TextLine[],
  margins: TextLine[],
): FieldLabel[] {
  const written = lines.flatMap((line, index) => {
    if (index >= HEAD_LINES && index < lines.length - FOOT_LINES) return [];
    const below = line.raw.includes("|") ? "" : (lines[index + 1]?.raw ?? "");
    const valueBelow = below.length < 60 && /^\{|^自/.test(lines[index + 1]?.text ?? "");
    const stacked = valueBelow ? label(line.raw, below, `${line.raw} ${below}`, "label") : [];
    return [...inlineLabels(line), ...tableLabels(lines, index), ...stacked];
  });
  const running = margins
    .flatMap((line, index) => [...inlineLabels(line), ...tableLabels(margins, index)])
    .map((found): FieldLabel => ({ ...found, source: "field" }));
  return [
    ...written,
    ...running,
    ...fields.flatMap(({ name, value }) => label(name, value, `${name}: ${value}`, "field")),
  ];
}

function boundsOf({ name, value }: FieldLabel): Bounds | null {
  // A remark may follow the days, as in …至8月31日，期满后本通知失效.
  const text = value.replace(/[。.;]$|(?<=[}止])[,;。](?![^{]*\{).*/, "");
  const date = new RegExp(`^${DATE}`).exec(text)?.[0];
  if (name === "lastValidDay") {
    const lastValidDay = date ? onDate(date) : (chineseEnd(text) ?? englishEnd(text));
    return lastValidDay && { lastValidDay };
  }
  const period = chinesePeriod(text) ?? englishPeriod(text);
  if (name !== "effective") return period ?? (date && name === "period" ? { lastValidDay: onDate(date) } : null);
  const effective = chinesePoint(text) ?? englishPoint(text);
  return period?.effective ? period : effective && { effective };
}

export function labelClaims(labels: FieldLabel[]): DateClaim[] {
  return labels
    .filter(({ name }) => ["effective", "lastValidDay", "period", "campaign"].includes(name))
    .flatMap((each) => claimsOf(boundsOf(each) ?? {}, each.name === "campaign" ? "fallback" : each.source, each.quote));
}

/** What the readers of a document's number, region and status look at. */
export type LabelledText = { title: string; lines: TextLine[]; labels: FieldLabel[] };
