import type { Citation } from "../../contracts/knowledge/answer.js";
import { type ProseClaim, senseFaults } from "./claims/sense.js";
import { unsupportedFigures } from "./claims/support.js";

export interface AnswerError {
  code: string;
  message: string;
}

const MARKS = /((?:[[【]\d{1,4}(?:[,，、] ?\d{1,4})*[\]】] ?)+)/;
const ADDRESS = /(?:[a-z]{2,10}:\/\/|www\.|[\w.+-]{1,64}@)[!-'*-;=?-Z^-~]*[\w/]/gi;

export function citedText({ title, header, quote }: Citation): string[] {
  return [title, [header, quote].filter(Boolean).join("\n")];
}

/** Checks a model's prose: each claim ends in the marks of its citations, which hold its figures, addresses and sense. */
export function proseErrors(prose: string, citations: readonly Citation[]): AnswerError[] {
  const parts = prose.split(MARKS);
  const errors: AnswerError[] = [];
  const claims: ProseClaim[] = [];
  if (parts.length === 1 || /[\p{L}\p{N}]/u.test(parts.at(-1) ?? "")) {
    errors.push({ code: "CLAIM_UNCITED", message: "Each sentence must end with the mark of its source, such as [1]" });
  }
  if (!parts.some((part, at) => at % 2 === 0 && /[\p{L}\p{N}]/u.test(part))) {
    errors.push({ code: "UNSUPPORTED_TEXT", message: "The answer says nothing" });
  }
  for (let at = 1; at < parts.length; at += 2) {
    const marks = parts[at]?.trim() ?? "";
    const claim = (parts[at - 1] ?? "").replace(/^\s*\d+[.)、](?!\d)/gm, "");
    const cited = (marks.match(/\d+/g) ?? []).map((number) => citations[Number(number) - 1]);
    if (cited.includes(undefined)) errors.push({ code: "CITATION_UNKNOWN", message: `${marks} names no source` });
    const known = cited.filter((citation) => citation !== undefined);
    claims.push({ text: claim, cited: known });
    const sources = known.flatMap(citedText);
    for (const figure of unsupportedFigures(claim, sources)) {
      errors.push({ code: "FIGURE_NOT_IN_SOURCE", message: `"${figure}" is not in ${marks}` });
    }
    for (const address of claim.match(ADDRESS) ?? []) {
      if (sources.some((source) => source.includes(address))) continue;
      errors.push({ code: "UNSUPPORTED_TEXT", message: `The address ${address} is not in ${marks}` });
    }
  }
  if (errors.length > 0) return errors;
  return senseFaults(claims, citations).map((message) => ({ code: "SENSE_NOT_KEPT", message }));
}
