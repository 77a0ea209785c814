import { once } from "node:events";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";

/** One light client for every system that is called over HTTP. */
export function httpClient() {
  const agent = new Agent({ keepAlive: true });
  return {
    async post(port, path, body, more = {}) {
      const headers = { "content-type": "application/json", ...more };
      const sent = request({ host: "127.0.0.1", port, path, method: "POST", agent, headers });
      const [response] = await once(sent.end(JSON.stringify(body)), "response");
      return json(response);
    },
    close: () => agent.destroy(),
  };
}
