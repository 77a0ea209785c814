import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { sha256 } from "../../contracts/values/json.js";
import { loadTeam } from "../../team/load.js";
import { breaksBetween } from "../../team/lock/compatibility.js";
import { pinBuiltins, pinSkills } from "../../team/lock/pins.js";
import { checkRelease, demandRelease, lockTeam } from "../../team/release.js";
import { loadTeamCode } from "../../team/source/sources.js";
import { lockGuard } from "../../workers/lock-guard.js";
import { startRole } from "../../workers/start-role.js";
import { skill, teamOf } from "../engine/harness.js";
import { brief, copyOfShop, edited, mistakesIn, original, SHOP, shopWith } from "./folders.js";

const ORDERS = "skills/orders.ts";
const SOURCES = ["bureau.config.ts", ORDERS, "skills/prices.ts", "skills/desk.ts", "skills/customers.ts"];

async function codeHashes(dir) {
  const { definition, configFile } = await loadTeamCode(dir);
  const pins = await pinSkills(definition.skills, configFile);
  return Object.fromEntries(Object.entries(pins).map(([id, { code }]) => [id.split("@")[0], code]));
}

const differing = (before, after) => Object.keys(before).filter((name) => before[name] !== after[name]);

describe("a skill's code hash", () => {
  let usual;
  beforeAll(async () => {
    usual = await codeHashes(SHOP);
  });

  test.each([
    [
      "another folder, CRLF and a byte order mark",
      Object.fromEntries(SOURCES.map((file) => [file, `\ufeff${original(file).replaceAll("\n", "\r\n")}`])),
      [],
    ],
    ["a helper that it imports", edited("skills/prices.ts", "100", "10"), ["orders.history"]],
    ["a constant beside it", edited("skills/customers.ts", "gold", "basic"), ["customers.get"]],
    ["a neighbour in its file", edited(ORDERS, "charged: true", "charged: false"), ["cards.charge"]],
    [
      "a statement run for its effect",
      edited(ORDERS, "const Order", "globalThis.rate = 2;\nconst Order"),
      ["orders.history", "cards.charge"],
    ],
  ])("with %s", async (_, files, expected) => {
    expect(differing(usual, await codeHashes(await copyOfShop(files)))).toEqual(expected);
  });

  test("follows every way of loading a file, for skills that are inline, made by a function or copied", async () => {
    const terms = 'version: "1.0.0", description: "", effect: "none", input: z.any(), output: z.any()';
    const team = (changed) => {
      const value = (name) => (changed.includes(name) ? 2 : 1);
      return copyOfShop({
        "bureau.config.ts": `import { defineSkill, defineTeam, z } from "bureau";
          import type { Shape } from "./types.js";
          import { first } from "./lib";
          import { made } from "./made.js";
          const inline = (shape: Shape) => first;
          export default defineTeam({ name: "t${value("config")}", skills: [made, { ...made, name: "copied" },
            defineSkill({ name: "inline", ${terms}, run: inline }),
            defineSkill({ name: "lazy", ${terms}, run: () => import("./late.mjs") }),
            defineSkill({ name: "foreign", ${terms} })] });`,
        "types.ts": `export type Shape = ${value("types")};`,
        "lib/index.ts": 'export * from "./first.js";',
        "lib/first.ts": 'import "./index.js"; import rates from "./rates.json"; export const first = rates;',
        "lib/rates.json": `[${value("json")}]`,
        "late.mjs": `export default ${value("late")};`,
        "made.ts": `import { make } from "./make.js"; export const made = make("made", ${value("argument")});`,
        "make.ts": `import { defineSkill, z } from "bureau";
          export const make = (name, n) => defineSkill({ name, ${terms}, run: () => n });`,
      }).then(codeHashes);
    };
    const before = await team([]);
    expect(before.foreign).toBeNull();
    expect(differing(before, await team(["json", "types"]))).toEqual(["copied", "inline"]);
    expect(differing(before, await team(["late", "argument"]))).toEqual(["made", "copied", "lazy"]);
    expect(differing(before, await team(["config"]))).toEqual(["copied"]);
  });
});

