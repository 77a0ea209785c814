import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import PostalMime from "postal-mime";
import { afterAll, expect, test } from "vitest";
import { importTeamModule } from "../../../team/source/modules.js";
import { ROOT } from "../../support/system.js";

const DESK = join(ROOT, "examples/support");
const dir = mkdtempSync(join(tmpdir(), "bureau-desk-"));
afterAll(() => rmSync(dir, { recursive: true }));

test("the fetcher's connection cannot write", async () => {
  const { createSample, openForReading } = await importTeamModule(join(DESK, "orders/database.ts"));
  createSample(join(dir, "订单 #1.db"), DESK);
  const query = openForReading({ secrets: { ORDERS_DB: "订单 #1.db" }, dir });
  expect(query("SELECT tier FROM customers WHERE id = ?", "u1003")).toEqual([{ tier: "gold" }]);
  expect(() => query("UPDATE customers SET tier = 'gold' RETURNING id")).toThrow("readonly");
});

test("with no mail server, mail goes to the outbox, and a subject cannot add a header", async () => {
  const send = await (await importTeamModule(join(DESK, "skills/email.ts"))).openMail({ secrets: {}, dir });
  expect(await send({ to: "ada@example.com", subject: "Hi\r\nBcc: eve@example.com", body: "Hello" }, "1")).toBe(
    "outbox",
  );
  const mail = await PostalMime.parse(readFileSync(join(dir, "var/outbox/1.eml")));
  expect([mail.text.trim(), mail.bcc]).toEqual(["Hello", undefined]);
});

test("the desk imports only Bureau's public API and what it declares", () => {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(DESK, "package.json"), "utf8"));
  const sources = readdirSync(DESK, { recursive: true }).filter((file) => /^(?!node_modules).*\.ts$/.test(file));
  const imported = sources.flatMap((file) =>
    [...readFileSync(join(DESK, file), "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, name]) => name),
  );
  const outside = imported.filter((name) => !/^(node:|\.\/|\.\.\/\w)/.test(name));
  expect(new Set(outside)).toEqual(new Set(Object.keys({ ...dependencies, ...devDependencies })));
});

test("a reply may not reword an amended clause or its amendment", async () => {
  const { faultsOf } = await importTeamModule(join(DESK, "skills/compliance.ts"));
  const { bodyOf } = await importTeamModule(join(DESK, "skills/templates.ts"));
  const cited = { source: "/policy/cards.md", chunkId: "1" };
  const quotations = [
    { ...cited, role: "amendment", quote: '"36 months" is replaced by "48 months".' },
    { ...cited, role: "amended", quote: "A card is valid for 36 months." },
  ];
  const codesOf = (body) => faultsOf(body, { quotations }).map(({ code }) => code);
  expect(["en", "zh"].flatMap((language) => codesOf(bodyOf({ quotations }, language)))).toEqual([]);
  expect(codesOf("A card is valid for 36 months. [2]")).toEqual(["QUALIFIER_LOST", "QUALIFIER_LOST"]);
});
