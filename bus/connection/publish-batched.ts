import { type MsgHdrs, MsgHdrsImpl, type NatsConnection } from "@nats-io/transport-node";

export type Header = [name: string, value: string];

export interface OutgoingMessage {
  subject: string;
  data: Uint8Array | string;
  reply?: string;
  headers?: Header[];
}

type Batch = Array<{ message: OutgoingMessage; textBytes: number }>;

const HEADERS_FRAME_BYTES = "NATS/1.0\r\n\r\n".length;
const HEADER_FRAME_BYTES = ": \r\n".length;
const batches = new WeakMap<NatsConnection, Batch>();

/** `append` would compare each name with the others, and respell it. */
function headersOf(headers: Header[]): MsgHdrs {
  const made = new MsgHdrsImpl();
  for (const [name, value] of headers) made.headers.set(name, [value]);
  return made;
}

function flush(nc: NatsConnection, batch: Batch): void {
  batches.delete(nc);
  // One allocation for all the texts, where the library would make one for each.
  const texts = Buffer.allocUnsafe(batch.reduce((sum, { textBytes }) => sum + textBytes, 0));
  let end = 0;
  for (const { message, textBytes } of batch) {
    const { subject, data, reply, headers } = message;
    const options = { reply, headers: headers?.length ? headersOf(headers) : undefined };
    if (typeof data === "string") end += texts.write(data, end);
    try {
      nc.publish(subject, typeof data === "string" ? texts.subarray(end - textBytes, end) : data, options);
    } catch {
      // The connection is closing, or its new server takes less. A request then times out, as for any lost message.
    }
  }
}

/** Once the current callback, and all that it has set going without waiting for I/O, is done. */
export function afterMicrotasks(work: () => void): void {
  queueMicrotask(() => process.nextTick(work));
}

function batchOf(nc: NatsConnection): Batch {
  const waiting = batches.get(nc);
  if (waiting) return waiting;
  const batch: Batch = [];
  batches.set(nc, batch);
  afterMicrotasks(() => flush(nc, batch));
  return batch;
}

/**
 * Publishes once the current callback has run its course, so that its messages share one write.
 * The client library alone writes after each microtask. What it would refuse is thrown here, to the caller.
 */
export function publishBatched(nc: NatsConnection, message: OutgoingMessage): void {
  const { subject, data, reply = "", headers = [] } = message;
  if (!subject || /\s/.test(subject) || /\s/.test(reply)) throw new TypeError("A subject must be one word.");
  const bytes = Buffer.byteLength(data);
  let headerBytes = headers.length > 0 ? HEADERS_FRAME_BYTES : 0;
  for (const [name, value] of headers) {
    const line = name + value;
    if (/[\r\n]/.test(line)) throw new TypeError("A header must be one line.");
    headerBytes += HEADER_FRAME_BYTES + Buffer.byteLength(line);
  }
  if (headerBytes + bytes > (nc.info?.max_payload ?? Infinity))
    throw new RangeError("The message is over the broker's max_payload.");
  batchOf(nc).push({ message, textBytes: typeof data === "string" ? bytes : 0 });
}
