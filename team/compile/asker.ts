import { Answer } from "../../contracts/knowledge/answer.js";
import type { AskerSettings } from "../../contracts/knowledge/curation-settings.js";
import type { WorkflowDefinition } from "../../contracts/team/team.js";
import { AskInput } from "./builtin.js";

/** CEL for one part of the answer. A value that is absent, null or withheld leaves its placeholder. */
function filledPart({ placeholders }: AskerSettings): string {
  const choices = Object.entries(placeholders).map(([placeholder, { field }]) => {
    const links = field.split(".").map((_, at, names) => ["steps.asker", ...names.slice(0, at + 1)].join("."));
    const isKnown = links.map((link) => `has(${link}) && ${link} != null`).join(" && ");
    return `part.isAsker && part.text == "${placeholder}" && steps.asker != null && ${isKnown} ? string(${links.at(-1)}) : `;
  });
  return `${choices.join("")}part.text`;
}

/**
 * The values are inserted by an expression, not by a worker. So no built-in role sees them, and the engine makes the
 * answer again for each viewer, from the fields that the viewer may read.
 */
export function personalWorkflows(asker: AskerSettings | undefined): Record<string, WorkflowDefinition> {
  if (!asker) return {};
  const folders = Object.entries(asker.placeholders).map(([placeholder, declared]) => [placeholder, declared.folders]);
  const needsPerson = JSON.stringify(asker.input).includes("onBehalfOf");
  const workflow: WorkflowDefinition = {
    description: "Answers like ask, with the asker's own values in place of the placeholders that stand for them",
    input: AskInput,
    steps: {
      ask: { workflow: "ask", input: "${input}" },
      cut: {
        role: "composer",
        skill: "answer.placeholders@1",
        input: { answer: "${steps.ask}", folders: Object.fromEntries(folders) },
      },
      asker: {
        if: `steps.cut.parts.exists(part, part.isAsker)${needsPerson ? " && run.onBehalfOf != null" : ""}`,
        skill: asker.skill,
        input: asker.input,
      },
    },
    output: {
      ...Object.fromEntries(Object.keys(Answer.shape).map((field) => [field, `\${steps.ask.${field}}`])),
      answer: `\${steps.cut.parts.map(part, ${filledPart(asker)}).join("")}`,
    },
  };
  return { "ask-personal": workflow };
}
