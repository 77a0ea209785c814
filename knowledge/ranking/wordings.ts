import { getOrInsert } from "../../contracts/values/collections.js";
import { isChinese } from "../../language/script.js";
import type { CatalogView } from "../catalog/view.js";
import { chunkIdOf } from "../chunks/chunk.js";
import { alternativesTo, type Synonym, type Synonyms } from "../terms/synonyms.js";
import type { WeightedHit } from "./first-stage.js";
import type { Stages } from "./stages.js";

/** A conversation as it would be typed by someone who uses the documents' words. */
export interface Wording {
  messages: string[];
  /** For each synonym that was typed, the one that stands in its place. */
  words: Map<Synonym, Synonym>;
  /** How many of those are not in their message's language. */
  foreignWords: number;
}

interface Option {
  word: Synonym;
  isForeign: boolean;
}

/** Each costs a search. */
const WORDINGS_MAX = 6;
const LOOKUPS_MAX = 100;

/** Puts questions into the words that the documents have. Which word of a group was typed makes no difference. */
export class Wordings {
  private readonly synonyms: Synonyms;
  private readonly held = new Map<string, Set<Synonym>>();

  constructor(
    private readonly stages: Stages,
    private readonly view: CatalogView,
  ) {
    this.synonyms = stages.synonyms;
  }

  /** The likeliest first. Without synonyms there is one, of the messages as they are. */
  async of(messages: readonly string[]): Promise<Wording[]> {
    let choices: Array<Omit<Wording, "messages"> & { rank: number }> = [{ words: new Map(), foreignWords: 0, rank: 0 }];
    let lookups = 0;
    for (const message of messages.toReversed()) {
      for (const typed of this.synonyms.in(message)) {
        if (choices[0]?.words.has(typed) || lookups >= LOOKUPS_MAX) continue;
        const alternatives = alternativesTo(typed).slice(0, LOOKUPS_MAX);
        lookups += alternatives.length;
        const options = await this.inUse(message, typed, alternatives);
        choices = choices
          .flatMap(({ words, foreignWords, rank }) =>
            options.map(({ word, isForeign }, at) => ({
              words: new Map(words).set(typed, word),
              foreignWords: foreignWords + Number(isForeign),
              rank: rank + at,
            })),
          )
          .sort((left, right) => left.rank - right.rank)
          .slice(0, WORDINGS_MAX);
      }
    }
    return choices.map(({ words, foreignWords }) => ({
      words,
      foreignWords,
      messages: messages.map((message) => this.synonyms.reworded(message, (typed) => words.get(typed))),
    }));
  }

  /** How many of a wording's synonyms a chunk or a text has. */
  sharedBy({ words }: Wording, source: WeightedHit | string): number {
    const held = this.heldBy(source);
    return [...words.values()].filter((word) => held.has(word)).length;
  }

  private heldBy(source: WeightedHit | string): Set<Synonym> {
    if (typeof source === "string") return getOrInsert(this.held, source, () => this.synonyms.in(source, true));
    const { chunk, document } = source;
    return getOrInsert(this.held, chunkIdOf(chunk.edition, chunk.ordinal), () =>
      this.synonyms.in([document.entry.title, ...chunk.headingPath, chunk.text].join(".\n"), true),
    );
  }

  /** Those that the documents have, or else all. The asker's language comes first, and then the best match. */
  private async inUse(message: string, typed: Synonym, alternatives: Synonym[]): Promise<Option[]> {
    const withOnly = (written: string): string =>
      this.synonyms.reworded(message, (each) => ({ written: each === typed ? written : "", groups: [] }));
    const isAskedInChinese = isChinese(withOnly(""));
    const options = [];
    for (const word of alternatives) {
      const hits = await this.stages.keywordHits(this.view, withOnly(word.written));
      const best = hits.find((hit) => this.heldBy(hit).has(word));
      options.push({ word, best, isForeign: isChinese(word.written) !== isAskedInChinese });
    }
    const used = options.filter(({ best }) => best);
    return (used.length > 0 ? used : options).sort(
      (left, right) =>
        Number(left.isForeign) - Number(right.isForeign) || (right.best?.bm25 ?? 0) - (left.best?.bm25 ?? 0),
    );
  }
}

/** Of what each wording found, each thing once: where it has the highest marks, compared in their order. */
export function bestOfEach<Item>(
  lists: readonly Item[][],
  keyOf: (item: Item) => string,
  marksOf: (item: Item, list: number) => number[],
): Item[][] {
  if (lists.length === 1) return [...lists];
  const best = new Map<string, { item: Item; marks: number[] }>();
  for (const [at, list] of lists.entries()) {
    for (const item of list) {
      const [marks, rival] = [marksOf(item, at), best.get(keyOf(item))];
      const lead = rival ? marks.map((mark, place) => mark - (rival.marks[place] as number)).find(Boolean) : 1;
      if ((lead ?? 0) > 0) best.set(keyOf(item), { item, marks });
    }
  }
  return lists.map((list) => list.filter((item) => best.get(keyOf(item))?.item === item));
}
