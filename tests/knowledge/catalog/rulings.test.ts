import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { CatalogEntry } from "../../../contracts/knowledge/catalog.js";
import { docx, read, word } from "../../ingest/fixtures.js";
import { documentOf, officeFor } from "../office.js";

const OLD = documentOf("Refunds", ["Refunds take thirty days."]);
const NEW = documentOf("Refunds", ["Refunds take seven days."], { effective: "2025-05-01" });
const SAVED_AGAIN = { original: { $blob: "a".repeat(64), bytes: 9 } };

/** An entry with only the fields that 0.1.0 wrote. */
const asReleased = (entry) =>
  JSON.parse(JSON.stringify(entry, (key, value) => (key === "wordings" || key === "ruling" ? undefined : value)));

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

  test("also when its source drops it for a while, and brings it back edited", async () => {
    const office = await deprecated();
    await office.remove("/hr/a");
    await office.index("/hr/a", NEW, { synced: { source: "wiki", name: "a", trust: "internal" } });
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

  test("stored by 0.1.0, it is known when it is saved again after its old name was pruned", async () => {
    const office = await deprecated();
    const { entry, revision } = (await office.catalog.entries()).get("/hr/a");
    await office.catalog.commit(CatalogEntry.parse(asReleased(entry)), revision);
    await office.remove("/hr/a");
    await office.index("/hr/b", OLD, SAVED_AGAIN);
    expect(await office.sources("refunds")).toEqual([]);
  });

  test("binds no keeper of another folder", async () => {
    const office = await deprecated();
    expect((await office.index("/sales/a", OLD, {}, { write: ["/sales"] })).warnings).toEqual([]);
    expect(await office.sources("refunds")).toEqual(["/sales/a"]);
  });
});

describe("a deprecated file that comes back under a new name", () => {
  const plain = "# Refunds\n\nThe shop's fee is **1.5%** of the price.\n\n- Keep the receipt\n";
  const marked = `${plain}\n1. See [the form](https://shop.example/form)\n1. Wait ~~9~~ 7 days\n\n| Item | Post | Shop |\n|---|---|---|\n| Tea | | yes |\n`;
  const dated = (day) => `---\neffective: ${day}\n---\n${plain}`;
  const inWord = (properties) =>
    docx(
      ["Refunds", "The shop’s fee is 1.5% of the price.", "• Keep the receipt"]
        .map((line) => word.paragraph(line, properties))
        .join(""),
    );

  async function stateOf(...files) {
    const office = await officeFor();
    for (const [at, [name, content]] of files.entries()) {
      const [bytes, document] = [Buffer.from(content), await read(name, content)];
      const original = { $blob: createHash("sha256").update(bytes).digest("hex"), bytes: bytes.length };
      const readBlob = async ({ $blob }) => ($blob === original.$blob ? bytes : Buffer.from(JSON.stringify(document)));
      await office.index(`/hr/${name}`, document, { original }, { readBlob });
      if (at === 0) await office.call("knowledge.update", { path: `/hr/${name}`, action: "deprecate" });
    }
    return (await office.catalog.entries()).get(`/hr/${files[1][0]}`).entry.state;
  }

  test.each([
    ["as .txt with other line ends", ["a.md", marked], ["b.txt", marked.replaceAll("\n", "\r\n")]],
    ["as UTF-16 with a byte order mark", ["a.md", marked], ["b.txt", Buffer.from(`\ufeff${marked}`, "utf16le")]],
    ["without its markup, and wrapped", ["a.md", plain], ["b.txt", plain.replace(/[#*]/g, "").replace(" of", "\nof")]],
    ["as a Word file", ["a.md", plain], ["b.docx", inWord("")]],
    ["saved again by Word", ["a.docx", inWord("")], ["b.docx", inWord('<w:jc w:val="both"/>')]],
    [
      "with a status in its name",
      ["a.txt", "Refunds take a week."],
      ["b (draft).docx", docx(word.paragraph("Refunds take a week."))],
    ],
  ])("stays deprecated %s", async (_, first, second) => {
    expect(await stateOf(first, second)).toBe("deprecated");
  });

  test.each([
    ["a word", plain, plain.replace("Keep", "Lose")],
    ["a heading", plain, plain.replace("Refunds", "Exchanges")],
    ["a decimal point", plain, plain.replace("1.5", "15")],
    ["a sign", plain, plain.replace("1.5", "-1.5")],
    ["a unit", plain, plain.replace("%", "€")],
    ["a value's column", marked, marked.replace("| | yes", "| yes |")],
    ["the date in its front matter", dated("2024-01-01"), dated("2025-01-01")],
  ])("is a new document when %s differs", async (_, first, second) => {
    expect(await stateOf(["a.md", first], ["b.md", second])).toBe("active");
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
    const corrections = { lastValidDay: { value: "2025-05-15", by: "mei", on, reason: null } };
    await office.catalog.commit(CatalogEntry.parse({ ...asReleased(entry), corrections }), revision);
    await office.index("/hr/a", NEW, { rebuild: true });
    expect(await standing(office, "/hr/a")).toBe(expected);
  });
});
