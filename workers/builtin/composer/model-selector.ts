import { isBureauError } from "../../../contracts/errors/errors.js";
import type { Candidate, QuestionPart, Selection } from "../../../contracts/knowledge/answer.js";
import { knowledgeSearch, type SearchOutput } from "../../../contracts/knowledge/search.js";
import { knowledgeTrace } from "../../../contracts/knowledge/why.js";
import type { SkillContext } from "../../../contracts/team/skill.js";
import {
  type Choice,
  distrustOf,
  isHeldBy,
  isQuotable,
  select,
  settle,
  THRESHOLD,
} from "../../../knowledge/answer/select/select.js";
import type { AnswerModel } from "./answer-model.js";
import { pickPassages, type Shortlist } from "./pick-passages.js";
import { type Conversation, planQuestions } from "./plan-questions.js";

/** From this chance on, the scorer is right so often that a model of unknown quality may not overrule it. */
const SURE = 0.8;
const OFFERED_MAX = 8;

interface Selected {
  choices: Choice[];
  selection: Selection;
}

function keyOf({ source, refusal, citations }: Candidate): string {
  return JSON.stringify([source, refusal?.code, citations.map(({ chunkId, quote }) => [chunkId, quote])]);
}

/** Best first, each once. */
function merged(candidates: Candidate[]): Candidate[] {
  const sorted = candidates.toSorted((left, right) => right.score - left.score);
  const keys = sorted.map(keyOf);
  return sorted.filter((_, at) => keys.indexOf(keys[at] as string) === at);
}

/** The answer lies in a rule that has ended, or is about something else. */
function isBlocked({ chosen, obstacle }: Choice): boolean {
  return chosen.length === 0 && obstacle !== undefined;
}

/** Lets a model plan and select, where it can do better than the scorer. The scorer's choices stand in any doubt. */
export class ModelSelector {
  private readonly sure: number;

  constructor(
    private readonly conversation: Conversation,
    private readonly scorers: Choice[],
    private readonly model: AnswerModel,
    private readonly ctx: SkillContext,
    private readonly threshold: number = THRESHOLD,
    /** The folders of the asker whose answer is being explained. */
    private readonly within?: string[],
  ) {
    this.sure = Math.max(SURE, threshold);
  }

  async run(): Promise<Selected> {
    const { scorers, model, threshold } = this;
    const byScorer = (why: Selection["why"]): Selected => ({
      choices: scorers,
      selection: { by: "scorer", why, ...(why === "model_failed" && { error: model.failure }) },
    });
    const isSure = scorers.length > 0 && scorers.every(({ chosen }) => chosen.some(({ score }) => score >= this.sure));
    const open = scorers.filter(({ chosen }) => !chosen[0]?.pinnedAnswer);
    if (open.length < scorers.length) return open.length > 0 ? this.besidePinned(open) : byScorer("scorer_sure");
    if (isSure && this.conversation.earlier.length === 0) return byScorer("scorer_sure");
    const asked = await this.questions();
    const offers = asked.map(({ question, part }): Shortlist => {
      // A weak match in place of a refused one would mislead.
      const least = isBlocked(select(part, threshold)) ? threshold : 0;
      const candidates = part.candidates.filter((candidate) => isQuotable(candidate) && candidate.score >= least);
      return { question, candidates: candidates.slice(0, OFFERED_MAX) };
    });
    if (offers.every(({ candidates }) => candidates.length === 0))
      return byScorer(model.failure ? "model_failed" : "no_candidates");
    const picks = await pickPassages(offers, model);
    if (typeof picks === "string") return byScorer(picks);
    const choices = asked.map(({ part }, at) => settle(part, picks[at] ?? [], threshold));
    return this.isOverruled(choices) ? byScorer("overruled") : { choices, selection: { by: "model", why: "picked" } };
  }

  /** The model has no say in a part with a pinned answer, so it is shown only the others. */
  private async besidePinned(open: Choice[]): Promise<Selected> {
    const { scorers, model, ctx, threshold, within } = this;
    const conversation = { ...this.conversation, message: open.map(({ part }) => part.question).join(" ") };
    const { choices, selection } = await new ModelSelector(conversation, open, model, ctx, threshold, within).run();
    // The model may have found more questions in them, or fewer.
    const inPlaceOf = (at: number): Choice[] => choices.slice(at, at === open.length - 1 ? undefined : at + 1);
    return {
      choices: scorers.flatMap((choice) => (open.includes(choice) ? inPlaceOf(open.indexOf(choice)) : choice)),
      selection,
    };
  }

