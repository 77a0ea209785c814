import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { getPriority, setPriority } from "node:os";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import type { InferenceReply, InferenceRequest, Jobs } from "./inference-child.js";

interface Running {
  child: ChildProcess;
  waiting: Map<number, { resolve(value: unknown): void; reject(error: Error): void }>;
}

const BACKGROUND_NICENESS = 5;

/** One model in a child process, since inference would block the event loop. It starts again after a crash. */
export class InferenceProcess {
  private running: Running | undefined;
  private loaded: Promise<Running> | undefined;
  private requests = 0;
  private closed = false;

  constructor(
    private readonly loadRequest: InferenceRequest,
    private readonly background: boolean,
  ) {}

  load(): Promise<Running> {
    if (this.closed) return Promise.reject(stopped());
    this.loaded ??= this.start();
    return this.loaded;
  }

  async ask<Request extends InferenceRequest>(...request: Request): Promise<Awaited<ReturnType<Jobs[Request[0]]>>> {
    return (await this.send(await this.load(), request)) as never;
  }

  async close(): Promise<void> {
    this.closed = true;
    const child = this.running?.child;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  private async start(): Promise<Running> {
    const entry = createRequire(import.meta.url).resolve("#dist/knowledge/encoders/inference-child.js");
    const child = fork(entry, {
      serialization: "advanced",
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    const running: Running = { child, waiting: new Map() };
    this.running = running;
    const end = (): void => {
      if (this.running === running) this.running = this.loaded = undefined;
      for (const { reject } of running.waiting.values()) reject(stopped());
      running.waiting.clear();
    };
    child.on("exit", end).on("error", end);
    child.on("message", (reply: InferenceReply) => {
      const waiter = running.waiting.get(reply.id);
      running.waiting.delete(reply.id);
      if ("error" in reply) waiter?.reject(codedError("MODEL_FAILED", reply.error));
      else waiter?.resolve(reply.value);
    });
    if (this.background && child.pid) setPriority(child.pid, Math.min(19, getPriority() + BACKGROUND_NICENESS));
    await this.send(running, this.loadRequest);
    return running;
  }

  private send({ child, waiting }: Running, request: InferenceRequest): Promise<unknown> {
    const id = this.requests++;
    return new Promise((resolve, reject) => {
      waiting.set(id, { resolve, reject });
      child.send({ id, request }, (error) => error && reject(stopped()));
    });
  }
}

function stopped(): BureauError {
  return codedError("MODEL_STOPPED", "The model's process ended. It may have run out of memory");
}
