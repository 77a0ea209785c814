import { expect, test } from "vitest";
import { unsupportedFigures } from "../../../knowledge/answer/claims/support.js";
import { read } from "../../ingest/fixtures.js";
import { documentOf, officeFor } from "../office.js";

const SOURCE = "The allowance is $310⁴ a year.";

test("a source with a raised mark supports its figure, and not the two run together", () => {
  expect(unsupportedFigures("It is $310.", [SOURCE])).toEqual([]);
  expect(unsupportedFigures("It is $3104.", [SOURCE])).toHaveLength(1);
});

test("search finds the figure", async () => {
  const office = await officeFor();
  await office.index("/a", documentOf("Meals", [SOURCE]));
  expect([await office.sources("310"), await office.sources("3104")]).toEqual([["/a"], []]);
});

test("a mark after a date does not change the date", async () => {
  const { validity } = await read("a.html", "<p>Effective date: 2024/3/1<sup>2</sup></p><p>Keys cost 5.</p>");
  expect(validity.effective).toBe("2024-03-01");
});
