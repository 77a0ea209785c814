// A team may resolve its own copy of this package, so the mark cannot be private to this module.
const ORIGIN = Symbol.for("bureau.origin");

interface CallSite {
  /** A path or a file URL. */
  file: string;
  line?: number;
}

function callSites(): CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = 30;
    Error.prepareStackTrace = (_error, frames) =>
      frames
        .filter((frame) => !frame.isAsync())
        .map((frame) => ({ file: frame.getFileName() ?? "", line: frame.getLineNumber() ?? undefined }));
    return new Error().stack as unknown as CallSite[];
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/** Notes which files made a value, for the lock to hash. A copy made by spreading it has no origin. */
export function withOrigin<T extends object>(value: T): T {
  return Object.defineProperty({ ...value }, ORIGIN, { value: callSites() });
}

/** Innermost first. */
export function originOf(value: object): CallSite[] {
  return (value as { [ORIGIN]?: CallSite[] })[ORIGIN] ?? [];
}
