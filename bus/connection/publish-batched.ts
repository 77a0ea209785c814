import { headers, type NatsConnection } from "@nats-io/transport-node";

export interface OutgoingMessage {
  subject: string;
  data: Uint8Array | string;
  reply?: string;
  header?: [name: string, value: string];
}

type Batch = Array<{ message: OutgoingMessage; textBytes: number }>;

const HEADER_FRAME_BYTES = "NATS/1.0\r\n: \r\n\r\n".length;
const batches = new WeakMap<NatsConnection, Batch>();

function flush(nc: NatsConnection, batch: Batch): void {
  batches.delete(nc);
  // One allocation for all the texts, where the library would make one for each.
  const texts = Buffer.allocUnsafe(batch.reduce((sum, { textBytes }) => sum + textBytes, 0));
  let end = 0;
  for (const { message, textBytes } of batch) {
    const { subject, data, reply, header } = message;
    const options = { reply, headers: header && headers() };
    if (header) options.headers?.append(...header);
    if (typeof data === "string") end += texts.write(data, end);
    try {
      nc.publish(subject, typeof data === "string" ? texts.subarray(end - textBytes, end) : data, options);
    } catch {
      // The connection is closing, or its new server takes less. A request then times out, as for any lost message.
    }
  }
}

function batchOf(nc: NatsConnection): Batch {
  const waiting = batches.get(nc);
  if (waiting) return waiting;
  const batch: Batch = [];
  batches.set(nc, batch);
  setImmediate(flush, nc, batch);
  return batch;
}

/**
 * Publishes at the end of this turn of the event loop, so that a turn's messages share one write.
 * The client library alone writes after each microtask. What it would refuse is thrown here, to the caller.
 */
export function publishBatched(nc: NatsConnection, message: OutgoingMessage): void {
  const { subject, data, reply = "", header } = message;
  if (!subject || /\s/.test(subject) || /\s/.test(reply)) throw new TypeError("A subject must be one word.");
  if (header?.some((part) => /[\r\n]/.test(part))) throw new TypeError("A header must be one line.");
  const bytes = Buffer.byteLength(data);
  const headerBytes = header ? HEADER_FRAME_BYTES + Buffer.byteLength(header[0]) + Buffer.byteLength(header[1]) : 0;
  if (headerBytes + bytes > (nc.info?.max_payload ?? Infinity))
    throw new RangeError("The message is over the broker's max_payload.");
  batchOf(nc).push({ message, textBytes: typeof data === "string" ? bytes : 0 });
}
