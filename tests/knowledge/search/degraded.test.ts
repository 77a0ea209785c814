import { expect, test } from "vitest";
import { documentOf, officeFor } from "../office.js";
import { startModelEndpoint } from "../servers.js";

const FIRST_STAGE = ["/close", "/official"];

async function setUp(settings = {}) {
  const endpoint = await startModelEndpoint();
  const office = await officeFor({
    settings: { ...endpoint.settings(), ...settings },
    runtime: { keywordsOnly: false, embeddingApiKey: "e-key", rerankApiKey: "r-key" },
  });
  await office.index("/close", documentOf("", ["refund period"]));
  await office.index("/official", documentOf("", ["the official refund period is seven days"]));
  return { endpoint, office };
}

const sourcesOf = ({ results }) => results.map(({ source }) => source);

test("endpoints embed and rerank, each with its own key", async () => {
  const { endpoint, office } = await setUp();
  const output = await office.search("refund period");
  expect(sourcesOf(output)).toEqual(FIRST_STAGE.toReversed());
  expect(output).toMatchObject({ mode: "hybrid", degraded: false, notice: null });
  expect(output.results[0].scores.rerank).toBeCloseTo(Math.log(999));
  expect(new Set(endpoint.requests.map(({ route, key }) => `${route} ${key}`))).toEqual(
    new Set(["embeddings Bearer e-key", "rerank Bearer r-key"]),
  );
  expect(await office.sources("refund period", { rerank: 0 })).toEqual(FIRST_STAGE);
});

test("when reranking fails, the first-stage order stands and is marked, until it works again", async () => {
  const { endpoint, office } = await setUp();
  endpoint.failing.add("rerank");
  const output = await office.search("refund period");
  expect(sourcesOf(output)).toEqual(FIRST_STAGE);
  expect(output).toMatchObject({ degraded: true, notice: expect.stringMatching(/Reranking failed.*503/) });
  expect((await office.ask("What is the refund period?")).notice).toMatch(/Reranking failed/);
  endpoint.failing.clear();
  expect((await office.search("refund period")).degraded).toBe(false);
});

test("the time budget stops a reranker that never answers", async () => {
  const { endpoint, office } = await setUp({ timeBudget: "100ms" });
  endpoint.hanging.add("rerank");
  const output = await office.search("refund period");
  expect(sourcesOf(output)).toEqual(FIRST_STAGE);
  expect(output).toMatchObject({ degraded: true, notice: "The time budget cut reranking short." });
});

test("when embedding fails, a search runs on keywords, and indexing fails without losing the old version", async () => {
  const { endpoint, office } = await setUp();
  endpoint.failing.add("embeddings");
  await expect(office.index("/close", documentOf("", ["parking"]))).rejects.toMatchObject({
    code: "MODEL_ENDPOINT_FAILED",
    retryable: true,
  });
  const output = await office.search("refund period");
  expect(output).toMatchObject({ mode: "keywords", degraded: true });
  expect(sourcesOf(output).sort()).toEqual(FIRST_STAGE);
});

test("an edited document embeds only its new text", async () => {
  const { endpoint, office } = await setUp();
  endpoint.requests.length = 0;
  await office.index("/close", documentOf("", ["refund period", "parking"]));
  expect(endpoint.requests.flatMap(({ input }) => input)).toEqual(["parking"]);
});
