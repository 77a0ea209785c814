import type { DocumentName } from "../../../contracts/knowledge/links.js";
import { DOCUMENT_KIND } from "../../validity/clauses/chinese-clauses.js";
import { DATE } from "../../validity/clauses/dates.js";
import { markChinese } from "./chinese-mentions.js";
import { type AmendingInstruction, type Edit, type Grammar, pattern } from "./grammar.js";
import { DOC, type Marks, PLACE, QUOTE } from "./marks.js";

const NAMED = `(?:${DOC}|${PLACE})`;
const QUOTES = `${QUOTE}(?:[、和及与]?${QUOTE})*`;
const ADVERB = "均|都|分别|统一|一律|相应|同时|一并|现|予以|即行|合并";
const ALSO = `(?:${ADVERB}){0,3}`;
const BECOMES = "(?:修改|修订|修正|调整|变更|更正|更改|更新|替?换|改)[为成]";
const MOVES =
  "(?:调整|提高|提升|上调|上浮|调高|调增|增加|降低|下调|调低|调减|减少|缩短|缩减|延长|放宽|提前|推迟|变更|修改|更正|改|[增降减升涨调])[为至到]";
const DELETES =
  "删去|删除|删掉|废止|废除|撤销|取消|停止执行|停止适用|不再执行|暂不执行|暂停执行|暂停实施|暂停适用|暂时停止(?:实施|适用|执行)";
const ENDS = `${DELETES}|失效|作废|停止施行|停止实施|不再适用(?!于)|不再保留`;
const ADDS = "(?:增加|新增|增设|增补|补入|补充|插入|加入|添加|加上(?!第|[\\ue800-\\uebff](?!:)))";
const AMENDS = "(?:修改|修订|修正|调整|补充|变更|更正)";

const UNDONE = pattern`(?:不得|不予|不再|[不未]作|可以?|拟|建议|是否|如需|申请|有权|已经?|曾|擅自|需要)(?:对.{1,20})?(?:${AMENDS}|${MOVES}|${DELETES}|${ADDS})|^(?:如果?|若|违反)|(?:拟|建议|提议)[将把对]`;
const SWAP = new RegExp(
  `(${QUOTES})[^\ue000-\ue3ff]{0,12}?${ALSO}(?:${BECOMES}|${MOVES}):?(${QUOTES}|[^。]{1,40})`,
  "g",
);
const BESIDE = new RegExp(`(${QUOTE})之?([前后])面?${ADDS}:?(${QUOTE})`, "g");
const STRIKE = new RegExp(
  `(?:删[去除掉])[^\ue000-\ue3ff]{0,30}(${QUOTES})|(${QUOTES})(?:的.{2,4}|字样)?${ALSO}删[去除掉]`,
  "g",
);
const FROM_TO = pattern`^(.*?)[由从](?:原来|原先|现行|目前|现在|原定|原)?的?(.{1,40}?)${ALSO}${MOVES}(.{1,60})`;
const RENUMBER = pattern`^(.*?)(?:改为|改作|作为|调整为|变更为|移至|顺延为)(${PLACE})(.*)`;
const REPLACE = pattern`^(.*?)${ALSO}(?:${BECOMES}|${AMENDS}如下|重新表述为)(:?)(.*)`;
const SUPERSEDE = pattern`(?:取代|替代|代替)(.*${PLACE}.*)|^(.*${PLACE}.*?)[由被以].{1,20}(?:取代|替代|代替)`;
const INSERT = pattern`^(.*?)(?:之?([前后])面?)?${ADDS}(?:[一二两三四五六七八九十\d]+个?[条款项章节句段行目]|(${PLACE})|(?:以下|如下|下列)?(?:内容|规定|条款)?(?=:|${QUOTE}))(.*)`;
const LEAD_IN = pattern`${NAMED}.{0,30}(?:作出?|进行|予以|做)了?(?:如下|以下|下列|部分|相应)?${AMENDS}|${NAMED}.{0,20}${AMENDS}(?:事项|内容)?(?:通知)?如下|${AMENDS}了?${NAMED}|[就对]${NAMED}(?:有关条款|部分条款)?(?:分别|作出?)?(?:决定|决议|明确)如下|${DOC}有.{1,5}(?:变[化动]|改动|[动改]了)`;
const OVERRIDES = pattern`${NAMED}.{0,20}(?:不一致|抵触|冲突|不符)|${DOC}.{0,4}其[他余].{0,8}(?:不变|继续|仍)`;
const PLAIN = pattern`^(?:[中的内里容]|规定|全部|全文|条文|整条|即日起|原|将|把|决定|${NAMED}|[、和及与]|[自从于][^起]{2,14}起|${ADVERB})*$`;

