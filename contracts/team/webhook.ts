import { z } from "zod";
import { Duration, VariableName } from "../values/primitives.js";
import { isInTheClear } from "./network.js";

/** The Standard Webhooks specification asks for 24 random bytes or more. */
const KEY_BYTES_MIN = 24;

/** What keeps an address from being used. It never repeats the address, which may hold a token. */
function addressFault(url: URL | null, allowHttp = false): string | undefined {
  if (!url?.hostname || !/^https?:$/.test(url.protocol)) return "give an address that starts with https://";
  if (allowHttp || !isInTheClear(url)) return undefined;
  return "plain http would show outcomes to the network. Use https, or set allowHttp";
}

function writtenAddressFault(address: string, allowHttp?: boolean): string | undefined {
  const url = URL.parse(address);
  const mayHoldToken = url?.username || url?.password || url?.search || url?.hash;
  if (mayHoldToken) return "a password or a query would be stored with the team. Name a variable with urlEnv instead";
  return addressFault(url, allowHttp);
}

/** Where a client's outcomes are posted. Only a team can declare one. */
export const Webhook = z
  .strictObject({
    url: z.string().optional(),
    /** In place of `url`, for an address that holds a token or differs between sites. */
    urlEnv: VariableName.optional(),
    /** The variable that holds the signing secret, or two with a space between them during a rotation. */
    secretEnv: VariableName,
    /** Allows plain http to another machine. */
    allowHttp: z.boolean().optional(),
    timeout: Duration.refine((millis) => millis > 0 && millis <= 60_000, "use at most 1m").prefault("10s"),
    giveUpAfter: Duration.refine((millis) => millis <= 30 * 86_400_000, "use at most 30d").prefault("7d"),
  })
  .check(({ value: { url, urlEnv, allowHttp }, issues }) => {
    const message = url === undefined ? undefined : writtenAddressFault(url, allowHttp);
    if (message) issues.push({ code: "custom", path: ["url"], input: "", message });
    if ((url === undefined) === (urlEnv === undefined))
      issues.push({ code: "custom", input: "", message: "give either url or urlEnv" });
  });
export type Webhook = z.infer<typeof Webhook>;

/** A webhook with the values of its variables. */
export interface Endpoint {
  url: URL;
  keys: Buffer[];
}

/** Names a variable, and never its value. */
export interface WebhookProblem {
  problem: string;
}

function keyOf(secret: string): Buffer | undefined {
  const [, base64] = /^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/.exec(secret) ?? [];
  const key = Buffer.from(base64 ?? "", "base64");
  return key.length >= KEY_BYTES_MIN ? key : undefined;
}

export function endpointOf(webhook: Webhook, variables: Record<string, string | undefined>): Endpoint | WebhookProblem {
  const { urlEnv, secretEnv, allowHttp } = webhook;
  const unset = [urlEnv, secretEnv].filter((name) => name && !variables[name]?.trim());
  if (unset.length > 0) return { problem: `${unset.join(" and ")} ${unset.length > 1 ? "are" : "is"} not set` };
  const url = URL.parse((urlEnv ? variables[urlEnv] : webhook.url) ?? "");
  const fault = addressFault(url, allowHttp);
  if (!url || fault) return { problem: `${urlEnv ?? "url"} is refused: ${fault}` };
  const keys = (variables[secretEnv]?.match(/[^\s,]+/g) ?? [""]).map(keyOf);
  if (keys.every((key) => key !== undefined)) return { url, keys };
  return { problem: `${secretEnv} must hold "whsec_" and ${KEY_BYTES_MIN} or more random bytes in base64` };
}
