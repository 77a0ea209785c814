import { correction, predicate } from "./chinese-predicates.js";
import { claimsOf, type DateClaim, type Source } from "./claim.js";
import { CITED_TITLE, quoteOf, type TextLine, type TextPassage, withoutNumbering } from "./text.js";

export const DOCUMENT_KIND =
  "办法|条例|规定|细则|规则|通知|通告|公告|意见|决定|决议|措施|政策|方案|制度|规范|规程|规章|标准|准则|守则|指引|指南|解释(?!权)|流程|预案|声明|公约|规约|承诺|说明|要求|批复|章程|手册|协议|合同|条款|计划|规划|纲要|须知|清单|目录|基准|文件|修正案|法典|法|令";
/** Those that mean a document even with no 《》, as 标准 and 要求 do not. */
export const RULE_KIND = "办法|条例|细则|规则|制度|规范|规程|守则|指[引南]|章程|手册|须知|政策|管理规定";
const SELF = `(?:本|此(?!前))次?(?:《[^《》]{1,40}》|(?:(?![的自从于市省区县条款项章第])\\p{Script=Han}){0,6}?(?:${DOCUMENT_KIND}|活动|文|表|版){1,2})|(?:上述|以上)(?:各项|优惠|补贴)?(?:政策|措施|规定|标准)`;
/** A heading may run into the clause, as in 施行日期:本通知自…… */
const RUN_IN_HEADING =
  "(?:[^:{}《》]{2,10}(?<!为):|\\([^()]{2,12}\\)|.{0,8}(?:附则|日期|时间|期限|解释|施行|生效|其他))?";
const SELF_AT_START = new RegExp(
  `^${RUN_IN_HEADING}(?:修[订改]后的)?(?:${SELF})(?:\\([^()]{1,20}\\))?(?:[及和与]其?附[件表])?`,
  "u",
);
const SELF_BY_NAME = /^本(\p{Script=Han}{2,30}?)(?=[自从于]|有效期)/u;
const TITLE_AT_START = new RegExp(`^(?:修[订改]后的|现将|现[公发]布|现印发)?(${CITED_TITLE})(?:\\([^()]{1,30}\\))?`);
const TOPIC_AT_START =
  /^([^《》{}]{0,20}?(?:政策|标准|补贴|活动|规定|办法|制度|方案|措施|价格))(?=[自从于将的]|实际|有效期|执行|实施)/;
/** After 本办法, these keep the document as the subject of the clauses that follow. */
const KEEPS_SUBJECT = /^(?:由|经|已|业经|自|从|于|为|共|适用|未尽|的?(?:最终)?解释|印发|予以|[发公]布|$)/;
/** Clauses that come between two statements on the document and leave it the subject. */
const ASIDE = /^(?:由|经|并|原定|有效期届?满)|(?:同时(?:废止|失效|停止执行)|(?:不一致|抵触)的|以本.{1,6}为准)$/;
const HANDS_OVER = /^(?:现予|现将|现印发|特此|请.{0,8}(?:遵照|贯彻)|予以[公发]布)/;
const REMARK = /^(?:备注|注意?(?=\d?:)|附注|(?:补充|特别)?说明|更正(?=:))\d?:?/;
const HAS_OWN_TERM = /《|证|卡|券|合同/;
const MAY_CLAIM = /施行|实施|执行|生效|试行|实行|启用|适用|有效|失效|到期|暂行|延长|止/;
const CLOSING_HEADING = /(?:附则|期限|有效期|时间|日期|施行|生效|实施|其他|事项|备注|说明):?$/;
const SHORT_DOCUMENT_LINES = 30;
const FOOT_LINES = 8;
const CLAUSE_LENGTH_MAX = 260;

/** How surely a clause speaks of the document itself. */
type Subject = Source | "other";

