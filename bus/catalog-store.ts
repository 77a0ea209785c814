import { setTimeout as sleep } from "node:timers/promises";
import { CatalogEntry } from "../contracts/catalog.js";
import { sha256 } from "../contracts/json.js";
import { buckets } from "../contracts/subjects.js";
import { FILLER } from "./rewriting.js";
import type { Streams } from "./streams.js";

export interface CatalogRevision {
  entry: CatalogEntry;
  revision: number;
}

const STREAM = `KV_${buckets.catalog}`;
const text = new TextDecoder();

/** Keys are hashed, because a bucket's keys cannot hold Chinese. */
function subjectOf(key: string): string {
  return `$KV.${buckets.catalog}.${key}`;
}

/** A gateway's copy of the document catalog. */
export class CatalogStore {
  readonly entries = new Map<string, CatalogRevision>();
  revision = 0;

  constructor(private readonly streams: Streams) {}

  /** Catches up with every write acknowledged before the call. */
  async refresh(): Promise<void> {
    const latest = (await this.streams.last(STREAM, subjectOf(">")))?.seq ?? 0;
    while (this.revision < latest) {
      for await (const messages of this.streams.after(STREAM, subjectOf(">"), this.revision)) {
        for (const { seq, subject, data } of messages.filter((message) => message.seq > this.revision)) {
          const entry = subject !== subjectOf(FILLER) && CatalogEntry.parse(JSON.parse(text.decode(data)));
          if (entry) this.entries.set(entry.path, { entry, revision: seq });
          this.revision = seq;
        }
      }
      if (this.revision < latest) await sleep(20);
    }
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
    return (
      "seq" in
      (await this.streams.publish(subjectOf(sha256(entry.path)), JSON.stringify(entry), { lastSeq: expectedRevision }))
    );
  }
}
