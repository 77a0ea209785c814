import { z } from "zod";

const HOST_AND_PORT = /^(\[[\da-f:]+\]|[\w*-]+(\.[\w*-]+)*):\d{1,5}$/;

/** "wiki.example:443", where `*` stands for one label, or "$NAME" for the address that a variable holds. */
export const Peer = z
  .string()
  .transform((given) => (/^https?:\/\//i.test(given) ? (peerOf(given) ?? given) : given))
  .refine(
    (peer) => HOST_AND_PORT.test(peer) || /^\$[A-Za-z_]\w*$/.test(peer),
    'use an address such as "https://wiki.example" or "db.example:5432"',
  );

export const Network = z.union([z.enum(["none", "any"]), z.array(Peer).min(1)], 'use "none", "any" or addresses');
export type Network = z.infer<typeof Network>;

export function peerOf(address: string): string | undefined {
  const url = URL.parse(address);
  return url?.hostname ? `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}` : undefined;
}

/** With each variable replaced by the address that it holds, if it holds one. */
export function resolvedNetwork(network: Network, variables: Record<string, string | undefined>): Network {
  if (!Array.isArray(network)) return network;
  return network.flatMap((peer) => (peer.startsWith("$") ? (peerOf(variables[peer.slice(1)] ?? "") ?? []) : peer));
}

/** Without a port, whether the host may be reached on any. */
export function mayReach(network: Network, host: string, port?: number): boolean {
  if (!Array.isArray(network)) return network === "any";
  const labels = host.toLowerCase().replace(/[[\]]/g, "").split(".");
  return network.some((peer) => {
    const at = peer.lastIndexOf(":");
    const allowed = peer.slice(0, at).toLowerCase().replace(/[[\]]/g, "").split(".");
    const isHost = allowed.length === labels.length && allowed.every((each, n) => each === "*" || each === labels[n]);
    return isHost && (port === undefined || port === Number(peer.slice(at + 1)));
  });
}

/** Whether what is sent there can be read on the way. */
export function isInTheClear({ protocol, hostname }: URL): boolean {
  return protocol !== "https:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
