import { posix } from "node:path";
import type { CatalogEntries, CatalogEntry } from "../../contracts/knowledge/catalog.js";
import type { NameRule } from "../../contracts/knowledge/masking.js";
import { hashOf, sha256 } from "../../contracts/values/json.js";
import { nameTag, tagIn } from "../../contracts/values/paths.js";
import { publicPath, publicSource } from "../../ingest/masking/paths.js";

/** The entries, stored before their name's values were masked, whose path masks to this one. */
export async function unmaskedTwinsOf(
  path: string,
  entries: CatalogEntries,
  rules: NameRule[],
): Promise<CatalogEntry[]> {
  const tag = tagIn(posix.basename(path));
  if (!tag) return [];
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const twins: CatalogEntry[] = [];
  for (const [other, { entry }] of entries) {
    if (other === path || entry.formerPath || !other.startsWith(folder)) continue;
    const name = other.slice(folder.length);
    if ((tagIn(name) ?? nameTag(name)) === tag && (await publicPath(other, rules)) === path) twins.push(entry);
  }
  return twins;
}

export async function movedTo(
  path: string,
  entry: CatalogEntry,
  here: CatalogEntry | undefined,
  rules: NameRule[],
): Promise<CatalogEntry> {
  const history = [...(here?.history ?? []), ...entry.history];
  return { ...entry, path, source: entry.source && (await publicSource(entry.source, rules)), history };
}

/** The tombstone without its clear name, which its source, title and evidence may hold too. */
export function renamed(tombstone: CatalogEntry, revision: number, successor: CatalogEntry): CatalogEntry {
  const { path, source: _, amends: __, ...rest } = tombstone;
  const { title, origin, validity } = tombstone.erased ? tombstone : successor;
  const formerPath = { key: sha256(path), hash: hashOf(path) };
  return { ...rest, path: `${successor.path}~${revision}`, title, origin, validity, formerPath };
}
