import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const chunk = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ id: "1", choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

export function beginStream(response) {
  response.writeHead(200, { "content-type": "text/event-stream" });
}

function end(response, finish, usage) {
  const counted = usage ? `data: ${JSON.stringify({ choices: [], usage })}\n\n` : "";
  response.end(`${chunk({}, finish)}${counted}data: [DONE]\n\n`);
}

const USAGE = { prompt_tokens: 100, completion_tokens: 10 };

export const says =
  (reply, { finish = "stop", usage = USAGE } = {}) =>
  (response) => {
    if (!response.headersSent) beginStream(response);
    const text = typeof reply === "string" ? reply : JSON.stringify(reply);
    for (const content of text.match(/.{1,9}/gs) ?? []) response.write(chunk({ content }));
    end(response, finish, usage);
  };

/** Each call is a tool's name and its arguments. Arguments given as text are sent as they are. */
export const calls =
  (...made) =>
  (response) => {
    beginStream(response);
    for (const [index, [name, input]] of made.entries()) {
      const call = { name, arguments: typeof input === "string" ? input : JSON.stringify(input) };
      response.write(chunk({ tool_calls: [{ index, id: `call-${Math.random()}`, type: "function", function: call }] }));
    }
    end(response, "tool_calls", USAGE);
  };

export const fails = (status, message) => (response) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));

/** A stand-in for a model: an OpenAI-compatible endpoint on loopback that plays a script. Its last line repeats. */
export async function startScriptedEndpoint() {
  let script = [];
  let requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ ...body, url: request.url, authorization: request.headers.authorization });
    await script[Math.min(requests.length, script.length) - 1](response, body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    /** Returns the list that will hold the requests. */
    play(...lines) {
      [script, requests] = [lines, []];
      return requests;
    },
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
