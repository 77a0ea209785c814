import type { Repeal } from "../../contracts/knowledge/document.js";
import { DOCUMENT_CODE } from "../../contracts/knowledge/links.js";
import { simplified } from "../../language/script.js";
import { DOCUMENT_KIND, RULE_KIND } from "./clauses/chinese-clauses.js";
import { markDates } from "./clauses/dates.js";
import {
  CITED_TITLE,
  fold,
  isSupposed,
  quoteOf,
  type TextLine,
  withoutNumbering,
  withoutTitles,
} from "./clauses/text.js";
import { finding, REPORTED } from "./findings.js";
import { findNumbers, numberIn } from "./numbers.js";
import type { DayReader } from "./own-days.js";

const ENDED =
  "(?:废止|失效|作废|停止执行|停止施行|停止实施|停止适用|停止使用|终止执行|不再[执施]行|不再实施|撤销|不再适用(?!于)|不再使用|不再有效|废除|停用)";
const ENDS = `${ENDED}|取代|替代|代替|接替|(?<=执行[至到][^,]{4,14})止`;
const EDITION =
  "(?:(?:19|20)\\d\\d年?(?:修订)?|第[\\d一二三四五六七八九]|[Vv]?\\d{1,2}(?:\\.\\d{1,2})?|[A-Z])版本?|[Vv]\\d[\\d.]{0,5}";
const CITATION = new RegExp(
  `(${CITED_TITLE}|[“「][^“”「」,。]{2,40}(?:${DOCUMENT_KIND})[”」])(${EDITION})?((?:\\((?:[^()]|\\([^()]{1,12}\\)){1,120}\\)){0,2})`,
  "g",
);
const KIND = "办法|条例|规定|细则|规则|通知|政策|方案|制度|规范|规程|标准|守则|指[引南]|手册|须知|章程|价目表?";
const ISSUED = "(?:(?:印发|[发颁公]布|制定|[施执]行|实施)的)";
/** A name with no 《》 has a mark of being earlier, and is all that its side of the verb says: 原办法, 2024年版, 旧版员工手册. */
const DESCRIBED = new RegExp(
  `^(?:原有?|旧|此前|以前|之前|现行|上一|(?=(?:19|20)\\d\\d年|${EDITION}))(?:[\\d年月日]{5,11}起?)?${ISSUED}?的?(?:所有|各)?(?:${EDITION}|版本?)?` +
    `(?:(?:(?![的与和及中])[\\p{Script=Han}A-Za-z]){0,20}(?:${KIND})(?:\\([^()]{1,30}\\))?)?(?<=版本?|[\\d)]|${KIND})$`,
  "u",
);
/** Or it is plainly a rule's title. */
const PLAIN_TITLE = new RegExp(
  `^(?![本该此其]|上述|[相有]关)(?:(?![的中])\\p{Script=Han}){2,24}(?:${RULE_KIND})$`,
  "u",
);
const AROUND_NAME =
  /^(?:[^:]{1,6}:|[:|了]|即日起|同时|届时|[自从][^起]{2,14}起)+|(?:[自从于][^起]{2,14}起|已?于[\d年月日]{4,11}|即日起|同时|同步|一并|一律|全部|全文|整体|即行|自动|自行|予以|正式|随之|现?已经?|均|[由被]本.{1,6}|[。.|])+$/g;
/** A citation stands in the sentence as one private-use character, so that its words cannot be taken for the sentence's. */
const MARK = "[\\ue000-\\uefff]";
const FIRST_MARK = 0xe000;
const CITATIONS_MAX = 0xfff;
const PART = /^文?件?(?:中|的|里|内|所|第|附[件表录]|[有相]关|部分|涉及|关于|与|除|规定)/;
/** All that may follow the name of a whole. 《X》伙食补助标准 is one rule of X, and 《X》设立的小组 none. */
const AFTER_WHOLE =
  /^(?:$|\P{Script=Han}|[及和与等同自从于在予即已现由被将就也均随文]|以及|一[并律]|全[文部]|整体|正式|相应|宣[布告]|执行|到期|届时)/u;
const NAMES_PART = /第[^,、]{1,8}[条款项章]|部分(?:条款|内容|废止|失效)|条款|保留|继续有效|修改为|删[去除]/;
const CREDENTIAL = /(?:证|证书|证明|执照|卡|券|通知书|合同|表)$/;
const BASIS = /(?:根据|依据|按照|依照|参照|贯彻|落实|适用|执行|按|依|见|以|被|由|改用)$/;
const TITLE = new RegExp(`^[^。,;:]{2,100}(?:${DOCUMENT_KIND}|函)(?:\\((?:试行|暂行|修订)\\))?$`);

type Citation = { title: string | null; number: string | null; note: string; from?: string; isReport?: boolean };

