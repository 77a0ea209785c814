import { expect, test } from "vitest";
import { betweenFolders, circlesIn, sourcesIn } from "./support/import-graph.js";

const CORE = ["contracts", "telemetry", "engine", "audit", "bus", "language", "ingest", "knowledge", "sources", "team"];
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
  sources: ["contracts", "ingest"],
  bus: ["contracts", "telemetry"],
  team: CORE,
  workers: CORE,
  gateway: CORE.filter((folder) => folder !== "ingest" && folder !== "sources"),
  testkit: TOP,
  deploy: TOP,
  cli: TOP,
  console: ["contracts", "client", "language", "knowledge"],
};

/** Whatever takes a file masks its name and finds its format by these modules, which load no parser. */
const SHARED = ["ingest/masking/paths", "ingest/formats/formats"];

const sources = sourcesIn(Object.keys(ALLOWED));
const edges = sources.flatMap(({ file, imports }) => imports.map((target) => [file, target]));
const under = (...folders) => sources.filter(({ file }) => folders.some((folder) => file.startsWith(`${folder}/`)));
const matching = (files, pattern) => files.filter(({ text }) => pattern.test(text)).map(({ file }) => file);

/** The imports from one child of a folder to another that `allowed` does not list. */
function crossings(parent, allowed) {
  const childOf = (file) => (file.startsWith(parent) ? /^[^/]+(?=\/)/.exec(file.slice(parent.length))?.[0] : undefined);
  const across = edges.filter(([from, to]) => childOf(from) && childOf(to) && childOf(from) !== childOf(to));
  return across.filter(([from, to]) => !SHARED.includes(to) && !allowed[childOf(from)]?.includes(childOf(to)));
}

test("imports point one way", () => {
  expect(crossings("", {}).length).toBeGreaterThan(100);
  expect(crossings("", ALLOWED)).toEqual([]);
});

test("circles are found, also round a ring of folders or through a folder's loose files", () => {
  const ring = ["a/x/1 a/y/deep/2", "a/y/3 a/4", "a/5 a/x/6", "a/5 a/4"].map((pair) => pair.split(" "));
  expect(circlesIn(ring)).toEqual([]);
  expect(circlesIn([...ring, ["a/4", "a/5"]])).toEqual(["a/4 → a/5 → a/4"]);
  expect(circlesIn(ring.map(betweenFolders))).toEqual(["a/x → a/y → a/* → a/x"]);
});

test("no files import each other", () => {
  expect(circlesIn(edges)).toEqual([]);
});

test("no folders import each other", () => {
  expect(circlesIn(edges.map(betweenFolders))).toEqual([]);
});

test("the gateway is in layers, and no feature imports another", () => {
  const below = ["control", "health", "runtime", "projections", "operations"];
  const layers = Object.fromEntries(below.map((layer, at) => [layer, below.slice(0, at)]));
  expect(crossings("gateway/", { ...layers, features: below, transport: below })).toEqual([]);
  expect(under("gateway/features").length).toBeGreaterThan(20);
  expect(crossings("gateway/features/", {})).toEqual([]);
});

test("the gateway's runtime knows no knowledge base, and no role by name", () => {
  const core = under("gateway/runtime", "gateway/control", "gateway/health", "gateway/transport");
  expect(matching(core, /from "[^"]*\/(knowledge\/|ingest\/|catalog-store)|\bpatrol\b/i)).toEqual([]);
  const roles = /[=!]== "(parser|indexer|librarian|composer)"|"(parser|indexer|librarian|composer)" [=!]==/;
  expect(matching(sources, roles)).toEqual([]);
});

test("in the gateway, only projections hold SQL, and only the bus loads the NATS client", () => {
  const sql = /\b(SELECT .* FROM|INSERT .*INTO|DELETE FROM|CREATE TABLE)\b|"libsql"/;
  const folders = matching(under("gateway"), sql).map((file) => file.split("/")[1]);
  expect([...new Set(folders)]).toEqual(["projections"]);
  expect(matching(under("gateway"), /^import (?!type )[^;]*"@nats-io/m)).toEqual([]);
});

test("the contracts, the engine and the audit do no I/O, and read no clock", () => {
  const impure =
    /from "(node:(fs|http|child_process|timers)|@nats-io)|Date\.now\(|new Date\(\)|Math\.random|randomUUID/;
  expect(matching(under("contracts", "engine", "audit"), impure)).toEqual([]);
});

test("only the command line reads the environment", () => {
  expect(
    matching(
      sources.filter(({ folder }) => folder !== "cli"),
      /process\.env\b/,
    ),
  ).toEqual([]);
});
