import type { CatalogEntry, LinkCorrection } from "../../contracts/knowledge/catalog.js";
import type { Evidence, Validity } from "../../contracts/knowledge/document.js";
import type { Amended } from "../../contracts/knowledge/links.js";

/** A document with its validity as it stands once people's corrections and other documents' repeals are applied. */
export interface KnownDocument {
  /** With any corrected title. */
  entry: CatalogEntry;
  validity: Validity;
  repeal?: { by: string; evidence: Evidence /** Null when the repealing document has no date. */; from: string | null };
  /** The documents that may change or limit its clauses, each with the name that it uses. */
  amendedBy?: Array<{ by: KnownDocument; name: Amended; isSure: boolean }>;
  /** What people say that other documents do to it, each with that document. */
  corrected?: Array<{ by: KnownDocument; correction: LinkCorrection }>;
}

/** A province's or city's code covers the codes under it. "CN" and "US" name only national documents. */
export function regionCovers(outer: string, inner: string): boolean {
  return /^\d{6}$/.test(outer)
    ? inner.startsWith(outer.replace(/(00){1,2}$/, ""))
    : outer.toLowerCase() === inner.toLowerCase();
}
