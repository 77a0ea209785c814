import { headers, type NatsConnection, type PublishOptions } from "@nats-io/transport-node";

export interface OutgoingMessage {
  subject: string;
  data: Uint8Array | string;
  reply?: string;
  header?: [name: string, value: string];
}

type Batch = Array<[subject: string, data: Uint8Array, options: PublishOptions]>;

const batches = new WeakMap<NatsConnection, Batch>();

function flush(nc: NatsConnection, batch: Batch): void {
  batches.delete(nc);
  for (const [subject, data, options] of batch) {
    try {
      nc.publish(subject, data, options);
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
export function publishBatched(nc: NatsConnection, { subject, data, reply = "", header }: OutgoingMessage): void {
  if (!subject || /\s/.test(subject + reply)) throw new TypeError("A subject must be one word.");
  if (header && /[\r\n]/.test(header[0] + header[1])) throw new TypeError("A header must be one line.");
  // A small Buffer comes from Node's pool, where the library's TextEncoder would allocate.
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  const headerBytes = header ? Buffer.byteLength(`NATS/1.0\r\n${header[0]}: ${header[1]}\r\n\r\n`) : 0;
  if (headerBytes + bytes.length > (nc.info?.max_payload ?? Infinity))
    throw new RangeError("The message is over the broker's max_payload.");
  const options = { reply, headers: header && headers() };
  if (header) options.headers?.set(...header);
  batchOf(nc).push([subject, bytes, options]);
}
