import { quantitiesIn } from "../../../language/quantities.js";
import { isChinese } from "../../../language/script.js";
import { wordsOf } from "../../terms/terms.js";
import { sentencesOf } from "../match/passages.js";
import { isSpeech, withPlainDates } from "./support.js";

const EXCEEDS = "(?:more than|over|above|exceed(?:s|ing)?|in excess of|longer than|greater than|later than)";
const FALLS_SHORT = "(?:less than|fewer than|under|below|shorter than|earlier than)";
const NOT = "(?:(?:must|shall|may|can) ?not|not|no)(?: be| to)?";
const BEFORE_FIGURE = "(?= (?:[¥$£€]|[a-z]{3} )?\\d)";

/** The words that decide what a statement allows, by their sense. At one place, the first that fits counts. */
const SENSES = {
  "at most": `\\b(?:${NOT} ${EXCEEDS}|at most|up to${BEFORE_FIGURE}|max(?:imum)?|capped|or (?:less|fewer))\\b|不[得能可]?(?:超过|超出|[高多晚迟]于)|最[多高长迟晚]|至多|上限|封顶|(?<=\\d.{0,4})以下`,
  "at least": `\\b(?:${NOT} ${FALLS_SHORT}|at least|min(?:imum)|or more)\\b|不[得能可]?[少低早]于|至少|最[少低短早]|下限|以上`,
  "more than": `\\b(?:(?:more|longer|greater|later) than|exceed(?:s|ing)?|in excess of|(?:over|above)${BEFORE_FIGURE})\\b|超[过出]|[高多晚]于`,
  "less than": `\\b(?:(?:less|fewer|shorter|earlier) than|(?:under|below)${BEFORE_FIGURE})\\b|[少低早]于|不足|[不未]满`,
  "need not":
    "\\b(?:need not|no need|not (?:need|ha(?:ve|s) to|required?|obliged|mandatory|compulsory|necessary)|optional|exempt\\w*|waive\\w*)\\b|[无毋][需须]|不(?:需要?|必|用|要求|强制)|免[于予除]",
  "should not": "\\b(?:(?:should|ought) not|not recommended|discouraged)\\b|不宜|不建议",
  "must not":
    "\\b(?:(?:must|shall|may|can) ?(?:not|never)|not (?:be )?(?:allow|permit)\\w*|prohibit\\w*|forbid\\w*|ban(?:s|ned)?|barred|disallow\\w*)\\b|(?<=^|please )(?:do not|never)\\b|不(?:得|准|许|允许|可以?|能够?|应[当该]?|要)|严禁|禁止?|[请切]?勿",
  not: "\\b(?:not|no(?!\\. ?\\d)|never|none|neither|nor|nobody|nothing|without|unable|free|false|untrue|illegal|im(?:possible|permissible|proper)|in(?:eligible|valid|admissible|sufficient|complete|correct|applicable)|(?:avoid|refrain|fail|cease|disabl|disqualif|exclud|refus|reject|den[yi])\\w*)\\b|\\b(?:non-?|un(?!der|i[tfoqv])(?=[a-z]{2,}(?:ed|able|ful|id)\\b))|不予|不(?!同(?!意)|[断久仅])|没有?|无法|无(?![线论])|未(?!来)|非(?!常)|(?<![是能可与])否(?!则)|避?免|[拒杜谢]绝|停止|取消",
  must: "\\b(?:must|shall|ha(?:ve|s) to|needs?|required?|requires|obliged|mandatory|compulsory)\\b|必须|务必|须|需(?!求)要?|(?<![相对供响适反效回])应(?![用急聘届])[当该]?",
  should: "\\b(?:should|ought|recommend\\w*|encouraged|advised)\\b|建议|鼓励|(?<![事便适])宜",
  may: "\\b(?:(?<!\\b(?:in|of|by|until|from) )may|can|could|might|allow(?:s|ed)?|permit(?:s|ted)|entitled)\\b|(?<![许认])可(?![能靠])以?|允许|准许|有权|(?<![可功性技职智节])能(?![力源])够?",
  before: "\\b(?:before|prior to|in advance|ahead of)\\b|事先|(?<![目当])前(?![台往款条])",
  after: "\\bafter\\b|(?<![最然])后(?![勤台果续])",
  only: "\\b(?:only|solely|exclusively)\\b|(?<!不)仅限?于?|只(?!要)有?|限于|方(?=可)|才",
} as const;

export type Sense = keyof typeof SENSES;

const NAMES = Object.keys(SENSES) as Sense[];
const MARK = new RegExp(NAMES.map((sense) => `(${SENSES[sense]})`).join("|"), "g");

