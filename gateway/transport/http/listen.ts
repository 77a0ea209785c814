import type { FastifyInstance } from "fastify";
import { codedError } from "../../../contracts/errors/errors.js";

/** Returns the server's URL. */
export function listen(server: FastifyInstance, { host, port }: { host: string; port: number }): Promise<string> {
  return server.listen({ host, port }).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "EADDRINUSE") throw cause;
    throw codedError("PORT_IN_USE", `Port ${port} is in use. Stop what uses it, or choose another with --port.`);
  });
}
