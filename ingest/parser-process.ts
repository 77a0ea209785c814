import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { BureauError, codedError } from "../contracts/errors/errors.js";
import type { ParsedDocument } from "../contracts/knowledge/document.js";
import { corrupt, tooLarge } from "./content/refusals.js";
import { OUT_OF_MEMORY, type ReadReply, type ReadRequest } from "./protocol.js";

const IDLE_MS = 60_000;
const TIMER_MS_MAX = 2 ** 31 - 1;

/** One child process that reads one file at a time. Once it has stopped, it stays stopped. */
export class ParserProcess {
  private readonly child: ChildProcess;
  private readonly ended: Promise<BureauError>;
  private idle: NodeJS.Timeout | undefined;
  usable = true;

  constructor(private readonly memoryMb: number) {
    const entry = createRequire(import.meta.url).resolve("#dist/ingest/child.js");
    // Libraries may print a file's text, so nothing that the child prints reaches a log.
    this.child = fork(entry, [String(process.pid), String(memoryMb)], {
      execArgv: [`--max-old-space-size=${memoryMb}`],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    let outOfMemory = false;
    this.child.stderr?.on("data", (data: Buffer) => {
      outOfMemory ||= data.includes(OUT_OF_MEMORY);
    });
    this.child.once("exit", () => {
      this.usable = false;
    });
    this.ended = new Promise((resolve) => {
      this.child.on("error", (error) => resolve(stopped(error.message)));
      this.child.once("close", (code, signal) => {
        if (outOfMemory) resolve(tooLarge(`reading it needs over ${memoryMb} MB of memory (parseMemoryMb).`));
        else if (signal === "SIGSEGV" || signal === "SIGABRT") resolve(corrupt("it crashed the parser."));
        else resolve(stopped(signal ?? `exit code ${code}`));
      });
    });
  }

  async read(request: ReadRequest, signal: AbortSignal): Promise<ParsedDocument> {
    clearTimeout(this.idle);
    this.keepParentAlive(true);
    try {
      const reply = await this.exchange(request, signal);
      // Memory that one file leaves behind must not count against the next.
      if (reply.residentMb > this.memoryMb * 0.6) await this.stop();
      if (reply.type === "done") return reply.document;
      throw BureauError.from(reply.failure);
    } finally {
      this.keepParentAlive(false);
      if (this.usable) this.idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    }
  }

  async stop(): Promise<void> {
    this.usable = false;
    clearTimeout(this.idle);
    this.keepParentAlive(true);
    this.child.kill("SIGKILL");
    await this.ended;
  }

  private async exchange(request: ReadRequest, signal: AbortSignal): Promise<Exclude<ReadReply, { type: "progress" }>> {
    const { parseTimeout } = request.settings;
    const cleanUps: Array<() => void> = [];
    try {
      return await new Promise((resolve, reject) => {
        const onTimeout = (): void =>
          reject(codedError("DOCUMENT_TIMEOUT", `Reading the file took over ${parseTimeout} ms (parseTimeout).`));
        const timer = setTimeout(onTimeout, Math.min(parseTimeout, TIMER_MS_MAX));
        const onAbort = (): void => reject(signal.reason);
        const onClose = (): void => void this.ended.then(reject);
        const onReply = (reply: ReadReply): void => void (reply.type === "progress" ? timer.refresh() : resolve(reply));
        signal.addEventListener("abort", onAbort);
        this.child.on("message", onReply).on("close", onClose).on("error", onClose);
        cleanUps.push(
          () => clearTimeout(timer),
          () => signal.removeEventListener("abort", onAbort),
          () => this.child.off("message", onReply).off("close", onClose).off("error", onClose),
        );
        // A failed send means that the child is gone, and its exit names the cause.
        this.child.send(request, () => {});
      });
    } catch (error) {
      await this.stop();
      throw error;
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
    }
  }

  private keepParentAlive(busy: boolean): void {
    for (const handle of [this.child, this.child.channel, this.child.stderr as Socket | null]) {
      if (busy) handle?.ref();
      else handle?.unref();
    }
  }
}

function stopped(cause: string): BureauError {
  return codedError("PARSER_STOPPED", `The parser process stopped (${cause}).`);
}
