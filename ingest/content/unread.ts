import type { Locator, Warning } from "../../contracts/knowledge/document.js";
import { countsOf } from "../../contracts/values/collections.js";

export const PICTURES = "pictures";

/** One warning for each kind of part that a reader of the file would see, and that was not read. */
export function unreadWarnings(kinds: string[], locator?: Locator): Warning[] {
  return [...countsOf(kinds)].map(([kind, count]) => ({
    code: kind === PICTURES ? "PICTURES_NOT_READ" : "PART_NOT_READ",
    message: `Text inside ${kind} is not read, and the ${locator?.sheet ? `sheet "${locator.sheet}"` : "file"} has ${count}.`,
    ...(locator && { locator }),
  }));
}
