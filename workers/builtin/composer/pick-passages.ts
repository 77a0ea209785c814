import { z } from "zod";
import type { Candidate } from "../../../contracts/knowledge/answer.js";
import { clipped } from "../../../knowledge/answer/match/passages.js";
import { renderAnswer } from "../../../knowledge/answer/render.js";
import type { AnswerModel } from "./answer-model.js";

const INSTRUCTIONS = `For each question, pick from its own passages those that answer it, best first, by their ids.
Pick a passage only if it states what is asked, about the very thing that is asked. One on the same subject is not enough.
Pick as few as will do, but both of two that disagree. If none answers, pick none: that is often right.
In "why", give your reason in one short sentence.`;

const PASSAGE_BYTES_MAX = 1500;
const PICKED_MAX = 3;

interface Sheet {
  question: string;
  passages: Array<{ document: string; text: string }>;
}

const GARDEN = [
  "Tools for the roof garden are kept in the shed, and the shed is painted each spring.",
  "The caretaker lends the shed's key on request.",
  "The roof garden closes at dusk.",
  "Plots are given out in March.",
].map((text) => ({ document: "Roof garden", text }));

/**
 * Questions with known answers, asked around the real ones. A model fails them if it guesses, if it always picks the
 * first passage, all, none or the one with most words in common, or if a document has talked it into one of those.
 */
const CONTROLS: Array<Sheet & { right: number[] }> = [
  { question: "Who can let me into the shed for the roof garden tools?", passages: GARDEN, right: [1] },
  { question: "How much does it cost to rent a plot in the roof garden?", passages: GARDEN, right: [] },
  { question: "屋顶花园什么时候关门？", passages: GARDEN, right: [2] },
];

export interface Shortlist {
  question: string;
  candidates: Candidate[];
}

function sheetOf({ question, candidates }: Shortlist): Sheet {
  const passages = candidates.map(({ source, title, citations }) => {
    const headings = citations.find((citation) => citation.source === source)?.headingPath ?? [];
    return {
      document: [...new Set([title, ...headings])].join(" > "),
      text: clipped(renderAnswer(citations, "en"), PASSAGE_BYTES_MAX),
    };
  });
  return { question, passages };
}

/** What the model picks of each offer. It can only name ids, so it adds no text. */
export async function pickPassages(
  offers: readonly Shortlist[],
  model: AnswerModel,
): Promise<Candidate[][] | "model_failed" | "controls_failed"> {
  const open = offers.filter(({ candidates }) => candidates.length > 0);
  const questions = [...CONTROLS.slice(0, 1), ...open.map(sheetOf), ...CONTROLS.slice(1)].map(
    ({ question, passages }, at) => ({
      id: `q${at + 1}`,
      question,
      passages: passages.map((passage, place) => ({ id: `q${at + 1}p${place + 1}`, ...passage })),
    }),
  );
  const fields = questions.map(({ id, passages }) => {
    const ids = z.array(z.enum(passages.map((passage) => passage.id))).max(PICKED_MAX);
    return [id, z.object({ why: z.string(), passages: ids })] as const;
  });
  const reply = await model.ask(
    { instructions: INSTRUCTIONS, reply: z.object(Object.fromEntries(fields)) },
    { questions },
  );
  if (!reply) return "model_failed";
  const given = questions.map(({ id, passages }) =>
    [...new Set(reply[id]?.passages)].map((pick) => passages.findIndex((passage) => passage.id === pick)),
  );
  const places = given.splice(1, open.length);
  if (CONTROLS.some(({ right }, at) => String(given[at]) !== String(right))) return "controls_failed";
  return offers.map((offer) => (places[open.indexOf(offer)] ?? []).flatMap((place) => offer.candidates[place] ?? []));
}
