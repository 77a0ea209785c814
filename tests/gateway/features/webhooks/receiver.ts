import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

export const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

/** An upstream system's endpoint on loopback. Replace `answer` to make it misbehave. */
export async function startReceiver() {
  const receiver = {
    url: "",
    requests: [],
    answer: (response: ServerResponse, _request?): unknown => response.writeHead(204).end(),
    of: (runId: string) => receiver.requests.filter(({ outcome }) => outcome.runId === runId),
    stop: () => server.close().closeAllConnections(),
  };
  const server = createServer(async (incoming, response) => {
    const { headers, url } = incoming;
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    const verify = (secret: string) => new Webhook(secret).verify(body, headers);
    const request = { id: headers["webhook-id"], url, headers, outcome: JSON.parse(body), at: Date.now(), verify };
    receiver.requests.push(request);
    receiver.answer(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  receiver.url = `http://127.0.0.1:${server.address().port}/outcomes`;
  return receiver;
}
