import { getSystemErrorMap } from "node:util";
import { codedError } from "../../contracts/errors/errors.js";

/** A path or a port that the system turned down is the user's to mend, and no fault of Bureau's. */
export function codedSystemError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const { code, errno = 0, syscall, path, message } = error as NodeJS.ErrnoException;
  if (syscall === "listen") {
    const advice = "Choose another --port or --host.";
    return codedError(code === "EADDRINUSE" ? "PORT_IN_USE" : "ADDRESS_UNUSABLE", `${message}. ${advice}`);
  }
  if (!syscall || !path) return error;
  const reason = getSystemErrorMap().get(errno)?.[1] ?? code;
  return codedError(code === "ENOENT" ? "FILE_NOT_FOUND" : "PATH_UNUSABLE", `Cannot use ${path}: ${reason}.`);
}
