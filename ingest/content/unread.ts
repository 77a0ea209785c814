import type { Locator, Warning } from "../../contracts/knowledge/document.js";

export const PICTURES = "pictures";

/** One warning for each kind of part that a reader of the file would see, and that was not read. */
export function unreadWarnings(kinds: string[], locator?: Locator): Warning[] {
  const counts = new Map<string, number>();
  for (const kind of kinds) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts].map(([kind, count]) => ({
    code: kind === PICTURES ? "PICTURES_NOT_READ" : "PART_NOT_READ",
    message: `Text inside ${kind} is not read, and the ${locator?.sheet ? `sheet "${locator.sheet}"` : "file"} has ${count}.`,
    ...(locator && { locator }),
  }));
}
