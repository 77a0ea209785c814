import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { behindFence } from "../../../workers/confinement/fence.js";
import { guardWrites } from "../../../workers/confinement/write-guard.js";

guardWrites(() => {});
const dir = fs.mkdtempSync(join(tmpdir(), "bureau-writes-"));
afterAll(() => fs.rmSync(dir, { recursive: true }));

const LAPSED = { code: "LEASE_LAPSED" };
const lapsed = (act: () => unknown) => behindFence(Boolean.bind(null, true), async () => act());
const held = (act: () => unknown) => behindFence(Boolean, async () => act());

/** Each prepares, as a role's `setup` might, and gives the act. */
const WAYS: Record<string, (file: string) => Promise<() => unknown>> = {
  sync: async (file) => () => fs.appendFileSync(file, "paid"),
  callback: async (file) => () => promisify(fs.writeFile)(file, "paid"),
  promise: async (file) => () => fs.promises.appendFile(file, "paid"),
  pipe: async (file) => () => pipeline(Readable.from(["paid"]), fs.createWriteStream(file)),
  async rename(file) {
    fs.writeFileSync(`${file}.new`, "paid");
    return () => fs.promises.rename(`${file}.new`, file);
  },
  async descriptor(file) {
    const fd = fs.openSync(file, "a");
    return () => fs.writeSync(fd, "paid") && fs.closeSync(fd);
  },
  async handle(file) {
    const handle = await fs.promises.open(file, "a");
    return () => handle.appendFile("paid").then(() => handle.close());
  },
  async sharedStream(file) {
    const stream = fs.createWriteStream(file, { flags: "a" });
    await once(stream, "ready");
    return () => stream.write("paid") && once(stream.end(), "close");
  },
};

test.for(Object.keys(WAYS))("a lapsed task cannot write, and its neighbour can: %s", async (way) => {
  const file = join(dir, way);
  fs.writeFileSync(file, "");
  const act = await WAYS[way](file);
  await expect(lapsed(act)).rejects.toMatchObject(LAPSED);
  expect(fs.readFileSync(file, "utf8")).toBe("");
  await held(act);
  expect(fs.readFileSync(file, "utf8")).toBe("paid");
});

test("a write that has begun is finished, and the next is refused", async () => {
  const file = join(dir, "begun");
  let hasLapsed = false;
  const twice = () =>
    new Promise((resolve) => {
      fs.writeFile(file, "whole", () => fs.appendFile(file, " and more", resolve));
      hasLapsed = true;
    });
  expect(await behindFence(() => hasLapsed, twice)).toMatchObject(LAPSED);
  expect(fs.readFileSync(file, "utf8")).toBe("whole");
});

test("a lapsed task may read, and give a lock back", async () => {
  const lock = join(dir, "lock");
  fs.writeFileSync(lock, "mine");
  expect(await lapsed(() => promisify(fs.readFile)(lock, "utf8"))).toBe("mine");
  await lapsed(() => fs.promises.rm(lock));
  expect(fs.existsSync(lock)).toBe(false);
});
