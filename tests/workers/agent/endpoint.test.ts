import { afterAll, expect, test } from "vitest";
import { ModelRequest, ModelSettings } from "../../../contracts/skills/language-model.js";
import { Endpoint } from "../../../workers/agent/endpoint.js";
import { beginStream, chunk, fails, says, startScriptedEndpoint } from "../../support/scripted-endpoint.js";
import { eventually } from "../../support/system.js";

globalThis.AI_SDK_LOG_WARNINGS = false;
const scripted = await startScriptedEndpoint();
afterAll(() => scripted.stop());

function ask({ settings = {}, request = {}, signal = new AbortController().signal } = {}) {
  const endpoint = new Endpoint(ModelSettings.parse({ endpoint: scripted.url, model: "m", ...settings }), undefined);
  const asked = ModelRequest.parse({ system: "Be brief.", messages: [{ role: "user", text: "Hello" }], ...request });
  return endpoint.ask(asked, { signal });
}

const streams = (then) => (response) => {
  beginStream(response);
  response.write(chunk({ content: "The answer is" }), () => then(response));
};

test.each([
  ["a server error", fails(500, "Oops")],
  ["a dropped connection", streams((response) => response.destroy())],
  ["a stream that ends half-way", streams((response) => response.end())],
  ["a garbled chunk", streams((response) => response.end("data: {The answer\n\n"))],
  ["an error inside the stream", streams((response) => response.end('data: {"error":{"message":"Overloaded"}}\n\n'))],
  ["a web page", (response) => response.writeHead(200, { "content-type": "text/html" }).end("<html>Sign in</html>")],
])("%s is a fault to retry, never a reply", async (_, line) => {
  scripted.play(line);
  const error = await ask().catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "MODEL_UNAVAILABLE", retryable: true });
  expect(error.message).not.toContain("The answer");
});

test("a server that never stops writing is cut off", async () => {
  const more = (response) =>
    response.write(chunk({ content: "on and ".repeat(50) }), (error) => error || more(response));
  scripted.play(streams(more));
  expect(await ask({ request: { outputTokensMax: 20 } })).toMatchObject({ finish: "length" });
});

test("a cancelled task closes its request", async () => {
  let isClosed = false;
  const cancel = new AbortController();
  scripted.play(
    streams((response) => {
      response.on("close", () => {
        isClosed = true;
      });
      cancel.abort(new Error("Cancelled"));
    }),
  );
  await expect(ask({ signal: cancel.signal })).rejects.toThrow("Cancelled");
  await eventually(() => isClosed);
});

test("usage is estimated where the endpoint does not count, and a filter's refusal is told apart", async () => {
  scripted.play(says("你好，世界", { usage: null }), says("", { finish: "content_filter" }));
  const { text, usage } = await ask();
  expect([text, usage.estimated, usage.outputTokens >= 5]).toEqual(["你好，世界", true, true]);
  expect((await ask()).finish).toBe("refused");
});

test("an address pasted whole works, and an endpoint that takes no schema is asked for JSON", async () => {
  const requests = scripted.play(says("{}"));
  const settings = { endpoint: `${scripted.url}/chat/completions/`, structuredOutputs: false, outputTokensMax: 50 };
  await ask({ settings, request: { schema: { type: "object" }, outputTokensMax: 900 } });
  expect(requests).toMatchObject([
    { url: "/v1/chat/completions", response_format: { type: "json_object" }, max_tokens: 50 },
  ]);
});
