import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type KV, Kvm } from "@nats-io/kv";
import { type ObjectStore, Objm } from "@nats-io/obj";
import { headers, type NatsConnection } from "@nats-io/transport-node";
import { LRUCache } from "lru-cache";
import { codedError } from "../../contracts/errors/errors.js";
import { buckets } from "../../contracts/runtime/subjects.js";
import { sha256 } from "../../contracts/values/json.js";
import { LIMITS } from "../../contracts/values/limits.js";
import type { BlobRef } from "../../contracts/values/primitives.js";
import { KeyedMutex } from "../connection/keyed-mutex.js";
import { unavailable, whenAvailable } from "../connection/requester.js";
import { type StreamMessage, Streams } from "../connection/streams.js";

const STREAM = `OBJ_${buckets.blobs}`;
const READ_ROUNDS = 20;
const PIECE_BYTES = 128 * 1024;

export function piecesSubject(id: string): string {
  return `$O.${buckets.blobs}.C.${id}`;
}

function padded(bytes: Buffer): string {
  return bytes.toString("base64").replaceAll("+", "-").replaceAll("/", "_");
}

interface Stored {
  /** Its last piece, on the leader's word. An empty file has none. */
  last: StreamMessage | undefined;
  chunks: number;
}

/** Files by the hash of their content, and who brought each. Only gateways reach them. */
export class Blobs {
  // A worker reads a file a piece at a time, and the store cannot read part of an object.
  private readonly recent = new LRUCache<string, Uint8Array>({
    maxSize: LIMITS.fileBytes + 1,
    sizeCalculation: (bytes) => bytes.length || 1,
    ttl: 10_000,
    ttlAutopurge: true,
  });

  private readonly mutex = new KeyedMutex();

  private constructor(
    private readonly objects: ObjectStore,
    private readonly owners: KV,
    private readonly streams: Streams,
  ) {}

  static async open(nc: NatsConnection): Promise<Blobs> {
    // Owners are read from the leader, since a file is often used straight after its upload.
    const owners = await new Kvm(nc).open(buckets.uploads, { allow_direct: false });
    return new Blobs(await new Objm(nc).open(buckets.blobs, false), owners, await Streams.open(nc));
  }

  /** `owner` is a client or a task, which may then refer to the file. */
  async put(bytes: Uint8Array, owner?: string): Promise<BlobRef> {
    const name = sha256(bytes);
    await this.mutex.run(name, async () => {
      if (!(await this.holds(name))) await whenAvailable(this.write(name, bytes));
    });
    if (owner) await whenAvailable(this.owners.put(`${name}.${owner}`, ""));
    return { $blob: name, bytes: bytes.length };
  }

  /** Whether the file is stored whole. Without `isRead`, only whether any of it is. */
  async holds(name: string, isRead = true): Promise<boolean> {
    return (await (isRead ? this.read(name) : this.find(name))) !== undefined;
  }

  async get(name: string): Promise<Uint8Array> {
    const bytes = this.recent.get(name) ?? (await this.read(name));
    if (!bytes) throw codedError("FILE_NOT_FOUND", `The store holds no whole file ${name}.`);
    this.recent.set(name, bytes);
    return bytes;
  }

  /**
   * In the object store's format. Its own writer purges the pieces of a failed or repeated write, which leaves their
   * bytes on disk out of reach. These stay under the file's name, where an erasure overwrites them.
   */
  private async write(name: string, bytes: Uint8Array): Promise<void> {
    const { js } = this.streams;
    const nuid = `${name}.${randomUUID()}`;
    const chunks = Math.ceil(bytes.length / PIECE_BYTES);
    for (let start = 0; start < bytes.length; start += PIECE_BYTES)
      await js.publish(piecesSubject(nuid), bytes.subarray(start, start + PIECE_BYTES));
    const digest = `SHA-256=${padded(Buffer.from(name, "hex"))}`;
    const info = { bucket: buckets.blobs, name, nuid, size: bytes.length, chunks, digest, mtime: new Date() };
    const replacing = headers();
    replacing.set("Nats-Rollup", "sub");
    await js.publish(`$O.${buckets.blobs}.M.${padded(Buffer.from(name))}`, JSON.stringify(info), {
      headers: replacing,
    });
  }

  private async find(name: string): Promise<Stored | undefined> {
    const info = await whenAvailable(this.objects.info(name));
    if (!info || info.deleted) return undefined;
    const last = await this.streams.last(STREAM, piecesSubject(info.nuid));
    return last || info.size === 0 ? { last, chunks: info.chunks } : undefined;
  }

  /** Nothing if a piece is lost or changed. The object store's own reader would wait for a lost piece for ever. */
  private async read(name: string): Promise<Uint8Array | undefined> {
    const stored = await this.find(name);
    if (!stored) return undefined;
    const { last, chunks } = stored;
    const pieces = last && chunks === 1 ? [last] : [];
    // A replica that ends early is only behind the leader.
    for (let round = 0; last && (pieces.at(-1)?.seq ?? 0) < last.seq; round++) {
      if (round === READ_ROUNDS) throw unavailable(`File ${name} could not be read to its end.`);
      if (round > 0) await sleep(100);
      for await (const batch of this.streams.after(STREAM, last.subject, pieces.at(-1)?.seq ?? 0))
        pieces.push(...batch);
    }
    const bytes = Buffer.concat(pieces.map(({ data }) => data));
    return sha256(bytes) === name ? bytes : undefined;
  }

  forget(name: string): void {
    this.recent.delete(name);
  }

  async isOwnedBy(name: string, owner: string): Promise<boolean> {
    return (
      /^[0-9a-f]{64}$/.test(name) && (await whenAvailable(this.owners.get(`${name}.${owner}`)))?.operation === "PUT"
    );
  }
}
