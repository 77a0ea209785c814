import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";

/**
 * The folder, or a numbered one inside it while other gateways have those before. Two that shared an index would each
 * overwrite the other's. The lock is SQLite's, which the system gives back however a process ends.
 */
export function takeFolder(first: string): { dir: string; release(): void } {
  for (let n = 1; ; n++) {
    const dir = n === 1 ? first : join(first, String(n));
    let lock: Database.Database | undefined;
    try {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      lock = new Database(join(dir, "lock"), { timeout: 0 });
      lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    } catch (error) {
      if (error instanceof Error && "code" in error && error.code === "SQLITE_BUSY") {
        lock?.close();
        continue;
      }
      // Opening the index meets the same fault, and explains it.
    }
    return { dir, release: () => void lock?.close() };
  }
}
