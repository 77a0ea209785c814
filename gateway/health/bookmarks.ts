import { randomUUID } from "node:crypto";
import { closeSync, constants, mkdirSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import type { Streams } from "../../bus/connection/streams.js";
import { bodyOf } from "../../bus/log/event-log.js";
import { stubIn } from "../../contracts/events/codec.js";
import type { Commit } from "../../contracts/events/commit.js";
import { buckets, streams, subjects } from "../../contracts/runtime/subjects.js";

/** One decision at its place in the log. Its hash is salted, so a log that holds it is the same log up to there. */
export const Bookmark = z.object({ seq: z.number(), chain: z.string(), hash: z.string(), at: z.number() });
export type Bookmark = z.infer<typeof Bookmark>;

const Kept = Bookmark.extend({ origin: z.string() });
const FILE_BYTES = 512;
/** In the gateways' own bucket, whose files are not the log's. */
const SHARED = { stream: `KV_${buckets.gateways}`, subject: `$KV.${buckets.gateways}.bookmark` };

export function bookmarkOf({ seq, chain, events }: Commit): Bookmark {
  const { hash = "", at = 0 } = events.at(-1) ?? {};
  return { seq, chain, hash, at };
}

/** A decision that retention or erasure has removed still counts, by the word of its run's stub. */
export async function holdsBookmark(bus: Streams, { seq, chain, hash }: Bookmark): Promise<boolean> {
  const found = await bus.first(streams.events, subjects.event(chain), seq);
  // The very largest decisions keep no hash in the stream.
  if (found?.seq === seq) return (bodyOf(found).events.at(-1)?.hash ?? hash) === hash;
  const last = found && (await bus.last(streams.events, subjects.event(chain)));
  return stubIn(last && bodyOf(last))?.seqs.includes(seq) ?? false;
}

/** For a gateway that starts with an empty folder, or an old one. */
export async function shareBookmark(bus: Streams, bookmark: Bookmark): Promise<void> {
  await bus.publish(SHARED.subject, JSON.stringify(bookmark), { id: randomUUID() });
}

export async function sharedBookmark(bus: Streams): Promise<Bookmark | undefined> {
  const stored = await bus.last(SHARED.stream, SHARED.subject);
  return stored && Bookmark.parse(JSON.parse(Buffer.from(stored.data).toString()));
}

/** The furthest that a gateway knows the log to have gone. The index lags, and this outlives a `kill -9`. */
export class BookmarkFile {
  /** As the gateway's last life left it. */
  readonly found: Bookmark | undefined;
  private readonly descriptor: number;
  private isClosed = false;

  /** `origin` tells this log from one that was begun afresh. */
  constructor(
    file: string,
    private readonly origin: string,
  ) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    this.descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT, 0o600);
    try {
      const kept = Kept.parse(JSON.parse(readFileSync(this.descriptor, "utf8")));
      if (kept.origin === origin) this.found = kept;
    } catch {
      // A new file, or one that a power cut tore.
    }
  }

  /** In place and always of one length, so it is a single cheap write that needs no new room on the disk. */
  write(bookmark: Bookmark | undefined): void {
    // By then its descriptor may be another file's.
    if (this.isClosed) return;
    try {
      writeSync(this.descriptor, JSON.stringify({ ...bookmark, origin: this.origin }).padEnd(FILE_BYTES), 0);
    } catch {
      // The decision is on the record already. An older bookmark only notices less.
    }
  }

  close(): void {
    this.isClosed = true;
    closeSync(this.descriptor);
  }
}
