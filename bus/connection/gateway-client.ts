import { randomUUID } from "node:crypto";
import { z } from "zod";
import { BureauError, type Failure } from "../../contracts/errors/errors.js";
import { Parts } from "../../contracts/runtime/work.js";
import { MESSAGE_BYTES_MAX } from "../../contracts/values/limits.js";
import type { Requester } from "./requester.js";

/** How workers and NATS clients move what does not fit in one message. Parts belong to their sender, and expire. */
export const PartRequest = z.discriminatedUnion("op", [
  z.object({ op: z.literal("part.put"), id: Parts.shape.id, index: Parts.shape.count, data: z.base64() }),
  z.object({ op: z.literal("part.get"), id: Parts.shape.id, index: Parts.shape.count }),
  /** The parts, joined, are the request. */
  z.object({ op: z.literal("parts"), parts: Parts }),
]);

/** `parts` stands for an envelope that was too large. */
export type Envelope = { ok: true; value: unknown } | { ok: false; error: Failure } | { ok: true; parts: Parts };

export function splitIntoParts(bytes: Uint8Array): { parts: Parts; pieces: Buffer[] } {
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const count = Math.ceil(whole.length / MESSAGE_BYTES_MAX);
  const pieces = Array.from({ length: count }, (_, index) =>
    whole.subarray(index * MESSAGE_BYTES_MAX, (index + 1) * MESSAGE_BYTES_MAX),
  );
  return { parts: { id: randomUUID(), count }, pieces };
}

const TIMEOUT_MS = 5000;
const LARGE_TIMEOUT_MS = 60_000;

/** Asks the gateway on one identity's own subject. */
export class GatewayClient {
  constructor(
    private readonly requester: Requester,
    private readonly subject: string,
  ) {}

  async ask<Value>(request: object, timeoutMs = TIMEOUT_MS): Promise<Value> {
    const text = JSON.stringify(request);
    if (Buffer.byteLength(text) <= MESSAGE_BYTES_MAX) return this.exchange(text, timeoutMs);
    return this.exchange(JSON.stringify({ op: "parts", parts: await this.send(Buffer.from(text)) }), LARGE_TIMEOUT_MS);
  }

  async send(bytes: Uint8Array): Promise<Parts> {
    const { parts, pieces } = splitIntoParts(bytes);
    for (const [index, piece] of pieces.entries()) {
      await this.exchange(
        JSON.stringify({ op: "part.put", id: parts.id, index, data: piece.toString("base64") }),
        TIMEOUT_MS,
      );
    }
    return parts;
  }

  private async exchange<Value>(message: string, timeoutMs: number): Promise<Value> {
    return this.open((await this.requester.request(this.subject, message, timeoutMs)).json<Envelope>());
  }

  private async open<Value>(envelope: Envelope): Promise<Value> {
    if (!envelope.ok) throw BureauError.from(envelope.error);
    if (!("parts" in envelope)) return envelope.value as Value;
    const pieces: Buffer[] = [];
    for (let index = 0; index < envelope.parts.count; index++) {
      const request = JSON.stringify({ op: "part.get", id: envelope.parts.id, index });
      pieces.push(Buffer.from(await this.exchange<string>(request, TIMEOUT_MS), "base64"));
    }
    return this.open(JSON.parse(Buffer.concat(pieces).toString()));
  }
}
