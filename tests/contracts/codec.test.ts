import { expect, test } from "vitest";
import { EMPTY_CHAIN, seal } from "../../audit/chain.js";
import {
  commandOf,
  controlEventsOf,
  decodeCommit,
  encodeCommit,
  runEventsOf,
  stubIn,
} from "../../contracts/events/codec.js";

const RUN = "a".repeat(32);

function stored(events, cause?) {
  const basis = cause && { cause, policy: "p", facts: {} };
  const sealed = seal(events, { chain: RUN, head: EMPTY_CHAIN, at: 5, basis, salt: () => "s" });
  return decodeCommit(encodeCommit({ events: sealed }), 1, RUN);
}

const refusal = (code, message) => expect.objectContaining({ code, message, retryable: false });

test("an event of 0.1.0 is read in today's shape, and stays as it was stored", () => {
  const old = { type: "run.restored", data: { by: "ann" } };
  const commit = stored([old], { ...old, type: "restore" });
  const data = { by: "ann", cause: "restore", until: 0 };
  expect(runEventsOf(commit)).toEqual([{ type: "run.restored", data, n: 1, at: 5 }]);
  expect(commandOf(commit)).toEqual({ type: "restore", data });
  expect(commit.events[0].data).toEqual({ by: "ann" });
});

test.each([
  [undefined, false],
  [true, true],
])("a command's flag that was stored as %s is read as %s", (flag, read) => {
  const events = [{ type: "attempt.lost", data: { step: "$" } }];
  const review = { review: 1, action: "approve", by: "ann", checksFit: flag };
  const call = { step: "$", attempt: 1, nonce: "n", target: "t", occurrence: 0, wait: true, undoesItself: flag };
  expect(commandOf(stored(events, { type: "review", data: review, payload: {} })).data.checksFit).toBe(read);
  expect(commandOf(stored(events, { type: "call", data: call, payload: {} })).data.undoesItself).toBe(read);
});

test("a field or a control event that a later version added stops nothing", () => {
  const known = { type: "role.resumed", data: { by: "ann", role: "clerk", note: 1 } };
  expect(controlEventsOf(stored([{ type: "role.renamed", data: {} }, known]))).toEqual([{ ...known, n: 2, at: 5 }]);
});

test("what is malformed is refused with its place, and none of its content", () => {
  const malformed = (message) => refusal("EVENT_MALFORMED", message);
  const request = { key: "k", labels: { "ann@example.com": 1 }, attributes: {}, seed: "s" };
  const start = { workflow: "w", client: "c", role: "r", definition: "d", bodyHash: "b", allowanceMs: 1 };
  expect(() => runEventsOf(stored([{ type: "run.started", data: start, payload: request }]))).toThrow(
    malformed(`Event 1 of ${RUN} is malformed, at payload.labels.`),
  );
  expect(() => runEventsOf(stored([{ type: "run.flew", data: {} }]))).toThrow(
    malformed(`Event 1 of ${RUN} is malformed, at type.`),
  );
  expect(() => controlEventsOf(stored([{ type: "client.revoked", data: { by: "ann" } }]))).toThrow(
    malformed(`Event 1 of ${RUN} is malformed, at data.name.`),
  );
  expect(() => stubIn(stored([{ type: "run.removed", data: null }]))).toThrow(
    malformed(`The stub of ${RUN} is malformed.`),
  );
  expect(() => decodeCommit('{"secret', 7, RUN)).toThrow(malformed("The commit at 7 is malformed."));
  expect(() => decodeCommit('{"format":1,"events":[{}]}', 7, RUN)).toThrow(
    malformed("The commit at 7 is malformed, at events.0."),
  );
});

test("a later format is refused as such", () => {
  expect(() => decodeCommit('{"format":3}', 7, RUN)).toThrow(
    refusal("FORMAT_UNKNOWN", "Event 7 has format 3. Upgrade Bureau to read it."),
  );
});
