import { z } from "zod";
import type { Answer } from "../../../contracts/knowledge/answer.js";
import { whyOnlyQuoted } from "../../../knowledge/answer/claims/sense.js";
import { citedText, proseErrors } from "../../../knowledge/answer/prose.js";
import { languageOf } from "../../../knowledge/answer/render.js";
import type { AnswerModel } from "./answer-model.js";

const INSTRUCTIONS = `Answer the question in a few sentences, in the question's language, from the sources alone.
Restate all that each source says, and end each sentence with the mark of its source, such as [1].
State the rule itself, with no yes or no, and stay close to the source's words. Give every figure exactly as it does.
Keep each "not", "must", "may", "only" and "at most" where it is, add none, and keep every condition.`;

const FAILED = {
  en: (code?: string) => `The model gave no answer that passed the checks (${code}), so these are quotations.`,
  zh: (code?: string) => `模型未能给出通过校验的回答（${code}），因此直接引用原文。`,
};

/** Has a model put an answer's quotations into prose. If it cannot do so faithfully, the quotations stand. */
export async function inProse(question: string, answer: Answer, model: AnswerModel): Promise<Answer> {
  const { found, conflict, citations } = answer;
  // Sources that differ are shown side by side with their dates, which prose would blur.
  if (!found || conflict || answer.pinnedAnswers || whyOnlyQuoted(citations)) return answer;
  const sources = citations.map((citation, at) => ({ mark: `[${at + 1}]`, text: citedText(citation).join("\n") }));
  const check = (prose: string): string[] => proseErrors(prose, citations).map(({ message }) => message);
  const prose = await model.ask({ instructions: INSTRUCTIONS, reply: z.string(), check }, { sources, question });
  if (prose) return { ...answer, answer: prose, prose: true };
  return { ...answer, notice: [answer.notice, FAILED[languageOf(question)](model.failure)].filter(Boolean).join(" ") };
}