const FIGURE = /[\d一二两三四五六七八九十百千万半]/;

function subjectOf(text: string, marks: Marks): Pick<Edit, "subject"> {
  const subject = marks
    .words(text.replace(/[自从于][^,]{2,14}起/, ""))
    .replace(
      /^(?:现|决定|将|把|对|所?规定|[中的里内]|关于|有关)+|(?:有关|相关|规定|条款|内容|同时|予以|统一|一并|的){1,6}$/g,
      "",
    );
  return subject.length >= 2 ? { subject } : {};
}

function swaps(part: string, marks: Marks): Edit[] {
  const each = (quotes = ""): string[] =>
    (quotes.match(new RegExp(QUOTE, "g")) ?? [quotes]).map((one) => marks.words(one));
  const swap = (old: string, words: string): Edit => ({ action: "substitutes", old, new: words });
  return [
    ...[...part.matchAll(SWAP)].flatMap(([, olds, news]) =>
      each(olds).map((old, at) => swap(old, each(news)[at] ?? each(news)[0] ?? "")),
    ),
    ...[...part.matchAll(BESIDE)].map(([, anchor = "", side, added = ""]) =>
      swap(marks.words(anchor), marks.words(side === "后" ? anchor + added : added + anchor)),
    ),
    ...[...part.matchAll(STRIKE)].flatMap(([, after, before]) => each(after ?? before).map((old) => swap(old, ""))),
  ];
}

function wordingOf(rest: string, marks: Marks): Pick<Edit, "new" | "isQuoted" | "takesRest"> {
  const isQuoted = pattern`^[^:]{0,8}:?${QUOTE}`.test(rest);
  return isQuoted
    ? { new: marks.words((rest.match(new RegExp(QUOTE, "g")) ?? []).join("\n")), isQuoted }
    : { takesRest: rest.includes(":") };
}

function insertion(part: string, marks: Marks): AmendingInstruction | undefined {
  const [, about, side, numbered, rest = ""] = INSERT.exec(part) ?? [];
  if (about === undefined) return undefined;
  const [, place = numbered, wording = rest] =
    pattern`^,?(?:分别)?作?为(?:修[改订]后的?)?(${PLACE})(.*)`.exec(rest) ?? [];
  const position = side ? (side === "前" ? "before" : "after") : undefined;
  const as = place ? marks.of(place).places : [undefined];
  return { about, edits: as.map((each) => ({ action: "inserts", position, as: each, ...wordingOf(wording, marks) })) };
}

function replacement(part: string, marks: Marks): AmendingInstruction | undefined {
  const [, about, colon, rest = ""] = REPLACE.exec(part) ?? [];
  if (about === undefined) return undefined;
  const wording = wordingOf(colon + rest, marks);
  if (/(?:名称?|标题)$/.test(about)) return { about, edits: [{ action: "replaces", headingOnly: true, ...wording }] };
  if (/如下/.test(part) && !pattern`${PLACE}`.test(about)) return { about, edits: [{ action: "leads" }] };
  if (PLAIN.test(about.replace(/\([^()]*\)$/, "")) || pattern`${PLACE}(?:\([^()]*\))?$`.test(about))
    return { about, edits: [{ action: "replaces", ...wording }] };
  return colon ? { about, edits: [{ action: "unclear", ...subjectOf(about, marks), ...wording }] } : undefined;
}

function repeal(part: string, marks: Marks): AmendingInstruction | undefined {
  const about = (pattern`(?:${DELETES})了?(.*${NAMED}.*)`.exec(part) ??
    pattern`^(.*?)(?:${ENDS})[。.]?$`.exec(part))?.[1];
  if (/(?:下列|以下)[^。]{0,10}(?:条款|条文|规定|内容)/.test(part) && pattern`${ENDS}`.test(part))
    return { about: part, edits: [{ action: "repeals", isListed: true }] };
  if (about === undefined) return undefined;
  const suspends = /暂[停时不]/.test(part) || undefined;
  const subject = subjectOf(about, marks);
  const isWhole =
    PLAIN.test(
      about.replace(
        /[。.:]$|\([^()]*月[^()]*\)|(?<=[\ue800-\uebff])[\ue000-\ue3ff]|(?:关于|有关).{2,20}的(?:规定|条款)$/g,
        "",
      ),
    ) || !subject.subject;
  if (pattern`${PLACE}`.test(about))
    return { about, edits: [isWhole ? { action: "repeals", suspends } : { action: "unclear", ...subject }] };
  // The repeal of a whole document is part of its validity.
  const isPart = pattern`${DOC}(?:[中里内的所]|关于|有关|相关|部分|规定|附|其[余他]|.{0,8}(?:标准|补[助贴]|津贴))`.test(
    about,
  );
  return isPart ? { about, edits: [{ action: "repeals", suspends, ...subject }] } : undefined;
}

