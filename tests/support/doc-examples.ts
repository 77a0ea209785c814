import { readFileSync } from "node:fs";

/** The files that a page of the docs shows, by the name in the comment that opens each. */
export function examplesIn(page: string): Record<string, string> {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  return Object.fromEntries(
    [...text.matchAll(/^```ts\n\/\/ (\S+\.ts)\n(.*?)^```/gms)].map(([, name, code]) => [name, code]),
  );
}
