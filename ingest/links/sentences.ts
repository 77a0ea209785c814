import { isChinese, simplified } from "../../language/script.js";
import { fold, withoutNumbering } from "../validity/clauses/text.js";
import { chinese } from "./grammar/chinese.js";
import { english } from "./grammar/english.js";
import type { Grammar } from "./grammar/grammar.js";
import { Marks, markQuotes } from "./grammar/marks.js";

/** A node's words without their label, with marks for what they quote and name. */
export interface Marked {
  grammar: Grammar;
  marks: Marks;
  text: string;
  sentences: string[];
}

/** A notice may count its changes in words. */
const COUNTED =
  /^(?:第.{1,3}处|(?:修改|调整|变化|变更)[一二三四五六七八九十\d]{1,2})[:、,] ?|^(?:change|amendment) \d+[:.] /i;
const TEXT_LENGTH_MAX = 20_000;
const SENTENCE_LENGTH_MAX = 1200;

export function markedOf(raw: string, label?: string, guessesNames = false): Marked {
  const marks = new Marks(guessesNames);
  const body = label && raw.startsWith(label) ? raw.slice(label.length).replace(/^[\s.:：、]+/, "") : raw;
  const unquoted = markQuotes(body.slice(0, TEXT_LENGTH_MAX), marks);
  const grammar = isChinese(unquoted) ? chinese : english;
  const folded = fold(simplified(unquoted)).replace(COUNTED, "");
  // A sentence may open with the clause that it is about, so only a bare number is taken for a label.
  const plain = label || /^(?:第|sec)/i.test(folded) ? folded : withoutNumbering(folded);
  const spaced = grammar === chinese ? plain.replace(/ ?([\ue000-\ue3ff,:;]) ?/g, "$1") : plain;
  const text = guessesNames || grammar.mayLink.test(raw) ? grammar.mark(spaced, marks) : spaced;
  const sentences = text.split(grammar.sentenceEnd).map((sentence) => sentence.trim().slice(0, SENTENCE_LENGTH_MAX));
  return { grammar, marks, text, sentences };
}
