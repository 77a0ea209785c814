import { type BureauError, codedError } from "../../contracts/errors/errors.js";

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
