import { type AstExpression, parse, parseA1Ref, type RangeA1, tokenize } from "@borgar/fx";
import type { Position } from "../tables/addresses.js";

/** An empty cell is "", and an error is NaN. */
export type Value = string | number | boolean;

export interface Area {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

export interface StoredSheet {
  rows: number;
  columns: number;
  /** Undefined for a formula that was never computed. */
  valueAt(position: Position): Value | undefined;
}

export interface FormulaContext {
  /** With no name, the sheet that the formula is on. */
  sheet(name?: string): StoredSheet | undefined;
  /** As the workbook counts days. */
  today(): number;
}

/** A formula's value for a cell. Undefined if it asks for something that is not worked out here. */
type Formula = (cell: Position) => Value | undefined;

type Term = (cell: Position) => Value;

/** A look-up in a range that moves with its cell takes quadratic time, so there is an end to it. */
const CELLS_SEARCHED_MAX = 3_000_000;
const RANGES_KEPT = 16;

const UNKNOWN = new Error("The formula is not worked out.");

function unknown(): never {
  throw UNKNOWN;
}

const isError = (value: unknown): boolean => Number.isNaN(value);
const textOf = (value: Value = ""): string =>
  typeof value === "boolean" ? String(value).toUpperCase() : String(value);
const lower = (value?: Value): string => textOf(value).toLowerCase();
const literal = (value?: Value): string => (/[*?~]/.test(textOf(value)) ? unknown() : lower(value));

export function isTrue(value?: Value): boolean {
  return typeof value === "string" ? lower(value) === "true" : Boolean(value);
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

type Operation = (...values: Value[]) => Value;

/** An error among the arguments is the result of these. */
const STRICT: Record<string, Operation> = {
  ...Object.fromEntries(
    ["=", "<>", "<", "<=", ">", ">="].map((signs) => [signs, (a: Value, b: Value) => signs.includes(signOf(a, b))]),
  ),
  "+": (a, b = 0) => Number(a) + Number(b),
  "-": (a, b) => (b === undefined ? -Number(a) : Number(a) - Number(b)),
  "*": (a, b) => Number(a) * Number(b),
  "/": (a, b) => Number(a) / (Number(b) || Number.NaN),
  "%": (a) => Number(a) / 100,
  "&": (a, b) => textOf(a) + textOf(b),
  TRUE: () => true,
  FALSE: () => false,
  AND: (...values) => values.every(isTrue),
  OR: (...values) => values.some(isTrue),
  NOT: (value) => !isTrue(value),
  INT: (value) => Math.floor(Number(value)),
  LEN: (text) => textOf(text).length,
  TRIM: (text) => textOf(text).trim().replace(/ +/g, " "),
  LOWER: lower,
  UPPER: (text) => textOf(text).toUpperCase(),
  EXACT: (a, b) => textOf(a) === textOf(b),
  LEFT: (text, count = 1) => textOf(text).slice(0, Number(count)),
  RIGHT: (text, count = 1) => (Number(count) ? textOf(text).slice(-Number(count)) : ""),
  FIND: (part, text, from = 1) => textOf(text).indexOf(textOf(part), Number(from) - 1) + 1 || Number.NaN,
  SEARCH: (part, text, from = 1) => lower(text).indexOf(literal(part), Number(from) - 1) + 1 || Number.NaN,
};

const LENIENT: Record<string, Operation> = {
  IF: (test, then = 0, otherwise = false) => (isError(test) ? Number.NaN : isTrue(test) ? then : otherwise),
  IFERROR: (value, otherwise) => (isError(value) ? otherwise : value),
  ISERROR: isError,
  ISBLANK: (value) => value === "",
  ISNUMBER: (value) => typeof value === "number" && !isError(value),
  ISTEXT: (value) => typeof value === "string" && value !== "",
};

/** Counted from 1. A range with no rows or no columns, such as A:A, has them all. */
export function areaOf(range: RangeA1, rows = 0, columns = 0): Area {
  const at = (index: number | null | undefined, shift: number, end: number): number =>
    typeof index === "number" ? index + 1 + shift : end;
  return {
    top: at(range.top, range.$top ? 0 : rows, 1),
    left: at(range.left, range.$left ? 0 : columns, 1),
    bottom: at(range.bottom, range.$bottom ? 0 : rows, Infinity),
    right: at(range.right, range.$right ? 0 : columns, Infinity),
  };
}

/** Where each value stands in an area, counted from 1. */
type Finder = (sheet: StoredSheet, area: Area) => Map<string, number[]>;

/** Many rules look into the same few ranges, so those are read once. */
function createFinder(): Finder {
  let recent: Array<{ sheet: StoredSheet; edges: string; places: Map<string, number[]> }> = [];
  let searched = 0;
  return (sheet, { top, left, bottom, right }) => {
    const edges = `${top} ${left} ${bottom} ${right}`;
    const known = recent.find((each) => each.sheet === sheet && each.edges === edges);
    if (known) return known.places;
    const places = new Map<string, number[]>();
    for (let row = top, place = 1; row <= Math.min(bottom, sheet.rows); row++) {
      for (let column = left; column <= Math.min(right, sheet.columns); column++, place++) {
        if (++searched > CELLS_SEARCHED_MAX) unknown();
        const key = lower(sheet.valueAt({ row, column }) ?? unknown());
        if (key && !places.get(key)?.push(place)) places.set(key, [place]);
      }
    }
    recent = [...recent.slice(1 - RANGES_KEPT), { sheet, edges, places }];
    return places;
  };
}

/** Works out the formulas that conditions are commonly made of. A reference with no "$" moves with the cell, from `origin`. */
export function createCompiler(context: FormulaContext): (source: string, origin: Position) => Formula {
  const find = createFinder();
  return (source, origin) => compile(source, origin, context, find);
}

function compile(source: string, origin: Position, context: FormulaContext, find: Finder): Formula {
  function rangeOf(node: AstExpression | undefined): { sheet: StoredSheet; areaFor: (cell: Position) => Area } {
    const reference = node?.type === "ReferenceIdentifier" && parseA1Ref(node.value, { allowNamed: false });
    if (!reference || !("range" in reference) || (reference.context?.length ?? 0) > 1) return unknown();
    return {
      sheet: context.sheet(reference.context?.[0]) ?? unknown(),
      areaFor: ({ row, column }) => areaOf(reference.range, row - origin.row, column - origin.column),
    };
  }

  function lookUp(range: AstExpression | undefined, wanted: AstExpression | undefined): (cell: Position) => number[] {
    const [{ sheet, areaFor }, term] = [rangeOf(range), termOf(wanted)];
    return (cell) => {
      const key = literal(term(cell));
      return /^[<>=]/.test(key) ? unknown() : (find(sheet, areaFor(cell)).get(key) ?? []);
    };
  }

  function callOf(name: string, nodes: AstExpression[]): Term {
    const [first, second, third] = nodes;
    if (name === "TODAY" || name === "NOW") return () => context.today();
    if (name === "COUNTIF") {
      const places = lookUp(first, second);
      return (cell) => places(cell).length;
    }
    if (name === "MATCH" && third?.type === "Literal" && !third.value) {
      const places = lookUp(second, first);
      return (cell) => places(cell)[0] ?? Number.NaN;
    }
    const isStrict = name in STRICT;
    const [operation, terms] = [STRICT[name] ?? LENIENT[name] ?? unknown(), nodes.map(termOf)];
    return (cell) => {
      const values = terms.map((term) => term(cell));
      return isStrict && values.some(isError) ? Number.NaN : operation(...values);
    };
  }

  function termOf(node: AstExpression | undefined): Term {
    switch (node?.type) {
      case "Literal":
        return () => node.value;
      case "ErrorLiteral":
        return () => Number.NaN;
      case "UnaryExpression":
      case "BinaryExpression":
        return callOf(node.operator, node.arguments);
      case "CallExpression":
        return callOf("name" in node.callee ? node.callee.name.toUpperCase() : "", node.arguments);
      default: {
        const { sheet, areaFor } = rangeOf(node);
        return (cell) => {
          const { top: row, left: column, bottom, right } = areaFor(cell);
          return (row === bottom && column === right ? sheet.valueAt({ row, column }) : undefined) ?? unknown();
        };
      }
    }
  }

  let term: Term | undefined;
  let isUnknown = false;
  return (cell) => {
    if (isUnknown) return undefined;
    try {
      term ??= termOf(parse(tokenize(source)));
      return term(cell);
    } catch {
      // A formula that cannot be parsed never will be, but another cell may have what this one lacked.
      isUnknown = !term;
      return undefined;
    }
  };
}
