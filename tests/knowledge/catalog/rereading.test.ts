import { expect, test } from "vitest";
import { documentOf, officeFor } from "../office.js";

const PATH = "/desk.md";
const original = { $blob: "a".repeat(64), bytes: 1 };
const FIRST = [
  "The desk opens at nine.",
  "Struck: it shut on Fridays.",
  "For lost keys call Ann on 2123 4567.",
  "Parking is free.",
];
const SECOND = ["Front desk", "The desk opens at nine.", "For lost keys call Ann on [PHONE].", "Parking is free."];

async function reread() {
  const office = await officeFor();
  const { version } = await office.index(PATH, documentOf("Desk", FIRST), { original });
  await office.index(PATH, documentOf("Desk", SECOND), { original, rebuild: true });
  const chunkIds = [0, 1, 2, 3, 4].map((ordinal) => `${version}-${ordinal}`);
  const opened = async (ctx = {}) => {
    const { chunks, missing } = await office.call("knowledge.get", { chunkIds }, ctx);
    expect(chunks.length + missing.length).toBe(chunkIds.length);
    return chunkIds.map((id) => chunks.find(({ chunkId }) => chunkId === id)?.text);
  };
  return { office, opened };
}

test("an earlier reading's ids lead to the same words as they are read now, however often that is", async () => {
  const { office, opened } = await reread();
  const expected = [SECOND[1], undefined, SECOND[2], SECOND[3], undefined];
  expect(await opened()).toEqual(expected);
  await office.index(PATH, documentOf("Desk", SECOND.slice(1)), { original, rebuild: true });
  expect(await opened()).toEqual(expected);
});

test("they are missing when the document is out of scope, hidden, or replaced by a file with the same words", async () => {
  const { office, opened } = await reread();
  const nothing = Array(5).fill(undefined);
  expect(await opened({ read: ["/other/"] })).toEqual(nothing);
  await office.call("knowledge.update", { path: PATH, action: "deprecate" });
  expect(await opened()).toEqual(nothing);
  await office.call("knowledge.update", { path: PATH, action: "restore" });
  await office.index(PATH, documentOf("Desk", SECOND));
  expect(await opened()).toEqual(nothing);
});