function figureChange(part: string, marks: Marks): AmendingInstruction | undefined {
  const [, about, old, words] = FROM_TO.exec(part) ?? pattern`^(.{2,}?)()${ALSO}${MOVES}(.{1,60})`.exec(part) ?? [];
  if (about === undefined || words === undefined || !(old || FIGURE.test(marks.words(words)))) return undefined;
  const change = { new: marks.words(words).replace(/\(.*|[。.]$/g, ""), ...subjectOf(about, marks) };
  return { about, edits: [{ action: "substitutes", ...change, ...(old && { old: marks.words(old) }) }] };
}

function instructionIn(part: string, marks: Marks): AmendingInstruction | undefined {
  if (UNDONE.test(part)) return undefined;
  const edits = swaps(part, marks);
  if (edits.length) return { about: part, edits };
  const inserted = insertion(part, marks);
  if (inserted) return inserted;
  const [, moved, place = "", rest = ""] = RENUMBER.exec(part) ?? [];
  if (moved !== undefined && PLAIN.test(moved)) {
    const then = rest.startsWith(":") ? `修改为${rest}` : rest.replace(/^并/, "");
    const renumbered: Edit = { action: "renumbers", as: marks.of(place).places[0] };
    return { about: moved, edits: [renumbered, ...(instructionIn(then, marks)?.edits ?? [])] };
  }
  const superseded = SUPERSEDE.exec(part)?.slice(1).find(Boolean);
  if (superseded) return { about: superseded, edits: [{ action: "replaces" }] };
  const read =
    (FROM_TO.test(part) ? undefined : replacement(part, marks)) ?? figureChange(part, marks) ?? repeal(part, marks);
  if (read) return read;
  if (OVERRIDES.test(part)) return { about: part, edits: [{ action: "overrides" }] };
  return LEAD_IN.test(part) && !/[修调].后的/.test(part) ? { about: part, edits: [{ action: "leads" }] } : undefined;
}

function amendedIn(title: string, marks: Marks): DocumentName[] {
  if (/^[(\d]|根据|解读|(?<!变更|调整)说明$|问答|征求|建议|请示|议案|报告$/.test(title)) return [];
  const cited = pattern`(?:${AMENDS})((?:${DOC}[、和及与]?)+)|(${DOC}).{0,8}(?:${AMENDS}|修正案)(?![后版稿本])`.exec(
    title,
  );
  const named = marks
    .mentionsIn(cited?.[0] ?? "")
    .flatMap(({ document }) => (typeof document === "object" ? document : []));
  const bare =
    pattern`^关于修[改订]([^等]{2,40}?(?:${DOCUMENT_KIND}))(?:部分条款)?的(?:决定|通知|公告)|^(.{2,40}?)(?:修正案|补充规定)`.exec(
      title,
    );
  const name = bare?.[1] ?? bare?.[2];
  return cited || !name || /部分/.test(name) ? named : [{ title: name, number: null }];
}

const OF_RULE = "(?:中?的|所)?(?:规定|要求|限制|标准|所列|所述|所称)?的?";

export const chinese: Grammar = {
  mayLink: /[《〈〔“「"条條款项項章节節附表但改删刪除增调調废廢止至到]|上述|以上|前述|部分|[见見]|文末|不再|\d/,
  mark: markChinese,
  sentenceEnd: /(?<=[。!?])/,
  partsOf: (sentence) =>
    sentence.split(
      /;|(?<![\ue800-\uebff](?=,(?:[自从于]|同时|予以))),(?!\d{3}|(?:分别)?作为|内容[为如]|规定:|即:|[由从][^,]{1,40}[为至到]|(?<=[\ue000-\ue3ff],)(?:现|均)?(?:修?改|调整)为)/,
    ),
  instructionIn,
  cues: {
    change:
      /修[改订正]|调整|变[更动]|更[正新改]|改动|改[为成按用了写作]|[替更]换|换[成为]|重[写述]|删[去除]|取消|废止|合并|提[高升]|[上下]调|[增降涨][加低至到]|减少|缩短|延长|放宽|新标准|不再|现为/,
    changed: pattern`${DOC}的?(?:部分|个别|[有相]关)?(?:条款|内容)?(?:有所?|已经?|现已|发生)作?了?(?:${AMENDS}|更新|变[化动])|已经?(?:对${DOC}.{0,8}${AMENDS}|${AMENDS}了?${DOC})`,
    intact: /^(?:的?内容)?(?:保持|维持)?不变/,
    addition: pattern`${ADDS}`,
    none: /不变|维持|照旧|无变[化动]|继续(?:有效|执行)|仍[按然]|[不未][作予再]?(?:修改|调整|变更)|建议|提议|拟[将把对]|顺序|序号|重新公布/,
    removal: pattern`^(?:[^,]{0,14}起,?)?(?:去掉|拿掉|划掉|${DELETES})?原?${PLACE}[:,—-]*(?:[整全本该此][条款项]|全文|${ADVERB}|即日起|就|直接)*(?:(?:去掉|拿掉|划掉|终止|不要了|停用|${ENDS})了?|(?<=[去除掉止销消]原?${PLACE}))(?:[,。!]|$)`,
    ahead: /如下|以下|下列/,
    newFirst: /取代|替代|代替|而非/,
  },
  timing: {
    pieceEnd: /(?<=[,;])/,
    starts: pattern`^(?:[除本该此各次项条点对的均则新和及与、]|[以上前][上述]|其[余他中]|所有|全部|统一|修[改订]|调整|变更|内容|条款|规定|事项|[这几两三四五处]|变动|${NAMED})*(?:[自从于]|(?:延|延后|推迟|暂缓|顺延)[至到])?(?:${DATE}|[发公]布之日|印发之日|即日)起?(?:正式|开始|一并|统一|才|再)?(?:施行|实施|执行|生效|实行|适用)外?[,;。]?$`,
    general: /以上|[上前]述|其[余他]|所有|全部|各[项条]|本次|这[几两三四五]/,
    aside: /^除.{1,16}外,$/,
  },
  ruleTitle: /(?:法|规定|规则|制度|规范|细则|条例|规程|流程|手册|指[引南]|守则|须知)(?:\(.*\))?》?(?:的通知)?$/,
  amendedIn,
  basis: pattern`(?:根据|依据|按照|依照|参照|遵照|对照|贯彻|落实|违反|符合|学习|遵守|严格执行|[按见])(?:${NAMED}[、和及与]?)*$`,
  closing:
    /^(?:本.{1,8}[自从于].{2,30}(?:施行|实施|执行|生效)|特此|此外|其[他余].{0,12}(?:不变|有效|执行)|.{0,60}(?:重新公布|相应(?:修改|调整))|[^。,:]{2,30}(?:公司|[部局厅处室会院府]|中心|日)$)/,
  limits: [
    /(?:不受|不适用|不[计纳列算]入|不占用|不必按照?|无[需须](?:遵守|按照?)|不拘泥?于|尽管有?|虽有|优先于|豁免|免[予于](?:执行|适用))$/,
    pattern`^${OF_RULE}[^,;。]{0,12}?,?(?:均|并)?(?:不适用|不包[括含]|不予适用|仅适用|只适用|的?例外)`,
  ],
  yields: [
    /(?:除了?|除非|在不违反|在遵守|受限于|在符合)(?:依照|按照|依据)?$|(?:另有规定|例外|除外|特殊情[况形])[^,;。]{0,4},?[详参另]?见$/,
    pattern`^${OF_RULE}[^,;。]{0,16}除外|^另有规定`,
  ],
  sends: /(?:见|按照?|依照|参照|参阅|遵照|遵守|适用|执行|依|详?[见阅]|根据|依据)$/,
  contrary:
    /^(?:但|然而|不过|惟|唯(?!一)|例外(?:情[况形])?:|(?:上述|以上|前述)[^,;。]{0,16}(?:不适用|不包[括含]|仅适用))|不在此限|^[^。,]{2,60}除外。?$/,
  above: /不[受适][用]?(?:此|上述|前述|以上|该)|虽有(?:上述|前述)|作为例外/,
  allows:
    /^(?!.*(?:应当|责任|赔偿|责令|罚)).*?(?:(?:的,|[时后],|[经凭持][^,。]{2,20},?|期间)[^。]{0,16}(?:(?<![不许认方才即])可(?![能靠疑见])|不必|不另?收|不[计扣算]|不影响|照[发常])|无[需须]|允许|免[收除交缴征予于]|豁免|不受影响|仍[可须需])/,
  exempts: [
    /不受(?:此|上述|前述|以上|该)?([^,;。]{2,14}?)的?(?:限制|约束|之限)/,
    /(?:^|[,;])([^,;。]{2,14}?)不适用于/,
    /(?:期间|的,)[^,;。]{0,8}不[作发给](?:予|放)?([^,;。]{3,8})(?:[,;。]|$)/,
    /(?:不适用|不享[受有]|豁免)(?!于)([^,;。]{2,14})[,;。]?(?<!由.{1,8})$/,
  ],
};
