import type { Wording } from "../../../contracts/team/chat.js";

export type ChatLanguage = "en" | "zh";

export function inLanguage(wording: Wording, language: ChatLanguage): string {
  return typeof wording === "string" ? wording : wording[language];
}

/** An id, an address or a lone "ok" is in no language, and keeps the session's. */
export function languageOf(message: string, before: ChatLanguage | undefined): ChatLanguage {
  if (/\p{Script=Han}/u.test(message)) return "zh";
  const words = message.split(/\s+/).filter((word) => /^[a-z']+[.,!?]*$/i.test(word));
  return words.length > 1 ? "en" : (before ?? "en");
}

/** In one width and case, and without apostrophes. */
export function plain(message: string): string {
  return message.normalize("NFKC").toLowerCase().replace(/['’]/g, "");
}

const COURTESY = /\b(?:please|thanks|thank you)\b|谢谢|[的了啊呀吧哦呢请]/g;

/** A test for messages that hold nothing but the given phrases. */
function onlyOf(phrases: string): (message: string) => boolean {
  const longestFirst = phrases.split("|").sort((first, second) => second.length - first.length);
  const pattern = new RegExp(longestFirst.map((phrase) => phrase.replace(/^\w.*/, "\\b$&\\b")).join("|"), "g");
  return (message) => {
    const rest = plain(message).replace(pattern, "");
    return rest !== plain(message) && !/[\p{L}\p{N}]/u.test(rest.replace(COURTESY, ""));
  };
}

const isAssent = onlyOf(
  "yes|y|yeah|yep|sure|ok|okay|correct|right|thats right|confirm|confirmed|i confirm|go ahead|do it|是|对|對|好|行|嗯|可以|确认|確認|确定|確定|没错|沒錯|没问题|沒問題|同意",
);

/** A firm yes that only names the act again, as "yes, cancel it" does. After a mere "ok", that might call it off. */
function withoutEcho(message: string, words: readonly string[]): string {
  if (words.length === 0 || !/^(?:yes|yeah|yep|(?:i )?confirm|[是对對]|[确確][认認定])/i.test(message)) return message;
  return message.replace(new RegExp(`(?:${words.join("|")})(?: it)?(?![a-z])`, "i"), " ");
}

/** `words` are those for what was asked about. */
export function isYes(said: string, words: readonly string[] = []): boolean {
  const message = withoutEcho(said, words);
  // A sign, a trailing off or a doubting particle may turn a yes into anything.
  return isAssent(message) && !/[^\p{L}\s,.!，。！、'’]|\.\.|。。|[是对對]吧|呢|yeah,? right/iu.test(said);
}

const NO =
  "no|n|nope|dont|do not|stop|never mind|nevermind|forget it|not now|neither|none|不|否|不是|不对|不要|不用|先不|先不用|先不要|别|算了|都不是";
export const isNo = onlyOf(NO);
/** After a question, "cancel that" speaks of the question, and asks for no cancellation. */
export const isCallingOff = onlyOf(
  `${NO}|yes|ok|actually|just|cancel|abort|undo|it|that|this|the|my|request|取消|撤销|撤回|操作|申请|这个|还是|帮我`,
);
export const isGreeting = onlyOf(
  "hi|hello|hey|there|good morning|good afternoon|good evening|help|what can you do|who are you|你好|您好|嗨|在吗|在么|早上好|帮助|你能做什么|你是谁",
);
export const isThanks = onlyOf(
  "thanks|thank you|thx|ok|okay|great|got it|bye|goodbye|a lot|very much|谢谢|谢谢你|多谢|感谢|好|明白|知道|再见",
);

export function isQuestion(message: string): boolean {
  return /[?？吗嗎呢几哪啥谁]|什[么麼]|怎[么样]|如何|多[少久长大]|是否|能否|可否|(.)[不没]\1|\p{Script=Han}{3}不$|^\s*(?:whats?|hows?|when|wheres?|who|which|why|can|could|do(?! not)|does|did|is|are|am|may|must|should|will|would|tell me|explain)\b/iu.test(
    message,
  );
}

const ORDINALS = ["一|first|one", "二|second|two", "三|third|three", "四|fourth|four", "五|fifth|five"];

/** The position that an answer such as "2", "the second one" or "第二个" picks. */
export function positionPicked(message: string): number {
  const text = message.normalize("NFKC").toLowerCase();
  const picked = /^(?:the |第)?(\d+|[a-z]+|.)(?: one|个|项)?[.。!]?$/.exec(text)?.[1] ?? "";
  return /^\d/.test(picked) ? Number(picked) - 1 : ORDINALS.findIndex((words) => words.split("|").includes(picked));
}