  /** The model's questions with what their searches found, or without a plan the search's own. */
  private async questions(): Promise<Array<{ question: string; part: QuestionPart }>> {
    const typed = this.scorers.map(({ part }) => part);
    const plan = await planQuestions(this.conversation, typed, this.model);
    const isPaired = plan?.length === typed.length;
    // A refusal must stay with its question, and only a plan with as many questions tells which that is.
    const losesRefusal = !isPaired && this.scorers.some(isBlocked);
    const answered = this.scorers.filter(({ chosen }) => chosen.length > 0);
    if (!plan || losesRefusal || plan.length < answered.length)
      return typed.map((part) => ({ question: part.question, part }));
    const { message, earlier } = this.conversation;
    const seen = typed.flatMap(({ candidates }) => candidates);
    const wasRefused = ({ source }: Candidate): boolean => {
      const theirs = seen.filter((candidate) => candidate.source === source);
      return theirs.length > 0 && theirs.every(({ refusal }) => refusal?.code === "other_subject");
    };
    return Promise.all(
      plan.map(async ({ words, queries }, at) => {
        const own = isPaired ? typed[at] : undefined;
        const isNew = (query: string): boolean => !own || earlier.length > 0 || query !== message;
        const found = (await this.search(queries.filter(isNew))).filter((candidate) => !wasRefused(candidate));
        const candidates = merged([...(own?.candidates ?? []), ...found]);
        return { question: queries[0] as string, part: { question: words, shape: own?.shape ?? "fact", candidates } };
      }),
    );
  }

  /** Each query in turn, until one has a sure answer. */
  private async search(queries: readonly string[]): Promise<Candidate[]> {
    const found: Candidate[] = [];
    for (const query of queries) {
      if (found.some((candidate) => isQuotable(candidate) && candidate.score >= this.sure)) break;
      try {
        const { parts = [] } = await this.searched(query);
        // The model's wording may have lost what set the question apart from a pinned one.
        found.push(...parts.flatMap(({ candidates }) => candidates).filter(({ pinnedAnswer }) => !pinnedAnswer));
      } catch (error) {
        // The failure is on the record, and the first search's candidates are still there.
        if (!isBureauError(error) || this.ctx.signal.aborted) throw error;
      }
    }
    return found;
  }

  private async searched(query: string): Promise<SearchOutput> {
    const { ctx, within } = this;
    const { asOf } = this.conversation;
    if (!within) return ctx.call(knowledgeSearch, { query, asOf, passages: true });
    return (await ctx.call(knowledgeTrace, { question: query, asOf, within })).search;
  }

  /** Whether the model has dropped something of the scorer's that it may not. */
  private isOverruled(choices: readonly Choice[]): boolean {
    const taken = choices.flatMap(({ chosen }) => chosen);
    const quoted = taken.flatMap(({ citations }) => citations);
    const isDropped = ({ citations }: Candidate): boolean => citations.some((citation) => !isHeldBy(citation, quoted));
    // The scorer may be sure of a follow-up that was misread. Then it must itself accept each of the model's answers.
    const isReadAnew =
      this.conversation.earlier.length > 0 &&
      choices.length >= this.scorers.length &&
      choices.every(({ chosen }) => chosen.some(({ score }) => score >= this.threshold));
    const hidesConflict = (dropped: Candidate[], { chosen, conflict }: Choice): boolean =>
      conflict && dropped.length > 0 && (dropped.length < chosen.length || !isReadAnew);
    return this.scorers.some((choice) => {
      const dropped = choice.chosen.filter(isDropped);
      return (
        hidesConflict(dropped, choice) ||
        (!isReadAnew && dropped.some(({ score }) => score >= this.sure)) ||
        // A crawled page that talks a model round must not take the place of the company's own rule.
        dropped.some((candidate) => taken.some((other) => distrustOf(other) > distrustOf(candidate)))
      );
    });
  }
}
