import type { StreamInfo } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { expect, test } from "vitest";
import { mayBeDeposed } from "../../bus/connection/servers.js";

/** For each follower, the milliseconds since the leader heard it, or 0 for never. */
test.each([
  [[], false],
  [[900, 60_000], false],
  [[3000, 3000], true],
  [[0, 0], true],
  [[900, 900, 3000, 3000], false],
  [[900, 3000, 3000, 3000], true],
])("a leader is believed only while it hears a majority: %j", (silences, expected) => {
  const replicas = silences.map((ms) => ({ active: nanos(ms), current: false }));
  const info = { config: { num_replicas: silences.length + 1 }, cluster: { replicas } };
  expect(mayBeDeposed(info as StreamInfo)).toBe(expected);
});
