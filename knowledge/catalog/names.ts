import type { CatalogEntry, Trust } from "../../contracts/knowledge/catalog.js";
import { DOCUMENT_CODE, type DocumentName } from "../../contracts/knowledge/links.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { simplified } from "../../language/script.js";
import { type KnownDocument, regionCovers } from "./known-document.js";

/**
 * How well a name fits a title. "short" leaves out words that open the title, and "long" adds some. They may be the
 * issuer's name, or may tell one rule from another, as "Visitor" does in "Visitor Parking Policy".
 */
type NameFit = "same" | "short" | "long";
interface NameMatch {
  document: KnownDocument;
  fit: NameFit;
}

const TRUST_RANKS: Record<Trust, number> = { internal: 2, crawled: 1, uploaded: 0 };
const EDITION =
  /\((?:试行|暂行|修订|修正|\d{4}[^()]{0,8}|v?\d[\d.]*版?|第.{1,3}版|trial|revised|[a-z]+-[\w-]+)\)|[ ,]+(?:v(?:ersion )?\d[\d.]*|(?:19|20)\d\d(?: edition)?)$/g;
const SUBTITLE = /(?<=.{4})(?::| [-–—] |——| ?\(|, (?:chapter|part|volume) ).*/;
const OPENS_WITH_OWN_CODE = new RegExp(
  `^(?!.*(?:[Aa]mend|[Cc]hange|[Rr]evis|[Uu]pdate|[Nn]otice|修|变更|通知))(?:[A-Z]+ )?${DOCUMENT_CODE}`,
);
const COMPANY = /(?:公司|集团|控股|科技|股份|银行|大学|学院|医院|ltd|limited|inc|llc|plc|group|corp|company|['’]s)$/;
const NO_ISSUER = /关于|[的《〈]|实施|修改|\b(?:to|of|on|for|the)\b/;
const PREFIX_WORDS_MAX = 4;
const PREFIX_CHARACTERS_MAX = 16;

function folded(text: string): string {
  return simplified(text.normalize("NFKC"))
    .toLowerCase()
    .replace(/^the |^《|》$/g, "")
    .replaceAll("&", "and");
}

function plain(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}

function numberKey(number: string): string {
  return `#${plain(folded(number.replace(/\bNo\b\.?|第/gi, ""))).replace(/^eo(?=\d)/, "executiveorder")}`;
}

/** A notice that issues a rule goes by the rule's name too, and a law by its short name. */
function namesOf(title: string): string[] {
  const name = folded(title);
  const issued = /(?:印发|发布|颁布)《?(.+?)》?的(?:通知|公告|通告)$/.exec(name)?.[1];
  return [name, issued].flatMap((each) => each?.replace(/^中华人民共和国/, "") || []);
}

/** Each way to take an issuer's name off the front. */
function splitsOf(name: string): Array<{ prefix: string; rest: string }> {
  const cuts = /^\p{Script=Han}/u.test(name)
    ? Array.from({ length: Math.max(0, Math.min(PREFIX_CHARACTERS_MAX, name.length - 4) - 1) }, (_, at) => at + 2)
    : [...name.matchAll(/ (?=\S+ )|(?<=^\w+)(?=\p{Script=Han})/gu)]
        .slice(0, PREFIX_WORDS_MAX)
        .map(({ index }) => index);
  return cuts
    .filter((at) => !NO_ISSUER.test(name.slice(0, at)))
    .map((at) => ({ prefix: name.slice(0, at), rest: plain(name.slice(at)) }));
}

function isIssuer(prefix: string, ...documents: KnownDocument[]): boolean {
  const words = plain(prefix);
  return (
    COMPANY.test(prefix.replace(/\.$/, "")) ||
    documents.some(({ entry, validity }) => {
      const isNumbered =
        /^\p{Script=Han}{2}/u.test(words) &&
        words.length <= 4 &&
        folded(validity.number ?? "").startsWith(words.slice(0, 2));
      return isNumbered || plain(folded(entry.origin.author ?? "")).startsWith(words);
    })
  );
}

/** A draft, a damaged file or an unconfirmed upload changes nothing, and no document changes one that is trusted more. */
export function mayChange({ entry, validity }: KnownDocument, target: KnownDocument): boolean {
  if (!entry.admitted || entry.state === "quarantined" || validity.status === "draft") return false;
  if (TRUST_RANKS[entry.trust] < TRUST_RANKS[target.entry.trust]) return false;
  return entry.path !== target.entry.path;
}

/** Whether a name that is written in one document can mean the other, by their numbers and regions. */
export function mayMean(name: DocumentName, { validity: own }: KnownDocument, { validity }: KnownDocument): boolean {
  // A new edition often keeps the title of the one before it, so numbers decide where both have one.
  if (name.number && validity.number) return numberKey(name.number) === numberKey(validity.number);
  return !validity.region || !own.region || regionCovers(own.region, validity.region);
}

type Key = { key: string; prefix?: string };

/** The catalog is resolved again at each change, and most of its entries stay. */
const keysByEntry = new WeakMap<CatalogEntry, Key[]>();

/** A number starts with #, a title without its edition with ~, and one without its first words or subtitle with …. */
function keysOf({ title, amends, validity }: CatalogEntry): Key[] {
  // The code in a notice's title is that of the document that it changes.
  const code = amends && !OPENS_WITH_OWN_CODE.test(title) ? undefined : new RegExp(DOCUMENT_CODE).exec(title)?.[0];
  const keys: Key[] = [...new Set([validity.number, code])].flatMap((number) =>
    number ? { key: numberKey(number) } : [],
  );
  for (const name of namesOf(title)) {
    const bare = name.replace(EDITION, "");
    keys.push({ key: plain(name) }, ...(bare === name ? [] : [{ key: `~${plain(bare)}` }]));
    keys.push(...splitsOf(bare).map(({ prefix, rest }) => ({ key: `…${rest}`, prefix })));
    if (!amends && SUBTITLE.test(bare)) keys.push({ key: `…${plain(bare.replace(SUBTITLE, ""))}` });
  }

  return keys;
}

/** Finds documents by the names that others give them. */
export class Names {
  private readonly byKey = new Map<string, Array<{ document: KnownDocument; prefix?: string }>>();
  private readonly titlesByPrefix = new Map<string, Set<string>>();

  constructor(documents: Iterable<KnownDocument>) {
    for (const document of documents) {
      for (const { key, prefix } of getOrInsert(keysByEntry, document.entry, () => keysOf(document.entry))) {
        getOrInsert(this.byKey, key, () => []).push({ document, prefix });
        if (prefix) getOrInsert(this.titlesByPrefix, prefix, () => new Set<string>()).add(document.entry.title);
      }
    }
  }

  /** The documents that fit best, among those that pass. `by` is the document that gives the name. */
  find({ title, number }: DocumentName, by: KnownDocument, passes: (document: KnownDocument) => boolean): NameMatch[] {
    const at = (key: string, fit: NameFit = "same", cited?: string): NameMatch[] =>
      (this.byKey.get(key) ?? []).map(({ document, prefix = cited }) => {
        const sharing = this.titlesByPrefix.get(prefix ?? "") ?? new Set();
        const isHouseStyle = fit === "short" && (sharing.size > 2 || sharing.has(by.entry.title));
        return { document, fit: prefix && (isHouseStyle || isIssuer(prefix, by, document)) ? "same" : fit };
      });
    const names = title ? namesOf(title) : [];
    const bare = names.map((name) => name.replace(EDITION, ""));
    const tiers = [
      () => [
        ...(number ? at(numberKey(number)) : []),
        ...names.flatMap((name) => [...at(plain(name)), ...at(`~${plain(name)}`)]),
      ],
      // The name has an edition that the title lacks, so the document must show it otherwise.
      () =>
        bare
          .flatMap((name) => at(plain(name), "long"))
          .map((match) => (isEdition(names[0] ?? "", match.document) ? { ...match, fit: "same" as const } : match)),
      () => bare.flatMap((name) => at(`…${plain(name)}`, "short")),
      () =>
        bare
          .flatMap(splitsOf)
          .flatMap(({ prefix, rest }) => [...at(rest, "long", prefix), ...at(`~${rest}`, "long", prefix)]),
    ];
    for (const tier of tiers) {
      const found = tier().filter(({ document }) => document !== by);
      const passed = [
        ...new Map(found.filter(({ document }) => passes(document)).map((match) => [match.document, match])).values(),
      ];
      // A title that is held in another edition is no reason to look for one that is only like it.
      if (found.length === 0) continue;
      const titles = new Set(passed.map(({ document }) => document.entry.title));
      return passed.map((match) => (match.fit === "short" && titles.size > 1 ? { ...match, fit: "long" } : match));
    }
    return [];
  }
}

function isEdition(name: string, { validity }: KnownDocument): boolean {
  const year = /(?:19|20)\d\d/.exec(name.match(EDITION)?.join() ?? "")?.[0];
  if (year) return [validity.issued, validity.amended, validity.effective].some((day) => day?.startsWith(year));
  return validity.status === "trial" && /[试暂]行|trial/.test(name);
}