function cite(text: string): { marked: string; citations: Citation[] } {
  const citations: Citation[] = [];
  const mark = (citation: Citation): string =>
    citations.length < CITATIONS_MAX ? String.fromCharCode(FIRST_MARK + citations.push(citation) - 1) : "";
  const titled = text
    .replace(new RegExp(MARK, "g"), "")
    .replace(CITATION, (_, title: string, edition: string | undefined, note: string) => {
      const given = edition ?? new RegExp(`^\\((${EDITION})[),]`).exec(note)?.[1];
      return mark({ title: title.slice(1, -1) + (given ? `(${given})` : ""), number: numberIn(note), note });
    });
  let marked = "";
  let from = 0;
  for (const { number, end } of findNumbers(titled)) {
    // In 国务院令第50号公布的《X》 the number belongs to the title that follows.
    const next = new RegExp(`^\\)?文?件?(?:[公发颁]布|印发)?的?(${MARK})`).exec(titled.slice(end, end + 8))?.[1];
    const owner = next && citations[next.charCodeAt(0) - FIRST_MARK];
    if (owner) owner.number ??= number;
    else if (number.includes("〔")) {
      marked += titled.slice(from, Math.max(from, end - number.length)) + mark({ title: null, number, note: "" });
      from = end;
    }
  }
  return { marked: marked + titled.slice(from), citations };
}

/** The documents that a stretch of marked text names as wholes. */
function wholes(scope: string, citations: Citation[]): Citation[] {
  return [...scope.matchAll(new RegExp(`${MARK}(?:(?:[、和及与,]|以及)?${MARK})*`, "g"))].flatMap((run) => {
    if (BASIS.test(scope.slice(Math.max(0, run.index - 4), run.index))) return [];
    const cited = (run[0].match(new RegExp(MARK, "g")) ?? []).flatMap(
      (mark) => citations[mark.charCodeAt(0) - FIRST_MARK] ?? [],
    );
    const after = scope.slice(run.index + run[0].length, run.index + run[0].length + 10);
    // Numbered articles belong to the last title. "The relevant provisions" may belong to them all.
    if (/^中?的?(?:第|附)/.test(after)) cited.pop();
    else if (PART.test(after) || !AFTER_WHOLE.test(after)) return [];
    return cited.filter(({ title, note }) => !NAMES_PART.test(note) && !CREDENTIAL.test(title ?? ""));
  });
}

/** A document that is named with no 《》, by a description or a code. */
function described(scope: string): Citation[] {
  const name = scope.slice(-80).replace(AROUND_NAME, "");
  if (DESCRIBED.test(name) || PLAIN_TITLE.test(name))
    return [
      {
        title: name.replace(
          /所有|各|[\d年月日]*起?(?:印发|[发颁公]布|制定|[施执]行|实施)的/g,
          (said) => /^\d+年/.exec(said)?.[0] ?? "",
        ),
        number: numberIn(name),
        note: "",
      },
    ];
  const code = new RegExp(`^原?(?:文件|${KIND})?(${DOCUMENT_CODE})号?(?:文件|${KIND})?$`).exec(name)?.[1];
  return code ? [{ title: null, number: code, note: "" }] : [];
}

function inSentence(text: string, daysIn: DayReader): Citation[] {
  const { marked, citations } = cite(
    text.replace(/“[^“”]{14,600}”/g, (quote) => (TITLE.test(quote.slice(1, -1)) ? quote : "")),
  );
  const dayIn = (words: string): string | undefined => daysIn(markDates(words)).from;
  return marked.split(/;(?=[^;]*?[^\ue000-\uefff;]{12})/).flatMap((part) => {
    const found: Citation[] = [];
    let pending = "";
    for (const clause of part.split(",")) {
      const verb = new RegExp(ENDS).exec(clause);
      const before = pending + clause.slice(0, verb?.index);
      const carriesOn = new RegExp(`${MARK}$`).test(clause) || (pending && /^[自从于].{2,24}起$/.test(clause));
      pending = !verb && carriesOn ? `${before},` : "";
      if (
        !verb ||
        /(?:[不未被如若]|不予|不能|不得|部分|是否|拟)$|除.*外|不一致|抵触|^(?:如果?|若)/.test(before.slice(-80))
      )
        continue;
      const after = clause.slice(verb.index + verb[0].length);
      if (/^(?:[前后的时]|之[前后日]|日期)/.test(after)) continue;
      const from = dayIn(before + after) ?? dayIn(part);
      const isReport = /已(?:经|于.{4,14}|[被由][^本]{1,12})?$/.test(before.slice(-20));
      const dated = (scope: string): Citation[] =>
        (new RegExp(MARK).test(scope) ? wholes(scope, citations) : described(scope)).map((each) => ({
          ...each,
          from,
          isReport,
        }));
      const isActive = /[代替]/.test(verb[0]) && !/[由被][^,]{1,12}$/.test(before);
      // 新卡取代旧版 is no document's doing.
      const isByDocument = new RegExp(`^$|本|${MARK}|^[并将]|起$|决定$|^现$|(?:全面|整体|完全)$|新版$`).test(
        before.slice(-40),
      );
      if (new RegExp(MARK).test(after) || (after.length > 2 && isByDocument)) found.push(...dated(after));
      else if (!isActive && !/^本.{1,6}[已被]|^本.{1,6}[自于].*被/.test(before)) found.push(...dated(before));
    }
    return found;
  });
}

