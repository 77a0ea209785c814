import { describe, expect, test } from "vitest";
import { CatalogEntry } from "../../contracts/catalog.js";
import { documentOf, officeFor } from "./office.js";

const OLD = documentOf("Refunds", ["Refunds take thirty days."]);
const NEW = documentOf("Refunds", ["Refunds take seven days."], { effective: "2025-05-01" });
const SAVED_AGAIN = { original: { $blob: "a".repeat(64), bytes: 9 } };

async function officeWith(update) {
  const office = await officeFor();
  await office.index("/hr/a", OLD);
  await office.call("knowledge.update", { path: "/hr/a", ...update });
  return { ...office, remove: (path) => office.call("knowledge.delete", { path }) };
}

describe("a deprecated document", () => {
  const deprecated = () => officeWith({ action: "deprecate", reason: "superseded" });

  test("stays out of search under a new name, and the keeper is told why", async () => {
    const office = await deprecated();
    expect((await office.index("/hr/b", OLD)).warnings).toEqual([
      { code: "NOT_SEARCHABLE", message: "It is deprecated (as /hr/a), and stays out of search until it is restored" },
    ]);
    await office.index("/hr/c", OLD, SAVED_AGAIN);
    await office.index("/hr/d", NEW);
    expect(await office.sources("refunds")).toEqual(["/hr/d"]);
  });

  test("also when its old name was pruned first, and when it gets that name back", async () => {
    const office = await deprecated();
    await office.remove("/hr/a");
    await office.index("/archive/a", OLD);
    expect(await office.sources("refunds")).toEqual([]);
    await office.remove("/archive/a");
    await office.index("/hr/a", OLD);
    expect(await office.sources("refunds")).toEqual([]);
  });

  test("also when its successor has taken its old name", async () => {
    const office = await deprecated();
    await office.index("/hr/a", NEW);
    await office.call("knowledge.update", { path: "/hr/a", action: "restore" });
    await office.index("/hr/a-old", OLD);
    expect(await office.sources("refunds")).toEqual(["/hr/a"]);
  });

  test("once restored, it stays in search through later renames", async () => {
    const office = await deprecated();
    await office.index("/hr/b", OLD);
    await office.call("knowledge.update", { path: "/hr/b", action: "restore" });
    await office.remove("/hr/a");
    await office.index("/hr/b", OLD);
    await office.index("/hr/c", OLD);
    await office.remove("/hr/b");
    expect(await office.sources("refunds")).toEqual(["/hr/c"]);
  });

  test("binds no keeper of another folder", async () => {
    const office = await deprecated();
    expect((await office.index("/sales/a", OLD, {}, { write: ["/sales"] })).warnings).toEqual([]);
    expect(await office.sources("refunds")).toEqual(["/sales/a"]);
  });
});

describe("a corrected date", () => {
  const corrected = () => officeWith({ action: "correct", dates: { lastValidDay: "2024-12-31" } });
  const standing = async (office, path) => (await office.call("knowledge.get", { path })).document.standing;

  test("ends with its version, and returns with it", async () => {
    const office = await corrected();
    expect((await office.index("/hr/a", NEW)).warnings).toMatchObject([{ code: "CORRECTION_DROPPED" }]);
    expect(await standing(office, "/hr/a")).toBe("current");
    await office.index("/hr/a", OLD);
    expect(await standing(office, "/hr/a")).toBe("expired");
  });

  test("holds when the file is read again, saved again or renamed", async () => {
    const office = await corrected();
    await office.index("/hr/a", OLD, { rebuild: true });
    await office.index("/hr/a", OLD, SAVED_AGAIN);
    await office.index("/hr/b", OLD);
    expect([await standing(office, "/hr/a"), await standing(office, "/hr/b")]).toEqual(["expired", "expired"]);
  });

  test.each([
    ["before the file came is dropped", "2025-01-01", "current"],
    ["since then is kept", "2025-06-01", "expired"],
  ])("in an entry of 0.1.0, one made %s by reindexing", async (_, on, expected) => {
    const office = await officeFor();
    await office.index("/hr/a", OLD);
    await office.index("/hr/a", NEW);
    const { entry, revision } = (await office.catalog.entries()).get("/hr/a");
    const stored = JSON.stringify(entry, (key, value) => (key === "wording" || key === "ruling" ? undefined : value));
    const corrections = { lastValidDay: { value: "2025-05-15", by: "mei", on, reason: null } };
    await office.catalog.commit(CatalogEntry.parse({ ...JSON.parse(stored), corrections }), revision);
    await office.index("/hr/a", NEW, { rebuild: true });
    expect(await standing(office, "/hr/a")).toBe(expected);
  });
});
