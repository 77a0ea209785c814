import { parsePhoneNumberFromString } from "libphonenumber-js/max";
import type { MaskKind } from "../../contracts/knowledge/document.js";
import type { MaskingRule } from "../../contracts/knowledge/masking.js";
import { BUILTIN_RULES } from "./builtin.js";
import { findCodes } from "./codes.js";
import { fieldKey } from "./fields.js";
import { builtinFinder, type Finder, finderOf } from "./finders.js";
import { fold } from "./fold.js";
import { closingLabel, findLabels, type MaskSpan, type ValueLabel } from "./labels.js";
import { findPeople, isChineseWord } from "./people.js";
import { type Surroundings, subjectOf } from "./records.js";

/** What the lines or cells around a text say of it. */
export interface MaskContext extends Surroundings {
  /** The label in the line or cell before, or the column's header. */
  label?: ValueLabel;
  /** The column's header and the cell or line before, folded, whether or not they are labels. */
  captions?: string[];
  /** The keys of the team's labels whose value the whole text is. */
  fields?: string[];
}

export interface Masked {
  text: string;
  kinds: MaskKind[];
  /** The label that it ends with. */
  closing?: ValueLabel;
  /** It holds what only a person's record holds. */
  showsPerson: boolean;
}

export interface Masker {
  mask(text: string, setting?: MaskContext): Masked;
  /** The full names and the codes that labels have shown so far. */
  readonly labelled: Map<string, MaskKind>;
  /** The keys of the labels that the team's rules name. */
  readonly fieldKeys: ReadonlySet<string>;
}

