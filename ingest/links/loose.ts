import { markDates } from "../validity/clauses/dates.js";
import { type AmendingInstruction, type Edit, pattern } from "./grammar/grammar.js";
import { PLACE, QUOTE } from "./grammar/marks.js";
import type { Marked } from "./sentences.js";

const HAS_FIGURE =
  /\d|[二两三四五六七八九十百千万]|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|\w+ty) /i;
/** "In the …", 原 or 关于 may stand before the clause that a sentence is about. */
const OPENING_LENGTH_MAX = 8;

/** Where a sentence stands. */
export interface LooseContext {
  /** In a notice of changes. */
  isNotice: boolean;
  /** In a notice, a circular or an e-mail, which may change something without saying so. */
  isCircular: boolean;
  /** In the list of changes under a lead-in. */
  isItem: boolean;
  /** In the new wording of the change before it. */
  isWording: boolean;
}

/**
 * Reads a sentence whose wording is not known, by its shape. In a notice of changes, a clause that is named is changed
 * somehow. Where none is named, or nothing says that it changes, the figures are left for the other document to bear out.
 */
export function looseInstruction(
  sentence: string,
  { grammar, marks }: Marked,
  { isNotice, isCircular, isItem, isWording }: LooseContext,
): AmendingInstruction | undefined {
  const { change, changed, addition, ahead, removal, none, newFirst } = grammar.cues;
  const tellsOfChange = change.test(sentence) || addition.test(sentence);
  const said = (edit: Edit): AmendingInstruction => ({ about: sentence, edits: [edit] });
  const [named] = marks
    .mentionsIn(sentence)
    .filter(({ places, before }) => places.some(({ relative }) => !relative) && !grammar.basis.test(before));
  if ((isNotice || isCircular) && !named && changed.test(sentence)) return said({ action: "leads" });
  if (!(isNotice || tellsOfChange || (isCircular && named))) return undefined;
  const subject = markDates(marks.words(sentence)).replace(/\{[^}]*\}|第[\d一二三四五六七八九十百]+/g, " ");
  if (!named) {
    if (none.test(sentence)) return undefined;
    const isLeadIn = change.test(sentence) && ahead.test(sentence) && !HAS_FIGURE.test(subject);
    const isOfAnother = marks
      .mentionsIn(sentence)
      .some(({ document, before }) => typeof document === "object" && !grammar.basis.test(before));
    if (isCircular && isLeadIn && isOfAnother) return said({ action: "leads" });
    if (isItem && tellsOfChange)
      return said({ action: "unclear", subject: subject.replace(new RegExp(change, "gi"), " ") });
    return HAS_FIGURE.test(subject) ? said({ action: "unclear", subject, isGuess: true }) : undefined;
  }
  // In 第五条…，其余不变, it is something else that stays.
  const stays = none.test(named.before + (/^,?[^,]*/.exec(named.after)?.[0] ?? ""));
  if (stays || !(isNotice || isCircular) || (isWording && !tellsOfChange)) return undefined;
  if (grammar.limits[0].test(named.before) || grammar.limits[1].test(named.after)) return undefined;
  const opens = markDates(named.before).replace(/^.*\}起?,? ?/, "").length <= OPENING_LENGTH_MAX;
  if (removal.test(sentence)) return said({ action: "repeals" });
  const isGuess = (!isNotice && !tellsOfChange) || undefined;
  const [, first = "", between = "", second = ""] = pattern`(${QUOTE})(.{1,60}?)(${QUOTE})`.exec(sentence) ?? [];
  const [old, words] = (newFirst.test(between) ? [second, first] : [first, second]).map((quote) => marks.words(quote));
  if (old && words && !/^(?:[、和及与或,]|,? (?:and|or) )$/.test(between))
    return said({ action: "substitutes", old, new: words, isGuess });
  const quoted = marks.words(pattern`${PLACE}.{0,60}[:—–-] ?(${QUOTE})\W*$`.exec(sentence)?.[1] ?? "");
  if (quoted && (!isGuess || opens)) {
    const isAdded =
      addition.test(sentence) || /^之?后/.test(named.after) || /\b(?:after|following) $/i.test(named.before);
    const position = isAdded && !addition.test(sentence) ? "after" : undefined;
    const action = isAdded ? "inserts" : /[。.;；]$/.test(quoted) ? "replaces" : "unclear";
    return said({ action, position, new: quoted, isQuoted: true });
  }
  const hasDetail = HAS_FIGURE.test(subject) || pattern`${QUOTE}`.test(sentence);
  if (hasDetail && (opens || isItem || tellsOfChange))
    return said({ action: "unclear", subject, isQuoted: true, isGuess: isGuess ?? (!isNotice && !opens) });
  if (isGuess || !(tellsOfChange || opens || isItem) || !(isNotice || opens)) return undefined;
  return said({ action: /[:—]$/.test(sentence) ? "leads" : "overrides" });
}
