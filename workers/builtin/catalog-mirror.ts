import type { CatalogRevision } from "../../bus/blobs/catalog-store.js";
import { type Catalog, type CatalogEntries, keyOf } from "../../contracts/knowledge/catalog.js";
import type { TaskClient } from "../tasks/task-client.js";

type ChangesAfter = (revision: number) => Promise<CatalogRevision[]>;

/** Gives each task a `catalog`: the worker's one copy, which it brings up to date by asking only for what changed. */
export function catalogMirror(): (
  gateway: TaskClient,
  signal: AbortSignal,
  changesAfter?: ChangesAfter,
) => { catalog: Catalog } {
  let entries: CatalogEntries = new Map();
  let after = 0;

  const absorb = (changes: CatalogRevision[]): CatalogEntries => {
    const news = changes.filter(({ entry, revision }) => revision > (entries.get(entry.path)?.revision ?? 0));
    if (news.length === 0) return entries;
    const renamed = new Set(news.flatMap(({ entry }) => entry.formerPath?.key ?? []));
    const kept = [...entries].filter(([, { entry }]) => renamed.size === 0 || !renamed.has(keyOf(entry)));
    entries = new Map([...kept, ...news.map((change) => [change.entry.path, change] as const)]);
    after = news.reduce((latest, { revision }) => Math.max(latest, revision), after);
    return entries;
  };
  return (gateway, signal, changesAfter = (after) => gateway.ask({ op: "catalog.changes", after }, signal)) => ({
    catalog: {
      entries: async () => absorb(await changesAfter(after)),
      commit: (entry, expectedRevision) => gateway.ask({ op: "catalog.commit", entry, expectedRevision }, signal),
    },
  });
}
