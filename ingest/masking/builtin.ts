import { defineMaskingRule, type MaskingContext, type MaskingRule } from "../../contracts/knowledge/masking.js";
import { findSocialSecurity } from "./codes.js";
import { findHomes } from "./homes.js";
import type { MaskSpan, ValueLabel } from "./labels.js";
import { findNumbers } from "./numbers.js";
import { findTitled } from "./people.js";

/** What is worked out once for each line or cell, since several rules need it. */
export interface Scene extends MaskingContext {
  folded: string;
  labels: ValueLabel[];
  /** The labels of a team's rules whose value the whole text is. */
  fields: readonly string[];
  /** They also tell whose record it is. */
  people: MaskSpan[];
  codes: MaskSpan[];
  isOfPerson: boolean;
}

const AT = /@|%40|[[(]at[\])]/gi;
const LOCAL_PART = /[\p{Script=Latin}\d][\p{Script=Latin}\d._%+'-]{0,63} ?$/u;
const DOMAIN =
  /^( ?)(?:[a-z\d][a-z\d-]{0,62}(?:\.| \. |\. (?=(?:com|cn|net|org)\b)| ?[[(]dot[\])] ?|。(?=com|cn|net|org))){1,6}[a-z]{2,24}/i;

function findEmails(text: string): MaskSpan[] {
  return Array.from(text.matchAll(AT)).flatMap(({ 0: at, index }): MaskSpan[] => {
    const local = LOCAL_PART.exec(text.slice(Math.max(0, index - 65), index))?.[0];
    const [domain, space] = DOMAIN.exec(text.slice(index + at.length, index + 260)) ?? [];
    // "follow @shop.news" names an account.
    if (!local || !domain || (local.endsWith(" ") && !space && !/\.(com|cn|net|org)$/i.test(domain))) return [];
    return [{ start: index - local.length, end: index + at.length + domain.length, kind: "EMAIL" }];
  });
}

function rule(name: string, placeholder: string, find: (scene: Scene) => MaskSpan[]): MaskingRule<Scene> {
  return defineMaskingRule<Scene>({ name, placeholder, find: (_text, scene) => find(scene) });
}

export const BUILTIN_RULES = [
  rule("emails", "[EMAIL]", ({ folded }) => findEmails(folded)),
  rule("numbers", "[PHONE]", ({ folded, labels }) => findNumbers(folded, labels)),
  rule("codes", "[ID_NUMBER]", ({ codes }) => codes),
  rule("social-security", "[ID_NUMBER]", ({ folded, captions }) => findSocialSecurity(folded, captions)),
  rule("homes", "[ADDRESS]", ({ folded, labels, isOfPerson }) => findHomes(folded, labels, isOfPerson)),
  rule("people", "[NAME]", ({ people }) => people),
  rule("titled", "[NAME]", ({ folded }) => findTitled(folded)),
];
