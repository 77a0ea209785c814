// Tells a place from a word that is spelt like one, by what stands around it.
import { isChinese } from "../script.js";
import type { NameSpan } from "./scan.js";

const REACH = 24;

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})\\b`;
const SMALL_WORD = anyOf(`a an and are as at be but by can do does for from get gets has have how i if in instead is it
  last next now of on only or please since than that the then this to today too versus vs was we were what when which
  while will with you`);
const WORKPLACE = anyOf(`offices? branch(?:es)? employees? staff teams? workers? residents? citizens? customers? entity
  subsidiary based market sites? plant polic(?:y|ies) laws? rules? holidays? tax(?:es)? trips? travel hotels? visas?
  payroll per maternity paternity parental annual sick leave shipping subsid(?:y|ies) government province city district`);
const OF_LANGUAGE =
  anyOf(`versions? languages? translations? translators? speakers? speaking texts? characters? names? words?
  editions? subtitles? lessons? class(?:es)? courses? keyboards? interface ui support cop(?:y|ies) manuals? input fonts?`);
const THING = anyOf(`roads? streets? university airlines? airways express times standard plates? cups? dish(?:es)? tea
  teacups? vases? cabinets? dolls? sets? sandwich(?:es)? dinners? breasts? burgers? meat fries toast press pigs? sprouts?
  shepherds? measles nuts? hats? envelopes? folders? food cuisine restaurants? medicine blinds?`);

/** A street, a bank, a dish or a people is only named after a place. */
const NAMED_AFTER = new RegExp(
  `^(?:[东西南北中]?路(?![桥网灯])|大学(?!生)|(?:人民|工商|建设|农业)?银行(?!业)|时间|族|语|话(?!费)|烤鸭| (?:${THING}|(?:new year|time)\\b(?! off)))`,
  "i",
);
const NAMED_WITH = /\b(?:bone|fine|roast|roasted|smoked|cold|bank of|mrs?\.?|ms\.?|dr\.?) $/i;
const ENDS_PHRASE = new RegExp(`^(?:\\s*(?:$|[^\\p{L}\\s'’-]|\\p{Script=Han})| ${SMALL_WORD})`, "iu");
const BEFORE_WORKPLACE = new RegExp(`^(?:['’]s)?[ -]${WORKPLACE}`, "i");
const BEFORE_LANGUAGE = new RegExp(`^[ -]${OF_LANGUAGE}`, "i");
const LEADS_TO_PLACE =
  /\b(?:in|across|within|outside|visit(?:ing)?|(?:what|how) about|(?:trips?|travel\w*|fl(?:y|ying|ights?)|mov\w+|ship\w*|relocat\w+|go(?:ing)?) to|state of) $/i;

const CHINESE_LEAD = /(?:[在去到赴驻往]|^那么?)$/;
const CHINESE_WORKPLACE =
  /^(?:地区|区域|一带|各[省地市]|分公司|分部|办公室|办事处|门店|工厂|员工|出差|户籍|户口|社保|公积金|呢|\d{4})/;
/** What a place follows when it is the first in its phrase. */
const OPENER =
  /(?:^|[^\p{Script=Han}]|[年度在于那发共]|对比|比较|请?问下?|知道|了解下?|[一看]下|查询?|梳理|分析|总结|看看|介绍|目前|现在|当前)$/u;

function around(text: string, { start, end }: NameSpan): [before: string, written: string, after: string] {
  return [text.slice(Math.max(0, start - REACH), start), text.slice(start, end), text.slice(end, end + REACH)];
}

function isUnitedStates(before: string, written: string, after: string): boolean {
  if (written.includes(".") || /\b(?:the|our|(?<!(?:trust|believe|faith|interest) )in) $/i.test(before)) return true;
  if (written === "US") return !/\b(?:CONTACT|ABOUT|JOIN|CALL|EMAIL|FOLLOW|TELL|WITH|TO) $/.test(before);
  return BEFORE_WORKPLACE.test(after) && /(?:^|\b(?:for|do|does|are|can|about|and|or|vs) )$/i.test(before);
}

/** False for what is no place whatever else the text names. */
export function canBePlace(text: string, candidate: NameSpan): boolean {
  const [before, written, after] = around(text, candidate);
  if (NAMED_AFTER.test(after) || NAMED_WITH.test(before)) return false;
  // 会同县级政府 is no county, and 桥头镇 is not 桥头区.
  if (/县级$/.test(written + after.charAt(0)) || (candidate.kind === "minor" && /^(?:[镇乡村]|街道)/.test(after)))
    return false;
  // Part of an address, a file's name, a code or a currency.
  if (!isChinese(written) && (/(?:[\w][._]|[@_])$/.test(before) || /^(?:[@_$]|\.[a-z]{2,4}\b| dollars?\b)/.test(after)))
    return false;
  if (/^u\.?s$/i.test(written)) return isUnitedStates(before, written, after);
  if (candidate.kind !== "adjective") return true;
  return written !== "polish" && !ENDS_PHRASE.test(after) && !BEFORE_LANGUAGE.test(after);
}

/** Whether the words around a doubtful name show it to be a place. */
export function hasCue(text: string, candidate: NameSpan): boolean {
  const [before, written, after] = around(text, candidate);
  if (!/[\p{L}\d]/u.test(before + after)) return true;
  if (isChinese(written)) {
    if (CHINESE_WORKPLACE.test(after)) return true;
    if (CHINESE_LEAD.test(before)) return !/^(?:[后前时下中]|之|以[后前]|状态|了|过)/.test(after);
    return candidate.kind === "minor" && OPENER.test(before) && /^[的有]/.test(after);
  }
  if (BEFORE_WORKPLACE.test(after)) return !/^['’]s/.test(after) || written === "Turkey";
  return written === "Turkey" || (LEADS_TO_PLACE.test(before) && ENDS_PHRASE.test(after));
}

/** Whether a doubtful name stands where a place would, in a text that is known to name one. */
export function opensPhrase(text: string, candidate: NameSpan): boolean {
  const [before, written] = around(text, candidate);
  return isChinese(written) ? OPENER.test(before) : candidate.kind === "word" || /^\p{Lu}/u.test(written);
}
