import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A stand-in for a language model, on loopback. It calls its first tool, and then repeats what the tool gave. */
export async function startModel() {
  const server = createServer(async (request, response) => {
    const { messages, tools } = await json(request);
    const result = messages.find(({ role }) => role === "tool");
    const call = { name: tools[0].function.name, arguments: '{"text":"shelf 7"}' };
    const delta = result
      ? { content: `The archive says ${result.content}` }
      : { tool_calls: [{ index: 0, id: "1", type: "function", function: call }] };
    const choices = [{ index: 0, delta, finish_reason: result ? "stop" : "tool_calls" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ id: "1", choices })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { endpoint: `http://127.0.0.1:${server.address().port}/v1`, stop: () => server.close().closeAllConnections() };
}
