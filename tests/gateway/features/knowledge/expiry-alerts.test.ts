import { expect, test } from "vitest";
import { expiryAlerts } from "../../../../gateway/features/knowledge/expiry-alerts.js";

const results = [
  { source: "/hr/old.md", standing: "expired" },
  { source: "/hr/old.md", standing: "expired" },
  { source: "/hr/new.md", standing: "current" },
];
const alertsFor = (chain, skill) =>
  expiryAlerts({ chain, events: [{ at: 7 }] }, [
    { type: "step.succeeded", data: { skill }, payload: { output: { results } } },
  ]);

test("an expired document raises one alert, whichever search finds it", () => {
  const [first, second] = ["run-a", "run-b"].map((runId) => alertsFor(runId, "knowledge.search@1.0.0"));
  expect(first).toMatchObject([
    { kind: "document_expired", cause: "document_expired:/hr/old.md", runId: "run-a", at: 7 },
  ]);
  expect(second.map(({ id }) => id)).toEqual([first[0].id]);
});

test("another skill's output raises none", () => {
  expect(alertsFor("run-a", "orders.search@1.0.0")).toEqual([]);
});
