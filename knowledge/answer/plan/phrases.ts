import { plain } from "../../../language/script.js";

/** Words of courtesy and framing, which no document answers. */
const FRAMING = new RegExp(
  [
    "^(?:hi|hello|hey|hiya|dear \\w+|good (?:morning|afternoon|evening))(?: (?:there|team|all|everyone))?\\b",
    "\\b(?:(?:many )?thanks?(?: you)?(?: (?:so much|a lot|in advance))?|cheers|please|kindly|by the way|just)\\b",
    "\\b(?:sorry|apologies)\\b[^,.?!]{0,50}(?:[,.!](?: but)?| but)|\\bsorry\\b|\\b(?:i )?hope (?:you|this|all)\\b[^,.?!]{0,40}|\\bif you don'?t mind",
    "\\b(?:(?:a )?(?:quick|silly|dumb|small) (?:question|one|q))\\b",
    "\\b(?:(?:can|could|would|will) (?:you|someone|anyone) (?:\\w+ly )?(?:tell me|let me know|remind me|explain|confirm|check|clarify)|(?:do|does) (?:you|anyone) (?:happen to )?know|any idea|(?:i'd|i would) (?:like|love|be grateful) to (?:know|ask|check)|(?:i )?(?:want|wanted|need) to (?:know|check|ask)|(?:i (?:was |am )?|i'm )?wonder(?:ing|ed))(?: (?:if|whether))?\\b",
    "^(?:[^,]{0,4}[您你]好|哈喽|在吗|老师好|(?:老师|亲)(?=[, ]))[呀啊]?",
    "不好意思|打扰(?:一下|了)?|麻烦(?:问一?下|您|你)?|请问(?:一?下)?|请教一?下|我?想(?:问|了解|咨询|确认|请教)(?:一?下|问)?|(?:问|咨询)一?下|帮我(?:查|看)(?:一?下|看)?|我?想知道|谢谢[你您啦]?|多谢|感谢|辛苦了",
  ].join("|"),
  "g",
);

/** As people shorten words in chat. */
const SHORT_FORMS = new Map(
  Object.entries({
    u: "you",
    ur: "your",
    r: "are",
    pls: "please",
    plz: "please",
    thx: "thanks",
    btw: "by the way",
    abt: "about",
    whats: "what is",
    "what's": "what is",
    hows: "how is",
    "how's": "how is",
    "who's": "who is",
    "when's": "when is",
    "where's": "where is",
    hrs: "hours",
    mins: "minutes",
    yr: "year",
    yrs: "years",
    wk: "week",
    wks: "weeks",
    dept: "department",
    mgr: "manager",
    acct: "account",
    pw: "password",
    pwd: "password",
    intl: "international",
    wfh: "work from home",
    ooo: "out of office",
  }),
);

export function trimmed(text: string): string {
  return text.replace(/\s+/g, " ").replace(/^[ ,.!:;~、。-]+|[ ,:;~、-]+$/g, "");
}

/** A message in `plain` form, with only the words that could bear on its answer. */
export function bareWording(message: string): string {
  const text = plain(message)
    .trim()
    .replace(/(?<![\w'-])[a-z']+(?![\w'-])/g, (word) => SHORT_FORMS.get(word) ?? word);
  const bare = trimmed(
    text
      .replace(FRAMING, " ")
      .replace(/\s+/g, " ")
      .replace(/(?<=[,.!?。]) ?[ ,.!]*[,.!](?!\d)/g, ""),
  );
  return /[\p{L}\p{N}]/u.test(bare) ? bare : text;
}

/** The words that the asker wrote with a capital in mid-sentence, in `plain` form. */
export function properNamesIn(message: string): string[] {
  return (message.match(/(?<=\b[a-z]+ (?:[A-Z][a-z]+ ){0,3})[A-Z][A-Za-z]+\b/g) ?? []).map(plain);
}

const ASKING_WORD =
  "(?:what|when|where|which|who|whom|why|how|can|could|may|do|does|did|is|are|am|will|would|should|must)";
const ASKS = new RegExp(
  `^(?:(?:and|also|so|but|then) )?${ASKING_WORD}\\b|\\bhow (?:many|much|long)\\b|[吗么嘛呢谁哪啥咋几?]|多[少久长大高远重]|如何|怎[样么]|是否|能否|可否|(.)[不没]\\1`,
);

export function isAsking(clause: string): boolean {
  return ASKS.test(clause.trim());
}

const CLAUSE_END = new RegExp(
  `(?<=[?!;。])|(?<=[a-z)]\\.) |,(?!\\d)|(?<=\\S) (?=(?:and|also) (?:also )?${ASKING_WORD}\\b)|(?=另外|以及(?=.*[几哪谁多怎]))`,
);

export function clausesIn(text: string): string[] {
  return text
    .split(CLAUSE_END)
    .map(trimmed)
    .filter((clause) => /[\p{L}\p{N}]/u.test(clause));
}
