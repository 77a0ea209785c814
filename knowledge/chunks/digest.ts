import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { Chunk } from "../../contracts/knowledge/document.js";
import { canonical } from "../../contracts/values/canonical.js";
import { sha256 } from "../../contracts/values/json.js";
import { wellFormed } from "./chunk.js";

/** 128 bits, as 32 hex digits. */
export function digest(parts: readonly unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32);
}

/** Tells whether stored chunks still say what was written. UTF-8 mends a lone surrogate just as the stores do. */
export function textDigestOf(chunks: ReadonlyArray<{ text: string }>): string {
  const hash = createHash("sha256");
  for (const { text } of chunks) hash.update(`${text}\0`);
  return hash.digest("hex").slice(0, 32);
}

/** The same for their nodes. A store may give an object's keys back in another order. */
export function treeDigestOf(chunks: ReadonlyArray<Pick<Chunk, "nodes">>): string {
  return textDigestOf(chunks.map(({ nodes = [] }) => ({ text: canonical(wellFormed(nodes)) })));
}

export async function hashFile(path: string, hash = createHash("sha256")): Promise<string> {
  for await (const piece of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(piece);
  return hash.digest("hex");
}
