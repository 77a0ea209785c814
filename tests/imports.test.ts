import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/system.js";

const CORE = ["contracts", "telemetry", "engine", "audit", "bus", "language", "ingest", "knowledge", "team"];
const TOP = [...CORE, "workers", "gateway", "client", "testkit", "deploy"];

/** What each folder may import, beside itself. */
const ALLOWED = {
  contracts: [],
  telemetry: ["contracts"],
  client: ["contracts"],
  engine: ["contracts"],
  audit: ["contracts", "engine"],
  language: ["contracts"],
  ingest: ["contracts", "language"],
  knowledge: ["contracts", "language"],
  bus: ["contracts", "telemetry"],
  team: CORE,
  workers: CORE,
  gateway: CORE.filter((folder) => folder !== "ingest"),
  testkit: TOP,
  deploy: TOP,
  cli: TOP,
};

/** Every door of the knowledge base masks a file's name by this one module, which loads no parser. */
const SHARED = /\/ingest\/masking\/paths\.js$/;

const sources = Object.keys(ALLOWED)
  .filter((folder) => existsSync(join(ROOT, folder)))
  .flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => ({ folder, file: join(folder, name), text: readFileSync(join(ROOT, folder, name), "utf8") })),
  );

const importsOf = (text) => [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, target]) => target);

test("imports point one way", () => {
  const crossings = sources.flatMap(({ folder, file, text }) =>
    importsOf(text)
      .filter((target) => target.startsWith(".") && !SHARED.test(target))
      .map((target) => ({ file, folder, to: relative(".", join(dirname(file), target)).split("/")[0] }))
      .filter(({ to }) => to !== folder),
  );
  expect(crossings.length).toBeGreaterThan(100);
  expect(crossings.filter(({ folder, to }) => !ALLOWED[folder].includes(to))).toEqual([]);
});

test("the contracts, the engine and the audit do no I/O, and read no clock", () => {
  const impure =
    /from "(node:(fs|http|child_process|timers)|@nats-io)|Date\.now\(|new Date\(\)|Math\.random|randomUUID/;
  const pure = sources.filter(({ folder }) => ["contracts", "engine", "audit"].includes(folder));
  expect(pure.filter(({ text }) => impure.test(text)).map(({ file }) => file)).toEqual([]);
});

test("only the command line reads the environment", () => {
  const readers = sources.filter(({ folder, text }) => folder !== "cli" && /process\.env\b/.test(text));
  expect(readers.map(({ file }) => file)).toEqual([]);
});
