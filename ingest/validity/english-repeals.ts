import type { Repeal } from "../../contracts/knowledge/document.js";
import { DOCUMENT_CODE } from "../../contracts/knowledge/links.js";
import { PLAIN_NAME, PLAIN_TITLE, RULE_KIND, TITLE_KIND } from "../text/english-titles.js";
import { ENGLISH_SELF } from "./clauses/english-clauses.js";
import { isSupposed, quoteOf, type TextLine, withoutNumbering } from "./clauses/text.js";
import { finding, REPORTED } from "./findings.js";
import type { DayReader } from "./own-days.js";

const ENDED =
  "(?:revoked|superseded|rescinded|repealed|withdrawn|cancell?ed|replaced|retired|discontinued|archived|scrapped|obsolete|void|no longer (?:valid|current|in (?:force|effect|use)))";
const SUCCEEDS =
  "(?:(?:has )?(?:supersed|replac)(?:es?|ed)(?! by| with)|succeeds|(?:takes?|took|has taken) (?:the place of|over from)|is (?:issued|published) in place of|is the (?:successor|replacement) (?:to|of|for))";
const ENDS = `(?:revokes?|rescinds?|repeals?|cancels?|withdraws?|retires?|${SUCCEEDS})`;
const ENDING = "(?:supersed|replac|revok|rescind|withdraw|retir|scrapp)";
/** Each has what is ended in the group `ended`, and what follows the verb in `rest`. */
const PASSIVES = [
  `^(?<ended>.+?),? (?:is|are|was|were|shall be|will be|has been|have been|has now been|stands?) (?:hereby |also |each |now |therefore |being |fully |formally ){0,2}${ENDED}\\b(?<rest>.*)`,
  "^(?<ended>.+?) (?:shall |will |should |must )?(?:no longer (?:appl(?:y|ies)|be (?:used|followed))|cease[sd]? to (?:apply|have effect|be valid))\\b(?! (?:to|for|in|at|when|if|where)\\b)(?<rest>.*)",
].map((source) => new RegExp(source, "i"));
const SELF = `(?:${ENGLISH_SELF}|\\b(?:this|these)(?: one| issue)?(?= (?:\\w+ly )?${ENDS}))`;
const ACTIVE = new RegExp(
  `(?:(?:(?:^|[,;:}] |\\b(?:and|date) )${SELF}.{0,100}?(?<!\\b(?:not|n't|to|may|or|never|that|who|you|we)) |(?:^|[,;}] |\\band )(?:it|they) (?:\\w+ly |also )?|\\bI (?:hereby )?)${ENDS}` +
    `|(?:^|[.,;|(] ?)(?:supersedes|replaces|superseding|replacing|superseded documents?)|\\bwe(?: are|'re| have|'ve) (?:now )?${ENDING}(?:ing|ed|n))` +
    `(?:,? (?:and )?${ENDS}){0,2}(?::| \\|)? (.+)`,
  "i",
);
const PART =
  /\b(?:(?:sub)?sections?|paragraphs?|clauses?|articles?|parts?|provisions?|portions?|sentences?|annex|appendix|so much|words?|wording|references?|(?:rule|regulation|table|chapter|step) \d+)\b/i;
const LIMITED =
  /^,? (?:only )?(?:in part|with respect to|in respect of|as to|except|every|each|annually|when|if|once|from sale)\b|\b(?:to the extent|insofar|in so far|only (?:for|in|where|as)|conflicts?|inconsisten\w+|differs?)\b/i;
const SUPPOSED = /^(?:if|when|whenever|once|unless|until|should|nothing|neither|to the extent)\b|\bpropos/i;
/** What follows says something else, or something of another document. */
const MOVES_ON =
  /;|, [\w ]{1,12} which\b|,? (?:which|but|including|so|while|and (?:should|must|is|are|applies|takes|will|comes))\b/i;
const ORDERS = /\b(?:Executive Orders?|E\.?O\.?)(?: Nos?\.?| Numbers?)? ?(?=\d)/i;
const YEAR = "(?:19|20)\\d\\d(?:[-/–]\\d\\d)?\\b";
const VERSION =
  "(?:(?:[Vv]ersion|[Ii]ssue|[Ee]dition|[Rr]ev(?:ision|\\.)?) (?:\\d+(?:\\.\\d+)*|[A-Z])|[Vv]\\d+(?:\\.\\d+)*)\\b";
