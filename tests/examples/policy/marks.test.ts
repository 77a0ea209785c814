import { expect, test } from "vitest";
import { teamModule } from "./team.js";

const { claimFindings } = await teamModule("validation/facts.ts");
const { amountsIn } = await teamModule("text/amounts.ts");

function codesOf(text, source) {
  const cited = {
    id: "P1",
    record: { title: "Grants", dates: {} },
    period: { status: "in_force", start: {}, end: {} },
    passages: [{ text: source, terms: [], changes: [] }],
    notices: [],
  };
  return claimFindings({ text }, [cited], { texts: [], days: [], terms: [] }).map(({ message }) => message);
}

test("a quotation keeps a raised mark apart from its number", () => {
  const source = "The grant is $450² a year.";
  expect(codesOf("“The grant is $450² a year”", source)).toEqual([]);
  expect(codesOf("“The grant is $4502 a year”", source)).toContain("$4502 is not in P1.");
});

test("a mark after a date makes no other day", () => {
  expect(codesOf("Apply by 2024-03-12.", "Apply by 2024/3/1².")).toContain("2024-03-12 is not a date of P1.");
});

test("an amount keeps its exponent", () => {
  expect(amountsIn("$10³ or 450²元")).toEqual(["$10³", "450²元"]);
});
