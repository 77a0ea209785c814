import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";

const folder = "../shared/cases";
const present = existsSync(`${folder}/expected.jsonl`);
const lines = present ? readFileSync(`${folder}/expected.jsonl`, "utf8").trim().split("\n") : [];
const squeeze = (text) => text.replace(/\s/g, "");

describe("files that are easily misread, through `bureau inspect`", () => {
  if (!present) test.skip(`skipped: ${folder} is not on this machine`, () => {});
  test.for(lines.map((line) => JSON.parse(line)))("$file", { timeout: 120_000 }, async (expected) => {
    const command = ["dist/cli/main.js", "inspect", `${folder}/${expected.file}`, "--json"];
    const { text } = JSON.parse((await promisify(execFile)(process.execPath, command)).stdout);
    expect(expected.must_contain.filter((part) => !squeeze(text).includes(squeeze(part)))).toEqual([]);
    expect(expected.must_not_contain.filter((part) => squeeze(text).includes(squeeze(part)))).toEqual([]);
  });
});
