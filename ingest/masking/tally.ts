import type { Locator, MaskKind, Warning } from "../../contracts/knowledge/document.js";

const PLACES_MAX = 3;
const NOUNS: Record<MaskKind, string> = {
  PHONE: "phone number",
  EMAIL: "e-mail address",
  ID_NUMBER: "ID number",
  PASSPORT: "passport number",
  BANK_CARD: "card number",
  BANK_ACCOUNT: "bank account",
  ADDRESS: "home address",
  NAME: "name",
};

function placeOf({ page, slide, attachment, sheet, cell, line }: Locator): string {
  if (attachment !== undefined) return attachment;
  if (slide !== undefined) return `slide ${slide}`;
  if (sheet !== undefined) return cell ? `${sheet}!${cell}` : sheet;
  return page === undefined ? `line ${line}` : `page ${page}`;
}

/** What was masked, and where. It never holds a value, since its warning goes on the record. */
export class Tally {
  readonly counts: Record<MaskKind, number> = {};
  private readonly places = new Map<MaskKind, Set<string>>();

  add(kinds: MaskKind[], locator: Locator): void {
    for (const kind of kinds) {
      this.counts[kind] = (this.counts[kind] ?? 0) + 1;
      const places = this.places.get(kind) ?? new Set();
      if (places.size <= PLACES_MAX) this.places.set(kind, places.add(placeOf(locator)));
    }
  }

  warnings(): Warning[] {
    const found = [...this.places].map(([kind, places]) => {
      const count = this.counts[kind];
      const one = NOUNS[kind] ?? `[${kind}] value`;
      const noun = count === 1 ? one : one.replace(/(s?)$/, (end) => (end ? "ses" : "s"));
      return `${count} ${noun} (${[...places].fill("…", PLACES_MAX).join(", ")})`;
    });
    if (found.length === 0) return [];
    const remedy =
      "To show a public one, add it to ingest.allowedContacts in bureau.config.ts, and run `bureau reindex`.";
    return [{ code: "VALUES_MASKED", message: `Masked ${found.join(", ")}. ${remedy}` }];
  }
}
