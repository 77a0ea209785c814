import { unescape as percentDecode } from "node:querystring";

/** Rejects with the cause of a failed connection. The caller reads or cancels the reply's body. */
export function postJson(
  address: URL,
  body: string,
  signal: AbortSignal,
  moreHeaders: Record<string, string> = {},
): Promise<Response> {
  const url = new URL(address);
  const headers = new Headers({ "content-type": "application/json", ...moreHeaders });
  // fetch refuses an address with credentials, in an error that repeats them.
  if (url.username || url.password) {
    const credentials = percentDecode(`${url.username}:${url.password}`);
    headers.set("authorization", `Basic ${Buffer.from(credentials).toString("base64")}`);
    url.username = "";
    url.password = "";
  }
  // A followed redirect becomes a GET with no body, whose success would pass for delivery.
  return fetch(url, { method: "POST", headers, body, signal, redirect: "manual" }).catch((error: Error) => {
    throw error.cause ?? error;
  });
}
