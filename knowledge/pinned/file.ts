import { sha256 } from "../../contracts/values/json.js";
import { canonicalPath } from "../../contracts/values/paths.js";
import { questionKey } from "../../contracts/values/text.js";

/** A picked passage has no answer of its own. */
export interface PinnedText {
  questions: string[];
  answer: string;
}

/** Letters alone, since a run of digits in a name may be masked. */
export function pinnedPath(folder: string, question: string): string {
  const name = sha256(questionKey(question))
    .slice(0, 12)
    .replace(/\d/g, (digit) => "ghjkmnpqrs".charAt(Number(digit)));
  return canonicalPath(`${folder}/pinned-answer-${name}.md`);
}

/** Markdown that the parser reads back line for line, so that a pinned answer is masked like any document. */
export function pinnedFile({ questions, answer }: PinnedText): string {
  const marked = (mark: string, lines: string[]): string[] =>
    lines.map((line) => line.replace(/\s+/g, " ").trim()).flatMap((line) => (line ? `${mark}: ${line}` : []));
  const lines = [...marked("Q", questions), ...marked("A", answer.split(/[\r\n]/))];
  return `${lines.join("\n\n").replace(/[\\`*_[\]<>&~|]/g, "\\$&")}\n`;
}

/** From the parsed text of such a file. */
export function pinnedTextIn(text: string): PinnedText {
  const linesOf = (mark: string): string[] =>
    text.split("\n").flatMap((line) => (line.startsWith(`${mark}: `) ? line.slice(3) : []));
  return { questions: linesOf("Q"), answer: linesOf("A").join("\n") };
}