describe("a locked team", () => {
  let text: string | undefined;
  const lockText = async (files = {}) => {
    const team = await loadTeam(await copyOfShop(files));
    await lockTeam(team, false);
    return readFileSync(join(team.dir, "bureau.lock"), "utf8");
  };
  const locked = async (files) => {
    text ??= await lockText();
    return loadTeam(await copyOfShop({ "bureau.lock": text, ...files }));
  };
  const findings = async (team) =>
    brief((await checkRelease(team)).problems.filter(({ code }) => code !== "GRANT_UNUSED"));

  test("passes as it is, and gives the same lock anywhere", async () => {
    expect(await checkRelease(await locked({}))).toMatchObject({ ok: true });
    expect(await lockText()).toBe(text);
  });

  test("fails when a pinned skill or document changes, while the manifest keeps what was pinned", async () => {
    const team = await locked({
      ...edited(ORDERS, "yuan: z.number()", "yuan: z.number().max(9)"),
      ...edited("skills/prices.ts", "100", "10"),
      "documents/refunds.md": "No refunds.",
      "documents/新/规定.md": "规定",
    });
    expect(await findings(team)).toEqual([
      expect.stringMatching(/^orders.ts:20 PIN_CHANGED skills.cards.charge@1.0.0: its contract and code changed/),
      expect.stringMatching(/^orders.ts:9 PIN_CHANGED skills.orders.history@1.0.0: its code changed/),
      expect.stringContaining("PIN_CHANGED documents./policy/refunds.md: changed"),
      expect.stringContaining("LOCK_OUTDATED documents./policy/新/规定.md: was added"),
    ]);
    await expect(demandRelease(team)).rejects.toThrow("cards.charge");
    expect(team.manifest.pinnedDocuments).toEqual({ "/policy/refunds.md": sha256(original("documents/refunds.md")) });
    expect(team.manifest.pins.skills["orders.history@1.0.0"].code).toBe(
      JSON.parse(text).skills["orders.history@1.0.0"].code,
    );
  });

  test("holds a minor version to the one that it replaced, and locks it only by force", async () => {
    const next = (version, field) => ({
      [ORDERS]: original(ORDERS).replace('"1.0.0"', `"${version}"`).replace("userId: z.string()", field),
    });
    expect(
      (await checkRelease(await locked(next("1.1.0", "userId: z.string(), since: z.string().optional()")))).ok,
    ).toBe(true);
    const broken = await locked(next("1.1.0", "userId: z.string().max(8)"));
    expect(await findings(broken)).toContainEqual(
      expect.stringContaining(
        "breaks the contract of orders.history@1.0.0: input.userId has a tighter maxLength. Undo that, or call it 2.0.0.",
      ),
    );
    await expect(lockTeam(broken, false)).rejects.toThrow("breaks the contract");
    expect(readFileSync(join(broken.dir, "bureau.lock"), "utf8")).toBe(text);
    expect((await lockTeam(broken, true)).changes.map(({ kind }) => kind)).toEqual(["removed", "added"]);
  });

  test("names a lock that is damaged, and reads one that Windows saved", async () => {
    text ??= await lockText();
    const mistakes = (lock) => mistakesIn(shopWith({ "bureau.lock": lock }));
    expect(await mistakes(`\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual([]);
    expect(await mistakes(`<<<<<<< HEAD\n${text}`)).toEqual([expect.stringContaining("merge conflict")]);
    expect(await mistakes(text.replace('"once"', '"none"'))).toEqual([
      expect.stringContaining("do not match their hash"),
    ]);
    expect(await mistakes("")).toEqual([expect.stringContaining("bureau.lock LOCK_INVALID")]);
  });
});

test("a pinned file goes under a folder or takes the path given, and a missing one is named", async () => {
  const team = await shopWith();
  const pinning = (pin) => lockTeam({ ...team, definition: { ...team.definition, skills: [], pin } }, false);
  const { changes } = await pinning({ "/a": "documents/refunds.md", "/b/returns.md": "documents/refunds.md" });
  expect(changes.map(({ name }) => name)).toEqual(["/a/refunds.md", "/b/returns.md"]);
  await expect(pinning({ "/a/": "documnets" })).rejects.toThrow("pin./a/: There is no file or folder");
});

test("parsers and models are pinned, by check and by the built-in workers", async () => {
  const team = await teamOf({
    knowledge: {},
    models: { default: { endpoint: "http://127.0.0.1:1/v1", model: "large" } },
  });
  const pins = { skills: {}, ...pinBuiltins(team.definition) };
  expect(pins.models.embedding).toMatch(/@[0-9a-f]{40}$/);
  const older = {
    ...pins,
    parsers: { ...pins.parsers, pdf: "0.9.0" },
    models: { ...pins.models, embedding: "other@main" },
  };
  const { problems } = await checkRelease({ ...team, lock: { format: 1, documents: {}, ...older } });
  expect(problems.map(({ code, message }) => `${code} ${message.split(":")[0]}`)).toEqual([
    "PIN_CHANGED parsers.pdf",
    "PIN_CHANGED models.embedding",
  ]);
  const guardOf = (name) => lockGuard({ name, code: team, log: { error() {}, info() {} } });
  const smaller = { ...pins, models: { ...pins.models, "language-model.default": "small" } };
  const offered = [undefined, pins, older, smaller];
  expect(offered.map(await guardOf("parser"))).toEqual([true, true, false, true]);
  expect(offered.map(await guardOf("indexer"))).toEqual([true, true, false, true]);
  expect(offered.map(await guardOf("language-model"))).toEqual([true, true, true, false]);
});

test("a worker whose skill needs a path that its role lacks refuses to start", async () => {
  const { manifest } = await teamOf({
    skills: [skill("read")],
    roles: { clerk: { serves: "read", knowledge: { read: "/policy/" } } },
  });
  const start = (path) => {
    const skills = [skill("read", { knowledge: { read: [path] }, run: () => ({}) })];
    return startRole({
      name: "clerk",
      role: manifest.roles.clerk,
      code: { definition: { name: "t", skills } },
      environment: {},
    });
  };
  await expect(start("/policy/hr/")).resolves.toBeDefined();
  await expect(start("/hr/")).rejects.toMatchObject({ code: "SCOPE_MISSING" });
});

describe("what breaks a contract", () => {
  const terms = (side, value, rest = {}) => {
    const schema = z.toJSONSchema(value ? z.object({ value }) : z.object({}), { io: side });
    return { effect: "none", knowledge: {}, data: {}, input: {}, output: {}, [side]: schema, ...rest };
  };
  const tree = (leaf) => {
    const Tree = z.object({
      leaf,
      get parts() {
        return z.array(Tree);
      },
    });
    return Tree;
  };
  const shapes = (...kinds) =>
    z.discriminatedUnion(
      "kind",
      kinds.map((kind) => z.object({ kind: z.literal(kind) })),
    );
  const text = z.string();

  test.each([
    ["optional", text, text.optional()],
    ["nullable", text, text.nullable()],
    ["an enum", z.enum(["a", "b"]), z.enum(["a", "b", "c"])],
    ["an enum and a text", z.enum(["a"]), text],
    ["whole numbers", z.int(), z.number()],
    ["a bound", z.number().max(10), z.number().max(20)],
    ["an exclusive bound", z.number().positive(), z.number().min(0)],
    ["a length", text.min(2), text.min(1)],
    ["a format", z.email(), text],
    ["a list's items", z.array(text), z.array(z.union([text, z.number()]))],
    ["a record's values", z.record(text, z.int()), z.record(text, z.number())],
    ["a tuple", z.tuple([text, z.int()]), z.tuple([text, z.number()])],
    ["a union", shapes("a", "b"), shapes("a", "b", "c")],
    ["a recursive type", tree(z.int()), tree(z.number())],
    ["anything", text, z.unknown()],
  ])("input may only widen and output only narrow: %s", (_, narrow, wide) => {
    const breaks = (side, from, to) => breaksBetween(terms(side, from), terms(side, to)).length > 0;
    expect([breaks("input", narrow, wide), breaks("output", wide, narrow)]).toEqual([false, false]);
    expect([breaks("input", wide, narrow), breaks("output", narrow, wide)]).toEqual([true, true]);
    expect([narrow, wide].flatMap((type) => [breaks("input", type, type), breaks("output", type, type)])).not.toContain(
      true,
    );
  });

  test.each([
    ["input", undefined, text.default("a"), []],
    ["input", undefined, text, ["input.value is now required"]],
    ["input", text.optional(), undefined, ["input.value is gone"]],
    ["input", z.object({}), z.strictObject({}), ["input.value.* no longer takes any value"]],
    ["input", text, text.meta({ writes: "a.b" }), ["input.value has another writes tag"]],
    ["output", undefined, text, []],
    ["output", text, text.describe("words"), []],
    ["output", text, undefined, ["output.value is gone"]],
    ["output", text, z.number(), ["output.value may now be any number"]],
    ["output", text.meta({ data: "a.b" }), text, ["output.value has another data tag"]],
  ])("a field of the %s, case %#", (side, from, to, expected) => {
    expect(breaksBetween(terms(side, from), terms(side, to))).toEqual(expected);
  });

  test("a riskier effect and a new need", () => {
    const [plain, risky] = [terms("input"), terms("input", undefined, { effect: "once", data: { write: ["orders"] } })];
    expect(breaksBetween(plain, risky)).toEqual(["its effect is now once", "it now needs to write orders"]);
    expect(breaksBetween(risky, plain)).toEqual([]);
  });

  test.each([
    ["1.0.0", "1.0.1", false],
    ["1.0.0", "1.2.0", false],
    ["1.0.0", "2.0.0", true],
    ["0.1.0", "0.2.0", true],
  ])("from %s to %s it may: %s", async (from, to, isAllowed) => {
    const skills = [skill("a", { version: from }), skill("a", { version: to, effect: "once" })];
    expect((await checkRelease(await teamOf({ skills }))).ok).toBe(isAllowed);
  });
});
