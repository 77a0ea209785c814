import { randomBytes } from "node:crypto";
import type { ClientSecrets } from "../../contracts/api/clients.js";
import type { ClientCredentials } from "../../contracts/events/control-events.js";
import { sha256 } from "../../contracts/values/json.js";
import { createNatsKey, publicKeyOf } from "./keys.js";

/** What only the client holds. */
export function createSecrets(): ClientSecrets {
  return { token: `bureau_${randomBytes(32).toString("base64url")}`, natsSeed: createNatsKey().seed };
}

/** Secrets to replace a client's present ones. */
export function rotatedSecrets(client: string): ClientSecrets {
  return { ...createSecrets(), natsName: `${client}=${randomBytes(6).toString("hex")}` };
}

/** What the record holds. A token is too random to guess, so a plain hash protects it. */
export function credentialsOf({ token, natsSeed, natsName }: ClientSecrets): ClientCredentials {
  return { tokenHash: sha256(token), natsKey: publicKeyOf(natsSeed), natsName };
}
