import type { Workflow } from "../../contracts/team/workflow.js";
import { requiredOf } from "../../engine/schemas.js";
import type { Problems } from "../source/problems.js";
import { propertyNames } from "./fields.js";

export function checkChat({ chat, input = {} }: Workflow, problems: Problems): void {
  if (!chat) return;

  if (chat.phrases.length === 0 && !chat.catchAll) {
    problems.error("DEFINITION_INVALID", "needs phrases, or no message can reach it");
  }
  const known = propertyNames(input);
  const checkField = (field: string | undefined, ...at: string[]): void => {
    if (field === undefined || known.includes(field)) return;
    const message = `the workflow has no input ${field}${known.length > 0 ? `. There is: ${known.join(", ")}` : ""}`;
    problems.at(...at).error("FIELD_UNKNOWN", message);
  };
  checkField(chat.message, "message");
  for (const field of Object.keys(chat.inputs)) checkField(field, "inputs", field);
  if (chat.earlier && chat.history) problems.error("DEFINITION_INVALID", "give earlier or history, not both");
  for (const key of ["earlier", "history"] as const) {
    checkField(chat[key], key);
    if (!requiredOf(input).some((name) => name === chat[key])) continue;
    problems.at(key).error("DEFINITION_INVALID", "must be an optional input, as a first message has none");
  }
}
