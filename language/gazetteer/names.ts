import { createRequire } from "node:module";
import { lazy } from "../../contracts/values/functions.js";
import { isChinese, simplified } from "../script.js";
import { ENGLISH_NAMES, EVERYDAY_WORDS, NEVER_ALONE } from "./china.js";
import { codeUnder, DIVISIONS, fullCode, GROUPS, isDivision, latinKey } from "./codes.js";
import { ADJECTIVES, COUNTRY_NAMES, PARTS } from "./world.js";

/** "minor" is a district's short name, and "word" an everyday word or a person's name. Both need a cue. */
export type Kind = "firm" | "minor" | "word" | "adjective";

export interface NameEntry {
  /** Several when they share the name. */
  codes: string[];
  kind: Kind;
}

interface NameTable {
  entries: Map<string, NameEntry>;
  /** Every name's first two characters or first word, so that most of a text is passed over at once. */
  openings: Set<string>;
}

const PEOPLES = "(?:土家|蒙古|朝鲜|布依|哈尼|景颇|傈僳|维吾尔|哈萨克|柯尔克孜|[藏羌彝苗侗壮傣白回黎瑶满畲])族?";
const SUFFIX = new RegExp(`(?<=^..+?)(?:(?:${PEOPLES})*自治[区州县旗]|特别行政区|地区|新区|[省市盟区县])$`);
const NOT_A_PLACE = /直辖|^(?:县|市辖区|其它区|[城郊矿东西南北中]区)$|^(?:经济|高新|工业|产业|开发)/;
/** Groups, codes for testing, and the three that have GB/T 2260 codes. */
const NOT_A_COUNTRY = /EU|EZ|UN|QO|XA|XB|ZZ|HK|MO|TW/;
/** Districts whose pinyin spells an English word, and cities whose pinyin is often a person's name. */
const PINYIN_WORDS = /^(?:yuan|mile|hailing|bole|bade)$/;
const PINYIN_NAMES = /^(?:ali|dali|jian|luan|yulin|linyi|yian|yanan|hami|baise|nanping|haidong)$/;

const library = lazy((): typeof import("pinyin-pro") => createRequire(import.meta.url)("pinyin-pro"));

/** Toneless pinyin. */
export function soundOf(text: string, separator = ""): string {
  return latinKey(library().pinyin(text, { toneType: "none", separator }));
}

export function shortName(name: string): string {
  return name.replace(SUFFIX, "");
}

/** Beijing is listed as a province, and again as its own city. */
export const divisions = lazy(() =>
  Object.entries(DIVISIONS).filter(
    ([code, name]) =>
      !NOT_A_PLACE.test(name) && (code.endsWith("0000") || DIVISIONS[fullCode(code.slice(0, 2))] !== name),
  ),
);

function rowsOf(table: string): Array<[code: string, rest: string]> {
  return [...table.matchAll(/([^\s;]+) ([^;\n]+)/g)].map(([, code = "", rest = ""]) => [code, rest]);
}

/** The names of everything but China's divisions, by code. */
const world = lazy(() => {
  const names = new Map<string, string[]>();
  for (const [outer, parts] of rowsOf(PARTS)) {
    for (const part of parts.split(", ")) names.set(codeUnder(outer, part.split("|")[0] ?? ""), part.split("|"));
  }
  const own = new Map(rowsOf(COUNTRY_NAMES));
  const locales = ["en", "zh", "zh-Hant"].map(
    (tag) => new Intl.DisplayNames(tag, { type: "region", fallback: "none" }),
  );
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  for (const code of letters.flatMap((first) => letters.map((second) => first + second))) {
    // A retired code, such as DD, is another's alias.
    if (NOT_A_COUNTRY.test(code) || !locales[0]?.of(code) || new Intl.Locale(`und-${code}`).region !== code) continue;
    const [given, standard] = [own.get(code)?.split("|") ?? [], locales.flatMap((locale) => locale.of(code) ?? [])];
    const isAlias = (name: string): boolean => isChinese(name) && !/^(?:CN|CD|CG|CC|PS)$/.test(code);
    const marked = standard.map((name) => (given.includes(`${name}?`) ? `${name}?` : name));
    names.set(code, [...given.filter((name) => !isAlias(name)), ...marked, ...given.filter(isAlias)]);
  }
  for (const [code, group] of GROUPS) names.set(code, group.names);
  return names;
});

