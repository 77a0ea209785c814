import type { DirectBatchOptions, JetStreamManager, StoredMsg } from "@nats-io/jetstream";
import { fieldsOf } from "../../contracts/values/json.js";

const SILENCE_MS = 2500;
const NOTHING_THERE = 404;

/**
 * One direct read, which is empty when nothing matches, and has no gaps but the stream's own.
 * Read as an iterator, a batch never frees its subscription, and waits for ever if the broker dies half-way.
 */
export async function readBatch(
  jsm: JetStreamManager,
  stream: string,
  options: DirectBatchOptions,
): Promise<StoredMsg[]> {
  const messages: StoredMsg[] = [];
  let timer: NodeJS.Timeout | undefined;
  await new Promise<void>((resolve, reject) => {
    const callback: DirectBatchOptions["callback"] = (done, message) => {
      if (done) return done.err && fieldsOf(done.err).code !== NOTHING_THERE ? reject(done.err) : resolve();
      if (message.lastSequence !== (messages.at(-1)?.seq ?? 0)) reject(new Error("a message was lost on its way"));
      messages.push(message);
      timer?.refresh();
    };
    jsm.direct.getBatch(stream, { ...options, callback }).then((batch) => {
      timer = setTimeout(() => batch.stop(new Error("the broker stopped answering")), SILENCE_MS);
    }, reject);
  }).finally(() => clearTimeout(timer));
  return messages;
}
