import fastify, { type FastifyInstance } from "fastify";
import { codedError, toFailure } from "../../../contracts/errors/errors.js";
import type { Logger } from "../../../telemetry/log.js";
import { listen } from "./listen.js";
import { sendProblem } from "./problems.js";

const REMINDER_MS = 10_000;
const WAITING = codedError(
  "UPGRADE_WAITING",
  "This gateway waits until every gateway of Bureau 0.1.0 has stopped, since those cannot read what it writes.",
);

/** Holds a gateway's port from the time that it has to wait for an earlier release's, until it serves. */
export class Standby {
  private server: FastifyInstance | undefined;
  private isWaiting = false;
  private remindAt = 0;

  /** `address.port` becomes the one that was taken, where it was 0. */
  constructor(
    readonly address: { host: string; port: number },
    private readonly log: Logger,
  ) {}

  async note(isWaiting: boolean): Promise<void> {
    this.isWaiting = isWaiting;
    if (!isWaiting || Date.now() < this.remindAt) return;
    this.remindAt = Date.now() + REMINDER_MS;
    if (!this.server) await this.open();
    this.log.warn({ code: WAITING.code, port: this.address.port }, WAITING.message);
  }

  async close(): Promise<void> {
    await this.server?.close();
  }

  private async open(): Promise<void> {
    this.server = fastify({ forceCloseConnections: true });
    this.server.addHook("onRequest", (request, reply) => {
      // So that a caller's next try may reach a gateway that serves.
      reply.header("connection", "close");
      if (request.url === "/health") reply.send({ ok: true });
      // A rolling update stops the next old gateway only once this one is ready, so each would wait for the other.
      else if (request.url === "/ready" && this.isWaiting) reply.send({ ready: true, waiting: WAITING.message });
      else sendProblem(reply, toFailure(WAITING));
    });
    this.address.port = Number(new URL(await listen(this.server, this.address)).port);
  }
}
