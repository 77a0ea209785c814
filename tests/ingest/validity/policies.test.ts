import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const DATA = "../shared/data";

// The scanned PDF is left out because OCR is slow. bench/validity.mjs includes it.
test("the dates of real policies meet the target, through the real reader", { timeout: 180_000 }, async ({ skip }) => {
  skip(!existsSync(`${DATA}/policies/labels.jsonl`), `The labelled policies are not in ${DATA}.`);
  // The benchmark exits with 1 on a miss, and its report says more than the exit code.
  const { stdout } = await promisify(execFile)(process.execPath, [
    "bench/validity.mjs",
    DATA,
    "--no-ocr",
    "--json",
  ]).catch((failure) => (failure.stdout ? failure : Promise.reject(failure)));
  const { dates, confidentlyWrong, regions, wrong } = JSON.parse(stdout);
  const detail = JSON.stringify(wrong, null, 1);
  expect(dates.of).toBeGreaterThan(100);
  expect(dates.right / dates.of, detail).toBeGreaterThanOrEqual(0.95);
  expect(confidentlyWrong, detail).toBe(0);
  expect(regions.right / regions.of, detail).toBeGreaterThanOrEqual(0.95);
});
