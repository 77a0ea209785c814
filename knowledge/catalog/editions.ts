import type { CatalogEntry } from "../../contracts/knowledge/catalog.js";
import { getOrInsert, indexBy } from "../../contracts/values/collections.js";
import { simplified } from "../../language/script.js";
import type { KnownDocument } from "./known-document.js";

/** A title, or what another document calls it, taken apart. */
interface Described {
  /** What it is about: English words and Chinese characters. `head` leaves out those of a subtitle. */
  words: string[];
  head: string[];
  /** Policy, guide, 办法. */
  kinds: string[];
  years: string[];
  /** Padded, so that a later one sorts later. */
  version: string | undefined;
  isTrial: boolean;
}

const RANKS = [
  "first second third fourth fifth sixth seventh eighth ninth".split(" "),
  [..."一二三四五六七八九"],
] as const;
const VERSION = new RegExp(
  `(?:(?<![a-z])(?:v|ver|version|issue|rev|revision|edition)\\.? ?(?=\\d)|\\b(?:version|issue|rev\\.?|revision) |版本号?:?)(\\d{1,2}(?:\\.\\d{1,3}){0,2}|[a-z])(?![a-z\\d])` +
    `|(?<![\\da-z上])第?(\\d{1,2}(?:\\.\\d{1,3}){0,2}|[a-z]|${RANKS.flat().join("|")})(?:版|(?:st|nd|rd|th)? edition)`,
);
const DAY =
  /(?:(?:\d{1,2} )?\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6} (?:\d{1,2}, )?)?(?<!\d)((?:19|20)\d\d)(?!\d)(?:[-/–]\d\d(?!\d)){0,2}(?:年度?(?:\d{1,2}月(?:\d{1,2}日)?)?)?/g;
const KIND =
  /\b(?:polic(?:y|ies)|procedures?|standards?|handbook|guid(?:e|elines?|ance)|manual|rules|regulations?|code|terms|scheme|programme|plan|agreement|tariff|schedule|notice)\b|办法|规定|制度|细则|规程|规则|规范|守则|手册|指[引南]|须知|方案|标准|条例|政策|通知/g;
