import { Objm } from "@nats-io/obj";
import { buckets, streams as names } from "../../contracts/runtime/subjects.js";
import { piecesSubject } from "../blobs/blobs.js";
import type { Streams } from "../connection/streams.js";
import type { EventLog } from "../log/event-log.js";
import { deleteMessage, demandEveryServer, storedMessages } from "../queues/rewrite.js";

const OWNERS = { stream: `KV_${buckets.uploads}`, prefix: `$KV.${buckets.uploads}.` };

/** Deletes a subject's messages, and has the broker overwrite them on disk, which a purge does not. */
export async function shred(streams: Streams, stream: string, subject: string, through?: number): Promise<void> {
  let isChecked = false;
  for await (const { seq } of storedMessages(streams, stream, subject, through)) {
    // A server that was away may learn only that the message is gone, and would then keep its bytes for good.
    // The log has the latest writes, so an absence shows there first.
    if (!isChecked) for (const each of new Set([names.events, stream])) await demandEveryServer(streams, each);
    isChecked = true;
    await deleteMessage(streams, stream, seq, true);
  }
}

/** Who may refer to a file, or with "*" to any file. */
export async function ownersOf({ streams }: EventLog, file: string): Promise<Array<{ file: string; owner: string }>> {
  const { state } = await streams.manager.streams.info(OWNERS.stream, { subjects_filter: `${OWNERS.prefix}${file}.*` });
  return Object.keys(state.subjects ?? {}).map((subject) => {
    const [name = "", owner = ""] = subject.slice(OWNERS.prefix.length).split(".");
    return { file: name, owner };
  });
}

export async function shredFile({ streams, blobs }: Pick<EventLog, "streams" | "blobs">, name: string): Promise<void> {
  const { nc, manager } = streams;
  const objects = await new Objm(nc).open(buckets.blobs, false);
  const info = await objects.info(name);
  // Every copy, also one that was never finished.
  for (const id of [`${name}.*`, ...(info ? [info.nuid] : [])])
    await shred(streams, `OBJ_${buckets.blobs}`, piecesSubject(id));
  if (info && !info.deleted) await objects.delete(name);
  await manager.streams.purge(OWNERS.stream, { filter: `${OWNERS.prefix}${name}.*` });
  blobs.forget(name);
}
