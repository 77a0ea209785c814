import { expect, test } from "vitest";
import { leafOf } from "../../../../audit/tree.js";
import { RecentLeaves } from "../../../../gateway/features/audit/record/recent-leaves.js";

const entry = (seq, chain = "run") => ({
  seq,
  chain,
  events: [{ chain, n: seq, at: 0, type: "run.rated", prev: "", hash: `h${seq}` }],
});

function having(...entries) {
  const witness = new RecentLeaves();
  for (const each of entries) witness.see(leafOf(typeof each === "number" ? entry(each) : each));
  return witness;
}

const placesAfter = (witness, place) => witness.following(place).map(([seq]) => seq);

test("it gives the leaves that follow a place", () => {
  expect(having(5, 6, 7).following(6)).toEqual([[7, "run", 7, "h7"]]);
  expect(placesAfter(having(5, 6, 7), 4)).toEqual([5, 6, 7]);
  expect(placesAfter(having(5, 6, 7), 9)).toEqual([]);
});

test.each([
  ["it started late", [5, 6, 7], 3],
  ["a place was skipped", [5, 7, 8], 4],
  ["a decision was damaged", [5, { ...entry(6), events: [] }, 7], 4],
  ["it saw nothing", [], 0],
])("it gives none, so that the stream is read, when %s", (_name, seen, place) => {
  expect(placesAfter(having(...seen), place)).toEqual([]);
});

test("it keeps only the latest when nothing is signed", () => {
  const witness = having(...Array.from({ length: 40_000 }, (_, at) => at + 1));
  expect(placesAfter(witness, 20_000)).toEqual([]);
  expect(placesAfter(witness, 30_000)).toHaveLength(10_000);
});

test("it counts decisions from the last checkpoint, whoever signed it", () => {
  expect(having(1, 2, entry(3, "checkpoints"), 4).unsigned).toBe(1);
});
