import { isDeepStrictEqual } from "node:util";
import type { Answer, Citation } from "../../contracts/knowledge/answer.js";
import type { ChunkChange } from "../../contracts/knowledge/links.js";
import { isInForce, type SourcedChunk } from "../../contracts/knowledge/records.js";
import { type AnswerError, proseErrors } from "./prose.js";
import { NOT_FOUND, renderAnswer } from "./render.js";

const CITED_FACTS = ["source", "title", "address", "headingPath", "locator", "dates"] as const;

function citationErrors(citation: Citation, chunk: SourcedChunk | undefined, name: string): AnswerError[] {
  if (!chunk)
    return [{ code: "CITATION_UNKNOWN", message: `${name} names a chunk that does not exist or may not be read` }];
  const errors: AnswerError[] = [];
  const { header, heading } = citation;
  const hasWrongHeader =
    (header !== undefined && !(chunk.kind === "table" && chunk.text.startsWith(`${header}\n`))) ||
    (heading !== undefined && !chunk.headingPath.includes(heading));
  if (!citation.quote.trim() || !chunk.text.includes(citation.quote) || hasWrongHeader) {
    errors.push({ code: "QUOTE_NOT_IN_SOURCE", message: `${name} quotes words that are not in ${chunk.source}` });
  }
  const wrong = CITED_FACTS.filter((fact) => !isDeepStrictEqual(citation[fact], chunk[fact]));
  if (wrong.length > 0)
    errors.push({ code: "CITATION_MISMATCH", message: `${name} misstates its ${wrong.join(", ")}` });
  if (!isInForce(chunk.standing)) {
    errors.push({
      code: "SOURCE_NOT_IN_FORCE",
      message: `${name} cites ${chunk.source}, whose standing is ${chunk.standing}`,
    });
  }
  return errors;
}

/** Words that another document has changed may stand only as such, beside the words that change them. */
function changeErrors(
  citation: Citation,
  chunk: SourcedChunk | undefined,
  all: readonly Citation[],
  name: string,
): AnswerError[] {
  const { quote, role } = citation;
  const starts: number[] = [];
  for (let at = chunk?.text.indexOf(quote) ?? -1; quote && at >= 0; at = chunk?.text.indexOf(quote, at + 1) ?? -1)
    starts.push(at);
  const isHidden = ({ action, spans, by }: ChunkChange): boolean => {
    const isQuoted =
      starts.length > 0 && starts.every((at) => spans.some(([start, end]) => start < at + quote.length && at < end));
    const isShown =
      (role === "amended" || role === "repealed") && all.some(({ chunkId }) => by?.chunkIds.includes(chunkId));
    return action !== "inserts" && action !== "unclear" && isQuoted && !isShown;
  };
  if (!chunk?.changes?.some(isHidden)) return [];
  return [
    {
      code: "CHANGE_OMITTED",
      message: `${name} quotes words of ${chunk.source} that were changed, without the change`,
    },
  ];
}

/** Checks an answer against its cited chunks as they were read again, trusting nothing that the answer says of them. */
export function validateAnswer(
  { found, answer, prose, citations }: Answer,
  chunks: readonly SourcedChunk[],
): AnswerError[] {
  const byId = new Map(chunks.map((chunk) => [chunk.chunkId, chunk]));
  const errors = citations.flatMap((citation, at) => {
    const [chunk, name] = [byId.get(citation.chunkId), `Citation ${at + 1}`];
    return [...citationErrors(citation, chunk, name), ...changeErrors(citation, chunk, citations, name)];
  });
  if (found && citations.length === 0) errors.push({ code: "CITATION_MISSING", message: "The answer cites nothing" });
  if (!found && citations.length > 0) {
    errors.push({ code: "CITATION_UNEXPECTED", message: "An answer that was not found must cite nothing" });
  }
  if (found && prose) return [...errors, ...proseErrors(answer, citations)];
  if (
    !(found ? [renderAnswer(citations, "en"), renderAnswer(citations, "zh")] : Object.values(NOT_FOUND)).includes(
      answer,
    )
  ) {
    errors.push({ code: "UNSUPPORTED_TEXT", message: "The answer's text is not exactly its quotations" });
  }
  return errors;
}
