import type { Answer, Citation } from "../../contracts/knowledge/answer.js";
import { isWithinAny } from "../../contracts/values/paths.js";

interface AnswerPart {
  text: string;
  isAsker: boolean;
}

/** Where each citation is quoted in the answer. One that a language model put in its own words is left out. */
function quotedSpans({ answer, citations }: Answer): Array<{ start: number; end: number; citation: Citation }> {
  let end = 0;
  return citations.flatMap((citation, at) => {
    const start = answer.indexOf(`${citation.quote} [${at + 1}]`, end);
    if (start < 0) return [];
    end = start + citation.quote.length;
    return { start, end, citation };
  });
}

/** Joined, the parts are the answer. A placeholder is the asker's only if it can have come from none but its folders. */
export function cutAtPlaceholders(given: Answer, folders: Record<string, string[]>): AnswerPart[] {
  const { answer, citations } = given;
  const spans = quotedSpans(given);
  const parts: AnswerPart[] = [];
  let copied = 0;
  for (const { 0: text, index } of answer.matchAll(/\[[A-Z][A-Z0-9_]*\]/g)) {
    const quoted = spans.find(({ start, end }) => start <= index && index < end)?.citation;
    const origins = quoted ? [quoted] : citations.filter(({ quote }) => quote.includes(text));
    if (origins.length === 0 || !origins.every(({ source }) => isWithinAny(source, folders[text] ?? []))) continue;
    parts.push({ text: answer.slice(copied, index), isAsker: false }, { text, isAsker: true });
    copied = index + text.length;
  }
  return [...parts, { text: answer.slice(copied), isAsker: false }];
}
