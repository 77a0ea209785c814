import { calls, says, startScriptedEndpoint } from "../support/scripted-endpoint.js";

/** A stand-in for a language model. It calls its first tool, and then repeats what the tool gave. */
export async function startModel() {
  const model = await startScriptedEndpoint();
  model.play((response, { messages, tools }) => {
    const result = messages.find(({ role }) => role === "tool");
    const line = result ? says(result.content) : calls([tools[0].function.name, { text: "shelf 7" }]);
    line(response);
  });
  return model;
}
