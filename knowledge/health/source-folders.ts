import { randomUUID } from "node:crypto";
import { constants } from "node:fs";
import { chmod, copyFile, mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { isWithin, nameTag, tagIn } from "../../contracts/values/paths.js";
import { hashFile } from "../chunks/digest.js";
import type { SourceState } from "./diagnosis.js";

/** Beside a restored file. It is hidden, so ingestion passes over it. */
const FOUND_COPIES = ".found";

function segmentsOf(path: string): string[] {
  return path.normalize("NFC").split("/").filter(Boolean);
}

/** By file, its hash, with what would show that it has been touched since. */
export type KnownHashes = Map<string, { stamp: string; sha256: string }>;

/** The registered folders, as one patrol sees them. */
export class SourceFolders {
  private readonly listings = new Map<string, Promise<Map<string, string>>>();
  private readonly registered: Array<[prefix: string, place: string]>;

  constructor(
    folders: Record<string, string>,
    private readonly teamDir: string | undefined,
    private readonly known: KnownHashes,
  ) {
    this.registered = Object.entries(folders).sort(([left], [right]) => right.length - left.length);
  }

  /** The registered places that cannot be found, because they are relative and there is no team folder. */
  get unresolved(): string[] {
    return this.registered.flatMap(([prefix, place]) => (this.teamDir || isAbsolute(place) ? [] : prefix));
  }

  async stateOf(path: string): Promise<SourceState | undefined> {
    const file = await this.locate(path);
    if (!file) return undefined;
    try {
      const stats = await stat(file, { bigint: true });
      if (!stats.isFile()) return { file, state: "unreadable", cause: "not a file" };
      const stamp = [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join();
      const before = this.known.get(file);
      const sha256 = before?.stamp === stamp ? before.sha256 : await hashFile(file);
      this.known.set(file, { stamp, sha256 });
      return { file, state: "present", sha256 };
    } catch (error) {
      const { code = "unknown" } = error as NodeJS.ErrnoException;
      return code === "ENOENT" ? { file, state: "missing" } : { file, state: "unreadable", cause: code };
    }
  }

  private async locate(path: string): Promise<string | undefined> {
    for (const [prefix, place] of this.registered) {
      if (!isWithin(path, prefix.normalize("NFC"))) continue;
      if (this.unresolved.includes(prefix)) return undefined;
      const root = resolve(this.teamDir ?? "", place);
      const rest = segmentsOf(path).slice(segmentsOf(prefix).length);
      const stats = await stat(root).catch(() => undefined);
      if (!stats?.isDirectory() && rest.join("/") === basename(root).normalize("NFC")) return root;
      if (stats?.isFile() && rest.length > 0) continue;
      let file = root;
      for (const segment of rest) file = join(file, await this.nameIn(file, segment));
      return file;
    }
    return undefined;
  }

  /** A name on disk may be decomposed, or hold what the knowledge path masks. */
  private async nameIn(folder: string, segment: string): Promise<string> {
    const listing =
      this.listings.get(folder) ??
      readdir(folder)
        .catch(() => [])
        .then((names) => new Map(names.map((name) => [name.normalize("NFC"), name])));
    this.listings.set(folder, listing);
    const names = await listing;
    const tag = tagIn(segment);
    return names.get(segment) ?? (tag && [...names.values()].find((name) => nameTag(name) === tag)) ?? segment;
  }
}

/** Puts the right bytes in a file's place, in one step. Returns where the copy that was there is kept. */
export async function restoreFile(source: SourceState, bytes: Uint8Array): Promise<string | undefined> {
  const folder = dirname(source.file);
  const fresh = join(folder, `.${randomUUID()}.restoring`);
  let kept: string | undefined;
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(fresh, bytes, { flag: "wx", flush: true });
    if (source.state !== "missing") {
      const time = new Date().toISOString().replace(/[-:.]/g, "");
      kept = join(FOUND_COPIES, time, basename(source.file));
      await mkdir(dirname(join(folder, kept)), { recursive: true });
      if (source.state === "present") {
        await chmod(fresh, (await stat(source.file)).mode);
        await copyFile(source.file, join(folder, kept), constants.COPYFILE_EXCL);
      } else await rename(source.file, join(folder, kept));
    }
    await rename(fresh, source.file);
    return kept && dirname(kept);
  } finally {
    await rm(fresh, { force: true }).catch(() => {});
  }
}