const FILLER =
  /\b(?:the|our|of|for|on|and|to|old(?:er)?|previous|prior|earlier|former|existing|current|original|last|year's|new|revised|updated|issued|dated|published|adopted|one|effective|trial|interim|(?:edition|version|issue|revision|document)s?)\b|^ *(?:原有?|旧|此前|以前|之前|现行|上一)|[试暂]行|修订|[新旧]?版本?|文件|管理|关于|印发|的/g;
/** Where an earlier edition may have been put away. */
const SHELF = /\/(?:[\d-]+年?|v\d+|archived?|old|superseded|current|归档|存档|历史\w*|旧版|现行)(?=\/)/gi;

function wordsIn(text: string): string[] {
  const left = text.replace(KIND, " ").replace(FILLER, " ");
  return (left.match(/[a-z\d]+|\p{L}/gu) ?? []).map((word) => word.replace(/(?<=...)s$/, ""));
}

function describe(name: string): Described {
  const text = simplified(name.normalize("NFKC")).toLowerCase();
  const written = VERSION.exec(text)?.slice(1).find(Boolean);
  const rank = Math.max(...RANKS.map((ranks) => ranks.indexOf(written ?? "") + 1));
  const bare = text.replace(VERSION, " ").replace(DAY, " ");
  return {
    words: wordsIn(bare),
    head: wordsIn(bare.split(/: /)[0] ?? ""),
    kinds: (bare.match(KIND) ?? []).map((kind) => kind.slice(0, 4)),
    years: [...text.matchAll(DAY)].map(([, year = ""]) => year),
    version: (rank ? String(rank) : written)?.replace(/(?:\.0)+$/, "").replace(/\d+/g, (part) => part.padStart(3, "0")),
    isTrial: /[试暂]行|\btrial\b/.test(text),
  };
}

const titles = new WeakMap<CatalogEntry, Described>();

function titleOf({ entry }: KnownDocument): Described {
  return getOrInsert(titles, entry, () => describe(entry.title));
}

function yearsOf(document: KnownDocument): string[] {
  const { issued, amended, effective } = document.validity;
  const { years } = titleOf(document);
  return [...years, ...[issued, amended, effective].flatMap((day) => day?.slice(0, 4) ?? [])];
}

/** Below zero when the first is the earlier edition. Undefined when nothing tells. */
export function orderOf(one: KnownDocument, other: KnownDocument): number | undefined {
  const isAlike = titleOf(one).words.join() === titleOf(other).words.join();
  const measures: Array<(document: KnownDocument) => string | null | undefined> = [
    (document) => (isAlike ? titleOf(document).years[0] : null),
    (document) => (isAlike ? titleOf(document).version : null),
    ({ validity }) => validity.effective ?? validity.issued,
    (document) => yearsOf(document)[0],
  ];
  const pairs = measures.map((measure) => [measure(one), measure(other)]).filter((pair) => pair.every(Boolean));
  const [first, second] = pairs.find(([a, b]) => a !== b) ?? [];
  return first && second ? (first < second ? -1 : 1) : pairs.length ? 0 : undefined;
}

export function isLaterEdition(one: KnownDocument, other: KnownDocument): boolean {
  return titleOf(one).words.join() === titleOf(other).words.join() && orderOf(one, other) === 1;
}

/** The name gives a year or a version, and the document has a different one. */
export function isOtherEdition(name: string, document: KnownDocument): boolean {
  const [{ years, version }, title] = [describe(name), titleOf(document)];
  const own = title.years.length ? title.years : yearsOf(document);
  // 2025年3月印发的 may be the day of "the 2024 edition", so a day is tried against the dates too.
  const held = /\d{4}(?:-\d|年\d)/.test(name) ? yearsOf(document) : own;
  if (years.length && held.length && !years.some((year) => held.includes(year))) return true;
  return Boolean(version && title.version && version !== title.version);
}

/** Two offices may each keep a rule of the same title. */
function isKeptWith(one: KnownDocument, other: KnownDocument): boolean {
  const [first = "", second = ""] = [one, other].map(({ entry }) =>
    entry.path.replace(SHELF, "").replace(/[^/]*$/, ""),
  );
  return first === second;
}

function fits(name: Described, target: KnownDocument, by: KnownDocument): boolean {
  const [title, own] = [titleOf(target), titleOf(by)];
  const isAlike = title.words.join() === own.words.join();
  const isSameTitle = isAlike && title.kinds.join() === own.kinds.join();
  const hasKind = name.kinds.every((kind) => title.kinds.includes(kind));
  const isShown =
    name.years.some((year) => yearsOf(target).includes(year)) || (!!name.version && name.version === title.version);
  const order = orderOf(target, by);
  // With no dates to go by, one that itself ends something may as well be the later.
  const mayBeOlder = order === undefined && target.validity.repeals.length === 0;
  const hasEdition = name.years.length > 0 || name.version !== undefined;
  if (!(order === -1 || (isShown && order !== 1 && !isAlike) || (mayBeOlder && (hasEdition || name.words.length))))
    return false;
  if (name.words.length === 0)
    return (isSameTitle || (isAlike && hasKind && name.kinds.length > 0)) && isKeptWith(target, by);
  if (!name.words.every((word) => title.words.includes(word)) || !(hasKind || isSameTitle)) return false;
  if (name.isTrial && !isAlike && target.validity.status !== "trial") return false;
  const leftOut = title.head.filter((word) => !name.words.includes(word));
  if (leftOut.length === 0 || (isAlike && isKeptWith(target, by))) return true;
  return isShown && name.words.includes(title.head.find((word) => !own.words.includes(word)) ?? name.words[0] ?? "");
}

/** Finds the document that another describes, as in "the 2025 edition", 原办法 or "the old complaints standard". */
export class Editions {
  private byWord: Map<string, KnownDocument[]> | undefined;

  constructor(private readonly documents: KnownDocument[]) {}

  /** The editions of one title that fit. Where two titles fit, neither is taken. */
  find(written: string, by: KnownDocument, passes: (document: KnownDocument) => boolean): KnownDocument[] {
    const name = describe(written);
    const lists = (name.words.length ? name : titleOf(by)).words.map((word) => this.having(word));
    const [fewest = []] = lists.sort((a, b) => a.length - b.length);
    const found = fewest.filter((target) => fits(name, target, by) && passes(target));
    return new Set(found.map((each) => titleOf(each).words.join())).size === 1 ? found : [];
  }

  private having(word: string): KnownDocument[] {
    this.byWord ??= indexBy(this.documents, (document) => new Set(titleOf(document).words));
    return this.byWord.get(word) ?? [];
  }
}
