import { expect, test } from "vitest";
import { documentOf, officeFor } from "../office.js";

const evidence = { quote: "《退货办法》同时废止。", confidence: 0.95, validated: true };
const OLD = documentOf("退货办法", ["退货期限为三日。"], { issued: "2019-01-01", region: "440100" });
const repealing = (repeal, validity = {}, title = "售后规定") =>
  documentOf(title, ["退货期限为七日。"], {
    issued: "2024-02-01",
    effective: "2024-03-01",
    region: "440100",
    repeals: [{ title: null, number: null, evidence, ...repeal }],
    ...validity,
  });
const NEW = repealing({ title: "退货办法" });

async function recordOf(office, path, input = {}, ctx = {}) {
  return (await office.call("knowledge.get", { path, ...input }, ctx)).document;
}

test.for([
  ["/old", "/new"],
  ["/new", "/old"],
])("a repeal ends the named document when %s is ingested first", async (order) => {
  const office = await officeFor();
  for (const path of order) await office.index(path, path === "/old" ? OLD : NEW);
  expect(await recordOf(office, "/old")).toMatchObject({
    standing: "expired",
    labels: ["expired", "repealed"],
    repealedBy: "/new",
    dates: { lastValidDay: "2024-02-29" },
  });
  expect((await office.ask("退货期限是几天？")).answer).toBe("退货期限为七日。 [1]");
  expect((await recordOf(office, "/old", { asOf: "2024-02-29" })).standing).toBe("current");
});

test.for([
  [
    "its number, however it is bracketed",
    { number: "穗府规〔2019〕1号" },
    repealing({ number: "穗府规[2019]1号" }),
    true,
  ],
  ["its title, which the new edition keeps", {}, repealing({ title: "退货办法" }, {}, "退货办法"), true],
  [
    "its title, with another number",
    { number: "穗府规〔2019〕1号" },
    repealing({ title: "退货办法", number: "穗府规〔2015〕9号" }),
    false,
  ],
  ["its title, from another city", {}, repealing({ title: "退货办法" }, { region: "310000" }), false],
  ["its title, in a draft", {}, repealing({ title: "退货办法" }, { status: "draft" }), false],
  ["its title, before it was issued", { issued: "2025-01-01" }, NEW, false],
])("a repeal by %s", async ([, validity, repealer, ends]) => {
  const office = await officeFor();
  await office.index("/old", { ...OLD, validity: { ...OLD.validity, ...validity } });
  await office.index("/new", repealer);
  const { documents } = await office.call("knowledge.list", { status: ["repealed"] });
  expect(documents.map(({ source }) => source)).toEqual(ends ? ["/old"] : []);
});

test("an upload repeals nothing until it is confirmed and trusted as much, and a deleted document repeals nothing", async () => {
  const office = await officeFor();
  await office.index("/old", OLD);
  await office.index("/new", NEW, { trust: "uploaded" });
  expect((await recordOf(office, "/old")).standing).toBe("stale");
  await office.call("knowledge.update", { path: "/new", action: "confirm" });
  expect((await recordOf(office, "/old")).standing).toBe("stale");
  await office.call("knowledge.update", { path: "/new", action: "confirm", trust: "internal" });
  expect((await recordOf(office, "/old")).standing).toBe("expired");
  await office.call("knowledge.delete", { path: "/new" });
  expect((await recordOf(office, "/old")).standing).toBe("stale");
});

test("a repeal from outside the caller's scope applies without giving away its name or words", async () => {
  const office = await officeFor();
  await office.index("/open/old", OLD);
  await office.index("/closed/new", NEW);
  const record = await recordOf(office, "/open/old", {}, { read: ["/open"] });
  expect(record.standing).toBe("expired");
  expect(JSON.stringify(record)).not.toMatch(/closed|同时废止/);
});

test("a person's date stands above a repeal, survives re-ingestion, and can be withdrawn", async () => {
  const office = await officeFor();
  const correct = (lastValidDay) =>
    office.call("knowledge.update", { path: "/old", action: "correct", dates: { lastValidDay } });
  await office.index("/old", OLD);
  await office.index("/new", NEW);
  await correct("2030-01-01");
  await office.index("/old", { ...OLD, parser: "test@2.0.0" });
  expect(await recordOf(office, "/old")).toMatchObject({ standing: "current", labels: ["corrected"] });
  await correct("as_read");
  expect((await recordOf(office, "/old")).standing).toBe("expired");
});
