import { randomUUID } from "node:crypto";
import { z } from "zod";
import { BureauError, type Failure, isBureauError } from "../../contracts/errors/errors.js";
import { Parts } from "../../contracts/runtime/work.js";
import { MESSAGE_BYTES_MAX } from "../../contracts/values/limits.js";
import { Affinity } from "./affinity.js";
import { type Requester, wasUnheard } from "./requester.js";

/** How workers and NATS clients move what does not fit in one message. Parts belong to their sender, and expire. */
export const PartRequest = z.discriminatedUnion("op", [
  z.object({ op: z.literal("part.put"), id: Parts.shape.id, index: Parts.shape.count, data: z.base64() }),
  z.object({ op: z.literal("part.get"), id: Parts.shape.id, index: Parts.shape.count }),
  /** The parts, joined, are the request. */
  z.object({ op: z.literal("parts"), parts: Parts }),
]);

/** `parts` stands for an envelope that was too large. `gateway` names one that can also be asked by itself. */
export type Envelope =
  { ok: true; value: unknown; gateway?: string } | { ok: false; error: Failure } | { ok: true; parts: Parts };

export function splitIntoParts(bytes: Uint8Array): { parts: Parts; pieces: Buffer[] } {
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const count = Math.ceil(whole.length / MESSAGE_BYTES_MAX);
  const pieces = Array.from({ length: count }, (_, index) =>
    whole.subarray(index * MESSAGE_BYTES_MAX, (index + 1) * MESSAGE_BYTES_MAX),
  );
  return { parts: { id: randomUUID(), count }, pieces };
}

function valueIn<Value>(envelope: Exclude<Envelope, { parts: Parts }>): Value {
  if (!envelope.ok) throw BureauError.from(envelope.error);
  return envelope.value as Value;
}

const TIMEOUT_MS = 5000;
const LARGE_TIMEOUT_MS = 60_000;

/** Asks the gateway on one identity's own subject. */
export class GatewayClient {
  private readonly affinity: Affinity | undefined;

  /** With `probe`, a request that changes nothing, it asks gateways by name where it can. */
  constructor(
    private readonly requester: Requester,
    private readonly subject: string,
    probe?: object,
  ) {
    this.affinity =
      probe &&
      new Affinity((gateway) => void this.exchangeWith(gateway, JSON.stringify(probe), TIMEOUT_MS).catch(() => {}));
  }

  /** `wanted` is the gateway that can answer at the least cost. */
  async ask<Value>(request: object, timeoutMs = TIMEOUT_MS, wanted?: string): Promise<Value> {
    const text = JSON.stringify(request);
    if (Buffer.byteLength(text) <= MESSAGE_BYTES_MAX) return await this.exchange(text, timeoutMs, wanted);
    const parts = await this.send(Buffer.from(text));
    return this.exchange(JSON.stringify({ op: "parts", parts }), LARGE_TIMEOUT_MS, wanted);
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

  private async exchange<Value>(message: string, timeoutMs: number, wanted?: string): Promise<Value> {
    for (;;) {
      const gateway = this.affinity?.choose(wanted);
      let envelope: Envelope;
      try {
        envelope = await this.exchangeWith(gateway, message, timeoutMs);
      } catch (error) {
        if (gateway && isBureauError(error) && wasUnheard(error)) continue;
        throw error;
      }
      return "parts" in envelope ? this.join(envelope.parts) : valueIn(envelope);
    }
  }

  private async exchangeWith(gateway: string | undefined, message: string, timeoutMs: number): Promise<Envelope> {
    const { affinity, subject } = this;
    try {
      const reply = await this.requester.request(gateway ? `${subject}.${gateway}` : subject, message, timeoutMs);
      const envelope = reply.json<Envelope>();
      // A gateway that says to try again may be the only one that cannot reach the log.
      if (gateway && !envelope.ok && envelope.error.retryable) affinity?.failed(gateway, { wasSilent: false });
      else if (gateway) affinity?.answered(gateway);
      else if ("gateway" in envelope && envelope.gateway) affinity?.answeredForGroup(envelope.gateway);
      return envelope;
    } catch (error) {
      if (gateway && isBureauError(error)) affinity?.failed(gateway, { wasSilent: !wasUnheard(error) });
      throw error;
    }
  }

  private async join<Value>({ id, count }: Parts): Promise<Value> {
    const pieces: Buffer[] = [];
    for (let index = 0; index < count; index++) {
      const request = JSON.stringify({ op: "part.get", id, index });
      pieces.push(Buffer.from(await this.exchange<string>(request, TIMEOUT_MS), "base64"));
    }
    return valueIn(JSON.parse(Buffer.concat(pieces).toString()));
  }
}
