import { z } from "zod";
import type { ErrorCode } from "../errors/catalogue.js";
import { Failure } from "../errors/failure.js";
import type { Permission } from "../team/role.js";

/** Something that a client may ask. HTTP and NATS both serve it, with the same checks. */
export interface Declaration {
  /** Each `:name` is a field of the input. */
  route: `${"GET" | "POST"} /v1/${string}`;
  summary: string;
  /** The caller's role needs one of these. */
  needs?: readonly Permission[];
  /** The request's body is a file. */
  takesFile?: true;
  /** Over HTTP the body is this one field, and the others go in the query. */
  body?: string;
  /** A POST that a client may send again when it got no answer. A GET always may be. */
  repeatable?: "always" | "with-key";
  input: z.ZodObject;
  output: z.ZodType<object>;
  /** Beside `COMMON_ERRORS`. */
  errors?: readonly ErrorCode[];
}

export type Declarations = Record<string, Declaration>;

/** What any request may meet. */
export const COMMON_ERRORS: ErrorCode[] = [
  "MALFORMED_JSON",
  "REQUEST_INVALID",
  "PAYLOAD_TOO_DEEP",
  "PAYLOAD_TOO_LARGE",
  "UNAUTHENTICATED",
  "PERMISSION_DENIED",
  "RATE_LIMITED",
  "INTERNAL",
  "BROKER_UNAVAILABLE",
  "STORAGE_FULL",
];

export const NoInput = z.strictObject({});

/** The output of a download. */
export const Bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);

/** A failure over HTTP: the problem details of RFC 9457. */
export const Problem = Failure.omit({ message: true }).extend({
  type: z.string(),
  title: z.string(),
  status: z.number().int(),
  detail: z.string(),
  runId: z.string().optional(),
});
export type Problem = z.infer<typeof Problem>;

/** The end of a page that has more after it. */
export const Next = z.number().optional().describe("Continues the list.");
