import { accountsOf, type BrokerIdentities } from "../../bus/connection/accounts.js";
import { ROUTE_PINGS } from "../../bus/connection/cluster.js";
import { traitsOf } from "../../contracts/team/builtin.js";
import { gatewaySecretNames } from "../../contracts/team/gateway-variables.js";
import type { Role } from "../../contracts/team/role.js";
import { skillsCoveredBy } from "../../engine/registry.js";
import type { Team } from "../../team/load.js";
import { rolesRunHere } from "../../workers/start-role.js";

/** For a result to be reported after the longest skill has ended. */
const GRACE_MARGIN_S = 30;

export function graceSecondsOf({ manifest }: Team, role: Role): number {
  const timeouts = skillsCoveredBy(manifest, role.serves).map(({ timeoutMs }) => timeoutMs);
  return Math.ceil(Math.max(0, ...timeouts) / 1000) + GRACE_MARGIN_S;
}

/** Values for the Bureau chart. They hold no secret. */
export function chartValuesOf(team: Team, image: string): object {
  const roles = rolesRunHere(team).map(([name, role]) => {
    const { index, encodes, ingests } = traitsOf(name);
    const usesQdrant = index !== undefined && !team.definition.store;
    const values = {
      concurrency: role.concurrency,
      capped: role.callsPerSecond !== undefined,
      // With Qdrant, the search roles may go only there and to model servers, which the chart's own values name.
      network: usesQdrant || role.network === "none" ? "none" : "any",
      store: usesQdrant,
      size: encodes ? "large" : "small",
      graceSeconds: graceSecondsOf(team, role),
      // Only ingestion can wait for a pod to start. Other roles may be set to 0 by hand.
      minReplicas: ingests ? 0 : 1,
    };
    return [name, values];
  });
  const sendsOut = gatewaySecretNames(team.manifest).length > 0;
  return {
    team: team.manifest.name,
    teamHash: team.hash,
    image,
    gateway: { network: sendsOut ? "any" : "none" },
    roles: Object.fromEntries(roles),
  };
}

/** Values for the official NATS chart, beside those in k8s/nats.yaml. */
export function natsValuesOf({ manifest }: Team, identities: BrokerIdentities): object {
  const jetstream =
    manifest.settings.broker.fsync === "always" ? { jetstream: { merge: { sync_interval: "always" } } } : {};
  return { config: { ...jetstream, cluster: { merge: ROUTE_PINGS }, merge: { accounts: accountsOf(identities) } } };
}
