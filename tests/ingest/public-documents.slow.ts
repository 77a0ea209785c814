import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { IngestSettings } from "../../contracts/knowledge/document.js";
import { linesOf } from "../../ingest/content/model.js";
import { parseFile } from "../../ingest/parse.js";

const folder = "../shared/data/documents";
const present = existsSync(`${folder}/expected.jsonl`);
const lines = present ? readFileSync(`${folder}/expected.jsonl`, "utf8").trim().split("\n") : [];
const squeeze = (text) => text.replace(/\s/g, "");

function inOrder(text, parts) {
  let from = 0;
  return parts.every((part) => {
    const at = text.indexOf(squeeze(part), from);
    from = at + squeeze(part).length;
    return at >= 0;
  });
}

describe("public documents, before masking", () => {
  if (!present) test.skip(`skipped: ${folder} is not on this machine`, () => {});
  test.for(lines.map((line) => JSON.parse(line)))("$file", { timeout: 300_000 }, async (expected) => {
    const parsing = parseFile(
      { name: expected.file, bytes: readFileSync(`${folder}/${expected.file}`) },
      IngestSettings.parse({}),
    );
    if (expected.expect === "refuse") {
      return expect(parsing).rejects.toMatchObject({ code: `DOCUMENT_${expected.refusal.toUpperCase()}` });
    }
    const { blocks } = await parsing;
    const text = squeeze(blocks.flatMap(linesOf).join(""));
    const rows = blocks
      .filter(({ kind }) => kind === "table")
      .flatMap(linesOf)
      .map(squeeze);
    expect(expected.must_contain.filter((part) => !text.includes(squeeze(part)))).toEqual([]);
    expect(expected.must_not_contain.filter((part) => text.includes(squeeze(part)))).toEqual([]);
    expect(expected.rows.filter((cells) => !rows.some((row) => inOrder(row, cells)))).toEqual([]);
    if (expected.in_order) expect(inOrder(text, expected.must_contain)).toBe(true);
  });
});
