import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { leavesOf } from "../../../../audit/signer.js";
import { leafOf } from "../../../../audit/tree.js";
import { Blobs } from "../../../../bus/blobs/blobs.js";
import { Streams } from "../../../../bus/connection/streams.js";
import { EventLog } from "../../../../bus/log/event-log.js";
import { linkTo, NO_CHAIN } from "../../../../gateway/control/chains.js";
import { Checkpointer } from "../../../../gateway/features/audit/record/checkpointer.js";
import { newSigner, runId } from "../../../audit/records.js";
import { startTestBroker } from "../../../support/broker.js";

let broker;
beforeAll(async () => {
  broker = await startTestBroker();
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => broker.stop());

test("one of several gateways signs a backlog, from memory, and another takes over when it stops", async () => {
  const log = new EventLog(await Streams.open(broker.nc), await Blobs.open(broker.nc));
  const signer = newSigner();
  const [first, second] = [0, 1].map(() => new Checkpointer(log, "origin", () => [signer]));
  let [runs, fed, skippedMs] = [0, 0, 0];
  const clock = performance.now.bind(performance);
  vi.spyOn(performance, "now").mockImplementation(() => clock() + skippedMs);
  const decide = async (count: number) => {
    const chains = Array.from({ length: count }, () => runId(`${runs++}`));
    const rated = [{ type: "run.rated", data: {} }];
    await Promise.all(chains.map((chain) => log.append(chain, linkTo(chain, NO_CHAIN, rated, 1), 0)));
    for (const commit of await log.read(">", fed)) {
      for (const { recent } of [first, second]) recent.see(leafOf(commit));
      fed = commit.seq;
    }
  };
  const signatures = vi.spyOn(signer, "sign");

  await decide(1);
  await first.checkpoint();
  await decide(2000);
  const reads = [vi.spyOn(log.streams, "last"), vi.spyOn(log.streams, "after")];
  await Promise.all([second.signBacklog(), first.signBacklog()]);
  expect(signatures).toHaveBeenCalledTimes(2);
  for (const read of reads) expect(read).not.toHaveBeenCalled();

  await decide(2000);
  await second.signBacklog();
  expect(signatures).toHaveBeenCalledTimes(2);
  skippedMs = 2000;
  await second.signBacklog();
  expect(signatures).toHaveBeenCalledTimes(3);

  // The first has not yet heard of that, and takes its own checkpoint for the last.
  await first.signBacklog();
  const listed = (await log.read("checkpoints", 0)).flatMap(({ events }) => leavesOf(events[0]));
  expect(listed).toHaveLength(runs);
  expect(new Set(listed.map(([, chain]) => chain)).size).toBe(runs);
});
