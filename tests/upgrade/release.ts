import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** A pinned release: what its make.ts wrote, and copies of it that are removed after the file's tests. */
export function pinnedRelease(name: string) {
  const folder = join(import.meta.dirname, name);
  const work = mkdtempSync(join(tmpdir(), "bureau-upgrade-"));
  afterAll(() => rmSync(work, { recursive: true, force: true }));
  const unpack = (archive: string, dir = mkdtempSync(join(work, archive))) => {
    mkdirSync(dir, { recursive: true });
    execFileSync("tar", ["-xf", join(folder, `${archive}.tar.xz`), "-C", dir]);
    return dir;
  };
  return {
    ...JSON.parse(readFileSync(join(folder, "pinned.json"), "utf8")),
    checkpoint: join(folder, "kept.checkpoint"),
    unpack,
    /** `endpoint` is the stand-in model's. A test that runs no agent leaves it out, and nothing calls the default. */
    copyTeam(endpoint = "http://model.invalid/v1") {
      const dir = mkdtempSync(join(work, "team"));
      cpSync(join(folder, "team"), dir, { recursive: true });
      // The queues were tiny so that the release would defer work. Here they would refuse a test's new runs.
      writeFileSync(join(dir, "stage.json"), JSON.stringify({ endpoint, broker: {} }));
      return dir;
    },
  };
}

export function filesIn(dir: string) {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(dir, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(dir, path))]));
}
