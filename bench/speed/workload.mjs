import assert from "node:assert";
import { randomBytes } from "node:crypto";

export const IN_FLIGHT = 64;
export const STEPS = ["first", "second", "third"];

export function advance(item) {
  return { ...item, n: item.n + 1, pad: (item.id + item.n).repeat(12) };
}

export function median(values) {
  return quantile(values, 0.5);
}

export function quantile(values, share) {
  return [...values].sort((left, right) => left - right)[Math.floor((values.length - 1) * share)];
}

/** Keeps `inFlight` runs going until the time or the count is up, and checks every result. Each step carries `bodyBytes` more. */
export async function drive(run, { inFlight, seconds = Infinity, count = Infinity, steps = 3, bodyBytes }) {
  const latencies = [];
  const startedAt = performance.now();
  let started = 0;
  const lane = async () => {
    while (performance.now() - startedAt < seconds * 1000 && started++ < count) {
      const input = { id: crypto.randomUUID(), n: 0, pad: "" };
      if (bodyBytes) input.body = randomBytes(bodyBytes * 0.75).toString("base64");
      const sentAt = performance.now();
      const output = await run(input);
      latencies.push(performance.now() - sentAt);
      assert.deepEqual(output, steps === 0 ? input : advance({ ...input, n: steps - 1 }));
    }
  };
  await Promise.all(Array.from({ length: inFlight }, lane));
  const perSecond = (latencies.length * 1000) / (performance.now() - startedAt);
  return { runs: latencies.length, perSecond, p50: median(latencies), p95: quantile(latencies, 0.95) };
}
