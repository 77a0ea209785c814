import { alertSecretNames } from "./alerts.js";
import type { Manifest } from "./manifest.js";
import { endpointOf } from "./webhook.js";

/** The variables that hold the secrets of what a gateway sends out: alerts, and outcomes by webhook. */
export function gatewaySecretNames({ settings, clients }: Manifest): string[] {
  const ofWebhooks = Object.values(clients).flatMap(({ webhook }) => [webhook?.urlEnv ?? [], webhook?.secretEnv ?? []]);
  return [...new Set([...alertSecretNames(settings.alerts), ...ofWebhooks.flat()])];
}

/** Each client whose webhook a gateway with these variables could not use, and why. */
export function webhookProblems(
  { clients }: Manifest,
  variables: Record<string, string | undefined>,
): Array<{ client: string; problem: string }> {
  return Object.entries(clients).flatMap(([client, { webhook }]) => {
    const endpoint = webhook && endpointOf(webhook, variables);
    return endpoint && "problem" in endpoint ? { client, problem: endpoint.problem } : [];
  });
}
