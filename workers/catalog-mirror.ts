import type { CatalogRevision } from "../bus/blobs/catalog-store.js";
import { type Catalog, type CatalogEntries, keyOf } from "../contracts/knowledge/catalog.js";
import type { TaskLine } from "./line.js";

/** A worker's copy of the catalog, which each task brings up to date by asking only for what changed. */
export class CatalogMirror {
  private entries: CatalogEntries = new Map();
  private revision = 0;

  forTask(line: TaskLine, signal: AbortSignal): Catalog {
    return {
      entries: async () => this.absorb(await line.ask({ op: "catalog.changes", after: this.revision }, signal)),
      commit: (entry, expectedRevision) => line.ask({ op: "catalog.commit", entry, expectedRevision }, signal),
    };
  }

  private absorb(changes: CatalogRevision[]): CatalogEntries {
    const news = changes.filter(({ entry, revision }) => revision > (this.entries.get(entry.path)?.revision ?? 0));
    if (news.length === 0) return this.entries;
    const renamed = new Set(news.flatMap(({ entry }) => entry.formerPath?.key ?? []));
    const kept = [...this.entries].filter(([, { entry }]) => renamed.size === 0 || !renamed.has(keyOf(entry)));
    this.entries = new Map([...kept, ...news.map((change) => [change.entry.path, change] as const)]);
    this.revision = news.reduce((latest, { revision }) => Math.max(latest, revision), this.revision);
    return this.entries;
  }
}
