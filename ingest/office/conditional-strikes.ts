import { parseA1Range } from "@borgar/fx";
import type { Element } from "domhandler";
import { textContent } from "domutils";
import { columnName, type Position } from "../tables/addresses.js";
import { childOf, findAll } from "./archive.js";
import { strikeIn } from "./cell-styles.js";
import { type Area, areaOf, createCompiler, type FormulaContext, isTrue } from "./formulas.js";

/** A conditional format that strikes cells out, or that keeps a later one from doing so. */
export interface StrikeRule {
  areas: Area[];
  /** The cell for which the formula is written. */
  origin: Position;
  formula: string;
  strikes: boolean;
  priority: number;
}

/** Stands for a formula that could not be written out, so that its cells are read with a warning. */
export const UNKNOWN_FORMULA = "UNKNOWN()";

const OPERATORS: Record<string, string> = {
  equal: "=",
  notEqual: "<>",
  lessThan: "<",
  lessThanOrEqual: "<=",
  greaterThan: ">",
  greaterThanOrEqual: ">=",
};

/** Most kinds of rule store their whole condition as a formula. */
function formulaOf(rule: Element, cell: string, ranges: string[]): string {
  const { type = "", operator = "", text = "" } = rule.attribs;
  const [first = "", second] = [...findAll(rule, "formula"), ...findAll(rule, "f")].map(textContent);
  if (type === "duplicateValues" || type === "uniqueValues") {
    const counts = ranges.map((range) => `COUNTIF(${range.replace(/[A-Z]+|\d+/g, "$$$&")},${cell})`);
    return `${counts.join("+")}${type === "uniqueValues" ? "=" : ">"}1`;
  }
  if (type === "containsText" && !first) return `SEARCH("${text.replaceAll('"', '""')}",${cell})`;
  return type === "cellIs" ? comparisonOf(cell, operator, first, second) : first;
}

export function comparisonOf(cell: string, operator: string, first: string, second?: string): string {
  const between = `OR(AND(${cell}>=(${first}),${cell}<=(${second})),AND(${cell}<=(${first}),${cell}>=(${second})))`;
  return { between, notBetween: `NOT(${between})` }[operator] ?? `${cell}${OPERATORS[operator]}(${first})`;
}

/** Reads the conditional formats of a sheet. `formats` says, for each by its number, what it makes of the strike. */
export function strikeRules(xml: string, formats: Array<boolean | undefined>): StrikeRule[] {
  const start = xml.indexOf("<conditionalFormatting");
  const rules = findAll(start < 0 ? "" : xml.slice(start), "conditionalFormatting").flatMap((format) => {
    // A rule that names another sheet is stored as an extension, with its range and its font inside.
    const stated = format.attribs.sqref ?? textContent(childOf(format, "sqref") ?? []);
    const ranges = stated.replaceAll("$", "").trim().split(/\s+/);
    const areas = ranges.flatMap((range) => parseA1Range(range) ?? []).map((range) => areaOf(range));
    const least = (edge: keyof Area): number => areas.reduce((most, area) => Math.min(most, area[edge]), Infinity);
    const origin = { row: least("top"), column: least("left") };
    return (areas.length > 0 ? findAll(format, "cfRule") : []).flatMap((rule) => {
      const { dxfId, stopIfTrue = "", priority = 0 } = rule.attribs;
      const strike = formats[Number(dxfId)] ?? strikeIn(childOf(rule, "dxf"));
      if (strike === undefined && !/^(1|true)$/.test(stopIfTrue)) return [];
      const formula = formulaOf(rule, `${columnName(origin.column)}${origin.row}`, ranges);
      return { areas, origin, formula, strikes: strike === true, priority: Number(priority) };
    });
  });
  return rules.some(({ strikes }) => strikes) ? rules.sort((a, b) => a.priority - b.priority) : [];
}

/** Tells whether a cell is struck, or undefined if that cannot be told. Cells must be asked for row by row. */
export function createStrikeJudge(
  rules: StrikeRule[],
  context: FormulaContext,
): (cell: Position) => boolean | undefined {
  const compile = createCompiler(context);
  // Copying and pasting leaves a sheet with thousands of rules, so only those of the row at hand are tried.
  const waiting = rules
    .flatMap(({ areas, origin, formula, strikes }, rank) => {
      const holds = compile(formula, origin);
      return areas.map((area) => ({ ...area, holds, strikes, rank }));
    })
    .sort((a, b) => b.top - a.top);
  let open: typeof waiting = [];
  let row = 0;
  return (cell) => {
    if (cell.row !== row) {
      row = cell.row;
      const begun = waiting.splice(waiting.findLastIndex(({ top }) => top > row) + 1);
      open = [...open, ...begun].filter(({ bottom }) => bottom >= row).sort((a, b) => a.rank - b.rank);
    }
    // The first rule that holds decides. One that cannot be worked out matters only if it would decide otherwise.
    const possible = new Set<boolean>();
    const decisive = open.find(({ left, right, holds, strikes }) => {
      const value = cell.column >= left && cell.column <= right && holds(cell);
      if (value === undefined) possible.add(strikes);
      return isTrue(value);
    });
    const isStruck = decisive?.strikes ?? false;
    return possible.has(!isStruck) ? undefined : isStruck;
  };
}
