import type { NatsConnection } from "@nats-io/transport-node";
import { codedError } from "../../contracts/errors/errors.js";
import { whyNoNamespaces } from "../../workers/confinement/namespaces.js";
import type { Isolation } from "../../workers/confinement/terms.js";
import type { Environment } from "./processes.js";

/** The best that this machine offers, unless `BUREAU_ISOLATION` chooses. `reason` says why that is not namespaces. */
export async function isolationIn(environment: Environment): Promise<{ isolation: Isolation; reason?: string }> {
  const asked = environment.BUREAU_ISOLATION?.trim();
  if (asked === "guard" || asked === "container") return { isolation: asked, reason: `BUREAU_ISOLATION is ${asked}` };
  if (asked && asked !== "namespaces")
    throw codedError("USAGE", "Set BUREAU_ISOLATION to namespaces, container or guard.");
  const reason = await whyNoNamespaces(environment.PATH);
  if (asked && reason) throw codedError("ISOLATION_UNAVAILABLE", `This machine offers no namespaces: ${reason}.`);
  return { isolation: reason ? "guard" : "namespaces", reason };
}

/** Where any worker may connect: to each broker that this connection knows of, and to the trace collector. */
export function addressesForWorkers(nc: NatsConnection | undefined, environment: Environment): string[] {
  const collectors = [environment.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, environment.OTEL_EXPORTER_OTLP_ENDPOINT].flatMap(
    (endpoint) => URL.parse(endpoint ?? "") ?? [],
  );
  return [
    ...(nc?.getServers() ?? []).map(({ hostname, port }) => `${hostname}:${port}`),
    ...collectors.map(({ hostname, port, protocol }) => `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`),
  ].map((address) => address.replace(/[[\]]/g, ""));
}
