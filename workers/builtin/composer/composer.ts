import { answerCompose, answerPlaceholders } from "../../../contracts/knowledge/answer-skills.js";
import { DEFAULT_MODEL } from "../../../contracts/skills/language-model.js";
import { composeAnswer } from "../../../knowledge/answer/compose.js";
import { cutAtPlaceholders } from "../../../knowledge/health/placeholders.js";
import { type RoleOptions, type StartedRole, withCode } from "../started-role.js";
import { AnswerModel } from "./answer-model.js";
import { scorersChoices } from "./choices.js";
import { ModelSelector } from "./model-selector.js";
import { inProse } from "./prose.js";

export async function start({ models, settings }: RoleOptions): Promise<StartedRole> {
  const compose = withCode(answerCompose, async ({ question, search, plan, earlier = [], prose }, ctx) => {
    const { threshold } = settings;
    const choices = await scorersChoices(question, search, threshold, ctx);
    if (!(plan || prose) || !models[DEFAULT_MODEL]) return composeAnswer(question, search, choices);
    const model = new AnswerModel(ctx);
    const conversation = { message: question, earlier, asOf: search.asOf };
    const selected = plan ? await new ModelSelector(conversation, choices, model, ctx, threshold).run() : undefined;
    const answer = { ...composeAnswer(question, search, selected?.choices ?? choices), selection: selected?.selection };
    return prose ? inProse(question, answer, model) : answer;
  });
  const cut = withCode(answerPlaceholders, ({ answer, folders }) => ({ parts: cutAtPlaceholders(answer, folders) }));
  return { skills: [compose, cut] };
}
