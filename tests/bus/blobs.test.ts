import { jetstreamManager } from "@nats-io/jetstream";
import { expect, onTestFinished, test } from "vitest";
import { Blobs } from "../../bus/blobs/blobs.js";
import { startTestBroker } from "../support/broker.js";

async function openStore() {
  const broker = await startTestBroker();
  onTestFinished(broker.stop);
  return { blobs: await Blobs.open(broker.nc), manager: await jetstreamManager(broker.nc) };
}

test("files of no, one and many pieces come back whole", async () => {
  const { blobs } = await openStore();
  for (const size of [0, 10, 20_000_000]) {
    const bytes = Buffer.alloc(size, "文件abc");
    const { $blob } = await blobs.put(bytes);
    expect(bytes.equals(await blobs.get($blob))).toBe(true);
  }
});

test.each([1, 2, 3])("a file that has lost piece %i of 3 is refused, and storing it again mends it", async (seq) => {
  const { blobs, manager } = await openStore();
  const bytes = Buffer.alloc(300_000, "文件abc");
  const { $blob } = await blobs.put(bytes);
  await manager.streams.deleteMessage("OBJ_blobs", seq);
  await expect(blobs.get($blob)).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
  await blobs.put(bytes);
  expect(bytes.equals(await blobs.get($blob))).toBe(true);
});
