import type { z } from "zod";
import type { Failure } from "./failure.js";

export type { Failure };

export interface ErrorOptions {
  /** Whether the same request may succeed later. False unless stated. */
  retryable?: boolean;
  details?: Record<string, unknown>;
  cause?: unknown;
}

// A team may resolve its own copy of this package, so `instanceof` cannot tell.
const BRAND = Symbol.for("bureau.error");

/** A failure with a stable code. Thrown from a skill, it reaches the caller as written. */
export class BureauError extends Error {
  override readonly name = "BureauError";
  readonly code: string;
  readonly retryable: boolean;
  readonly details: Record<string, unknown> | undefined;

  constructor(code: string, message: string, options: ErrorOptions = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.retryable = options.retryable ?? false;
    this.details = options.details;
    Object.defineProperty(this, BRAND, { value: true });
  }

  static from({ code, message, retryable, details }: Failure): BureauError {
    return new BureauError(code, message, { retryable, details });
  }
}

export function isBureauError(error: unknown): error is BureauError {
  return error instanceof Error && BRAND in error;
}

export function failure(code: string, message: string, options: ErrorOptions = {}): Failure {
  return { code, message, retryable: options.retryable ?? false, ...(options.details && { details: options.details }) };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error without a code is unexpected, so trying again may help. */
export function toFailure(error: unknown, unexpectedCode = "INTERNAL"): Failure {
  if (isBureauError(error)) return failure(error.code, error.message, error);
  return failure(unexpectedCode, messageOf(error), { retryable: true });
}

export interface FieldProblem {
  field: string;
  message: string;
}

export function fieldFailure(code: string, subject: string, problems: FieldProblem[]): Failure {
  const fields = problems.slice(0, 10);
  const list = fields.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join("; ");
  return failure(code, `${subject} is not valid. ${list}`, { details: { fields } });
}

export function zodProblems(error: z.ZodError): FieldProblem[] {
  return error.issues.map((issue) => ({ field: issue.path.join("."), message: issue.message }));
}

/** Parses a value from outside, or throws a coded error that names each field at fault. */
export function parseOrRefuse<T>(schema: z.ZodType<T>, value: unknown, code: string, subject: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw BureauError.from(fieldFailure(code, subject, zodProblems(parsed.error)));
}

/** One of Bureau's own errors. */
export function codedError(code: string, message: string, options?: ErrorOptions): BureauError {
  return new BureauError(code, message, options);
}
