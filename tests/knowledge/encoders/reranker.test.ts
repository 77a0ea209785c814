import { expect, test } from "vitest";
import { remoteReranker } from "../../../knowledge/encoders/remote.js";
import { listen } from "../servers.js";

test("a server that gives logits is not taken to give probabilities when a few lie between 0 and 1", async () => {
  const scores = [7, 0.9];
  const endpoint = await listen((_, response) =>
    response.end(JSON.stringify({ results: [{ index: 0, relevance_score: scores.shift() }] })),
  );
  const reranker = remoteReranker({ model: "stand-in" }, endpoint, undefined);
  const score = () => reranker.score("refund", [{ heading: "", text: "refund" }]);
  expect([await score(), await score()]).toEqual([[7], [0.9]]);
});
