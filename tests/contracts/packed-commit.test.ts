import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { chainFault, EMPTY_CHAIN, seal } from "../../audit/chain.js";
import { parseLine } from "../../audit/lines.js";
import { decodeCommit, encodeCommit } from "../../contracts/events/codec.js";
import { Ledger, verified } from "../audit/records.js";
import { pinnedRelease } from "../upgrade/release.js";

const RUN = "a".repeat(32);
const asJson = (value) => JSON.parse(JSON.stringify(value));
const sealed = (events, basis?) => seal(events, { chain: RUN, head: EMPTY_CHAIN, at: 5, basis, salt: () => "salt" });
const reloaded = (events) => decodeCommit(encodeCommit({ events }), 1, events[0].chain).events;
const passingOn = (output, input) =>
  sealed([
    { type: "step.succeeded", data: { step: "a", source: "worker" }, payload: { output } },
    { type: "step.started", data: { step: "b" }, payload: { input } },
  ]);

/** What the engine decided in the pinned release's runs, which hold every type of event. */
const decisions = (() => {
  const file = join(pinnedRelease("format-1").unpack("export"), "export.jsonl");
  const bySeq = new Map();
  for (const { seq, event } of readFileSync(file, "utf8").trim().split("\n").map(parseLine))
    if (event?.chain.length === 32 && event.type !== "run.removed") bySeq.set(seq, [...(bySeq.get(seq) ?? []), event]);
  return [...bySeq.values()].map((events) => {
    const [{ chain, n, prev, at, sealed }] = events;
    const plain = events.map(({ type, data, sealed }) => ({ type, data, payload: sealed?.payload }));
    return seal(plain, { chain, head: { n: n - 1, hash: prev }, at, basis: sealed.basis, salt: () => `salt ${at}` });
  });
})();

test("every decision comes back as it was, hashes included, from little more than half the bytes", () => {
  for (const events of decisions) expect(asJson(reloaded(events))).toEqual(asJson(events));
  const small = decisions.filter((events) => JSON.stringify(events).length < 10_000);
  const stored = small.map((events) => encodeCommit({ events })).join();
  expect(stored.length / JSON.stringify(small).length).toBeLessThan(0.6);
});

test("a change to any stored value fails to read, or breaks the chain", () => {
  const changed = (value) => (typeof value === "number" ? value + 1 : typeof value === "string" ? `${value}0` : "x");
  const changesOf = (value) =>
    typeof value !== "object" || value === null
      ? [changed(value)]
      : Object.entries(value).flatMap(([name, inner]) =>
          [...changesOf(inner), undefined].map((change) =>
            Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [name]: change }),
          ),
        );
  const kinds = new Map(decisions.map((events) => [events.map(({ type }) => type).join(), events]));
  let tried = 0;
  for (const events of kinds.values()) {
    const text = encodeCommit({ events });
    if (text.length > 1200) continue;
    const [{ chain, n, prev }] = events;
    for (const change of changesOf(JSON.parse(text)).map((each) => JSON.stringify(each))) {
      let read = [];
      try {
        read = decodeCommit(change, 1, chain).events;
      } catch (error) {
        expect(error.code).toMatch(/^(EVENT_MALFORMED|FORMAT_UNKNOWN)$/);
        continue;
      }
      tried++;
      if (read.some((event, at) => chainFault(event, read[at - 1] ?? { n: n - 1, hash: prev }))) continue;
      // What was dropped said nothing, such as `whole` beside no usual field.
      expect(asJson(read), change).toEqual(asJson(events));
    }
  }
  expect(tried).toBeGreaterThan(1000);
});

test("an export locates a change that was made in the stream at its decision", () => {
  const ledger = new Ledger();
  ledger.decide(RUN, "first", "second");
  ledger.decide(RUN, "third");
  ledger.checkpoint();
  const [entry] = ledger.entries;
  entry.events = decodeCommit(encodeCommit({ events: entry.events }).replace("first", "worst"), 1, RUN).events;
  expect(verified(ledger.export()).findings).toMatchObject([{ kind: "edited", chain: RUN, seq: 1 }]);
});

describe("an input that is an earlier output", () => {
  const order = { z: 1, a: [{ y: "private", b: null }] };
  const payloadsOf = (events) => JSON.stringify(events.map(({ sealed }) => sealed.payload));

  test("is stored once", () => {
    const text = encodeCommit({ events: passingOn(order, structuredClone(order)) });
    expect(text.match(/private/g)).toHaveLength(1);
    expect(JSON.parse(text).events[1].same).toEqual({ input: "1.output" });
  });

  test.each([
    ["is the same", order, order],
    ["has its keys in another order", order, { a: order.a, z: 1 }],
    ["is a list where that was an object", {}, []],
    ["is another time", new Date(1), new Date(2)],
    ["looks like a reference", order, { same: { input: "1.output" } }],
    ["reads like a reference", order, "1.output"],
    ["has a key that objects inherit", JSON.parse('{"__proto__":{"a":1}}'), JSON.parse('{"__proto__":{"a":2}}')],
    ["is null", order, null],
  ])("comes back letter for letter when it %s", (_name, output, input) => {
    const events = passingOn(output, input);
    expect(payloadsOf(reloaded(events))).toBe(payloadsOf(events));
  });
});

test("each event has a salt of its own, by the documented formula", () => {
  const events = sealed(Array.from({ length: 6 }, () => ({ type: "run.rated", data: {}, payload: {} })));
  const digits = [0, 4].map((first) => createHash("sha512").update(`salt ${first}`).digest("hex")).join("");
  expect(events.map(({ sealed }) => sealed.salt)).toEqual(digits.match(/.{32}/g).slice(0, 6));
});
