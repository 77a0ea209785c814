import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

/** Text that repeats nothing, so that it stays whole in a compressed Raft entry, where a search can find it. */
export function secret() {
  return `s${randomBytes(12)
    .toString("hex")
    .replace(/\d/g, (digit) => "ghjkmnpqrt"[digit])}`;
}

/** Another process may remove a file just before it is read. */
export function unlessGone<T>(read: () => T, otherwise: T) {
  try {
    return read();
  } catch (error) {
    if (error.code === "ENOENT") return otherwise;
    throw error;
  }
}

function filesIn(dir: string): string[] {
  return unlessGone(() => readdirSync(dir, { withFileTypes: true }), []).flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(dir, entry.name)) : entry.isFile() ? join(dir, entry.name) : [],
  );
}

/** The files under a folder whose bytes hold the text, or one of the texts. */
export function filesHolding(texts: string | string[], dir: string) {
  const holds = (bytes: Buffer) => [texts].flat().some((text) => bytes.includes(text));
  return filesIn(dir)
    .filter((file) => unlessGone(() => holds(readFileSync(file)), false))
    .map((file) => relative(dir, file));
}
