import { median } from "./workload.mjs";

export async function timed(work) {
  const startedAt = performance.now();
  const value = await work();
  return { value, ms: performance.now() - startedAt };
}

export async function medianMs(times, work) {
  const all = [];
  while (all.length < times) all.push((await timed(work)).ms);
  return median(all);
}

/** For each name in a list of records, the median of its values. */
export function mediansOf(records) {
  return Object.fromEntries(Object.keys(records[0]).map((name) => [name, median(records.map((each) => each[name]))]));
}

export function report(name, figures) {
  console.log(
    name,
    JSON.stringify(figures, (_key, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value)),
  );
}
