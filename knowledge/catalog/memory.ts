import { type Catalog, type CatalogEntries, type CatalogEntry, keyOf } from "../../contracts/knowledge/catalog.js";

/** A catalog with no broker behind it, for evaluations and tests. */
export class MemoryCatalog implements Catalog {
  private readonly stored = new Map<string, { entry: CatalogEntry; revision: number }>();
  private snapshot: CatalogEntries | undefined;
  private revision = 0;

  async entries(): Promise<CatalogEntries> {
    this.snapshot ??= new Map(Array.from(this.stored.values(), (stored) => [stored.entry.path, stored]));
    return this.snapshot;
  }

  async commit(entry: CatalogEntry, expectedRevision: number): Promise<boolean> {
    if ((this.stored.get(keyOf(entry))?.revision ?? 0) !== expectedRevision) return false;
    this.stored.set(keyOf(entry), { entry, revision: ++this.revision });
    this.snapshot = undefined;
    return true;
  }
}