const EDITION = `(?:,? \\(?(?:(?:of |for )?${YEAR}(?: (?:edition|version))?|${VERSION})\\)?)?`;
const MONTH = "\\{\\d{4}[-\\d]*\\}";
const KIND = `(?:${TITLE_KIND.toLowerCase()}|(?:edition|version|issue|revision|document|list)s?|policies)\\b`;
const PLAIN_WORD = "(?!(?:of|in|to|the|and|or|by|with|from|that|this|is|are)\\b)[\\w'-]+ ";
const TITLE = `(?:(?:[A-Z][\\w&'-]*|${YEAR}),? (?:(?:and|of|for|on|&) )?){1,8}(?:${TITLE_KIND})\\b(?: of [A-Z]\\w+(?! \\d))?|Code of [A-Z]\\w+`;
/** A quoted title, a title, or a description: "the 2025 edition", "all earlier versions", "the old parking rules". */
const NAMED = new RegExp(
  [
    `[“"]([A-Z\\d][^“”"]{3,150}?)[,.]?[”"]`,
    `(?:(?:${YEAR}|${MONTH}|[Pp]revious|[Ee]arlier|[Ff]irst|[Ss]econd|[Tt]hird) (?:edition|version|issue)s?|${VERSION}) of (?:the |our |this )?(?:${TITLE}|(?:${PLAIN_WORD}){0,4}${KIND})`,
    `(?:${TITLE})${EDITION}`,
    `(?:${YEAR}|${MONTH}|\\b(?:[Pp]revious|[Pp]rior|[Ee]arlier|[Oo]ld(?:er)?|[Ff]ormer|[Ee]xisting|[Ll]ast year's|(?:first|second|third)(?= edition))) (?:${PLAIN_WORD}){0,4}${KIND}`,
    `(?<=\\b[Tt]he )(?:${PLAIN_WORD}){0,4}(?:${KIND}|one)(?: (?:issued|dated|published|adopted))?(?: on| in| of)? (?:${MONTH}|${YEAR})`,
    `(?<=\\b[Tt]he )(?:[A-Z][\\w&'-]* ){1,5}(?:${PLAIN_WORD})?${KIND}${EDITION}`,
    `(?<![\\w-])${VERSION}`,
    "\\bthe (?:previous|last|old|earlier) one\\b",
  ].join("|"),
  "g",
);
const IN_ANY_CASE = new RegExp(`(?<=\\b(?:the|our) )(?=(?:${PLAIN_NAME} )?${RULE_KIND}|code of)${PLAIN_TITLE}`, "gi");
/**
 * All that may stand before and after the name of a whole. "The London rate in the Travel Policy" and "the Travel
 * Policy's rate" end one rule, and "the Travel Policy workshop" none.
 */
const BEFORE_WHOLE =
  /(?:^|[,:;(|}–—-]|\b(?:and|that|date|today|then|now|so|(?:versions?|editions?|issues?|whole|all|entirety|(?:version|edition|issue|revision) [\d.]+) of)) ?(?:(?:the|our|both|all|any|every|entire|whole|current|original|old|previous|existing|former|document|procedure|policy|[a-z/-]+\d+) ){0,5}$/i;
