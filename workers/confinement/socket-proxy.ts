import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type Server, Socket, type TcpNetConnectOpts } from "node:net";
import { messageOf } from "../../contracts/errors/errors.js";
import type { Dial } from "../../telemetry/dial.js";

/** What a worker with no network of its own may still have. */
export interface AllowedSockets {
  /** The brokers and the trace collector, each as "host:port". */
  addresses(): string[];
  /** Where its probes are served. */
  probes?: { host: string; port: number };
}

type SocketRequest = { op: "dial"; host: string; port: number } | { op: "listen" };
type SocketReply = { answers: number; error?: string };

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

async function open(request: SocketRequest, { addresses, probes }: AllowedSockets): Promise<Socket | Server> {
  if (request.op === "dial") {
    const address = `${request.host}:${request.port}`;
    if (!addresses().includes(address)) throw new Error(`${address} is neither a broker nor the trace collector`);
    // Paused, so that the broker's greeting is left for the worker.
    return openSocket({ host: request.host, port: request.port }, new Socket().pause());
  }
  if (!probes) throw new Error("This worker serves no probes");
  const server = createServer().listen(probes);
  await once(server, "listening");
  return server;
}

/** Opens sockets for a worker and hands them over, so that no traffic passes through this process. */
export function proxySockets(child: ChildProcess, sockets: AllowedSockets): void {
  child.on("message", async (request: (SocketRequest & { id: number }) | null) => {
    if (!request?.op) return;
    try {
      const opened = await open(request, sockets);
      opened.on("error", () => {});
      child.send({ answers: request.id }, opened, (error) => {
        if (!(opened instanceof Socket)) opened.close();
        else if (error) opened.destroy();
      });
    } catch (error) {
      child.send({ answers: request.id, error: messageOf(error) }, () => {});
    }
  });
}

let requests = 0;

function askParent<Opened>(request: SocketRequest): Promise<Opened> {
  const id = requests++;
  return new Promise((resolve, reject) => {
    const hear = ({ answers, error }: SocketReply, opened: unknown): void => {
      if (answers !== id) return;
      process.off("message", hear as NodeJS.MessageListener);
      if (opened) resolve(opened as Opened);
      else reject(new Error(error ?? "the connection closed at once"));
    };
    process.on("message", hear as NodeJS.MessageListener).send?.({ ...request, id });
  });
}

export const dialThroughParent: Dial = (host, port) => askParent({ op: "dial", host, port });

export function listenThroughParent(): Promise<Server> {
  return askParent({ op: "listen" });
}
