import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import type { IngestSettings } from "../../contracts/knowledge/document.js";
import { type Format, formatOf, SUPPORTED_EXTENSIONS } from "./formats.js";
import type { InputFile } from "./model.js";

export function encrypted(): BureauError {
  return codedError("DOCUMENT_ENCRYPTED", "The file is encrypted. Save a copy without its password.");
}

export function empty(cause: string): BureauError {
  return codedError("DOCUMENT_EMPTY", `The file is empty: ${cause}`);
}

export function corrupt(cause: string): BureauError {
  return codedError("DOCUMENT_CORRUPT", `The file is corrupt: ${cause}`);
}

export function tooLarge(cause: string): BureauError {
  return codedError("DOCUMENT_TOO_LARGE", `The file is too large: ${cause}`);
}

export function unsupported(cause: string): BureauError {
  return codedError("DOCUMENT_UNSUPPORTED", `The file's format is not supported: ${cause}`);
}

/** The checks that need no parser. */
export function admit({ name, bytes }: InputFile, { fileBytesMax }: Pick<IngestSettings, "fileBytesMax">): Format {
  const format = formatOf(name);
  if (!format) throw unsupported(`save it as one of ${SUPPORTED_EXTENSIONS.join(", ")}.`);
  if (bytes.length === 0) throw empty("it has no bytes.");
  if (bytes.length > fileBytesMax) throw tooLarge(`it has ${bytes.length} bytes, and the limit is ${fileBytesMax}.`);
  return format;
}
