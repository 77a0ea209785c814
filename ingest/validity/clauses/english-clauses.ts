import { type Bounds, claimsOf, type DateClaim, ON_EVENT, onDate, type Source } from "./claim.js";
import { englishEnd, englishPeriod, englishPoint } from "./english-time.js";
import { quoteOf, type TextLine, withoutNumbering } from "./text.js";

const KIND =
  "order|policy|policies|notice|act|rules?|regulations?|directive|memorandum|memo|proclamation|agreement|document|procedures?|standards?|guidelines?|guidance|handbook|manual|terms(?: of \\w+| and conditions)?|measures|provisions|plan|program(?:me)?|circular|code|ordinance|resolution|schedule|version|law|offer|promotion|rates|statement|warranty|list|bulletin|sop|announcement|guide|charter|by-?laws|decree|decision|instructions?|protocol|tariff|addendum|edition|revision|scheme|deed|framework|conditions";
export const ENGLISH_SELF = `(?:(?:this|these) (?:[\\w-]+ ){0,3}?(?:${KIND})|the (?:policy|notice))\\b`;
const SELF = new RegExp(`(?:^\\(?|[,;:|] |^the provisions of )${ENGLISH_SELF}(?: \\([^()]{1,60}\\))?,? (.+)`, "i");
const NAMED = new RegExp(
  `^the (actual |real )?(effective|expiry|expiration) date(?: of ${ENGLISH_SELF})? (?:is|shall be|will be|was) (.+)`,
  "i",
);
const MOVED =
  /(?:^|\bthe |, )(effective date|start date|expiry date|expiration date|validity)(?: of this \w+)? (?:(?:is|was|has been) )?(?:postponed|moved|changed|delayed|deferred|corrected|extended) (?:from \S+ )?(?:to|until|through) (.+)/i;
const REMARK = /^(?:.{0,20}\| )?(?:notes?|remarks?|correction|n\.b\.)(?: ?[:|]) ?/i;

const AUXILIARY = "(?:(?:shall|will|is|are|was|were|be|has|have|been|hereby|actually|automatically|only|also) ){0,4}";
const OPENS = `(?:^|\\b(?:and|but) |[,;] )${AUXILIARY}`;
const STARTS = new RegExp(
  `${OPENS}(?:(?:becomes? |became )?(?:effective|operative|implemented)|(?:takes?|took) effect|(?:comes?|came|go(?:es)?|went|enters?|entered) in(?:to)? (?:force|effect|operation)|commences?|begins?|starts?),? (?=(.+))`,
  "gi",
);
const LASTS = new RegExp(
  `${OPENS}(?:(?:remains? |stays? |continues? )?(?:valid|effective|applicable|in (?:full )?(?:force|effect)(?: and effect)?)|appl(?:y|ies)|runs?|lasts?|continues?|extended) (?=(.+))`,
  "gi",
);
const ENDS = new RegExp(
  `${OPENS}(?:expire[sd]?|terminate[sd]?|ends?|lapses?|sunsets?|no longer appl(?:y|ies)|ceases? to (?:have effect|apply|be (?:effective|valid|in (?:force|effect)))),? (?=(.+))`,
  "gi",
);
const VERB =
  /^(?:shall|will|is|are|was|were|has|have|bec[oa]mes?|takes?|took|c[oa]mes?|go(?:es)?|went|\w+s|\w+ed|apply|remain|expire|enter|run|actually)\b/i;

function phrases(pattern: RegExp, text: string): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? "");
}