/** Who a clause speaks of, and the rest of it. With no subject of its own (null) it keeps the last one. */
function takeSubject(clause: string, title: string, hasOneTopic: boolean): [Subject | null, string] {
  const byName = SELF_BY_NAME.exec(clause);
  const self = byName?.[1] && title.endsWith(byName[1]) ? byName : SELF_AT_START.exec(clause);
  if (self) return ["clause", clause.slice(self[0].length)];
  const cited = TITLE_AT_START.exec(clause);
  if (cited?.[1]) {
    const isOwn = title.includes(cited[1].slice(1, -1)) && !/废止|修改|解读|贯彻|实施《|转发/.test(title);
    return [isOwn ? "clause" : "other", clause.slice(cited[0].length)];
  }
  const topic = TOPIC_AT_START.exec(clause)?.[1];
  if (!topic || /^[自从于]/.test(topic)) return [null, clause];
  const rest = clause.slice(topic.length);
  if (/^[原旧]|此前/.test(topic) || HAS_OWN_TERM.test(topic)) return ["other", rest];
  if (hasOneTopic && /^(?:该|补贴)?(?:政策|办法|规定|方案|措施)$/.test(topic)) return ["implied", rest];
  return [hasOneTopic || title.includes(topic) ? "fallback" : "other", rest];
}

function clausesOf(line: TextLine): TextPassage[] {
  return line.sentences.flatMap(({ raw, text }) =>
    withoutNumbering(text)
      // Quoted wording is another document's, as in 修改为:“本办法自……起施行”.
      .replace(/“[^“”]{14,600}”/g, "“”")
      .replace(/(?<=日期|时间|期限) ?\| ?(?=\{)/g, ":")
      .split(/[,;。|]/)
      .map((clause) => withoutNumbering(clause.trim().slice(0, CLAUSE_LENGTH_MAX)))
      .map((clause) => ({ raw, text: clause.replace(/^(?:附则:?|【.{2,6}】|\((?![^()]*\).))|\.$/g, "") }))
      .filter((clause) => /\D/.test(clause.text)),
  );
}

function lineClaims(line: TextLine, opening: Subject, title: string, isShort: boolean): DateClaim[] {
  const claims: DateClaim[] = [];
  const mayNameOther = HAS_OWN_TERM.test(line.text);
  let subject = opening;
  let inRemark = false;
  for (const { raw, text } of clausesOf(line)) {
    inRemark ||= REMARK.test(text);
    const clause = text.replace(REMARK, "");
    if (!clause) continue;
    const [named, rest] = takeSubject(clause, title, isShort || inRemark);
    const moved = correction(rest);
    const bounds = moved ?? predicate(rest) ?? predicate(rest.replace(/\)$/, ""));
    const corrects = moved !== null || /^的?实际/.test(rest);
    if (named) subject = named === "clause" && !bounds && !KEEPS_SUBJECT.test(rest) ? "other" : named;
    else if (HANDS_OVER.test(clause)) subject = "clause";
    else if (!bounds && !ASIDE.test(clause)) subject = "other";
    else if (subject === "other" && (inRemark || corrects) && !mayNameOther) subject = "implied";
    if (subject === "fallback" && inRemark) subject = "implied";
    if (!bounds || subject === "other") continue;
    claims.push(...claimsOf(bounds, corrects && subject !== "fallback" ? "correction" : subject, quoteOf(raw)));
  }
  return claims;
}

/** Dates that the text gives for the document itself, and not for a permit, a card or another document. */
export function chineseClaims(lines: TextLine[], title: string): DateClaim[] {
  const isShort = lines.length <= SHORT_DOCUMENT_LINES;
  return lines.flatMap((line, index) => {
    if (!MAY_CLAIM.test(line.text)) return [];
    const heading = lines[index - 1]?.text.slice(-8) ?? "";
    const standsAlone = isShort || index >= lines.length - FOOT_LINES || CLOSING_HEADING.test(heading);
    // A bare "name: date" is a label, which has less weight than a sentence.
    const isLabel = /^[^,。:|]{2,8}[:|]/.test(line.text) && !REMARK.test(line.text);
    const isImplied = standsAlone && !isLabel && !/[证卡券]书?.{0,4}$/.test(heading);
    return lineClaims(line, isImplied ? "implied" : "other", title, isShort);
  });
}
