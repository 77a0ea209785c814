import type { Element } from "domhandler";
import { textContent } from "domutils";
import { positionOf } from "../addresses.js";
import { childOf, findAll, isOn } from "./archive.js";

type Value = string | number | boolean;
type Position = ReturnType<typeof positionOf>;
/** The stored value of a cell, which is "" if it has none. */
export type ValueAt = (position: Position) => Value;
type Formula = (cell: Position, valueAt: ValueAt) => Value;

export interface ConditionalStrikes {
  isStruck(cell: Position, valueAt: ValueAt): boolean;
  /** Some rule is more than one comparison, and was not worked out. */
  isUncertain: boolean;
}

const OPERAND = String.raw`\$?[A-Z]{1,3}\$?\d+|"(?:[^"]|"")*"|-?\d+(?:\.\d+)?|TRUE|FALSE`;
const COMPARISON = new RegExp(`^(${OPERAND})(?: *([<>]=?|<>|=) *(${OPERAND}))?$`);
const OPERATORS = new Map(
  Object.entries({
    equal: "=",
    notEqual: "<>",
    lessThan: "<",
    lessThanOrEqual: "<=",
    greaterThan: ">",
    greaterThanOrEqual: ">=",
  }),
);

/** A reference with no "$" moves with the cell, from the first one of the rule's range. */
function operandOf(text: string, origin: Position): Formula {
  if (text.startsWith('"')) return () => text.slice(1, -1).replaceAll('""', '"');
  if (!/^\$?[A-Z]+\$?\d/.test(text)) return () => (/\d/.test(text) ? Number(text) : text === "TRUE");
  const { row, column } = positionOf(text.replaceAll("$", ""));
  return (cell, valueAt) =>
    valueAt({
      row: /\$\d/.test(text) ? row : row + cell.row - origin.row,
      column: text.startsWith("$") ? column : column + cell.column - origin.column,
    });
}

/** As Excel compares: case is ignored, an empty cell is 0 or FALSE, and numbers come before text and truth values. */
function signOf(left: Value, right: Value): string {
  const typed = (value: Value, other: Value): Value => {
    if (value === "" && typeof other !== "string") return typeof other === "number" ? 0 : false;
    return typeof value === "string" ? value.toLowerCase() : value;
  };
  const rank = (value: Value): number => ["number", "string", "boolean"].indexOf(typeof value);
  const [one, other] = [typed(left, right), typed(right, left)];
  if (one === other) return "=";
  return (rank(one) === rank(other) ? one < other : rank(one) < rank(other)) ? "<" : ">";
}

function conditionOf(rule: Element, corner: string): Formula | undefined {
  const { type, operator = "", text = "" } = rule.attribs;
  if (type === "containsText" && !/[*?~]/.test(text))
    return (cell, valueAt) => String(valueAt(cell)).toLowerCase().includes(text.toLowerCase());
  const formula = textContent(findAll(rule, "formula")[0] ?? []).trim();
  const whole = type === "cellIs" ? `${corner}${OPERATORS.get(operator)}${formula}` : formula;
  const [, first, signs, second = ""] = (/^(?:cellIs|expression)$/.test(type ?? "") && COMPARISON.exec(whole)) || [];
  if (!first) return undefined;
  const [left, right] = [operandOf(first, positionOf(corner)), operandOf(second, positionOf(corner))];
  if (!signs) return (cell, valueAt) => typeof left(cell, valueAt) !== "string" && left(cell, valueAt);
  return (cell, valueAt) => signs.includes(signOf(left(cell, valueAt), right(cell, valueAt)));
}

function covers([from, to = from]: Position[], { row, column }: Position): boolean {
  return Boolean(from && to && row >= from.row && row <= to.row && column >= from.column && column <= to.column);
}

/** Reads the conditional formats of a sheet. `strikes` says, for each format by its number, whether it strikes text out. */
export function conditionalStrikes(xml: string, strikes: boolean[]): ConditionalStrikes {
  const start = xml.indexOf("<conditionalFormatting");
  const rules = findAll(start < 0 ? "" : xml.slice(start), "conditionalFormatting").flatMap((format) => {
    const ranges = (format.attribs.sqref ?? "").replaceAll("$", "").split(" ");
    const corner = ranges[0]?.split(":")[0] ?? "";
    const areas = ranges.map((range) => range.split(":").map(positionOf));
    return findAll(format, "cfRule")
      .filter((rule) => strikes[Number(rule.attribs.dxfId)] || isOn(childOf(findAll(rule, "font")[0], "strike")))
      .map((rule) => ({ areas, holds: positionOf(corner).row ? conditionOf(rule, corner) : undefined }));
  });
  return {
    isUncertain: rules.some(({ holds }) => !holds),
    isStruck: (cell, valueAt) =>
      rules.some(({ areas, holds }) => areas.some((area) => covers(area, cell)) && holds?.(cell, valueAt)),
  };
}