const LIST_OPENS = new RegExp(
  `(?:下列|以下|如下)[^。]{0,40}${ENDED}|${ENDED}[^。,]{0,10}(?:下列|以下|如下)|${ENDED}(?:和宣布失效)?的[^。,]{0,30}(?:目录|清单|文件|规章|法规)(?:\\(.{1,10}\\))?:?$|决定(?:予以)?废止:$`,
);
const ANNEX_IS_LIST = new RegExp(`附件[^。]{0,30}${ENDED}|${ENDED}[^。]{0,40}附件`);
const LIST_CLOSES =
  /^附[件表]|(?:修改|修订|保留|继续有效|部分条款|部分废止)[^。]{0,30}(?:目录|清单|如下:?|文件|规章|法规|:)$|(?:下列|以下).{0,30}(?:修改|保留)/;

/** One entry of a list or table of repealed documents. Null when the line is no entry. */
function listEntry(text: string): Citation[] | null {
  const entry = withoutNumbering(text);
  const cells = entry.split("|").map((cell) => cell.trim());
  if (entry === text && cells.length === 1 && !entry.startsWith("《")) return null;
  const { marked, citations } = cite(entry);
  const bare = cells
    .map((cell) => cell.replace(/\((?!试行|暂行)[^()]{3,200}\)[;。]?$|[;。]$/, ""))
    .find((cell) => TITLE.test(cell));
  const isPartial = NAMES_PART.test(bare ? entry.replace(bare, "") : marked);
  if (isPartial || (!bare && /修改|施行|负责/.test(marked.replace(/\(.*\)/, "")))) return [];
  const number = cells.flatMap(findNumbers).at(-1)?.number ?? null;
  if (bare) return [{ title: bare, number, note: "" }];
  const titled = wholes(marked, citations).filter(({ title }) => title);
  return cells.length > 1 ? titled.slice(0, 1).map((each) => ({ ...each, number })) : titled;
}

export function chineseRepeals(lines: TextLine[], daysIn: DayReader): Repeal[] {
  const repeals: Repeal[] = [];
  const add = (cited: Citation[], raw: string, confidence: number): void => {
    for (const { title, number, from, isReport } of cited) {
      const { evidence } = finding(true, quoteOf(raw, "end"), isReport ? REPORTED : confidence);
      repeals.push({ title, number, ...(from && { from }), evidence });
    }
  };
  const mentionsEnd = new RegExp(ENDS);
  let linesToWait = 0;
  let annexRepeals = false;
  let listDay: string | undefined;
  for (const line of lines) {
    const plain = withoutTitles(line.text).slice(-200);
    const opensAnnex: boolean = annexRepeals && /^附件:?$/.test(plain);
    annexRepeals ||= ANNEX_IS_LIST.test(plain) && !/修改|保留|继续有效|条款/.test(plain);
    if (LIST_OPENS.test(plain) || ANNEX_IS_LIST.test(plain)) listDay = daysIn(plain).from ?? listDay;
    if (opensAnnex || (LIST_OPENS.test(plain) && !/部分废止|条款|\|/.test(plain))) linesToWait = 3;
    else if (LIST_CLOSES.test(plain) || /^第.{1,6}条/.test(line.text)) linesToWait = 0;
    else if (linesToWait > 0) {
      const entry = listEntry(fold(line.raw));
      add(
        (entry ?? []).map((each) => ({
          ...each,
          from: daysIn(plain.match(/[自于]\{.*起.*/)?.[0].replace(/.*(?:施行|实施|生效).*/, "") ?? "").from ?? listDay,
        })),
        line.raw,
        0.85,
      );
      // A line or two may come between entries, such as a note of when one was adopted.
      linesToWait = entry ? 2 : linesToWait - (line.text.startsWith("(") ? 0 : 1);
      if (entry) continue;
    }
    for (const { raw, text } of line.sentences)
      if (mentionsEnd.test(text) && !isSupposed(text))
        add(inSentence(withoutNumbering(fold(simplified(raw))), daysIn), raw, 0.95);
  }
  return repeals;
}
