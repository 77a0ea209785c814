import type { NatsConnection } from "@nats-io/transport-node";

export interface Letter {
  subject: string;
  data: Uint8Array | string;
  reply?: string;
  header?: [name: string, value: string];
}

/** The client library's own way to its socket. It buffers while the connection is down, as `publish` does. */
type Wired = NatsConnection & { protocol: { sendCommand(frames: Uint8Array): void } };

interface Outbox {
  pieces: Array<Uint8Array | string>;
  bytes: number;
}

const outboxes = new WeakMap<NatsConnection, Outbox>();
const CRLF = "\r\n";

function flush(nc: NatsConnection, { pieces, bytes }: Outbox): void {
  outboxes.delete(nc);
  if (nc.isClosed()) return;
  const frames = Buffer.allocUnsafe(bytes);
  let end = 0;
  for (const piece of pieces) {
    if (typeof piece === "string") {
      end += frames.write(piece, end);
    } else {
      frames.set(piece, end);
      end += piece.length;
    }
  }
  (nc as Wired).protocol.sendCommand(frames);
}

function outboxOf(nc: NatsConnection): Outbox {
  const waiting = outboxes.get(nc);
  if (waiting) return waiting;
  const outbox = { pieces: [], bytes: 0 };
  outboxes.set(nc, outbox);
  setImmediate(flush, nc, outbox);
  return outbox;
}

/**
 * Publishes with everything else from this turn of the event loop, as one buffer in one write.
 * The client library encodes each part apart and writes after each microtask, which costs a tenth of a gateway's CPU.
 * It throws what the broker would drop the connection for.
 */
export function post(nc: NatsConnection, { subject, data, reply = "", header }: Letter): void {
  if (!subject || /\s/.test(subject + reply)) throw new TypeError("A subject must be one word.");
  if (header && /[\r\n]/.test(header[0] + header[1])) throw new TypeError("A header must be one line.");
  const headers = header ? `NATS/1.0${CRLF}${header[0]}: ${header[1]}${CRLF}${CRLF}` : "";
  const headerBytes = Buffer.byteLength(headers);
  const dataBytes = Buffer.byteLength(data);
  const total = headerBytes + dataBytes;
  if (total > (nc.info?.max_payload ?? Infinity)) throw new RangeError("The message is over the broker's max_payload.");
  const address = reply ? `${subject} ${reply}` : subject;
  const head = header ? `HPUB ${address} ${headerBytes} ${total}${CRLF}${headers}` : `PUB ${address} ${total}${CRLF}`;
  const outbox = outboxOf(nc);
  outbox.pieces.push(head, data, CRLF);
  outbox.bytes += Buffer.byteLength(head) + dataBytes + CRLF.length;
}
