import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { unescape as percentDecode } from "node:querystring";

export interface PostReply {
  status: number;
  ok: boolean;
  /** The caller reads it, or gives it to `discard`. */
  message: IncomingMessage;
}

/**
 * Sends one request, and rejects with the cause of a failed connection. It follows no redirect, whose success would pass
 * for delivery. `fetch` would refuse ports such as 10080, repeat a request after a 421, and hide a 407.
 */
export function postJson(
  address: URL,
  body: string,
  signal: AbortSignal,
  moreHeaders: Record<string, string> = {},
): Promise<PostReply> {
  const url = new URL(address);
  const headers = { "content-type": "application/json", "user-agent": "Bureau", ...moreHeaders };
  // Node's own decoding throws on a password with a bare %.
  const auth = url.username || url.password ? percentDecode(`${url.username}:${url.password}`) : undefined;
  url.username = "";
  url.password = "";
  const request = url.protocol === "https:" ? httpsRequest : httpRequest;
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers, auth, signal }, (message) => {
      const { statusCode: status = 0 } = message;
      resolve({ status, ok: status >= 200 && status < 300, message });
    })
      .on("error", (error) => reject(error.cause ?? error))
      // Nothing else tells of a connection that ends with no reply to give, as after a 101.
      .on("close", () => reject(new Error("the connection closed without an answer")))
      .end(body);
  });
}

/** A body of any length or pace costs nothing. One that came with the headers leaves its connection for the next. */
export function discard({ message }: PostReply): void {
  message.resume();
  setImmediate(() => message.complete || message.destroy());
}
