import { z } from "zod";
import type { QuestionPart } from "../../../contracts/knowledge/answer.js";
import { conditionsIn } from "../../../knowledge/answer/plan/conditions.js";
import { plain } from "../../../language/script.js";
import type { AnswerModel } from "./answer-model.js";

const INSTRUCTIONS = `You prepare a search of a company's documents, which are in Chinese or English. Do not answer.
List each separate thing that "message" asks, in order. "earlier" has the asker's messages before it, oldest first.
- "words": the words of "message" that ask it, copied exactly.
- "question": one question that stands alone, in the language of "message", in the words that a document would use. Mend typing errors, and fill in from "earlier" what is left out. Keep every place, year, version, code and amount, and add none.
- "translation": that question in English if it is Chinese, and otherwise in Chinese.`;

const Text = z.string().max(500);
const Planned = z.object({ words: Text, question: Text.trim().min(1), translation: Text.trim().optional() });
const Plan = z.object({ questions: z.array(Planned).min(1).max(4) });

export interface Conversation {
  message: string;
  earlier: readonly string[];
  asOf: string;
}

interface PlannedQuestion {
  /** The asker's own words, which alone may be shown. */
  words: string;
  /** What to search for: the stand-alone question, and then its translation. */
  queries: string[];
}

/** The places, years, codes, clauses and amounts that the texts name, by what they mean in either language. */
function namedIn(texts: readonly string[], asOf: string): Map<string, string> {
  const named = new Map<string, string>();
  for (const condition of texts.flatMap((text) => conditionsIn(plain(text), asOf))) {
    const { kind, written } = condition;
    if (kind === "place") named.set(`place ${condition.code}`, written);
    else if (kind === "clause") named.set(`clause ${condition.numbering.number}`, written);
    else if (kind === "amount") named.set(`amount ${condition.amount.value}`, written);
    else if (condition.name.isCertain || condition.name.family === "year")
      named.set(`name ${condition.name.span} ${condition.name.suffix}`, written);
  }
  return named;
}

function lacking(wanted: Map<string, string>, given: Map<string, string>): string[] {
  return [...wanted].flatMap(([meaning, written]) => (given.has(meaning) ? [] : written));
}

/**
 * Has the model turn a message into questions that stand alone. A question without its "Germany" would find the UK's
 * rule, which the search had refused, so they must name all that the search took the message to name, and no more.
 */
export async function planQuestions(
  { message, earlier, asOf }: Conversation,
  typed: readonly QuestionPart[],
  model: AnswerModel,
): Promise<PlannedQuestion[] | undefined> {
  const named = (...texts: string[]): Map<string, string> => namedIn(texts, asOf);
  const understood = typed.map(({ question }) => question);
  const check = ({ questions }: z.output<typeof Plan>): string[] => {
    const kept = named(...questions.map(({ question }) => question));
    return [
      ...lacking(named(...understood), kept).map((words) => `The questions leave out "${words}".`),
      ...lacking(kept, named(message, ...earlier, ...understood)).map((words) => `The asker never said "${words}".`),
    ];
  };
  const plan = await model.ask({ instructions: INSTRUCTIONS, reply: Plan, check }, { earlier, message });
  return plan?.questions.map(({ words, question, translation = "" }) => {
    const [own, translated] = [named(question), named(translation)];
    const isFaithful = translation && own.size === translated.size && lacking(own, translated).length === 0;
    return {
      words: words.trim() && message.includes(words) ? words : message,
      queries: [...new Set(isFaithful ? [question, translation] : [question])],
    };
  });
}
