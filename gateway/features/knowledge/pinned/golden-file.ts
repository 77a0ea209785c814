import { posix } from "node:path";
import { stringify } from "yaml";
import type { PinnedAnswerView } from "../../../../contracts/api/pinned-answers.js";
import { codedError } from "../../../../contracts/errors/errors.js";
import { sha256 } from "../../../../contracts/values/json.js";

/** The set's own system starts empty, so the file brings the pinned answer, which keeps no dates there, with its cases. */
export function goldenFileOf(view: PinnedAnswerView, today: string): { name: string; yaml: string } {
  const { path, question, wordings, answer, passage } = view;
  const words = answer ?? passage?.quote;
  if (!words) throw codedError("PASSAGE_NOT_FOUND", `The passage of ${path} is gone, or you may not read it.`);
  const pinned = {
    question,
    to: posix.dirname(path),
    ...(passage ? { passage } : { answer }),
    ...(wordings[0] && { wordings }),
  };
  const cases = [question, ...wordings].map((asked) => ({
    name: `gives the pinned answer to ${asked}`,
    run: "ask",
    input: { question: asked },
    expect: {
      status: "succeeded",
      output: { answer: { $contains: words.split("\n") }, pinnedAnswers: { $length: 1 } },
    },
  }));
  const yaml = stringify(
    { now: today, pinnedAnswers: [pinned], cases },
    { aliasDuplicateObjects: false, lineWidth: 0 },
  );
  return { name: `${posix.basename(path, ".md")}-${sha256(posix.dirname(path)).slice(0, 4)}.yaml`, yaml };
}