function predicate(clause: string): Bounds {
  const text = clause
    .replace(/,? ?\bunless [^,{]{1,80},/gi, "")
    // What follows a relative pronoun is said of something else.
    .replace(/ (?:that(?! date| of)|which|who)\b.*/i, "")
    .trim();
  const bounds: Bounds = {};
  for (const phrase of phrases(STARTS, text)) {
    const effective = englishPoint(phrase);
    const period = effective?.steps.length
      ? null
      : englishPeriod(phrase.replace(/^[^{]{0,20}\{[^}]+\},? (?=for )/, ""));
    if (effective) Object.assign(bounds, { effective }, period);
  }
  for (const phrase of phrases(LASTS, text)) {
    const effective = /^(?:from|as of) /i.test(phrase) && englishPoint(phrase);
    const isOffset = !/^for /i.test(phrase) && bounds.effective?.steps.length;
    if (!isOffset) Object.assign(bounds, effective && { effective }, englishPeriod(phrase));
  }
  for (const phrase of phrases(ENDS, text)) {
    const lastValidDay = englishEnd(phrase) ?? (/^(?:when|upon|once) /i.test(phrase) ? ON_EVENT : null);
    if (lastValidDay) bounds.lastValidDay = lastValidDay;
  }
  return bounds;
}

function bound(name: string, phrase: string): Bounds {
  const when = /effective|start/i.test(name) ? englishPoint(phrase) : englishEnd(phrase);
  return when ? { [/effective|start/i.test(name) ? "effective" : "lastValidDay"]: when } : {};
}

function read(text: string, followsSelf: boolean, opensLine: boolean): [Bounds, Source] | null {
  const moved = MOVED.exec(text);
  if (moved) return [bound(moved[1] ?? "", moved[2] ?? ""), "correction"];
  const named = NAMED.exec(text);
  if (named) return [bound(named[2] ?? "", named[3] ?? ""), named[1] ? "correction" : "implied"];
  const rest = SELF.exec(text)?.[1] ?? (followsSelf ? /^(?:it|they) (.+)/i.exec(text)?.[1] : undefined);
  if (rest && VERB.test(rest)) {
    const leading = /^(?:effective|as of|from|beginning|starting) [^,]+, /i.test(text) ? predicate(text) : {};
    return [
      { ...leading, ...predicate(rest) },
      /^\S* ?(?:actually|been extended|extended)\b/i.test(rest) ? "correction" : "clause",
    ];
  }
  if (!opensLine || !/^(?:effective|valid|expires|in force|in effect) /i.test(text)) return null;
  // "Effective 1 March, staff must..." may date one rule and not the document.
  return [predicate(text), /\}[.)]?$|^[^,]{1,50}$/.test(text) ? "implied" : "fallback"];
}

const MAY_CLAIM =
  /effect|force|valid|expir|terminat|appl[yi]|\b(?:ends?|runs?|lasts?|lapses?|sunsets?|commences?|begins?|starts?|operative|operation|implemented|continues?|extended)\b/i;
/** It may follow another label on the line, as in "Issued 4 May 2026. Effective 1 June 2026." */
const DATED_ALONE = /^(?:\w+ ){1,4}\{[^}]+\}(?: \w+ \{[^}]+\})?\.?$/;
/** Under the title: "Passed 3 May 2026, with effect from 1 June 2026." */
const HEAD_DATE =
  /(?:^|[,.;|] )(?:(?:takes |with )?effect(?:ive)?|in force)(?: on| from)? (\{[^}]+\})(?:[.;]|$|, (?:for|at|in) )/i;
const TITLE_LINES = 3;
const HEAD_LENGTH_MAX = 300;
const SENTENCE_LENGTH_MAX = 1000;
const HEAD_LINES = 15;

export function englishClaims(lines: TextLine[]): DateClaim[] {
  const claims: DateClaim[] = [];
  for (const [index, line] of lines.entries()) {
    if (!MAY_CLAIM.test(line.text)) continue;
    const nearEdge = index < HEAD_LINES || index >= lines.length - 3;
    let followsSelf = false;
    const headed =
      index < TITLE_LINES && line.text.length < HEAD_LENGTH_MAX ? HEAD_DATE.exec(line.text)?.[1] : undefined;
    if (headed) claims.push(...claimsOf({ effective: onDate(headed) }, "label", quoteOf(line.raw)));
    for (const [position, sentence] of line.sentences.entries()) {
      const text = withoutNumbering(sentence.text.slice(0, SENTENCE_LENGTH_MAX)).replace(/[“"][^“”"]{30,600}[”"]/g, "");
      const found = read(
        text.replace(REMARK, ""),
        followsSelf,
        REMARK.test(text) || ((position === 0 || DATED_ALONE.test(text)) && nearEdge),
      );
      followsSelf = found?.[1] === "clause";
      if (found) claims.push(...claimsOf(found[0], found[1], quoteOf(sentence.raw)));
    }
  }
  return claims;
}
