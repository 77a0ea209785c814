import { hasCode } from "../../contracts/errors/errors.js";
import type { ChunkChange, NodeChange } from "../../contracts/knowledge/links.js";
import type { KnownDocument } from "../catalog/known-document.js";
import { chunkIdOf } from "../chunks/chunk.js";
import { subtreeOf } from "../tree/tree.js";
import type { Links } from "./links.js";
import type { Change, Excerpt } from "./types.js";
import { wordsAt } from "./words.js";

const QUOTE_START = /^.{0,2000}/su;

/** A document can be read while a notice that amends it is being repaired, but never as if nothing amended it. */
export function knownChanges(links: Links, document: KnownDocument): Promise<Change[]> {
  return links.changesTo(document).catch((error: unknown): Change[] => {
    if (!hasCode(error, "DOCUMENT_CHANGED")) throw error;
    return [
      {
        action: "unclear",
        document,
        node: undefined,
        nodes: [],
        by: undefined,
        from: null,
        state: "in_force",
        confidence: 0,
      },
    ];
  });
}

function noticeOf({ document: { entry }, nodes }: Excerpt): NonNullable<ChunkChange["by"]> {
  const ordinals = new Set(nodes.flatMap(({ spans }) => spans).map(({ ordinal }) => ordinal));
  return {
    source: entry.path,
    title: entry.title,
    chunkIds: [...ordinals].map((ordinal) => chunkIdOf(entry.version, ordinal)),
  };
}

export function nodeChanges(changes: Change[]): NodeChange[] {
  return changes.map(({ action, from, words, node, nodes, state, by }) => ({
    action,
    from,
    words,
    node: node?.id ?? null,
    nodes: nodes.map(({ id }) => id),
    state,
    by: by
      ? { ...noticeOf(by), quote: QUOTE_START.exec(by.nodes.map(({ text }) => text).join("\n"))?.[0] ?? "" }
      : null,
  }));
}

/** Of a document's changes, those in force that touch one of its chunks. One whose clause cannot be told touches all. */
export function chunkChanges(changes: Change[], { ordinal, text }: { ordinal: number; text: string }): ChunkChange[] {
  return changes.flatMap(({ action, from, words, node, nodes, state, by }): ChunkChange[] => {
    const touched = nodes.length > 0 || !node ? nodes : subtreeOf(node);
    const here = touched.flatMap(({ spans }) => spans).filter((span) => span.ordinal === ordinal);
    if (state !== "in_force" || (node && here.length === 0)) return [];
    const spans = (nodes.length > 0 ? here : []).flatMap(({ start, end }): ChunkChange["spans"] => {
      const found = words ? wordsAt(text.slice(start, end), words.old) : [];
      return found.length > 0 ? found.map(([first, last]) => [start + first, start + last]) : [[start, end]];
    });
    return [{ action, from, words, spans, by: by ? noticeOf(by) : null }];
  });
}

/** The notices' chunks that a result tells of. Noting them as read lets an erasure of the notice find the run. */
export function noticeChunksIn(changes: ReadonlyArray<Pick<ChunkChange, "by">> = []): string[] {
  return changes.flatMap(({ by }) => by?.chunkIds ?? []);
}