const AFTER_WHOLE =
  /^(?:$|[^\w '’]| (?![a-z])| (?:and|in|as|on|with|from|issued|dated|published|adopted|approved|effective|that|today|now|\w+ly|altogether|document|itself|too|of (?!(?:the|our|your) [a-z])|for (?:all|every|any|good)|for(?=[^,]*\{))\b)/;
const IN_FULL = /^(?:,? ?in (?:full|its entirety|their entirety),? )/i;
/** "The Hospitality Standard replaces…" */
const BY_NAME = new RegExp(
  `^(?:[^,]{1,50}, )?(?:the |our )?(?:new )?([^,]{1,80}?) (?:now |\\w+ly )?${SUCCEEDS}(?: and ${SUCCEEDS})? (.+)`,
  "i",
);
const IS_TITLE = new RegExp(`^(?:${TITLE})${EDITION}$|^${YEAR} edition$`);
const MAY_END = new RegExp(`${ENDED}|${ENDING}|repeal|cancel|no longer|cease|place of|over from|succe`, "i");
const SENTENCE_LENGTH_MAX = 3000;

type Cited = Pick<Repeal, "title" | "number">;

/** "Section 2 of Executive Order 1 and Executive Order 2" names a part of the first and the whole of the second. */
function orders(phrase: string): Cited[] {
  const text = phrase
    .replace(/\([^()]{4,300}\)|[“"][^“”"]{1,300}[”"]/g, "")
    .replace(
      /,? (?:as amended|as continued|as extended|which amended|amending|relating to)(?: by)? (?:Executive Orders?|E\.?O\.?)[^,;]{1,60}/gi,
      "",
    );
  const [lead = "", ...pieces] = text.split(ORDERS);
  return pieces.flatMap((piece, index) => {
    const before = (index ? (pieces[index - 1] ?? "") : lead).slice(-120);
    if (/\b(?:of|in|by|under|to|with) $/i.test(before)) return [];
    if (/^\d+,? (?:section|paragraph)/i.test(piece)) return [];
    return (
      piece.replace(/\{[^}]*\}|\d+ (?:FR|CFR|U\.S\.C\.) \d+/g, "").match(/(?<=^|, |and |; |No\. )\d{4,5}\b/g) ?? []
    ).map((number) => ({ title: null, number: `Executive Order ${number}` }));
  });
}

/** A date stands as a token, and a description keeps it as YYYY-MM-DD. */
function nameOf({ 0: whole, 1: quoted }: RegExpExecArray): string {
  return (quoted ?? whole).replace(/^(?:The|Our) |[{}]/g, "").replace(/(?<=^[^(]*)\)$|\((?=[^)]*$)/, "");
}

/** A code with no title may be a product's, so it counts only where the sentence is plainly about documents. */
function cited(phrase: string, takesCode: boolean): Cited[] {
  if (ORDERS.test(phrase)) return orders(phrase);
  if (PART.test(phrase.replace(NAMED, ""))) return [];
  const isWhole = ({ 0: name, index }: RegExpExecArray): boolean =>
    BEFORE_WHOLE.test(phrase.slice(Math.max(0, index - 60), index)) &&
    AFTER_WHOLE.test(phrase.slice(index + name.length, index + name.length + 120));
  const capitalised = [...phrase.matchAll(NAMED)];
  const matches = capitalised.length ? capitalised : [...phrase.matchAll(IN_ANY_CASE)];
  if (matches.length > 0 && !matches.some(isWhole)) return [];
  const named = matches
    .filter(isWhole)
    .map(nameOf)
    .filter((title) => /[ \d]/.test(title) && !/^(?:This|These|Any|All)\b/.test(title));
  const codes = [...phrase.matchAll(new RegExp(DOCUMENT_CODE, "g"))].filter(isWhole).map(([code]) => code);
  if (named.length) return named.map((title) => ({ title, number: (named.length === 1 && codes[0]) || null }));
  return takesCode ? codes.map((number) => ({ title: null, number })) : [];
}

/** What a sentence ends, and how surely. One that tells of a repeal made elsewhere is less sure. */
function endedBy(text: string, title: string): Array<{ phrase: string; takesCode: boolean; isReport?: boolean }> {
  if (SUPPOSED.test(text) || isSupposed(text)) return [];
  const [, subject = "", succeeded] = BY_NAME.exec(text) ?? [];
  const isDocument = subject.length > 3 && (title.includes(subject.toLowerCase()) || IS_TITLE.test(subject));
  const active = (ACTIVE.exec(text)?.[1] ?? (isDocument ? succeeded : undefined))?.replace(IN_FULL, "");
  const object = active?.split(MOVES_ON)[0];
  if (object)
    return /\b(?:in part|except|apart from|other than)\b/i.test(active ?? "") || LIMITED.test(object)
      ? []
      : [{ phrase: object, takesCode: true }];
  return text
    .split(/; |, (?:and|so) (?=the |all )(?=.{0,120} (?:is|are|no longer) )(?<= (?:is|are|\w+s) .{0,200})/)
    .flatMap((clause) => {
      const { ended, rest = "" } = PASSIVES.map((each) => each.exec(clause)?.groups).find(Boolean) ?? {};
      if (!ended || LIMITED.test(rest) || /^ (?:for|at) (?!all|every|good|midnight)/.test(rest)) return [];
      const bySelf = new RegExp(ENGLISH_SELF, "i").test(rest);
      return {
        phrase: /^:/.test(rest) ? `${ended} ${rest}` : ended,
        takesCode:
          bySelf ||
          (/revoked|rescinded|repealed|withdrawn|obsolete|appl|cease/.test(clause) && !/^(?:the|model) /i.test(ended)),
        isReport: !bySelf && /^ (?:was|were)/.test(clause.slice(ended.length)),
      };
    });
}

export function englishRepeals(lines: TextLine[], title: string, daysIn: DayReader): Repeal[] {
  const repeals: Repeal[] = [];
  let from: string | undefined;
  const add = (names: Cited[], raw: string, confidence: number): void => {
    const { evidence } = finding(true, quoteOf(raw), confidence);
    for (const each of names) repeals.push({ ...each, ...(from && { from }), evidence });
  };
  let inList = false;
  for (const line of lines) {
    const entry = line.text.slice(0, SENTENCE_LENGTH_MAX).replace(/^(?:\(\w{1,5}\)|\d{1,3}[.)]|[-•]) ?/, "");
    const isEntry: boolean = inList && (entry !== line.text || ORDERS.test(entry.slice(0, 25)));
    inList = isEntry && !/\b(?:shall|is|are|must)\b/.test(entry.replace(/\(.*\)/, ""));
    if (inList) add(cited(entry, true), line.raw, 0.85);
    if (inList || !MAY_END.test(line.text)) continue;
    for (const sentence of line.sentences) {
      const text = withoutNumbering(sentence.text.slice(0, SENTENCE_LENGTH_MAX));
      for (const { phrase, takesCode, isReport } of endedBy(text, title.toLowerCase())) {
        from = daysIn(text.replace(/\([^()]*\)/g, "")).from;
        add(cited(phrase, takesCode), sentence.raw, isReport ? REPORTED : 0.95);
        inList = /\bfollowing\b/i.test(phrase) && !PART.test(phrase);
      }
    }
  }
  return repeals;
}
