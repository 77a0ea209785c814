import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo, ListenOptions, Server } from "node:net";
import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";

export interface WorkerState {
  /** Why it should get no work. None when it is ready. */
  problems: string[];
  tasksInHand: number;
}

export interface Probes {
  url: string;
  countTask(skill: string, outcome: string): void;
  close(): void;
}

/** A worker's `/health`, `/ready` and `/metrics`. They tell nothing private, and need no token. */
export async function serveProbes(
  role: string,
  host: string,
  where: ListenOptions | Server,
  state: () => WorkerState,
): Promise<Probes> {
  const register = new Registry();
  const registers = [register];
  register.setDefaultLabels({ role });
  collectDefaultMetrics({ register });
  const labelNames = ["skill", "outcome"];
  const tasks = new Counter({
    name: "bureau_worker_tasks_total",
    help: "Tasks ended, by error code or ok",
    labelNames,
    registers,
  });
  const inHand = new Gauge({ name: "bureau_worker_tasks_in_hand", help: "Tasks under way", registers });

  const server = createServer(async (request, response) => {
    const { problems, tasksInHand } = state();
    const reply = (status: number, body: object): void =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const path = request.url?.split("?")[0];
    if (path === "/health") return reply(200, { ok: true });
    if (path === "/ready") return reply(problems.length === 0 ? 200 : 503, { ready: problems.length === 0, problems });
    if (path !== "/metrics") return reply(404, { code: "ROUTE_NOT_FOUND" });
    inHand.set(tasksInHand);
    response.writeHead(200, { "content-type": register.contentType }).end(await register.metrics());
  });
  await once(server.listen(where), "listening");
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    countTask: (skill, outcome) => tasks.inc({ skill, outcome }),
    close: () => void server.close().closeAllConnections(),
  };
}
