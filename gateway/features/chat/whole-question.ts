import { MESSAGE_LENGTH_MAX } from "../../../contracts/team/chat.js";
import { rewrite, substituted } from "../../../knowledge/answer/plan/follow-ups.js";

const NAME = "[A-Z][a-z]+(?: [A-Z][a-z]+)?";
const ONLY_NAME = new RegExp(`^${NAME}$`);
const NAME_IN_QUESTION = new RegExp(`(?<=\\b(?:in|for|to|of) )${NAME}\\b`);

/**
 * A follow-up as a whole question, for a workflow that takes no earlier messages. The planner knows places, years and
 * codes. Any other name, such as a small town's, shows only by its capital.
 */
export function wholeQuestion(earlier: string, focus: string): string {
  const { question, rest } = substituted(earlier, focus);
  const isRenamed = ONLY_NAME.test(rest) && NAME_IN_QUESTION.test(question);
  return (isRenamed ? question.replace(NAME_IN_QUESTION, rest) : rewrite(earlier, focus)).slice(-MESSAGE_LENGTH_MAX);
}
