import fc from "fast-check";
import { expect, test } from "vitest";
import { Matrix } from "../../../knowledge/stores/matrix.js";

const vector = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 3, maxLength: 3 });
const row = fc.record({ windows: fc.array(vector, { minLength: 1, maxLength: 5 }), isAllowed: fc.boolean() });

test("each allowed row scores as its best window, and the others are left alone", () => {
  const property = fc.property(fc.array(row, { minLength: 1, maxLength: 12 }), vector, (rows, query) => {
    const matrix = new Matrix(
      rows.map(({ windows }, at) => ({ row: at, windows: windows.length, vectors: Float32Array.from(windows.flat()) })),
    );
    const scores = new Float64Array(rows.length).fill(-Infinity);
    matrix.raise(
      scores,
      Uint8Array.from(rows, ({ isAllowed }) => Number(isAllowed)),
      Float64Array.from(query),
    );
    const dot = (window) => window.reduce((sum, value, at) => sum + value * query[at], 0);
    expect([...scores]).toEqual(
      rows.map(({ windows, isAllowed }) => (isAllowed ? Math.max(...windows.map(dot)) : -Infinity)),
    );
  });
  fc.assert(property, { seed: 1 });
});
