import { stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { pMapIterable } from "p-map";
import { BureauError, codedError } from "../../contracts/errors/errors.js";
import type { FolderSettings } from "../../contracts/team/builtin-sources.js";
import type { SourceContext, SourceItem } from "../../contracts/team/source.js";
import { isWithin } from "../../contracts/values/paths.js";
import { findSourceFiles, readSourceFile, type SourceFile } from "../../ingest/source-files.js";
import { addressUnder } from "../items/names.js";

/** Some file systems keep times to two seconds, so a file this new may change again and look the same. */
const SETTLED_MS = 3000;

async function versionOf(file: string): Promise<string | undefined> {
  const stats = await stat(file).catch(() => undefined);
  const isSettled = stats && Math.abs(Date.now() - stats.ctimeMs) > SETTLED_MS;
  return isSettled ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
}

export async function* list({ folder, address }: FolderSettings, ctx: SourceContext): AsyncGenerator<SourceItem> {
  const root = resolve(ctx.dir, folder);
  if (!(await stat(root).catch(() => undefined))?.isDirectory())
    throw codedError("FILE_NOT_FOUND", `There is no folder at ${root}.`);

  async function itemOf({ file, path, skipped, error }: SourceFile): Promise<SourceItem> {
    // Not its masked path, which `exclude` would miss.
    const name = relative(root, file).split(sep).join("/");
    if (error || skipped === "cannot be reached") {
      // A folder that was read before may hold anything now.
      const hides = path === "/" || [...ctx.synced].some((each) => `/${each}` !== path && isWithin(each, path));
      if (hides) throw error ? BureauError.from(error) : codedError("FILE_UNREADABLE", `${file} cannot be reached.`);
    }
    const isOfTeam = skipped === "not a supported format" && ctx.reads(name);
    if (error || (skipped && !isOfTeam)) return { name, leftOut: skipped ?? error?.message };
    return {
      name,
      version: await versionOf(file),
      address: address && addressUnder(address, name),
      read: () => readSourceFile(file),
    };
  }
  yield* pMapIterable(await findSourceFiles([root], "/", "source"), itemOf, { concurrency: 16 });
}
