import { execFile } from "node:child_process";
import { appendFile, cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createClient } from "../../client/index.js";
import { loadTeam } from "../../team/load.js";
import { checkRelease } from "../../team/release.js";
import { stateOfTypes, typesFileIn } from "../../team/types/types-file.js";
import { bureau, ROOT } from "../support/system.js";

const PREAMBLE = `import { createClient } from ${JSON.stringify(join(ROOT, "dist/client/index.js"))};
import type { Team } from "./bureau-types.js";
const client = createClient<Team>({ url: "", token: "" });
const items: string[] = [];
const order = (await client.run("order", { items })).output!;
const is = <T,>(value: T) => value;`.split("\n");

const RIGHT = [
  'await client.run("order", { items, coupon: "c", count: 2, extra: { any: 1 } })',
  "is<{ total: number; serial: string; count: number; text: string; span: [string, number] }>(order)",
  'is<"gold" | "plain" | null>(order.tier)',
  "is<number | undefined>(order.second?.by.anything ?? order.secondTotal ?? order.tip)",
  "is<string | undefined>(order.bills[0]?.parts?.[0]?.parts?.[0]?.name)",
  'is<number | undefined>((await client.run("orders.quote@1", { items })).output?.total)',
  'is<string | undefined>((await client.run("parts.explode", { id: 1 })).output)',
  'is<string | undefined>((await client.run("parts.explode@1", { sku: "a" })).output?.name)',
  'is<boolean | undefined>((await client.run("ask", { question: "?" })).output?.found)',
  'is<boolean>((await client.signal("id", "delivered", { serial: "S1" })).taken)',
  'await client.signal({ key: "k" }, "recalled", { batch: 1 }, { key: "once" })',
  'await client.signal({ labels: { order: "7" } }, "nudged")',
  'await client.signal("id", "seen")',
  'await client.run("parts.count", {})',
];

/** Each with what the compiler must say of it. */
const WRONG = [
  ['await client.run("ordre", { items })', '"ordre"'],
  ['await client.run("order", { items: [1] })', "'number' is not assignable to type 'string'"],
  ['await client.run("order", {})', "'items' is missing"],
  ['await client.run("order", { items, cupon: "c" })', "'cupon' does not exist"],
  ['await client.run("parts.explode@1", { id: 1 })', "'id' does not exist"],
  ["order.sum", "'sum' does not exist"],
  ["order.bills[0]?.parts?.[0]?.nmae", "'nmae' does not exist"],
  ["is<string>(order.total)", "'number' is not assignable"],
  ["order.note.length", "possibly 'undefined'"],
  ["order.second.total", "possibly 'null'"],
  ["order.secondTotal.toFixed()", "possibly 'undefined'"],
  ["order.tip.toFixed()", "possibly 'undefined'"],
  ["order.doubled.toFixed()", "'unknown'"],
  ['await client.signal("id", "delivered", { serial: 1 })', "'number' is not assignable to type 'string'"],
  ['await client.signal("id", "recalled", { batch: "1" })', "'string' is not assignable to type 'number'"],
  ['await client.signal("id", "delivered")', "Expected 3-4 arguments"],
  ['await client.signal("id", "noted", null)', "'null' is not assignable"],
  ['await client.run("parts.count", { sku: "a" })', "not assignable to type 'never'"],
  ['await client.signal("id", "arrived", {})', '"arrived"'],
];

let dir: string;
beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), "bureau-types-"));
  await cp(join(ROOT, "tests/teams/typed"), dir, { recursive: true });
  expect((await bureau(["types"], { cwd: dir })).stdout).toContain("Wrote bureau-types.d.ts");
});
afterAll(() => rm(dir, { recursive: true }));

test("with the generated types, right calls compile and each wrong one fails for its own reason", async () => {
  const lines = [...PREAMBLE, ...RIGHT, ...WRONG.map(([line]) => line)];
  await writeFile(join(dir, "caller.mts"), lines.join(";\n"));
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--pretty", "false"];
  const { stdout } = await promisify(execFile)(join(ROOT, "node_modules/.bin/tsc"), [...options, "caller.mts"], {
    cwd: dir,
  }).catch((error) => error);
  const said = stdout
    .split(/^(?=\S)/m)
    .map((error) => [lines[Number(/^caller\.mts\((\d+)/.exec(error)?.[1]) - 1], error]);
  expect(said).toEqual(WRONG.map(([line, reason]) => [line, expect.stringContaining(reason)]));
});

test("the file goes stale with a contract, and not with its own layout or a change that no caller sees", async () => {
  const file = typesFileIn(dir);
  const state = async () => stateOfTypes((await loadTeam(dir)).manifest, file);
  await writeFile(file, (await readFile(file, "utf8")).replaceAll("  ", "\t"));
  await appendFile(join(dir, "workflows/bill.yaml"), "deadline: 1h\n");
  expect(await state()).toBe("fresh");
  await appendFile(join(dir, "workflows/order.yaml"), '  rush: "${input.coupon}"\n');
  expect(await checkRelease(await loadTeam(dir))).toMatchObject({ ok: true, problems: [{ code: "TYPES_STALE" }] });
});

test("a signal goes by id, key or labels, and is repeated under one key", async () => {
  const sent = [];
  const fetch = async (url, { body }) => {
    if (sent.push([decodeURIComponent(url), body]) === 1) throw new Error("The gateway is away.");
    return Response.json({});
  };
  const client = createClient({ url: "http://gateway.invalid", token: "t", fetch });
  await client.signal("r1", "delivered", { serial: "S1" });
  await client.signal({ key: "order-7", client: "shop" }, "delivered", { serial: "S2" }, { key: "k" });
  await client.signal({ labels: { order: "7", site: "a" } }, "delivered", null, { key: "k" });
  expect(sent).toEqual([
    [expect.stringMatching(/\/v1\/runs\/r1\/signals\/delivered\?key=.{36}$/), '{"serial":"S1"}'],
    sent[0],
    ["http://gateway.invalid/v1/signals/delivered?runKey=order-7&client=shop&key=k", '{"serial":"S2"}'],
    ["http://gateway.invalid/v1/signals/delivered?label=order=7&label=site=a&key=k", "null"],
  ]);
});
