import type { Chunk } from "../../contracts/knowledge/document.js";
import { type Amended, SURE_FROM } from "../../contracts/knowledge/links.js";

/** The documents whose clauses these chunks change or limit, as the catalog lists them. */
export function amendedBy(chunks: readonly Chunk[]): Amended[] {
  const names = new Map<string, Amended>();
  for (const link of chunks.flatMap(({ nodes = [] }) => nodes).flatMap(({ links = [] }) => links)) {
    const { document, kind, from, until, confidence, yields } = link;
    if (!document || kind === "refers" || yields) continue;
    const name = { ...document, kind, ...(from && { from }), ...(until && { until }), isSure: confidence >= SURE_FROM };
    names.set(JSON.stringify(name), name);
  }
  return [...names.values()];
}
