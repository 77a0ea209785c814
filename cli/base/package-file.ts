import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** A file that ships in this package. */
export function packageFile(...path: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve("bureau/package.json")), ...path);
}
