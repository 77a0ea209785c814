import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { takeFolder } from "../../../gateway/projections/own-folder.js";

test("gateways that are given one folder each get their own, and the next takes one that is free again", () => {
  const dir = mkdtempSync(join(tmpdir(), "bureau-folder-"));
  const taken = [takeFolder(dir), takeFolder(dir), takeFolder(dir)];
  onTestFinished(() => {
    for (const { release } of taken) release();
    rmSync(dir, { recursive: true });
  });
  taken[0].release();
  taken.push(takeFolder(dir));
  expect(taken.map((folder) => folder.dir)).toEqual([dir, join(dir, "2"), join(dir, "3"), dir]);
});
