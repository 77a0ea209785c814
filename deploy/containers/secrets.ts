import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { traitsOf } from "../../contracts/team/builtin.js";
import { gatewaySecretNames } from "../../contracts/team/gateway-variables.js";
import { servingRoles } from "../../contracts/team/manifest.js";
import type { Team } from "../../team/load.js";
import type { Keyring } from "../keyring.js";

const OF_STORE = ["QDRANT_API_KEY", "BUREAU_EMBEDDING_API_KEY", "BUREAU_RERANK_API_KEY"];

export interface ProcessSecrets {
  /** By "gateway" or "worker-" and a role's name, that process's variables. */
  variables: Record<string, Record<string, string>>;
  /** Required, and not in the environment. */
  missing: string[];
}

/** Each process gets its own key, and the variables that its role lists, with their values from the environment. */
export function processSecretsOf(
  { manifest }: Team,
  keyring: Keyring,
  environment: Record<string, string | undefined>,
): ProcessSecrets {
  const missing = new Set<string>();
  const gather = (seed: string, required: string[], optional: string[] = []): Record<string, string> => {
    for (const name of required) if (!environment[name]) missing.add(name);
    const given = [...required, ...optional].flatMap((name) => (environment[name] ? [[name, environment[name]]] : []));
    return { BUREAU_NATS_SEED: seed, ...Object.fromEntries(given) };
  };
  const workers = servingRoles(manifest).map((name) => {
    const { secrets = [], optionalSecrets = [] } = manifest.roles[name] ?? {};
    return [
      `worker-${name}`,
      gather(keyring.role(name), secrets, [...optionalSecrets, ...(traitsOf(name).index ? OF_STORE : [])]),
    ];
  });
  const gateway = gather(keyring.gateway(), gatewaySecretNames(manifest));
  return { variables: { gateway, ...Object.fromEntries(workers) }, missing: [...missing] };
}

/** The Secrets that the chart expects. */
export function secretManifestsOf({ manifest }: Team, keyring: Keyring, { variables }: ProcessSecrets): object[] {
  const secret = (name: string, stringData: Record<string, string>): object => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: `${manifest.name}-${name}` },
    stringData,
  });
  const files = (...names: string[]): Record<string, string> =>
    Object.fromEntries(
      names
        .filter((name) => existsSync(join(keyring.dir, name)))
        .map((name) => [name, readFileSync(join(keyring.dir, name), "utf8")]),
    );
  for (const name of Object.keys(manifest.clients)) keyring.client(name);
  if (!existsSync(keyring.signingKeysFile)) keyring.addSigningKey();
  return [
    ...Object.entries(variables).map(([name, values]) => secret(name, values)),
    secret("signing", files("signing.json")),
    secret("apply", files("gateway.json", ...Object.keys(manifest.clients).map((name) => `client-${name}.json`))),
  ];
}
