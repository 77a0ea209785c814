import { ClosedConnectionError, createInbox, type Msg, type NatsConnection } from "@nats-io/transport-node";
import { type BureauError, codedError, messageOf } from "../../contracts/errors/errors.js";
import { type Header, publishBatched } from "./publish-batched.js";

export function unavailable(reason: string, cause?: unknown): BureauError {
  return codedError("BROKER_UNAVAILABLE", `${reason} Try again.`, { cause });
}

/** For the client library's own calls, whose errors have no code. */
export function whenAvailable<T>(work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw unavailable(`The broker's store failed: ${messageOf(error)}.`);
  });
}

const NO_RESPONDERS = 503;

/** Whether the broker said that the request reached nobody. */
export function wasUnheard(error: BureauError): boolean {
  return error.cause === NO_RESPONDERS;
}

/** Request and reply. The client library builds an error object for each request, which costs a quarter of a gateway's CPU. */
export class Requester {
  private readonly inbox = createInbox();
  private readonly waiting = new Map<string, (reply: Msg) => void>();
  private sent = 0;

  constructor(private readonly nc: NatsConnection) {
    nc.subscribe(`${this.inbox}.*`, { callback: (_error, reply) => this.waiting.get(reply.subject)?.(reply) });
  }

  request(subject: string, data: Uint8Array | string, timeoutMs: number, ...headers: Header[]): Promise<Msg> {
    const reply = `${this.inbox}.${this.sent++}`;
    return new Promise((resolve, reject) => {
      if (this.nc.isClosed()) throw new ClosedConnectionError();
      publishBatched(this.nc, { subject, data, reply, headers });
      const timer = setTimeout(() => {
        this.waiting.delete(reply);
        reject(unavailable(`Nothing answered on ${subject} in time.`));
      }, timeoutMs);
      this.waiting.set(reply, (message) => {
        this.waiting.delete(reply);
        clearTimeout(timer);
        if (message.headers?.code === NO_RESPONDERS)
          reject(unavailable(`Nothing listens on ${subject}.`, NO_RESPONDERS));
        else resolve(message);
      });
    });
  }
}
