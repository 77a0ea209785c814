import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { StreamConfig, StreamState } from "@nats-io/jetstream";
import { createInbox, type NatsConnection } from "@nats-io/transport-node";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import { hashFile } from "../../knowledge/chunks/digest.js";

/** The broker's own snapshot of a stream, which keeps its sequence numbers and its consumers. */
export interface StreamSnapshot {
  config: StreamConfig;
  state: StreamState;
  sha256: string;
}

const CHUNK_BYTES = 128 * 1024;
const STEP_MS = 60_000;
const UNPACK_MS = 3_600_000;

function failed(what: string, reason: string): BureauError {
  return codedError("SNAPSHOT_FAILED", `${what} failed: ${reason}.`);
}

async function ask<T>(nc: NatsConnection, subject: string, data: string | Uint8Array, timeout = STEP_MS): Promise<T> {
  const text = (await nc.request(subject, data, { timeout })).string();
  if (text.startsWith("-ERR")) throw failed(subject, text);
  const reply = text ? JSON.parse(text) : {};
  if (reply.error) throw failed(subject, reply.error.description);
  return reply;
}

export async function saveSnapshot(nc: NatsConnection, stream: string, file: string): Promise<StreamSnapshot> {
  const inbox = createInbox();
  const chunks = nc.subscribe(inbox);
  const silence = setTimeout(() => chunks.unsubscribe(), STEP_MS);
  async function* received(): AsyncGenerator<Uint8Array> {
    for await (const message of chunks) {
      silence.refresh();
      if (message.data.length === 0) {
        if ((message.headers?.code ?? 0) >= 400) throw failed(`Saving ${stream}`, message.headers?.description ?? "");
        return;
      }
      yield message.data;
      // The broker sends more only as chunks are acknowledged.
      message.respond();
    }
    throw failed(`Saving ${stream}`, "the broker fell silent");
  }
  try {
    const request = JSON.stringify({ deliver_subject: inbox, chunk_size: CHUNK_BYTES });
    const { config, state } = await ask<StreamSnapshot>(nc, `$JS.API.STREAM.SNAPSHOT.${stream}`, request);
    await pipeline(received, createWriteStream(file, { mode: 0o600, flush: true }));
    return { config, state, sha256: await hashFile(file) };
  } finally {
    clearTimeout(silence);
    chunks.unsubscribe();
  }
}

export async function loadSnapshot(
  nc: NatsConnection,
  { config, state }: StreamSnapshot,
  file: string,
  replicas: number,
): Promise<void> {
  const request = JSON.stringify({ config: { ...config, num_replicas: replicas }, state });
  const restore = `$JS.API.STREAM.RESTORE.${config.name}`;
  const { deliver_subject: subject } = await ask<{ deliver_subject: string }>(nc, restore, request);
  for await (const chunk of createReadStream(file, { highWaterMark: CHUNK_BYTES })) await ask(nc, subject, chunk);
  await ask(nc, subject, "", UNPACK_MS);
}
