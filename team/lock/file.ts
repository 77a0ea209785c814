import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { messageOf, zodProblems } from "../../contracts/errors/errors.js";
import { LOCK_FILE, Lock } from "../../contracts/team/lock.js";
import { canonical } from "../../contracts/values/canonical.js";
import { hashOf } from "../../contracts/values/json.js";
import { teamError } from "../source/problems.js";

function parseLock(text: string): Lock {
  if (/^<{7} /m.test(text)) throw new Error("it holds a merge conflict");
  const { data: lock, error } = Lock.safeParse(JSON.parse(text));
  if (!lock) throw new Error(zodProblems(error).map(({ field, message }) => `${field}: ${message}`)[0]);
  const edited = Object.entries(lock.skills).find(([, { contract, terms }]) => hashOf(terms) !== contract);
  if (edited) throw new Error(`the terms of ${edited[0]} do not match their hash`);
  return lock;
}

export function lockFileIn(teamDir: string): string {
  return relative(".", join(teamDir, LOCK_FILE));
}

export async function readLock(teamDir: string): Promise<Lock | undefined> {
  const file = lockFileIn(teamDir);
  if (!existsSync(file)) return undefined;
  try {
    return parseLock(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    const message = `cannot be read: ${messageOf(error)}. Restore it from git, or delete it and run \`bureau lock\`.`;
    throw teamError([{ severity: "error", code: "LOCK_INVALID", file, message }]);
  }
}

/** Sorted, and with no date or path of this machine, so that the same team always gives the same bytes. */
export async function writeLock(teamDir: string, lock: Lock): Promise<void> {
  const file = lockFileIn(teamDir);
  await writeFile(`${file}.new`, `${JSON.stringify(JSON.parse(canonical(lock)), null, 2)}\n`);
  await rename(`${file}.new`, file);
}