function englishNames(code: string): string[] {
  return (
    ENGLISH_NAMES[code] ?? [soundOf(shortName(DIVISIONS[code] ?? "")).replace(/^./, (first) => first.toUpperCase())]
  );
}

/** What to call a place. A code that is not known is its own name. */
export function namesOf(code: string): { zh: string; en: string } {
  if (isDivision(code)) return { zh: DIVISIONS[code] ?? code, en: englishNames(code)[0] ?? code };
  const names = (world().get(code) ?? []).map((name) => name.replace("?", ""));
  const zh = names.find(isChinese) ?? code;
  return { zh, en: names.find((name) => !isChinese(name)) ?? zh };
}

function rankOf(code: string): number {
  if (code.startsWith("group/")) return isChinese(code) ? 4 : 2;
  if (!isDivision(code) || code.endsWith("0000")) return 0;
  return code.endsWith("00") && !DIVISIONS[code]?.endsWith("县") ? 1 : 3;
}

/** A name goes to the highest level that has it: 吉林 is the province, and 吉林市 the city. */
function tableOf(names: Array<[key: string, code: string, kind: Kind]>, openingOf: (key: string) => string): NameTable {
  const entries = new Map<string, NameEntry>();
  for (const [key, code, kind] of names) {
    const held = entries.get(key)?.codes ?? [];
    const lead = held[0] === undefined ? -1 : rankOf(code) - rankOf(held[0]);
    if (lead < 0) entries.set(key, { codes: [code], kind });
    else if (lead === 0 && !held.includes(code)) held.push(code);
  }
  return { entries, openings: new Set([...entries.keys()].map(openingOf)) };
}

function worldNames(inChinese: boolean): Array<[string, string, Kind]> {
  return [...world()].flatMap(([code, names]) =>
    names
      .filter((name) => isChinese(name) === inChinese)
      .map((name): [string, string, Kind] => [
        inChinese ? simplified(name.replace("?", "")) : latinKey(name),
        code,
        name.endsWith("?") || EVERYDAY_WORDS.has(name) ? "word" : "firm",
      ]),
  );
}

/** Counties, and districts named by plain words, are never called by their short names alone. */
function hasShortName(code: string, name: string): boolean {
  return code.endsWith("00") || (/[市区]$/.test(name) && !NEVER_ALONE.has(shortName(name)));
}

export const chineseTable = lazy(() => {
  const names = worldNames(true);
  for (const [code, written] of divisions()) {
    const name = simplified(written);
    const short = shortName(name);
    if (short !== name || !EVERYDAY_WORDS.has(name)) names.push([name, code, "firm"]);
    if (!hasShortName(code, name)) continue;
    names.push([short, code, EVERYDAY_WORDS.has(short) ? "word" : code.endsWith("00") ? "firm" : "minor"]);
    if (name.endsWith("自治州")) names.push([`${short}州`, code, "firm"]);
  }
  return tableOf(names, (key) => key.slice(0, 2));
});

export const latinTable = lazy(() => {
  const names = worldNames(false);
  const add = (key: string, code: string, isMinor: boolean): void => {
    if (!PINYIN_WORDS.test(key)) names.push([key, code, isMinor ? "minor" : PINYIN_NAMES.test(key) ? "word" : "firm"]);
  };
  for (const [code, words] of rowsOf(ADJECTIVES)) {
    for (const word of words.split("|")) names.push([latinKey(word), code, "adjective"]);
  }
  for (const [code, name] of divisions().filter((division) => hasShortName(...division))) {
    // In pinyin Shanxi is 山西, since 陕西 is spelt Shaanxi.
    const sounds = ENGLISH_NAMES[code] && code !== "610000" ? [soundOf(shortName(name))] : [];
    for (const key of [...englishNames(code).map(latinKey), ...sounds]) {
      add(key, code, !code.endsWith("00"));
      if (key.includes(" ")) add(key.replaceAll(" ", ""), code, false);
    }
    // Syllables apart, a city reads like a person: Wu Han.
    if (code.endsWith("00") && code !== "610000")
      names.push([soundOf(shortName(name), " "), code, code.endsWith("0000") ? "firm" : "word"]);
  }
  for (const [code, { names: written, members }] of GROUPS) {
    if (isChinese(code) || !members.every(isDivision)) continue;
    for (const name of written.filter(isChinese)) add(soundOf(name), code, false);
  }
  return tableOf(names, (key) => key.split(" ")[0] ?? "");
});
