import { comparisonOf, type StrikeRule, UNKNOWN_FORMULA } from "../office/conditional-strikes.js";
import type { Area } from "../office/formulas.js";
import { columnName, type Position } from "../tables/addresses.js";
import { Cursor } from "./records.js";

const COMPARISONS = "between notBetween equal notEqual greaterThan lessThan greaterThanOrEqual lessThanOrEqual".split(
  " ",
);
/** From code 3 on. */
const OPERATORS = "+ - * / ^ & < <= = >= > <>".split(" ");
/** With how many arguments each takes, where the file does not say. */
const FUNCTIONS: Record<number, [string, number?]> = {
  ...{ 1: ["IF"], 3: ["ISERROR", 1], 25: ["INT", 1], 32: ["LEN", 1], 36: ["AND"], 37: ["OR"], 38: ["NOT", 1] },
  ...{ 74: ["NOW", 0], 82: ["SEARCH"], 112: ["LOWER", 1], 113: ["UPPER", 1], 115: ["LEFT"], 116: ["RIGHT"] },
  ...{ 117: ["EXACT", 2], 118: ["TRIM", 1], 124: ["FIND"], 127: ["ISTEXT", 1], 128: ["ISNUMBER", 1] },
  ...{ 129: ["ISBLANK", 1], 221: ["TODAY", 0] },
};

/** Writes out a formula that is stored with its operators last. Undefined if it holds a part that is not known. */
function formulaIn(bytes: Buffer, origin: Position): string | undefined {
  const cursor = new Cursor([bytes]);
  const stack: string[] = [];
  const take = (count: number): string[] => stack.splice(stack.length - count);
  while (!cursor.isAtEnd) {
    const stored = cursor.number(1);
    // Higher bits say only how an operand is passed.
    const code = stored < 0x20 ? stored : (stored & 0x1f) | 0x20;
    if (OPERATORS[code - 3]) stack.push(`(${take(2).join(OPERATORS[code - 3])})`);
    else if (code === 0x13) stack.push(`-${stack.pop()}`);
    else if (code === 0x17) stack.push(`"${cursor.text(1).text.replaceAll('"', '""')}"`);
    else if (code === 0x19) {
      const [kind] = [cursor.number(1), cursor.number(2)];
      if (kind & 0x14) return undefined;
    } else if (code === 0x1d) stack.push(cursor.number(1) ? "TRUE" : "FALSE");
    else if (code === 0x1e) stack.push(String(cursor.number(2)));
    else if (code === 0x1f)
      stack.push(String(Buffer.from(Array.from({ length: 8 }, () => cursor.number(1))).readDoubleLE()));
    else if (code === 0x21 || code === 0x22) {
      const stated = code === 0x22 ? cursor.number(1) : undefined;
      const [name, count = stated] = FUNCTIONS[cursor.number(2)] ?? [];
      if (!name || count === undefined) return undefined;
      stack.push(`${name}(${take(count).join(",")})`);
    } else if (code === 0x24 || code === 0x2c) {
      const [row, column] = [cursor.number(2), cursor.number(2)];
      // The second kind counts from the cell at hand.
      const [top, left] = code === 0x2c ? [origin.row - 1, origin.column - 1] : [0, 0];
      const letters =
        column & 0x4000 ? columnName(((column + left) & 0xff) + 1) : `$${columnName((column & 0xff) + 1)}`;
      stack.push(letters + (column & 0x8000 ? ((row + top) & 0xffff) + 1 : `$${row + 1}`));
    } else if (code !== 0x15) return undefined;
  }
  return stack.pop();
}

export function areasIn(header: Buffer): Area[] {
  return Array.from({ length: header.readUInt16LE(12) }, (_, index) => {
    const edge = (at: number): number => header.readUInt16LE(14 + index * 8 + at * 2) + 1;
    return { top: edge(0), bottom: edge(1), left: edge(2), right: edge(3) };
  });
}

/** A rule that strikes nothing counts too, since the first that holds is the only one applied. */
export function strikeRuleIn(rule: Buffer, areas: Area[], priority: number): StrikeRule {
  const [firstBytes, secondBytes, parts] = [rule.readUInt16LE(2), rule.readUInt16LE(4), rule.readUInt32LE(6)];
  const numberBytes = parts & (1 << 25) ? (rule.readUInt16LE(10) & 1 ? rule.readUInt16LE(12) : 2) : 0;
  const font = parts & (1 << 26) ? rule.subarray(12 + numberBytes) : undefined;
  const strikes = Boolean(font && font.readUInt8(68) & 0x80 && !(font.readUInt8(88) & 0x80));
  const origin = { row: areas[0]?.top ?? 1, column: areas[0]?.left ?? 1 };
  const formulas = rule.subarray(rule.length - firstBytes - secondBytes);
  const [first = UNKNOWN_FORMULA, second = UNKNOWN_FORMULA] = [
    formulas.subarray(0, firstBytes),
    formulas.subarray(firstBytes),
  ].map((bytes) => formulaIn(bytes, origin));
  const cell = `${columnName(origin.column)}${origin.row}`;
  const formula = rule[0] === 1 ? comparisonOf(cell, COMPARISONS[rule.readUInt8(1) - 1] ?? "", first, second) : first;
  return { areas, origin, formula, strikes, priority };
}
