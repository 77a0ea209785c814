import type { Locator, Warning } from "../../contracts/knowledge/document.js";
import { countsOf } from "../../contracts/values/collections.js";

export const PICTURES = "pictures";
export const MARGIN_COMMENTS: Warning = {
  code: "COMMENTS_NOT_READ",
  message: "The comments in the margin were not read.",
};
export const CELL_COMMENTS: Warning = {
  code: "COMMENTS_NOT_READ",
  message: "The comments attached to cells were not read.",
};

function holderOf({ sheet, slide }: Locator = {}): string {
  return sheet ? `the sheet "${sheet}"` : slide ? `slide ${slide}` : "the file";
}

/** One warning for each kind of part that a reader of the file would see, and that was not read. */
export function unreadWarnings(kinds: string[], locator?: Locator): Warning[] {
  return [...countsOf(kinds)].map(([kind, count]) => ({
    code: kind === PICTURES ? "PICTURES_NOT_READ" : "PART_NOT_READ",
    message: `Text inside ${kind} is not read, and ${holderOf(locator)} has ${count}.`,
    ...(locator && { locator }),
  }));
}
