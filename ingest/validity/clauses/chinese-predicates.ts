import { chineseEnd, chinesePeriod, chinesePoint } from "./chinese-time.js";
import { type Bounds, dayBefore, ON_EVENT } from "./claim.js";

const IN_FORCE = "(?:施行|实施|执行|生效|试行|实行|启用|适用)";
const PERIOD_NAME = `(?:有效|试行|暂行|执行|实施|施行|适用)(?:期限|期间|期|时间|时限|日期)`;
const MOVED = "(?:已|现)?(?:调整|变更|更正|修改|改|推迟|延期|延后|顺延|提前|延长|延续|延)(?:执行|实施)?[为至到]";
const ADVERBS = /^(?:的|并且?|且|均|将|即(?![日时])|拟|一律|统一|实际上?|正式|原则上|暂定?(?!行)){0,3}/;

const START = new RegExp(
  `^(.{2,40}?)(?:在.{2,12}?)?(?:开始)?(?:正式|予以|追溯|溯及)?${IN_FORCE}(?:并?${IN_FORCE})?(?![前后之的以期日时])(.{0,50})$`,
);
const NAMED_START = /^(?:生效|施行|实施|执行|起始|开始)(?:日期|时间|日)(?:应?为|是|以|:)?(.{2,40}?)(?:为准)?$/;
const NAMED_END =
  /^(?:失效|废止|到期|终止|截止|有效期截止|有效期届满)(?:日期|时间|日)(?:应?为|是|以|:)?(.{2,40}?)(?:为准)?$/;
const PERIOD = new RegExp(
  `^(?:${PERIOD_NAME}|期限|为期|有效|${IN_FORCE}|暂行)(?:暂定|设定|定)?[为是:]{0,2}(.{2,80}?)(?:有效)?$`,
);
const END = /^(.{2,40}?)(?:自动|自行|即行)?(失效|废止|停止执行|停止施行|不再执行|终止|到期|截止|期满|届满|止)$/;

/** What a clause says of its subject's life, once the subject is taken off. */
export function predicate(clause: string): Bounds | null {
  const text = clause.replace(ADVERBS, "");
  if (/^(?:经.{2,20})?(?:由.{2,15})?(?:[发公颁]布)(?:施行|实施)$/.test(text)) {
    return { effective: { from: "published", steps: [], certainty: 0.8 } };
  }
  const named = chinesePoint(NAMED_START.exec(text)?.[1] ?? "");
  if (named) return { effective: named };
  const namedEnd = chineseEnd(NAMED_END.exec(text)?.[1] ?? "");
  if (namedEnd) return { lastValidDay: namedEnd };
  const span = (PERIOD.exec(text) ?? /^([^自从{]{1,4}[年月日天])内有效$/.exec(text))?.[1];
  const period = chinesePeriod(span ?? (/^[自从至到截于在{]/.test(text) ? bareRange(text) : ""));
  if (period) return period;
  if (span && /^(?:至|到).{2,30}(?:止|时|之日)$/.test(span)) return { lastValidDay: ON_EVENT };
  return start(text) ?? end(text) ?? openPeriod(text, span) ?? unreadTerm(text);
}

/** A start or term that cannot be worked out is reported, so that it does not pass for none. */
function unreadTerm(text: string): Bounds | null {
  if (/^[自从]\{[-\d]+\}起.{1,4}(?:施行|实施|执行|生效)$/.test(text)) return { effective: ON_EVENT };
  return /^有效期限?[为至到与同:]/.test(text) && !/长期|永久/.test(text) ? { lastValidDay: ON_EVENT } : null;
}

/** A range with no name counts only with a verb, or in the form 至X止. */
function bareRange(text: string): string {
  const range = text.replace(new RegExp(`(?:${IN_FORCE}|有效)$`), "");
  return range !== text || /止$/.test(text) || /^截?[至到]/.test(text) ? range : "";
}

function start(text: string): Bounds | null {
  const [, phrase = "", rest = ""] = START.exec(text) ?? [];
  const effective = chinesePoint(phrase);
  if (!effective) return chinesePeriod(phrase.replace(/有效期.*/, ""));
  return { ...(chinesePeriod(rest) ?? (rest ? predicate(rest.replace(/^\(|\)$/g, "")) : null)), effective };
}

function end(text: string): Bounds | null {
  const [, phrase = "", verb = ""] = END.exec(text) ?? [];
  const when = phrase.includes("{") ? chineseEnd(phrase.replace(/^截?[至到]/, "")) : null;
  if (!when) return null;
  if (/起$/.test(phrase)) return { lastValidDay: dayBefore(when) };
  // 于X废止 does not say whether X itself is still covered.
  return {
    lastValidDay: /失效|废止|执行|施行/.test(verb) && !/后$/.test(phrase) ? { ...when, certainty: 0.75 } : when,
  };
}

/** 有效期自X起, 自X起计算 and 自X起有效期一年. */
function openPeriod(text: string, span: string | undefined): Bounds | null {
  const [, phrase = "", rest] = /^(.{2,30}起)(有效期.+|有效)$/.exec(text) ?? [];
  const counted = /^([自从].+起)计?算$/.exec(span ?? text)?.[1];
  const effective = chinesePoint(counted ?? (span && /^[自从]/.test(span) ? span : phrase));
  return effective && { ...(rest ? predicate(rest) : null), effective };
}

/** 推迟至X执行, 有效期延长至X and 生效日期调整为X, reworded as plain clauses. */
export function correction(clause: string): Bounds | null {
  const [, before, after] = new RegExp(`^(.{0,10}?)${MOVED}(.{2,50})$`).exec(clause) ?? [];
  if (after === undefined) return null;
  const extendsTerm = /有效期|期限/.test(before ?? "") || (!before && /^延[长续]/.test(clause));
  return extendsTerm ? (predicate(`有效期至${after}`) ?? predicate(`有效期${after}`)) : predicate(before + after);
}
