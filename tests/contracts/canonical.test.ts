import { configure } from "safe-stable-stringify";
import { expect, test } from "vitest";
import { canonical } from "../../contracts/values/canonical.js";

// Stored hashes were made with the library alone.
const byLibrary = configure({ circularValue: TypeError });

test("the canonical text is the library's, over more shapes than are remembered", () => {
  let state = 7;
  const below = (limit: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const texts = ["", "a", "B", "10", "9", "__proto__", "toJSON", '"\\', "\n", "\ud800", "😀", "退款", "k".repeat(90)];
  const others = [0, -0, 1e21, 0.1, Number.NaN, true, null, undefined, 5n, new Date(0), Buffer.from("x"), () => 1];
  const oddities = [new Map(), Object.create(null), { toJSON: () => ({ b: 1, a: 2 }) }, Symbol("s"), new Array(2)];
  const leaves = [...texts, ...others, ...oddities];
  const value = (depth: number) => {
    const kind = depth === 0 ? 0 : below(4);
    if (kind === 0) return leaves[below(leaves.length)];
    const items = Array.from({ length: below(40) === 0 ? 30 : below(5) }, () => value(depth - 1));
    const keyOf = () => (below(3) === 0 ? `key${below(50)}` : texts[below(texts.length)]);
    return kind === 1 ? items : Object.fromEntries(items.map((item) => [keyOf(), item]));
  };
  for (let round = 0; round < 3000; round++) {
    const each = value(3);
    expect(canonical(each)).toBe(byLibrary(each) ?? "null");
  }
});

test("a deep value is written whole, and a circular one is refused", () => {
  const deep = `${'{"a":['.repeat(100)}1${"]}".repeat(100)}`;
  expect(canonical(JSON.parse(deep))).toBe(deep);
  const circle = { items: [] };
  circle.items.push(circle);
  expect(() => canonical(circle)).toThrow(TypeError);
});
