import { setTimeout as sleep } from "node:timers/promises";
import { CatalogEntry, keyOf } from "../../contracts/knowledge/catalog.js";
import { buckets } from "../../contracts/runtime/subjects.js";
import type { Streams } from "../connection/streams.js";
import { FILLER } from "../queues/rewrite.js";

export interface CatalogRevision {
  entry: CatalogEntry;
  revision: number;
}

const STREAM = `KV_${buckets.catalog}`;
const text = new TextDecoder();

function subjectOf(key: string): string {
  return `$KV.${buckets.catalog}.${key}`;
}

/** A gateway's copy of the document catalog. */
export class CatalogStore {
  readonly entries = new Map<string, CatalogRevision>();
  revision = 0;
  private readonly bySubject = new Map<string, CatalogRevision>();

  constructor(private readonly streams: Streams) {}

  /** Catches up with every write acknowledged before the call. */
  async refresh(): Promise<void> {
    const latest = (await this.streams.last(STREAM, subjectOf(">")))?.seq ?? 0;
    while (this.revision < latest) {
      for await (const messages of this.streams.after(STREAM, subjectOf(">"), this.revision)) {
        for (const { seq, subject, data } of messages.filter((message) => message.seq > this.revision)) {
          const entry = subject !== subjectOf(FILLER) && CatalogEntry.parse(JSON.parse(text.decode(data)));
          if (entry) this.keep(subject, { entry, revision: seq });
          this.revision = seq;
        }
      }
      if (this.revision < latest) await sleep(20);
    }
  }

  private keep(subject: string, stored: CatalogRevision): void {
    const earlier = this.bySubject.get(subject)?.entry.path;
    if (earlier !== undefined && earlier !== stored.entry.path) this.entries.delete(earlier);
    this.bySubject.set(subject, stored);
    this.entries.set(stored.entry.path, stored);
  }

  /** Every document that is not deleted. */
  live(): CatalogEntry[] {
    return [...this.entries.values()].flatMap(({ entry }) => (entry.state === "deleted" ? [] : entry));
  }

  changedAfter(revision: number): CatalogRevision[] {
    return revision >= this.revision ? [] : [...this.entries.values()].filter((known) => known.revision > revision);
  }

  isOriginal(blob: string): boolean {
    return [...this.entries.values()].some(({ entry }) =>
      [entry, ...entry.history].some(({ original }) => original.$blob === blob),
    );
  }

  /** The one compare-and-set that makes a document visible. */
  async commit(entry: CatalogEntry, expectedRevision: number): Promise<boolean> {
    const subject = subjectOf(keyOf(entry));
    // A path that a tombstone has given up is new again, though its key is taken.
    const held = this.bySubject.get(subject);
    const lastSeq = expectedRevision === 0 && held?.entry.formerPath ? held.revision : expectedRevision;
    return "seq" in (await this.streams.publish(subject, JSON.stringify(entry), { lastSeq }));
  }
}
