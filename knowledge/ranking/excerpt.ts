import type { Chunk } from "../../contracts/knowledge/document.js";
import { countsOf } from "../../contracts/values/collections.js";
import { passageVector, queryVector } from "../terms/terms.js";

/** About 120 tokens, in Chinese and in English alike. */
const EXCERPT_BYTES = 480;
/** With fewer of the query's terms than this, as in another language, words cannot tell where the answer lies. */
const SHARED_MIN = { terms: 2, share: 0.2 };
/** What a term is still worth once the excerpt holds it. */
const REPEAT_WORTH = 0.4;
/** An answer need not repeat the words of its question, nor an item those of its lead-in. */
const INHERITED_WORTH = 0.5;

const LINE = /\S.*/g;
const SENTENCE = /\S.*?(?:[。！？；][”’）]*|[.!?;]["')\]]*(?=\s+[^a-z\s])|$)/g;

type Readable = Pick<Chunk, "text" | "kind" | "nodes">;

/** A node's words, or one sentence of a long node. */
interface Piece {
  text: string;
  /** Those that the query has too. */
  terms: number[];
  /** What it is read under: its clause, its list's lead-in, its table's header. */
  parent: Piece | undefined;
}

function linesOf({ text, kind, nodes }: Readable): { id: string; parent: string | null; words: string }[] {
  if (nodes) return nodes.flatMap(({ id, parent, span }) => (span ? { id, parent, words: text.slice(...span) } : []));
  return (text.match(LINE) ?? []).map((words, at) => ({ id: `${at}`, parent: kind === "table" ? "0" : null, words }));
}

function piecesOf(chunk: Readable, asked: ReadonlySet<number>): Piece[] {
  const lastOfNode = new Map<string | null, Piece>();
  return linesOf(chunk).flatMap(({ id, parent: parentId, words }) => {
    const parent = lastOfNode.get(parentId);
    const isWhole = chunk.kind === "table" || Buffer.byteLength(words) <= EXCERPT_BYTES;
    return (isWhole ? [words] : (words.match(SENTENCE) ?? [])).map((text) => {
      const piece = { text, terms: [...passageVector(text).indices].filter((term) => asked.has(term)), parent };
      lastOfNode.set(id, piece);
      return piece;
    });
  });
}

/** Takes the piece that adds most, again and again. Terms that few pieces hold are worth more. */
function choose(pieces: Piece[], counts: ReadonlyMap<number, number>): Piece[] {
  const weights = new Map([...counts].map(([term, count]) => [term, Math.log(1 + pieces.length / count)]));
  const kept = new Map<Piece | undefined, number>();
  const worthOf = ({ terms, parent }: Piece): number =>
    terms.reduce((sum, term) => sum + (weights.get(term) as number), INHERITED_WORTH * (kept.get(parent) ?? 0));
  for (let room = EXCERPT_BYTES; kept.size < pieces.length; ) {
    const best = pieces
      .filter((piece) => !kept.has(piece))
      .reduce((first, other) => (worthOf(other) > worthOf(first) ? other : first));
    if (kept.size > 0 && Buffer.byteLength(best.text) / 2 > room) break;
    for (let piece: Piece | undefined = best; piece && !kept.has(piece); piece = piece.parent) {
      kept.set(piece, worthOf(piece));
      room -= Buffer.byteLength(piece.text);
      for (const term of piece.terms) weights.set(term, (weights.get(term) as number) * REPEAT_WORTH);
    }
  }
  return pieces.filter((piece) => kept.has(piece));
}

/** Gives the part of a chunk that is worth the reranker's time: the nodes that best match the query, in their order. */
export function excerptsFor(query: string): (chunk: Readable) => string {
  const asked = new Set(queryVector(query).indices);
  return (chunk) => {
    if (Buffer.byteLength(chunk.text) <= EXCERPT_BYTES) return chunk.text;
    const pieces = piecesOf(chunk, asked);
    const counts = countsOf(pieces.flatMap(({ terms }) => terms));
    if (counts.size < Math.max(SHARED_MIN.terms, SHARED_MIN.share * asked.size)) return chunk.text;
    return choose(pieces, counts)
      .map(({ text }) => text)
      .join("\n");
  };
}
