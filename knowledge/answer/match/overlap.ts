import { getOrInsert } from "../../../contracts/values/collections.js";
import { isChinese, plain } from "../../../language/script.js";
import type { WeightedHit } from "../../ranking/first-stage.js";
import { yearOf } from "../plan/conditions.js";
import { type PlanPart, type Reading, subjectOf } from "../plan/plan.js";
import {
  coverageOf,
  hasSiblingIn,
  type Keyword,
  keywordsOf,
  otherTermIn,
  type Vocabulary,
  vocabularyOf,
} from "./coverage.js";
import type { NodePassage } from "./passages.js";

/** A keyword with this much credit is there, and a text with this share of Chinese words is Chinese. */
const HELD = 0.8;
const CHINESE = 0.3;

const vocabularies = new WeakMap<object, Vocabulary>();

export function vocabularyOfHit({ chunk, document }: WeightedHit): Vocabulary {
  const texts = [document.entry.title, ...chunk.headingPath, chunk.text];
  return getOrInsert(vocabularies, chunk, () => vocabularyOf(plain(texts.join("\n"))));
}

function isMostlyChinese(text: string): boolean {
  const han = text.match(/\p{sc=Han}/gu)?.length ?? 0;
  return han > CHINESE * (han + (text.match(/[a-z]+/g)?.length ?? 0));
}

export function absentFrom(vocabulary: Vocabulary, keywords: readonly Keyword[]): Keyword[] {
  return keywords.filter(({ creditIn }) => creditIn(vocabulary) < HELD);
}

function weightOf(keywords: readonly Keyword[]): number {
  return keywords.reduce((sum, { weight }) => sum + weight, 0);
}

/** How far passages have the words of one reading. */
export class Overlap {
  readonly keywords: Keyword[];
  private readonly fresh: Keyword[];
  private readonly topic: Keyword[];
  private readonly asked: Vocabulary;
  private readonly peers: Vocabulary[];
  /** The share of the fresh words that no hit has. */
  private readonly unknown: number;

  /** `names` are the words that the asker wrote with a capital. */
  constructor(
    private readonly part: PlanPart,
    private readonly reading: Reading,
    hits: readonly WeightedHit[],
    private readonly names: ReadonlySet<string>,
  ) {
    this.peers = hits.map(vocabularyOfHit);
    // An amount or a year is matched to its range, and a place to its region, whatever words each has.
    const placed = part.conditions.filter((condition) => condition.kind !== "name" || yearOf(condition));
    const weighted = (text: string): Keyword[] =>
      keywordsOf(subjectOf(placed.reduce((rest, { written }) => rest.replace(written, " "), text)), this.peers);
    [this.keywords, this.fresh, this.topic] = [weighted(reading.text), weighted(reading.fresh), weighted(part.topic)];
    this.asked = vocabularyOf(reading.text);
    this.unknown = weightOf(this.peers.reduce((left, peer) => absentFrom(peer, left), this.fresh));
  }

  /** With what to ask the reranker, and the question's subject where the passage is about another of its kind. */
  with(passage: NodePassage): { features: Record<string, number | boolean>; query: string; otherSubject?: string } {
    const { part, reading, fresh } = this;
    const { node, title, headings, lead, body } = passage;
    const own = vocabularyOf([...headings, lead, body].join("\n"));
    const whole = vocabularyOf(`${title}\n${own.text}`);
    const [absent, beyondTitle] = [absentFrom(whole, fresh), absentFrom(vocabularyOf(title), fresh)];
    const heading = [lead, plain(node.text)].find((text) => text.endsWith("?")) ?? headings.at(-1) ?? title;
    const headingAsked = coverageOf(keywordsOf(subjectOf(heading), this.peers), this.asked);
    const freshCovered = coverageOf(fresh, whole);
    const isCarried = reading.kind === "continued" || reading.kind === "varied";
    const [subject, ...things] = fresh.filter(({ role, word }) => role === "thing" && word.length > 1);
    const isOther = subject && things.length <= 1 && absent.includes(subject) && hasSiblingIn(own, subject);
    return {
      query: reading.kind === "varied" && absent.length === 0 ? this.variedFor(whole) : reading.text,
      otherSubject: isOther
        ? subject.written
        : absent.map((keyword) => otherTermIn(whole, keyword, reading.fresh)).find(Boolean),
      features: {
        words: Math.log(1 + fresh.length),
        unknown: this.unknown,
        otherLanguage: isChinese(reading.text) !== isMostlyChinese(whole.text),
        covered: coverageOf(this.keywords, whole),
        coveredBelowTitle: coverageOf(this.keywords, own),
        coveredInBody: coverageOf(fresh, vocabularyOf(body)),
        freshCovered,
        freshUncovered: isCarried && 1 - freshCovered,
        onlyTitleCovered: beyondTitle.length > 0 && absentFrom(own, beyondTitle).length === beyondTitle.length,
        nameAbsent: absent.some(({ isName, written }) => isName || this.names.has(written)),
        headingAsked,
        overviewAsked: node.kind === "section" && part.shape === "overview" && headingAsked,
        onTopic: (part.leans || isCarried) && coverageOf(this.topic, whole),
      },
    };
  }

  /** After "and in villages?", what the earlier question said of the town no longer counts. */
  private variedFor(passage: Vocabulary): string {
    const dropped = this.keywords.filter(({ role, creditIn }) => role === "thing" && creditIn(passage) < 1);
    const { text } = this.reading;
    return weightOf(dropped) > 1 / 2 ? text : dropped.reduce((rest, { written }) => rest.replace(written, ""), text);
  }
}
