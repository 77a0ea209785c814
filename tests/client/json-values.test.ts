import { expect, test } from "vitest";
import { createClient } from "../../client/index.js";
import { defineSkill, z } from "../../index.js";
import { testSkill, testTeam } from "../../testkit/index.js";
import { listen } from "../knowledge/servers.js";

class Account {
  readonly #balance = 7;
  get balance() {
    return this.#balance;
  }
}

const loop: Record<string, unknown> = {};
loop.self = loop;

const LOST: Array<[string, unknown, string?]> = [
  ["a Map", new Map([["a", 1]])],
  ["a Set", new Set([1])],
  ["an Error", new RangeError("no")],
  ["a RegExp", /a/],
  ["a Promise", Promise.resolve(1)],
  ["a Uint8Array", Buffer.from("a")],
  ["an invalid Date", new Date(Number.NaN)],
  ["an instance with no fields of its own", new Account()],
  ["NaN", Number.NaN],
  ["-Infinity", Number.NEGATIVE_INFINITY],
  ["a BigInt", 1n],
  ["a function", () => 1],
  ["a symbol", Symbol("a")],
  ["undefined in a list", [1, undefined], ".1"],
  ["a value that contains itself", loop, ".self"],
];

const plain = { version: "1.0.0", description: "", effect: "none", input: z.any(), output: z.any() } as const;
const giving = (value: unknown, output: z.ZodType = z.any()) =>
  defineSkill({ ...plain, name: "give", output, run: () => value });

test.each(LOST)("%s is refused by its field, wherever it is given", async (what, value, rest = "") => {
  const sent = { rows: [{ cell: value }] };
  const refusal = (code: string, under = "") => ({
    code,
    message: expect.stringContaining(`. ${under}rows.0.cell${rest}: JSON cannot hold ${what}`),
  });
  const pass = defineSkill({ ...plain, name: "pass", run: (_input, ctx) => ctx.call("give", sent) });
  const roles = { giver: { serves: ["give"] }, passer: { serves: ["pass"], calls: ["give"] } };
  const kit = await testTeam({ name: "kit", knowledge: false, skills: [giving(sent), pass], roles });
  expect(await kit.run("give")).toMatchObject({ status: "failed", error: refusal("OUTPUT_INVALID") });
  expect(await kit.run("pass")).toMatchObject({ status: "failed", error: refusal("INPUT_INVALID") });
  await expect(kit.run("give", sent)).rejects.toMatchObject(refusal("INPUT_INVALID", "input."));
  const client = createClient({ url: await listen((_, response) => response.end("{}")), token: "none" });
  await expect(client.run("give", sent)).rejects.toMatchObject(refusal("INPUT_INVALID", "input."));
});

test("an object schema does not pass a Map off as an empty object", async () => {
  const { error } = await testSkill(
    giving({ stock: new Map([["lamp", 7]]) }, z.object({ stock: z.looseObject({}) })),
    {},
  );
  expect(error?.message).toContain("stock: JSON cannot hold a Map");
});

test("what JSON holds passes, with dates, shared parts and absent fields", async () => {
  const shared = Object.assign(Object.create(null), { n: 0 });
  const row = new (class Row {
    id = 1;
  })();
  const value = {
    at: new Date(0),
    url: new URL("https://shop.example/"),
    gone: undefined,
    twice: [shared, shared],
    row,
    none: {},
  };
  expect((await testSkill(giving(value), {})).data).toEqual({
    at: "1970-01-01T00:00:00.000Z",
    url: "https://shop.example/",
    twice: [{ n: 0 }, { n: 0 }],
    row: { id: 1 },
    none: {},
  });
});
