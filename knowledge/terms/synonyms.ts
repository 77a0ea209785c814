import type { SynonymGroups } from "../../contracts/knowledge/synonyms.js";
import { getOrInsert } from "../../contracts/values/collections.js";
import { foldForms } from "../../contracts/values/text.js";
import { isChinese, simplified } from "../../language/script.js";
import { isSmallWord, segmentsOf } from "./terms.js";

/** One word or phrase, in however many groups it stands. */
export interface Synonym {
  /** As the team first wrote it. */
  written: string;
  groups: Synonym[][];
}

/** A synonym where a `folded` text has it. */
export interface Mention {
  synonym: Synonym;
  start: number;
  end: number;
  isInflected: boolean;
}

interface Branch {
  next: Map<string, Branch>;
  synonym?: Synonym;
}

/** A Chinese character or another script's word. C++ and C# are not C. */
const TOKEN = /\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}])+[+#]*|&/gu;
const JOINT = /^(?:\s*|[-‐-―_/.'’·])$/;
const HAN_RUN = /\p{sc=Han}+/gu;
const IRREGULAR = new Map(Object.entries({ children: "child", people: "person", men: "man", women: "woman" }));
const NO_PLURAL = /(?:ss|us|is)$|^(?:news|goods|means|series|premises|customs)$/;

/** One form for each width and script. The case stays, since IT is not "it". */
export function folded(text: string): string {
  return simplified(foldForms(text));
}

function singularOf(word: string): string {
  if (word.length < 4 || NO_PLURAL.test(word)) return word;
  return IRREGULAR.get(word) ?? word.replace(/ies$/, "y").replace(/(?<=ss|x|ch|sh)es$|s$/, "");
}

function pluralOf(phrase: string): string {
  if (!/[a-z]$/.test(phrase) || /(?:[^su]s|\b(?:off|up|in|out))$/.test(phrase)) return phrase;
  return /[^aeiou]y$/.test(phrase)
    ? `${phrase.slice(0, -1)}ies`
    : phrase + (/(?:s|x|ch|sh)$/.test(phrase) ? "es" : "s");
}

/** The keys that a word of a text may stand for. */
function keysFor(token: string): string[] {
  const word = token.toLowerCase();
  if (isSmallWord(word)) return [word, token];
  return [
    ...new Set([
      word,
      singularOf(word),
      word.replace(/(?<=..[so])es$|(?<=..ie)s$/, ""),
      token.replace(/s$/, "").toLowerCase(),
    ]),
  ].filter((key) => !isSmallWord(key));
}

/** What tells one synonym from another. A small word keeps its case, and a name such as Teams is no plural. */
export function keysOf(written: string): string[] {
  const tokens = folded(written).match(TOKEN) ?? [];
  if (tokens.length === 1 && isSmallWord(String(tokens[0]).toLowerCase())) return tokens;
  return tokens.map((token) => (token === token.toLowerCase() ? singularOf(token) : token.toLowerCase()));
}

/** Whether no Chinese word runs over an edge of each stretch, as 今年 and 假期 do over 年假. 有 in 有年假 does not count. */
function wholeWordsIn(text: string, inCompounds: boolean): (start: number, end: number) => boolean {
  let words: Array<[number, number] | undefined> | undefined;
  const segmented = (): Array<[number, number] | undefined> => {
    const found = new Array<[number, number] | undefined>(text.length);
    for (const { 0: run, index } of text.matchAll(HAN_RUN)) {
      let at = index;
      for (const { length } of segmentsOf(run)) {
        found.fill([at, at + length], at, at + length);
        at += length;
      }
    }
    return found;
  };
  return (start, end) => {
    if (!isChinese(text.slice(start, end))) return true;
    words ??= segmented();
    if (inCompounds && end - start > 1 && words[start] && words[start] === words[end - 1]) return true;
    const outside = [text.slice(words[start]?.[0] ?? start, start), text.slice(end, words[end - 1]?.[1] ?? end)];
    return outside.every((rest) => rest === "" || (end - start > 1 && isSmallWord(rest)));
  };
}

/** A team's synonyms. Finding them takes time by the length of the text, however many there are. */
export class Synonyms {
  private readonly root: Branch = { next: new Map() };
  private readonly words = new Set<string>();
  private readonly byCharacter = new Map<string, string[]>();

  constructor(groups: SynonymGroups) {
    for (const words of groups) {
      const group = [...new Set(words.map((written) => this.add(written)))];
      for (const synonym of group) synonym.groups.push(group);
    }
  }

  get isEmpty(): boolean {
    return this.root.next.size === 0;
  }

  /** In a `folded` text, in order. The longest wins where two overlap. */
  mentionsIn(text: string, inCompounds = false): Mention[] {
    if (this.isEmpty) return [];
    // In a sentence of capitals, they tell nothing.
    const isShouted = !/[a-z]/.test(text) && /[A-Z] [A-Z]+ [A-Z]/.test(text);
    const tokens = [...text.matchAll(TOKEN)].map(({ 0: token, index }) => ({
      word: token.toLowerCase(),
      keys: keysFor(isShouted ? token.toLowerCase() : token),
      start: index,
      end: index + token.length,
    }));
    const isWhole = wholeWordsIn(text, inCompounds);
    const mentions: Mention[] = [];
    for (const [first, { start }] of tokens.entries()) {
      if (start < (mentions.at(-1)?.end ?? 0)) continue;
      let longest: Mention | undefined;
      let branches = [this.root];
      for (let at = first, token = tokens[at]; token && branches.length > 0; token = tokens[++at]) {
        const { word, keys, end } = token;
        if (at > first && !JOINT.test(text.slice(tokens[at - 1]?.end, token.start))) break;
        branches = branches.flatMap(({ next }) => keys.flatMap((key) => next.get(key) ?? []));
        const synonym = branches.find((branch) => branch.synonym)?.synonym;
        if (!synonym || !isWhole(start, end)) continue;
        longest = {
          synonym,
          start,
          end,
          isInflected: /s$/.test(word) && !synonym.written.toLowerCase().endsWith(word),
        };
      }
      if (longest) mentions.push(longest);
    }
    return mentions;
  }

  /** The synonyms that a text has. `inCompounds` counts 淋浴 in 淋浴间 too, as a search does. */
  in(text: string, inCompounds = false): Set<Synonym> {
    return new Set(this.isEmpty ? [] : this.mentionsIn(folded(text), inCompounds).map(({ synonym }) => synonym));
  }

  /** A text with the word that `pick` gives in place of each synonym. It is `folded` if any was replaced. */
  reworded(text: string, pick: (synonym: Synonym) => Synonym | undefined): string {
    const source = this.isEmpty ? text : folded(text);
    let result = source;
    for (const { synonym, start, end, isInflected } of this.mentionsIn(source).toReversed()) {
      const other = pick(synonym) ?? synonym;
      if (other === synonym) continue;
      const word = folded(isInflected ? pluralOf(other.written) : other.written).trim();
      result = joined(joined(withArticleFor(word, result.slice(0, start)), word), result.slice(end));
    }
    return result === source ? text : result;
  }

  /** A question with the synonyms that another one has in place of its own, so that the two can be compared. */
  inWordsOf(question: string, other: string): string {
    const theirs = this.in(other);
    return this.reworded(question, (own) =>
      theirs.has(own) ? own : alternativesTo(own).find((each) => theirs.has(each)),
    );
  }

  /** What a typing slip may have been meant as: those of `words` that synonyms have, and Chinese ones like the text's. */
  near(text: string, words: readonly string[]): string[] {
    const chinese = [...new Set(text)].flatMap((character) => this.byCharacter.get(character) ?? []);
    return [...words.filter((word) => this.words.has(word) || this.words.has(singularOf(word))), ...chinese];
  }

  private add(written: string): Synonym {
    const keys = keysOf(written);
    const branch = keys.reduce((at, key) => getOrInsert(at.next, key, () => ({ next: new Map() })), this.root);
    if (branch.synonym) return branch.synonym;
    for (const key of keys) {
      if (isChinese(key)) getOrInsert(this.byCharacter, key, () => []).push(keys.join(""));
      else this.words.add(key);
    }
    branch.synonym = { written, groups: [] };
    return branch.synonym;
  }
}

function withArticleFor(word: string, before: string): string {
  return before.replace(/\b(a)n? $/i, /^(?:[aeio]|un(?!i))/i.test(word) ? "$1n " : "$1 ");
}

/** Chinese words take no space between them, and English ones need one. */
function joined(left: string, right: string): string {
  if (/\p{sc=Han} *$/u.test(left) && /^ *\p{sc=Han}/u.test(right)) return left.trimEnd() + right.trimStart();
  return /[a-z\d]$/i.test(left) && /^[a-z\d]/i.test(right) ? `${left} ${right}` : left + right;
}

/** Itself and the words of its own groups. Theirs are not joined in. */
export function alternativesTo(synonym: Synonym): Synonym[] {
  return [...new Set(synonym.groups.flat())];
}

const NO_GROUPS: SynonymGroups = [];
const compiled = new WeakMap<SynonymGroups, Synonyms>();

export function synonymsOf(groups: SynonymGroups = NO_GROUPS): Synonyms {
  return getOrInsert(compiled, groups, () => new Synonyms(groups));
}
