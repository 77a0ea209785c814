import { foldForms } from "bureau";
import type { Language, Region } from "../contracts.js";
import { blank, yearOf } from "../text/days.js";
import { type Gazetteer, loadGazetteer } from "./gazetteer.js";
import { findMentions, type Mention } from "./mentions.js";
import { regionsOf } from "./regions.js";
import { readTopic, type Topic } from "./topic.js";
import { attemptedName, misspeltName, regionNotFound, unknownInList } from "./unknown.js";
import { readWhen, type When } from "./years.js";

export interface Question {
  language: Language;
  asOf: string;
  regions: Region[];
  years: number[];
  /** False when the year is this one by default. */
  yearsStated: boolean;
  topic: Topic;
}

export interface Asked {
  question: string;
  /** The conversation's earlier questions, oldest first. */
  earlier?: string[];
  asOf?: string;
}

const FOLLOW_UP = /^\s*(?:那么?|还有|换成|再看看?|(?:and |then )?(?:what|how) about\b|and\b)|呢\s*\??\s*$/i;

function languageOf(text: string): Language {
  const chinese = text.match(/\p{Script=Han}/gu)?.length ?? 0;
  const english = text.match(/\b[a-z]+\b/gi)?.length ?? 0;
  return chinese > english ? "zh" : "en";
}

interface Turn extends Omit<When, "rest"> {
  text: string;
  mentions: Mention[];
  topic: Topic;
}

function readTurn(gazetteer: Gazetteer, written: string, today: string, asOf: string | undefined): Turn {
  const text = foldForms(written)
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .trim();
  const mentions = findMentions(gazetteer, text);
  const unnamed = mentions.reduce(
    (rest, { start, end }) => rest.slice(0, start) + blank(text.slice(start, end)) + rest.slice(end),
    text,
  );
  const { rest, ...when } = readWhen(unnamed, today, asOf);
  return { text, mentions, ...when, topic: readTopic(rest.replace(FOLLOW_UP, " ")) };
}

/** Turns a question into regions, years and a topic, by rules alone. A follow-up keeps what it does not change. */
export function readQuestion(gazetteer: Gazetteer, { question, earlier = [], asOf }: Asked, today: string): Question {
  const turn = readTurn(gazetteer, question, today, asOf);
  const { text, mentions } = turn;
  const language = languageOf(text);
  const unknown = mentions.length > 0 ? unknownInList(gazetteer, text, mentions) : attemptedName(gazetteer, text);
  if (unknown) throw regionNotFound(gazetteer, unknown, language);

  // A question with a region and a topic of its own starts afresh, unless it is worded as a follow-up.
  const standsAlone = (each: typeof turn): boolean =>
    each.mentions.length > 0 && each.topic.subjects.length > 0 && !FOLLOW_UP.test(each.text);
  const turns = [turn];
  for (const said of earlier.toReversed()) {
    if (turns.some(standsAlone)) break;
    turns.push(readTurn(gazetteer, said, today, asOf));
  }
  const placed = turns.find((each) => each.mentions.length > 0);
  if (!placed) throw regionNotFound(gazetteer, misspeltName(gazetteer, turn.topic.text), language);
  const dated = turns.find(({ years, day }) => years.length > 0 || day);
  const day = asOf ?? dated?.day ?? today;
  const topic = turns.find((each) => each.topic.subjects.length > 0)?.topic ?? turn.topic;
  return {
    language,
    asOf: day,
    regions: regionsOf(gazetteer, placed.text, placed.mentions),
    years: dated?.years.length ? dated.years : [yearOf(day)],
    yearsStated: Boolean(dated?.years.length),
    topic: { ...topic, audience: turns.map((each) => each.topic.audience).find(Boolean) ?? null },
  };
}

/** Loads the tables, and reads a question in each language so that no caller waits for the patterns to compile. */
export async function prepareRules(): Promise<Gazetteer> {
  const gazetteer = await loadGazetteer();
  for (const question of ["对比去年北京和天津的补贴，给企业建议", "Grants in Beijing and Tianjin since 2020"]) {
    readQuestion(gazetteer, { question }, "2024-01-01");
  }
  return gazetteer;
}
