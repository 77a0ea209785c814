import type { Failure } from "../contracts/errors/errors.js";
import type { ParsedDocument } from "../contracts/knowledge/document.js";
import type { InputFile, ReadSettings } from "./content/model.js";
import type { TeamReference } from "./team-code.js";

export interface ReadRequest {
  file: InputFile;
  settings: ReadSettings;
  team?: TeamReference;
  pdfPagesMax?: number;
}

export type ReadReply =
  | { type: "progress" }
  | { type: "done"; document: ParsedDocument; residentMb: number }
  | { type: "refused"; failure: Failure; residentMb: number };

/** V8 writes these words to standard error when its heap is full, and so does the watchdog. */
export const OUT_OF_MEMORY = "out of memory";