const CONDITION =
  /\b(?:if|when(?:ever)?|once|until|after|before|provided|subject to|as long as|with (?:\S+ ){0,3}(?:approval|permission|consent))\b.*|(?:如果?|若|凡|(?<![已曾])经(?![理费营济常验销])).*|^.*(?:的(?=[, ]|$)|[时后前](?=[,可应须需不方才 ]))/;
/** What stands before a comma and is no statement of its own. */
const OPENING =
  /^(?:if|when|whenever|once|where|for|in|on|at|by|to|with|within|without|under|after|before|during|from|as|according)\b|^(?:如|若|凡|对于?|根据|按照?|依据|未?经|因|在|自)|[的时后前内]$|^\p{sc=Han}{1,4}$/u;
const VERB = /\b(?:is|are|was|were|ha(?:s|ve)|do|does|will|gets?|must|shall|may|can|cannot|should|needs?)\b/;

/** A word that decides what a statement allows. */
export interface Mark {
  sense: Sense;
  /** The first word after it, which tells what a negation denies. */
  governs: string | undefined;
}

/** A clause that says one thing. */
export interface ProseStatement {
  text: string;
  /** All the clauses of its sentence, in order. */
  sentence: ProseStatement[];
  marks: Mark[];
  /** Its other words, with each figure as its value. */
  words: Set<string>;
  /** The words of its "if" or "when". */
  condition: string[];
}

export function isNegative({ sense }: Mark): boolean {
  return sense.endsWith("not");
}

function termsOf(text: string): string[] {
  const figures = quantitiesIn(text).filter((figure) => !isSpeech(figure, text));
  const between = (at: number): string => text.slice(figures[at - 1]?.end ?? 0, figures[at]?.start);
  return [
    ...figures.flatMap(({ value }, at) => [...wordsOf(between(at)), String(value)]),
    ...wordsOf(between(figures.length)),
  ];
}

function statementOf(text: string, sentence: ProseStatement[]): ProseStatement {
  const bare = (part: string): string[] => termsOf(part.replace(MARK, " "));
  const marks = [...text.matchAll(MARK)].map((match) => ({
    sense: NAMES[match.slice(1).findIndex(Boolean)] as Sense,
    governs: bare(text.slice(match.index + match[0].length))[0],
  }));
  const condition = bare(CONDITION.exec(text)?.[0].replace(/,(?!\d).*/, "") ?? "");
  return { text, sentence, marks, words: new Set(bare(text)), condition };
}

/** An English comma or "and" parts two clauses only where each has a verb, since it also joins the items of a list. */
function clausesOf(sentence: string): string[] {
  const clauses: string[] = [];
  let isOpening = false;
  for (const piece of sentence.split(/(?<=,)(?!\d)|(?= (?:and|or|while|whereas|so) )|(?=并且|而(?!且))/)) {
    const last = clauses.at(-1);
    const goesOn: boolean =
      last !== undefined && (isOpening || (!isChinese(piece) && !(VERB.test(last) && VERB.test(piece))));
    if (goesOn) clauses[clauses.length - 1] += piece;
    else clauses.push(piece);
    const own = piece.trim().replace(/^(?:and|or) |,$/g, "");
    isOpening = (!goesOn || isOpening) && OPENING.test(own);
  }
  return clauses.map((clause) => clause.trim());
}

/** A text's statements, in either language. A question states nothing. */
export function statementsIn(text: string): ProseStatement[] {
  const folded = withPlainDates(text.replace(/([a-z\d)][.!?]) (?=\p{Lu})/gu, "$1\n"))
    .replace(/[*_`]/g, "")
    .replace(/\bcan't\b/g, "cannot")
    .replace(/\b(?:won't|shan't)\b/g, (word) => (word === "won't" ? "will not" : "shall not"))
    .replace(/n't\b/g, " not")
    // A line that is wrapped goes on.
    .replace(/(?<=[a-z,])[ \t]*\n(?=[a-z])/g, " ");
  return sentencesOf(folded)
    .flatMap((sentence) => sentence.text.split(/;| but |但是?/))
    .map((sentence) => sentence.replace(/^[\s,.。•-]*(?:\(?\d{1,2}[.)、](?!\d) ?|第.{1,5}条 )?|[\s.。!]+$/g, ""))
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence) && !sentence.endsWith("?"))
    .flatMap((sentence) => {
      const statements: ProseStatement[] = [];
      for (const clause of clausesOf(sentence)) statements.push(statementOf(clause, statements));
      return statements;
    });
}
