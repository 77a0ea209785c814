import type { DocumentName, Numbering, Place } from "../../../contracts/knowledge/links.js";
import { chineseNumber } from "../../../language/numerals.js";
import { simplified } from "../../../language/script.js";
import { DOCUMENT_KIND, RULE_KIND } from "../../validity/clauses/chinese-clauses.js";
import { CITED_TITLE } from "../../validity/clauses/text.js";
import { findNumbers } from "../../validity/numbers.js";
import { DOC, LAST_ITEM, type Marks, type Named, PLACE, QUOTE, within } from "./marks.js";

const COUNT = "[\\d〇零一二两三四五六七八九十百千]{1,8}(?:\\.\\d{1,3}){0,3}";
const NUMBER = `\\(?${COUNT}\\)?`;
const UNITS: Record<string, Numbering["unit"]> = {
  ...{ 编: "part", 篇: "part", 部分: "part", 章: "chapter", 节: "section", 条: "article", 款: "paragraph" },
  ...{ 段: "paragraph", 自然段: "paragraph", 项: "item", 目: "item", 点: "item", 步: "step" },
};
const UNIT = `(?:${Object.keys(UNITS).join("|")})`;
const JOIN = "(?:[、和及与至到~-]|以及|或者?)";
const STEP =
  `第(${NUMBER}(?:${JOIN}第?${NUMBER}){0,30})(${UNIT})(?:之([一二三四五六七八九十]))?` +
  `|(附[件录表]|(?<![代发报列图量])表)(${COUNT}|[A-Z])(?![份式张个年般律致次])|(\\d{1,3}(?:\\.\\d{1,3}){1,3})(?:条款?|节)`;
const RELATIVE =
  "(?<![目提当之以此日年月事基成资样文根版])(前|上一?|下一|本|该)([两二三四]|各)?(条|款|项|章|节)(?![例件目约程假规]则?(?<!规)|规则)";
const PLACES = new RegExp(`(?:${RELATIVE}|${STEP})(?:(?:${JOIN}|中?的|中)?(?:${STEP}))*`, "g");
/** A number with no 条 is a clause's only where nothing else could stand. */
const BARE_NUMBER =
  /(?<=见|[按依]照?|不受|不适用|除)\d{1,2}(?:\.\d{1,2}){1,2}(?=[,;。)的外]|执行|办理|限制|$)|(?<![\d.])\d{1,2}(?:\.\d{1,2}){1,2}(?=另有|的?规定|所[列述])/g;
const CITATION = new RegExp(
  `(${CITED_TITLE}|〈[^〈〉]{2,100}〉)((?:\\((?:[^()]|\\([^()]{1,12}\\)){1,120}\\)){0,2})`,
  "g",
);
/** In Taiwan and Hong Kong, a title stands in 「」. */
const QUOTED_TITLE = new RegExp(`${QUOTE}(?=中?的?第|部分条|条文)|(?<=修[正订改])${QUOTE}`, "g");
const IS_TITLE = new RegExp(`^[^,。]{3,40}(?:${DOCUMENT_KIND}|要点)$`);
const BY_KIND = new RegExp(`(本|该|原|上述|前述)(?:实施|暂行|管理)?(?:${DOCUMENT_KIND})`, "g");
/** With no 《》, a title starts after the last of these. */
const BEFORE_TITLE =
  /^.*(?:[将把的和及与于]|[定视作]为|构成|确定|适用|符合|对(?!外)|在(?![职岗线])|[根依]据|[按依参遵对]照|按|(?<!意)见|违反|删[去除]|修[改订]|废止|取消|[取替]代|执行|落实|遵守|学习|调整|[日天]起|研究决定|了|我司|现行|原(?![材料油产始型创]))/;
const BARE_TITLE = new RegExp(`\\p{Script=Han}{1,40}(?:${DOCUMENT_KIND})(?=中?的?${PLACE}|作如下修[改订])`, "gu");
const LIKELY_TITLE = new RegExp(
  `\\p{Script=Han}{2,40}?(?:${RULE_KIND}|规定(?=[中作进]|部分|的?(?:修[改订]|补充|[通决][知定]))){1,2}(?!培训|考试|宣[贯讲])|\\p{Script=Han}{4,40}(?=${PLACE})(?<![中的里])|${QUOTE}(?=中?的?${PLACE})`,
  "gu",
);
const LIKELY_LENGTH_MIN = 4;
const NAMED_PART = new RegExp(`(${QUOTE}|【[^【】]{2,20}】)(?:一?[节章栏行]|部分|条款|小节|章节|所在行)`, "g");
const NEARBY = "(?:[上下前后]文|[上下前后]面|[上下]方|文末|文后)的?";
/** After 见, a heading's name needs no 一节. */
const SEEN_PART = new RegExp(
  `(?<=(?<![意常看遇可罕少预会])见|参阅|参照|请看|按照?(?=${QUOTE}(?:办理|执行|处理)))(?:(?:${NEARBY}|本(?:${DOCUMENT_KIND})的?)?(${QUOTE}|【[^【】]{2,20}】|[备附]注|\\p{Script=Han}{2,12}?(?=一节|部分|章节))(?:一节|部分|章节)?|${NEARBY}(\\p{Script=Han}{2,12})(?=[,;。)]|$))`,
  "gu",
);
/** How a notice counts its own items when it says from when they apply. */
const OWN_ITEM =
  /(前(?=[两二三四五六七八九\d][处项条])|第(?=.处)|最后)(.)[处项条](?=的?(?:修改|调整)?[自从于]?\d{1,4}[年月])/g;
