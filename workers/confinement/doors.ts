import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type Server, Socket, type TcpNetConnectOpts } from "node:net";
import { messageOf } from "../../contracts/errors/errors.js";
import type { Dial } from "../../telemetry/dial.js";

/** What a worker with no network of its own may still have. */
export interface Doors {
  /** The brokers and the trace collector, each as "host:port". */
  addresses(): string[];
  /** Where its probes are served. */
  probes?: { host: string; port: number };
}

type Wish = { door: "dial"; host: string; port: number } | { door: "listen" };
type Answer = { answers: number; error?: string };

const DIAL_MS = 10_000;
/** Taken before the guard replaces it. */
const { connect } = Socket.prototype;

export async function openSocket(options: TcpNetConnectOpts, socket = new Socket()): Promise<Socket> {
  Reflect.apply(connect, socket, [{ ...options, noDelay: true }]);
  await once(socket, "connect", { signal: AbortSignal.timeout(DIAL_MS) }).catch((error: unknown) => {
    socket.destroy();
    throw error;
  });
  return socket;
}

async function open(wish: Wish, { addresses, probes }: Doors): Promise<Socket | Server> {
  if (wish.door === "dial") {
    const address = `${wish.host}:${wish.port}`;
    if (!addresses().includes(address)) throw new Error(`${address} is neither a broker nor the trace collector`);
    // Paused, so that the broker's greeting is left for the worker.
    return openSocket({ host: wish.host, port: wish.port }, new Socket().pause());
  }
  if (!probes) throw new Error("This worker serves no probes");
  const server = createServer().listen(probes);
  await once(server, "listening");
  return server;
}

/** Opens sockets for a worker and hands them over, so that no traffic passes through this process. */
export function keepDoors(child: ChildProcess, doors: Doors): void {
  child.on("message", async (wish: (Wish & { id: number }) | null) => {
    if (!wish?.door) return;
    try {
      const opened = await open(wish, doors);
      opened.on("error", () => {});
      child.send({ answers: wish.id }, opened, (error) => {
        if (!(opened instanceof Socket)) opened.close();
        else if (error) opened.destroy();
      });
    } catch (error) {
      child.send({ answers: wish.id, error: messageOf(error) }, () => {});
    }
  });
}

let wishes = 0;

function askKeeper<Opened>(wish: Wish): Promise<Opened> {
  const id = wishes++;
  return new Promise((resolve, reject) => {
    const hear = ({ answers, error }: Answer, opened: unknown): void => {
      if (answers !== id) return;
      process.off("message", hear as NodeJS.MessageListener);
      if (opened) resolve(opened as Opened);
      else reject(new Error(error ?? "the connection closed at once"));
    };
    process.on("message", hear as NodeJS.MessageListener).send?.({ ...wish, id });
  });
}

export const dialThroughKeeper: Dial = (host, port) => askKeeper({ door: "dial", host, port });

export function listenThroughKeeper(): Promise<Server> {
  return askKeeper({ door: "listen" });
}