/** One spelling for each contact, so that the allow-list holds however a document writes it. */
function contactKey(contact: string): string {
  const text = fold(contact).toLowerCase().replaceAll(" ", "");
  if (text.includes("@")) return text;
  if (/\p{L}/u.test(text)) return text.replace(/[^\p{L}\d]/gu, "");
  const digits = text.replace(/\D/g, "");
  const abroad = /^\(?(?:\+|00)/.test(text) && parsePhoneNumberFromString(`+${digits.replace(/^00/, "")}`);
  return (abroad ? abroad.nationalNumber : digits)
    .replace(/^86(?=\d{10})/, "")
    .replace(/^0(?=\d{8})|^1(?=\d{10}$)/, "");
}

/** Whether an address starts with the other, and not with a longer house number. */
function opens(whole: string, part: string): boolean {
  return whole.startsWith(part) && !/^\d\d$/.test(whole.slice(part.length - 1, part.length + 1));
}

/** Finds the given values as whole words, in a time that does not grow with their number. */
function valueFinder(known: ReadonlyMap<string, MaskKind>): Finder {
  const names = [...known.keys()];
  const lengths = new Map<string, number[]>();
  for (const name of names.toSorted((a, b) => b.length - a.length)) {
    const seen = lengths.get(name.slice(0, 2)) ?? [];
    if (seen.at(-1) !== name.length) lengths.set(name.slice(0, 2), [...seen, name.length]);
  }
  const joins = (text: string, at: number): boolean =>
    at > 0 && /^(?:\p{Script=Latin}{2}|\d\d)$/u.test(text.slice(at - 1, at + 1));
  return (text) => {
    const spans: MaskSpan[] = [];
    for (let start = 0; names.length > 0 && start < text.length; start++) {
      const end = lengths
        .get(text.slice(start, start + 2))
        ?.map((length) => start + length)
        .find((at) => at <= text.length && known.has(text.slice(start, at)) && !joins(text, start) && !joins(text, at));
      if (end) spans.push({ start, end, kind: known.get(text.slice(start, end)) as MaskKind });
    }
    return spans;
  };
}

/** "Grace" or 高峰 alone may be an ordinary word elsewhere in the text. */
function isFullName(name: string): boolean {
  return /^\p{Script=Han}/u.test(name)
    ? name.length > 2 || (name.length === 2 && !isChineseWord(name))
    : name.includes(" ");
}

export function labelOf(text: string): ValueLabel | undefined {
  const folded = fold(text.slice(-120)).trim();
  return closingLabel(folded, findLabels(folded));
}

const BUILTIN_FINDERS = BUILTIN_RULES.map(builtinFinder);
/** A shorter code, or one with no digit, may mean something else where it has no label. */
const DISTINCT_CODE = /^(?=.*\d)\S{5,64}$/;

/** `known` are values to mask wherever they stand, and `rules` the team's own. */
export function createMasker(
  allowedContacts: string[],
  rules: readonly MaskingRule[] = [],
  known: ReadonlyMap<string, MaskKind> = new Map(),
): Masker {
  const allowed = new Set(allowedContacts.map(contactKey));
  const allowedPlaces = [...allowed].filter((key) => /\d/.test(key) && /^[^@]*\p{L}{2}[^@]*$/u.test(key));
  // Allowed names are looked for too, so that a masked "Lee" does not cut into an allowed "Ann Lee".
  const allowedNames = known.size > 0 ? allowedContacts.filter((contact) => !/[@\d]/.test(contact)) : [];
  const findKnown = valueFinder(new Map([...allowedNames.map((name) => [name, "NAME"] as const), ...known]));
  // Of two rules that find the same words, the first names them.
  const finders = [...rules.map(finderOf), ...BUILTIN_FINDERS, findKnown];
  const labelledKinds = new Set(rules.flatMap(({ labels, placeholder }) => (labels ? placeholder.slice(1, -1) : [])));
  const isAllowed = (value: string, kind: MaskKind): boolean => {
    if (allowed.size === 0) return false;
    const key = contactKey(value);
    if (kind === "ADDRESS") return allowedPlaces.some((place) => opens(key, place) || opens(place, key));
    return allowed.has(key) || (key.includes("@") && allowed.has(key.slice(key.indexOf("@"))));
  };
  const labelled = new Map<string, MaskKind>();
  return {
    labelled,
    fieldKeys: new Set(rules.flatMap(({ labels = [] }) => labels.map(fieldKey))),
    mask(text, { label, isOfPerson = false, subject, captions = [], fields = [] } = {}) {
      const folded = fold(text);
      const own = findLabels(folded);
      const labels = label ? [label, ...own] : own;
      const people = findPeople(folded, labels, { isOfPerson, subject: subject ?? subjectOf([folded]) });
      const codes = findCodes(folded, labels);
      const starts = new Set(people.map(({ start }) => start));
      // An office has a contact person too, so only a name under "Name" makes the record a person's.
      const showsPerson =
        labels.some(({ topic, end }) => topic !== "holder" && starts.has(end)) ||
        codes.some(({ kind }) => kind === "ID_NUMBER" || kind === "PASSPORT");
      const scene = { folded, labels, captions, fields, people, codes, isOfPerson: isOfPerson || showsPerson };
      const spans = finders.flatMap((find) => find(text, scene));
      for (const { start, end, kind } of labelledKinds.size > 0 ? spans : []) {
        const value = text.slice(start, end);
        if (labelledKinds.has(kind) && DISTINCT_CODE.test(value)) labelled.set(value, kind);
      }
      for (const name of people.map(({ start, end }) => text.slice(start, end))) {
        if (isFullName(name)) labelled.set(name, "NAME");
      }
      const pieces: string[] = [];
      const kinds: MaskKind[] = [];
      let copied = 0;
      for (const { start, end, kind } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
        if (end <= copied) continue;
        const stays = isAllowed(text.slice(start, end), kind);
        // An allowed address may run on into a number that is not allowed.
        if (stays && kind === "ADDRESS") continue;
        pieces.push(stays ? text.slice(copied, end) : `${text.slice(copied, start)}[${kind}]`);
        if (!stays) kinds.push(kind);
        copied = end;
      }
      return { text: pieces.join("") + text.slice(copied), kinds, closing: closingLabel(folded, own), showsPerson };
    },
  };
}