const LAST_PART = /(?:最后一|最末一|末尾一|文末一)(部分|[节章条段])|(?<=[见在])(?:本文末尾|文末|文后)(?=[,;。)]|$)/g;

function numberOf(written: string): string {
  const bare = written.replace(/[()第]/g, "");
  return /^[\d.A-Z]+$/.test(bare) ? bare.toLowerCase() : String(chineseNumber(bare));
}

function relativeOf(text: string): Place["relative"] {
  const [, side, count, unit = ""] = new RegExp(`^${RELATIVE}`).exec(text) ?? [];
  if (!side) return undefined;
  const to = side === "本" || side === "该" ? "own" : side === "下一" ? "next" : "previous";
  return { to, unit: UNITS[unit], ...(count && { count: count === "各" ? 99 : chineseNumber(count) }) };
}

function placesOf(text: string): Place[] {
  const relative = relativeOf(text);
  const places: Place[] = relative ? [{ clause: [], relative }] : [];
  for (const match of text.matchAll(new RegExp(`(${JOIN})?(?:${STEP})`, "g"))) {
    const [, opening, list, word = "", extra, annex, annexNumber, dotted] = match;
    const unit = annex ? (annex === "表" ? "table" : "annex") : (UNITS[word] ?? "article");
    const pieces = [opening, ...(list ?? annexNumber ?? dotted ?? "").split(new RegExp(`(${JOIN})`))];
    for (let at = 0; at < pieces.length; at += 2) {
      const [join, last] = [pieces[at], places.at(-1)];
      const step = { unit, number: numberOf(pieces[at + 1] ?? "") + (extra ? `-${chineseNumber(extra)}` : "") };
      if (last && !join) last.clause.push(step);
      else if (last && /[至到~-]/.test(join ?? "")) last.through = step.number;
      else
        places.push({ clause: within(last?.clause ?? [], [step]), ...(last?.clause[0] && relative && { relative }) });
    }
  }
  return places;
}

function citedName(title: string, note: string): Named {
  const name: DocumentName = { title: title.slice(1, -1), number: findNumbers(note)[0]?.number ?? null };
  return new RegExp(`^(?:实施|暂行|管理)?(?:${DOCUMENT_KIND})$`).test(name.title ?? "") && !name.number ? "that" : name;
}

function markNumbers(text: string, marks: Marks): string {
  let [marked, from] = ["", 0];
  for (const { number: whole, end } of findNumbers(text)) {
    const number = whole.replace(/^.*(?:[将把对据照见]|删[去除]|修[改订])(?=.{2,}〔)/, "");
    if (!number.includes("〔")) continue;
    marked += text.slice(from, Math.max(from, end - number.length));
    marked += marks.mention({ document: { title: null, number }, places: [] });
    from = end + (/^文件?/.exec(text.slice(end, end + 2))?.[0].length ?? 0);
  }
  return marked + text.slice(from);
}

export function markChinese(text: string, marks: Marks): string {
  const document = (named: Named): string => marks.mention({ document: named, places: [] });
  const part = (name: string): string =>
    marks.mention({ places: [{ clause: [], name: marks.words(name).replace(/[【】]/g, "") }] });
  const bare = (words: string, lengthMin: number): string => {
    const before = BEFORE_TITLE.exec(words)?.[0] ?? "";
    const title = marks.words(words.slice(before.length));
    return title.length < lengthMin ? words : before + document({ title, number: null });
  };
  const titled = text
    .replace(QUOTED_TITLE, (quote) =>
      IS_TITLE.test(simplified(marks.words(quote))) ? `《${marks.words(quote)}》` : quote,
    )
    .replace(CITATION, (_, title: string, note: string) => document(citedName(title, note)));
  return markNumbers(titled, marks)
    .replace(BARE_NUMBER, "$&条")
    .replace(OWN_ITEM, (_, side: string, count = "") =>
      side === "前" ? `第1至${count}项` : `第${side === "第" ? count : LAST_ITEM}项`,
    )
    .replace(PLACES, (written) => marks.mention({ places: placesOf(written) }))
    .replace(LAST_PART, (whole, unit = "", at = 0, all = "") =>
      /[见阅照按本]|文[末后]|所[列述]|规定/.test(all.slice(Math.max(0, at - 6), at + whole.length + 3))
        ? marks.mention({ places: [{ clause: [], relative: { to: "last", unit: UNITS[unit] } }] })
        : whole,
    )
    .replace(NAMED_PART, (_, name: string) => part(name))
    .replace(SEEN_PART, (_, name?: string, bare?: string) => part(name ?? bare ?? ""))
    .replace(new RegExp(`(${PLACE})\\([^()月]{1,20}\\)`, "g"), "$1")
    .replace(BY_KIND, (whole, which: string, at: number, all: string) => {
      if (which === "本") return document("own");
      // 上述规定 is what stands above, and 原标准 is a figure.
      const isDocument = new RegExp(`^中?的?${PLACE}`).test(all.slice(at + whole.length, at + whole.length + 3));
      return isDocument || which === "该" ? document("that") : whole;
    })
    .replace(BARE_TITLE, (words) => (/(?:规定|要求|标准|条款)$/.test(words) ? words : bare(words, 2)))
    .replace(LIKELY_TITLE, (words) => (marks.guessesNames ? bare(words, LIKELY_LENGTH_MIN) : words))
    .replace(new RegExp(`(${DOC})[中里]?的?(${PLACE})`, "g"), (_, named: string, places: string) =>
      marks.mention({ ...marks.of(named), places: marks.of(places).places }),
    );
}
