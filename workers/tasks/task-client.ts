import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import type { GatewayClient } from "../../bus/connection/gateway-client.js";
import { isBureauError } from "../../contracts/errors/errors.js";
import type { Task, TaskRequest } from "../../contracts/runtime/work.js";

/** The way to a gateway, or to the test kit's stand-in for one. */
export type GatewayLink = Pick<GatewayClient, "ask" | "send">;

type OfTask = "runId" | "step" | "attempt" | "token" | "nonce";
type Without<Request> = Request extends unknown ? Omit<Request, OfTask> : never;
export type Body<Op = TaskRequest["op"]> = Without<Extract<z.input<typeof TaskRequest>, { op: Op }>>;

const REQUEST_MS = 3000;
const FILE_MS = 30_000;
const PAUSE_MS = { first: 50, most: 500 };

/** Repeats a request until a gateway answers it. Every request of a worker is safe to repeat. */
export async function untilAnswered<T>(request: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let pause = PAUSE_MS.first; ; pause = Math.min(pause * 2, PAUSE_MS.most)) {
    signal?.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      if (!isBureauError(error) || !error.retryable) throw error;
      await sleep(pause);
    }
  }
}

/** A worker's requests about one delivery of one task. */
export class TaskClient {
  private readonly identity: Pick<TaskRequest, OfTask>;
  private readonly wanted: string | undefined;

  constructor(
    private readonly gateway: GatewayLink,
    { runId, step, attempt, token, gateway: wanted }: Task,
    nonce: string,
  ) {
    this.identity = { runId, step, attempt, token, nonce };
    this.wanted = wanted;
  }

  askOnce<T>(body: Body): Promise<T> {
    return this.gateway.ask(
      Object.assign({}, this.identity, body),
      body.op.startsWith("blob.") ? FILE_MS : REQUEST_MS,
      this.wanted,
    );
  }

  ask<T>(body: Body, signal?: AbortSignal): Promise<T> {
    return untilAnswered(() => this.askOnce(body), signal);
  }

  writeBlob<T>(bytes: Uint8Array, signal: AbortSignal): Promise<T> {
    return untilAnswered(async () => this.askOnce({ op: "blob.write", parts: await this.gateway.send(bytes) }), signal);
  }
}
