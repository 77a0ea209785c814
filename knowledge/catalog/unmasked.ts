import { posix } from "node:path";
import type { CatalogEntries, CatalogEntry } from "../../contracts/catalog.js";
import { nameTag, tagIn } from "../../contracts/paths.js";
import { publicPath } from "../../ingest/masking/paths.js";

/** The live document, stored before its name's values were masked, whose path masks to this one. */
export async function unmaskedTwinOf(path: string, entries: CatalogEntries): Promise<CatalogEntry | undefined> {
  const tag = tagIn(posix.basename(path));
  if (!tag) return undefined;
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  for (const [other, { entry }] of entries) {
    if (other === path || entry.state === "deleted" || !other.startsWith(folder)) continue;
    const name = other.slice(folder.length);
    if ((tagIn(name) ?? nameTag(name)) === tag && (await publicPath(other)) === path) return entry;
  }
  return undefined;
}

/** Its earlier versions stay on record under the old path. */
export async function movedTo(path: string, entry: CatalogEntry, here?: CatalogEntry): Promise<CatalogEntry> {
  return { ...entry, path, source: entry.source && (await publicPath(entry.source)), history: here?.history ?? [] };
}
