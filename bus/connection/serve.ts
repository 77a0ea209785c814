import { type KV, Kvm } from "@nats-io/kv";
import type { Msg, NatsConnection, Subscription } from "@nats-io/transport-node";
import { codedError, type Failure, parseOrRefuse } from "../../contracts/errors/errors.js";
import { buckets } from "../../contracts/runtime/subjects.js";
import type { Parts } from "../../contracts/runtime/work.js";
import { isRecord, parseMessage } from "../../contracts/values/json.js";
import { LIMITS, MESSAGE_BYTES_MAX } from "../../contracts/values/limits.js";
import { type Envelope, PartRequest, splitIntoParts } from "./gateway-client.js";
import { publishBatched } from "./publish-batched.js";
import { whenAvailable } from "./requester.js";

/** The subject's last token, which the broker's accounts tie to the sender's key. */
export function senderOf({ subject }: Pick<Msg, "subject">): string {
  return subject.slice(subject.lastIndexOf(".") + 1);
}

export interface Incoming {
  sender: string;
  body: unknown;
  joinParts(parts: Parts, bytesMax: number): Promise<Uint8Array>;
}

export type Service = Pick<Subscription, "unsubscribe">;

interface ServiceOptions {
  nc: NatsConnection;
  /** Its last token is the wildcard that stands for the sender. */
  subject: string;
  /** With this, the gateway can also be asked by itself, on the subject with its id as one more token. */
  gatewayId?: string;
  handle(incoming: Incoming): Promise<unknown>;
  /** Throws to keep a part out of the broker's storage. */
  admitPart?(sender: string): Promise<void>;
  /** Logs what is unexpected, and says what the sender may know of it. */
  explain(error: unknown): Failure;
}

export const SPENT = "spent";

/** Parts wait in the broker, because each may reach another gateway. */
class Transit {
  constructor(
    private readonly bucket: KV,
    private readonly owner: string,
  ) {}

  async put(id: string, index: number, data: Uint8Array): Promise<void> {
    await whenAvailable(this.bucket.put(`${this.owner}.${id}.${index}`, data));
  }

  async get(id: string, index: number): Promise<Buffer> {
    const entry = await whenAvailable(this.bucket.get(`${this.owner}.${id}.${index}`));
    if (!entry) throw codedError("PART_MISSING", `Part ${index} has expired, or was never sent.`);
    return Buffer.from(entry.value);
  }

  async join({ id, count }: Parts, bytesMax: number): Promise<Uint8Array> {
    const pieces: Buffer[] = [];
    for (let index = 0, bytes = 0; index < count; index++) {
      pieces.push(await this.get(id, index));
      bytes += pieces[index]?.length ?? 0;
      if (bytes > bytesMax) throw codedError("PAYLOAD_TOO_LARGE", `The limit is ${bytesMax} bytes.`);
    }
    await this.spend(id);
    return Buffer.concat(pieces);
  }

  /** An erasure drops spent parts, and spares those that their sender has yet to use. */
  async spend(id: string): Promise<void> {
    await whenAvailable(this.bucket.put(`${this.owner}.${id}.${SPENT}`, ""));
  }
}

const PART_OPS: unknown[] = PartRequest.options.map((option) => option.shape.op.value);

/** `subject` is the sender's own. `gateway` is the name to give in the reply. */
async function answer(
  subject: string,
  data: Uint8Array,
  bucket: KV,
  { handle, admitPart }: ServiceOptions,
  gateway?: string,
): Promise<string> {
  const sender = senderOf({ subject });
  const transit = new Transit(bucket, subject);
  const enveloped = (value: unknown): string =>
    JSON.stringify({ ok: true, value: value ?? null, gateway } satisfies Envelope);
  let body = parseMessage(data);
  if (isRecord(body) && PART_OPS.includes(body.op)) {
    const request = parseOrRefuse(PartRequest, body, "REQUEST_INVALID", "The request");
    if (request.op === "part.get") return enveloped((await transit.get(request.id, request.index)).toString("base64"));
    if (request.op === "part.put") {
      await admitPart?.(sender);
      return enveloped(await transit.put(request.id, request.index, Buffer.from(request.data, "base64")));
    }
    body = parseMessage(await transit.join(request.parts, LIMITS.payloadBytes));
  }
  const value = await handle({ sender, body, joinParts: (parts, bytesMax) => transit.join(parts, bytesMax) });
  const reply = enveloped(value);
  // A piece of a file is a third larger as base64, and still fits.
  if (Buffer.byteLength(reply) <= MESSAGE_BYTES_MAX * 1.5) return reply;
  const { parts, pieces } = splitIntoParts(Buffer.from(reply));
  await Promise.all(pieces.map((piece, index) => transit.put(parts.id, index, piece)));
  await transit.spend(parts.id);
  return JSON.stringify({ ok: true, parts } satisfies Envelope);
}

/** Answers JSON requests, sharing them with the other gateways. */
export async function serve(options: ServiceOptions): Promise<Service> {
  const { nc, subject, gatewayId, explain } = options;
  const bucket = await new Kvm(nc).open(buckets.transit, { allow_direct: false });
  const respond = async ({ data, reply }: Msg, sendersOwn: string, gateway?: string): Promise<void> => {
    let text: string;
    try {
      text = await answer(sendersOwn, data, bucket, options, gateway);
    } catch (error) {
      text = JSON.stringify({ ok: false, error: explain(error) } satisfies Envelope);
    }
    if (reply) publishBatched(nc, { subject: reply, data: text });
  };
  const listen = (on: string, take: (message: Msg) => Promise<void>): Subscription =>
    nc.subscribe(on, { queue: "gateway", callback: (error, message) => void (error || take(message).catch(explain)) });
  const shared = listen(subject, (message) => respond(message, message.subject, gatewayId));
  if (!gatewayId) return shared;
  const own = listen(`${subject}.${gatewayId}`, (message) =>
    respond(message, message.subject.slice(0, -gatewayId.length - 1)),
  );
  return {
    unsubscribe(): void {
      shared.unsubscribe();
      own.unsubscribe();
    },
  };
}
