import type { Chunk } from "../../contracts/knowledge/document.js";
import type { DocumentFacts, SourcedChunk } from "../../contracts/knowledge/records.js";
import type { StoredChunk } from "../../contracts/knowledge/store.js";

export interface HeadedText {
  /** The document's title and the headings above the text. */
  heading: string;
  text: string;
}

export function passageText({ heading, text }: HeadedText): string {
  return heading ? `${heading}\n${text}` : text;
}

/** A chunk is indexed and judged under its title and headings, which often name what the text only calls "this". */
export function passageOf(title: string, { headingPath, text }: Pick<Chunk, "headingPath" | "text">): HeadedText {
  return { heading: [...new Set([title, ...headingPath])].filter(Boolean).join(" "), text };
}

export function chunkIdOf(version: string, ordinal: number): string {
  return `${version}-${ordinal}`;
}

export function parseChunkId(chunkId: string): { version: string; ordinal: number } | undefined {
  const [, version, ordinal] = /^([0-9a-f]+)-(0|[1-9]\d{0,8})$/.exec(chunkId) ?? [];
  return version ? { version, ordinal: Number(ordinal) } : undefined;
}

export function sourced(
  { ordinal, text, kind, headingPath, locator }: StoredChunk,
  facts: DocumentFacts,
): SourcedChunk {
  return { chunkId: chunkIdOf(facts.version, ordinal), text, kind, headingPath, locator, ...facts };
}

/** Mends each text in a value, since Qdrant refuses half of a surrogate pair. */
export function wellFormed<Value>(value: Value): Value {
  return JSON.parse(
    JSON.stringify(value, (_, part) => (typeof part === "string" ? part.replace(/\p{Cs}/gu, "\uFFFD") : part)),
  );
}
