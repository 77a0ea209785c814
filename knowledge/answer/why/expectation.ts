import type { Expectation } from "../../../contracts/knowledge/why.js";
import { plain } from "../../../language/script.js";
import { wordsOf } from "../../terms/terms.js";

function squeezed(text: string): string {
  return plain(text).replace(/[^\p{L}\p{N}]+/gu, "");
}

/** Tests for whether a text has the expected words: as they were given, and then in any order. */
export function testsFor({ words }: Expectation): Array<(text: string) => boolean> {
  if (!words) return [() => true];
  const [literal, wanted] = [squeezed(words), wordsOf(words)];
  const hasAll = (text: string): boolean => {
    const held = new Set(wordsOf(text));
    return wanted.length > 0 && wanted.every((word) => held.has(word));
  };
  return [(text) => squeezed(text).includes(literal), hasAll];
}

/** The items that pass the strictest test which any of them passes. */
export function holding<Item>(
  expectation: Expectation,
  items: readonly Item[],
  textOf: (item: Item) => string,
): Item[] {
  for (const test of testsFor(expectation)) {
    const found = items.filter((item) => test(textOf(item)));
    if (found.length > 0) return found;
  }
  return [];
}
