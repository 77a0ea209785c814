import { answerValidate } from "../../contracts/knowledge/answer-skills.js";
import { knowledgeGet } from "../../contracts/knowledge/search.js";
import { validateAnswer } from "../../knowledge/answer/validate.js";
import { type StartedRole, withCode } from "./started-role.js";

export async function start(): Promise<StartedRole> {
  const validate = withCode(answerValidate, async ({ answer, asOf }, ctx) => {
    const chunkIds = [...new Set(answer.citations.map(({ chunkId }) => chunkId))];
    const read = chunkIds.length > 0 ? await ctx.call(knowledgeGet, { chunkIds, ...(asOf && { asOf }) }) : undefined;
    const errors = validateAnswer(answer, read?.chunks ?? []);
    return { valid: errors.length === 0, errors };
  });
  return { skills: [validate] };
}
