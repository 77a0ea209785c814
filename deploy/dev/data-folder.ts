import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { codedError } from "../../contracts/errors/errors.js";

/** Takes the folder for this process. SQLite's lock is the system's own, so it ends with the process, however that ends. */
export function claimDataFolder(dir: string): { release(): void } {
  const created = mkdirSync(dir, { recursive: true, mode: 0o700 });
  // It holds keys, and usually lies inside a team's repository.
  if (created) writeFileSync(join(dir, ".gitignore"), "*\n");
  const lock = new Database(join(dir, "dev.lock"), { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (cause) {
    lock.close();
    const message = `Bureau is already running on ${dir}. Stop it, or give another folder with --data.`;
    throw codedError("DATA_IN_USE", message, { cause });
  }
  return { release: () => void lock.close() };
}
