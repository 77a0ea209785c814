import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ERRORS, httpStatusOf } from "../../contracts/errors/catalogue.js";
import { BureauError, codedError, failure, hasCode } from "../../contracts/errors/errors.js";

const ROOT = join(import.meta.dirname, "../..");

test("the reference's table of errors is the catalogue", () => {
  const file = join(ROOT, "docs/reference.md");
  const rows = Object.entries(ERRORS).map(
    ([code, { status, retryable, advice }]) =>
      `| \`${code}\` | ${status} | ${retryable ? "Yes" : "No"} | ${advice} |\n`,
  );
  const table = /(?<=\| Code \| Status \| Retry \| What to do \|\n.*\n)(\|.*\n)*/;
  if (process.env.UPDATE_DOCS) writeFileSync(file, readFileSync(file, "utf8").replace(table, rows.join("")));
  const advice = "Run `UPDATE_DOCS=1 npx vitest run tests/contracts/errors.test.ts`";
  expect(readFileSync(file, "utf8").match(table)?.[0], advice).toBe(rows.join(""));
});

test("something raises every code of the catalogue", () => {
  const { include } = JSON.parse(readFileSync(join(ROOT, "tsconfig.json"), "utf8"));
  const source = include
    .filter((name) => !name.endsWith(".ts"))
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, name)))
    .filter((file) => file.endsWith(".ts") && !file.startsWith(join(ROOT, "contracts/api")))
    .map((file) => readFileSync(file, "utf8"))
    .join("\n")
    // To look for a code is not to raise it.
    .replace(/hasCode\([^"]*("\w+",? ?)+|[=!]== "\w+"(?! \?)/g, "");
  expect(Object.keys(ERRORS).filter((code) => !source.includes(`"${code}"`))).toEqual([]);
});

test("the catalogue says whether to retry, unless the site does, and a skill's error keeps its own default", () => {
  expect(codedError("TIMEOUT", "slow").retryable).toBe(true);
  expect(codedError("TIMEOUT", "slow", { retryable: false }).retryable).toBe(false);
  expect(failure("DEAD_LETTER", "lost")).toStrictEqual({ code: "DEAD_LETTER", message: "lost", retryable: true });
  expect(new BureauError("TIMEOUT", "slow").retryable).toBe(false);
});

test("a code is found on an error or a failure, but not on another library's error", () => {
  expect(hasCode(codedError("TIMEOUT", "slow"), "CANCELLED", "TIMEOUT")).toBe(true);
  expect(hasCode(failure("TIMEOUT", "slow"), "TIMEOUT")).toBe(true);
  expect(hasCode(failure("TIMEOUT", "slow"), "CANCELLED")).toBe(false);
  expect(hasCode(Object.assign(new Error("slow"), { code: "TIMEOUT" }), "TIMEOUT")).toBe(false);
  expect(hasCode(undefined, "TIMEOUT")).toBe(false);
});

test.each([
  ["QUEUE_FULL", false, 429],
  ["RUN_NOT_RETRYABLE", true, 409],
  ["ROLE_NOT_FOUND", true, 404],
  ["DOCUMENT_CHANGED", true, 503],
  ["STORE_UNAVAILABLE", false, 422],
  ["ORDER_NOT_FOUND", true, 404],
  ["OUT_OF_STOCK", false, 422],
  ["WAREHOUSE_DOWN", true, 503],
  ["constructor", false, 422],
])("%s, retryable %s, is HTTP %i", (code, retryable, status) => {
  expect(httpStatusOf({ code, retryable })).toBe(status);
});
