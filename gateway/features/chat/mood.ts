import { isQuestion, plain } from "./speech.js";

/** What a message does with the thing that it speaks of. Only the last two ask for it to be done. */
export type Mood = "how-to" | "what-if" | "whether" | "progress" | "question" | "request" | "statement";

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "u");
}

const HOW_TO = anyOf(
  /\b(?:how|where|who|whom)(?: else| exactly| best)? (?:to\b|(?:do|does|can|could|should|would|might|may|shall|must) (?!you\b))/,
  /\b(?:know|me|ask|wonder\w*) (?:how|where) (?:i|we|one) (?:can|could|should|might|would|go)|\bhow (?:do|would) you \w|\bhow (?:is|are) .*(?:ed|made|paid|done)\b/,
  /\bwhat (?:\w+ )?(?:to do|(?:do|should|can|must) (?:i|we) (?:do|need|have to))|\bwhat are my (?:options|rights)/,
  /\b(?:a|any|best|the) way to\b|\b(?:tell me about|help me understand|explain (?!why)|information (?:on|about))/,
  // A bare topic, such as "refund procedure".
  /^(?:\w+ ){1,2}(?:procedure|process|instructions|policy)\W*$|^\p{Script=Han}{1,6}(?:流程|步骤|手续|渠道|途径|方[式法])[?。]?$/u,
  /\bwhat.* (?:procedure|process|steps)\b|(?:流程|步骤|手续)(?:是|有)|(?:什么|啥)(?:办法|方法|流程|步骤|手续(?!费))/,
  /怎么?[办辦]|咋[办整]|怎麼辦|(?:如何|怎[么麼]?[样樣])(?![了啊呀呢吧的])\p{Script=Han}/u,
  // 怎么 is also "why", as in 怎么还没发货.
  /(?:怎[么麼]|咋)(?![样樣不会是都就只]|回事|搞的|(?:可以|能)这|[^,.?!。]*(?:[还又没总老]|这么|那么|一直|不[动到]|了))\p{Script=Han}/u,
);
const SUPPOSING =
  /\bwhat (?:if|then|happens|would happen|will happen)\b|\b(?:suppose|supposing|hypothetically)\b|假如|假设|万一|萬一/;
const CONDITION = /\b(?:if|in case|in the event|unless)\b|如果|要是|倘若|若是|的话|的話/;
const REQUEST =
  /\b(?:can|could) (?:you|u|someone) (?!tell|say|let me know)|\b(?:would|will) you (?:please|mind|kindly)|\bhow about you\b|[帮幫替]我(?![查看问])/;
const WHETHER =
  /\b(?:(?:can|could|may) (?:i|we)|am i (?:allowed|able)|is it (?:still )?(?:possible|too late))\b|[能可]/;
const WONDERING = /\b(?:wonder(?:ing)?|(?:like|want|need) to know|curious)\b|想(?:知道|了解|问)|请问|咨询/;
const PROGRESS = /^\W*(?:did|has|have|was|were|is my|when will|wheres?)\b|\bstatus\b|了[吗嗎么没沒]|进度|到哪|什么时候/;
/** "Can I cancel this one?" is about one thing, and "Can I cancel this after it ships?" about the rule. */
const POINTING = /\b(?:this|these)\b|[这這](?![样樣么麼种種类類])/;
const WHEN = /\b(?:after|before|once|when|later|until|kind|sort|type)\b|[后後前]|了[还還]/;
/** A question in form, and a protest in fact. */
const PROTEST =
  /\b(?:why|what an?|what kind of|how (?:could|can|dare) you|kidding)\b|[为凭]什么|什么(?:态度|破|质量|垃圾|服务)|怎么(?!样)/;

export function clausesOf(message: string): string[] {
  return message.split(/(?<=[,.;!?，。；！？\n])/).filter((clause) => /[\p{L}\p{N}]/u.test(clause));
}

/** Tells asking about a thing from asking for it, in English and Chinese, by the message's wording alone. */
export function moodOf(message: string): Mood {
  const text = plain(message);
  const isAsking = clausesOf(text).some(isQuestion) || WONDERING.test(text);
  if (SUPPOSING.test(text)) return "what-if";
  if (HOW_TO.test(text) && !(REQUEST.test(text) && !isAsking)) return "how-to";
  if (!isAsking) return "statement";
  if (REQUEST.test(text)) return "request";
  if (CONDITION.test(text)) return "what-if";
  if (PROTEST.test(text)) return "statement";
  if (PROGRESS.test(text)) return "progress";
  return WHETHER.test(text) ? "whether" : "question";
}

export function pointsAtOne(message: string): boolean {
  return POINTING.test(plain(message)) && !WHEN.test(plain(message));
}

const NEGATION =
  /\b(?:not|dont|didnt|doesnt|wont|cant|never|no need|keep|wait|hold on|later)\b|[不别別勿甭没沒]|无需|算了|等/;
const DECLINING = anyOf(
  /\b(?:dont|do not|never|not|no need|(?<!\w )no)(?: (?:want|wanna|need|wish|going|trying|asking|looking|making|make|file|for|to|an?|any|the|you|ever|really|me))* ([a-z]+)\b(?<!ed)/,
  /(?:不(?![给帮])|[别別勿甭]|无需)(?:[要用想是再必]|需要|打算|[给帮]我|申请|办理|把[^,.?!。]{1,12}?(?=..[了掉]?(?:$|[,.?!。])))*(\p{Script=Han}{2})/u,
);

/** Whether it holds back in any way, apart from the "no," that leads in a correction. */
export function hasNegation(message: string): boolean {
  return NEGATION.test(plain(message).replace(/^\s*不[是对]?[,。 ]/, ""));
}

/** Whether the text has one of the words, or a form of it, as "complaining" is of "complaint". */
export function hasWordOf(text: string, words: readonly string[]): boolean {
  const found = plain(text);
  return words.some((word) =>
    /^\w/.test(word)
      ? new RegExp(word.length > 3 ? `\\b${word.slice(0, 7)}` : `\\b${word}(?:s|.?ing|.?ed)?\\b`).test(found)
      : found.includes(word),
  );
}

const POLITENESS = /^(?:(?:no|but|and|oh|just|please)\b[, ]*|[请請先那]|千万|[帮幫]我|我要)*/;
/** "Don't want it" and 不要这个 turn down a thing, not an act. */
const FORBIDDING = /^(?:do(?:nt| not) (?!want|need)|[别別勿甭]|不[要用必](?![这這那它了]))/;

/** The word that an order begins with, which is its verb: "send" in "please send the wages". */
export function openingOf(text: string): string | undefined {
  return /^(?:[a-z]+|\p{Script=Han}{1,2})/u.exec(plain(text).trim().replace(POLITENESS, ""))?.[0];
}

/** Whether it forbids an order that begins with one of the verbs, as "don't send them" does "send the wages". */
export function forbids(message: string, verbs: readonly string[]): boolean {
  return clausesOf(plain(message)).some((clause) => {
    const order = clause.trim().replace(POLITENESS, "");
    return FORBIDDING.test(order) && verbs.includes(openingOf(order.replace(FORBIDDING, "")) ?? "");
  });
}

/** Whether it says not to do what one of the words names, as in "don't cancel it" and 不要取消. */
export function declines(message: string, words: readonly string[]): boolean {
  const refused = [...plain(message).matchAll(new RegExp(DECLINING, "gu"))];
  return refused.some(([, english, chinese]) => hasWordOf(english ?? chinese ?? "", words));
}
