import { z } from "zod";
import type { ErrorCode } from "../errors/catalogue.js";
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
  /** A POST that a client may send again when it got no answer. A GET always may be. */
  repeatable?: "always" | "with-key";
  input: z.ZodObject;
  output: z.ZodType<object>;
  /** Beside those that any request may meet, such as a bad input, a refusal or an outage. */
  errors: readonly ErrorCode[];
}

export type Declarations = Record<string, Declaration>;

export const NoInput = z.strictObject({});

/** The output of a download. */
export const Bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);

/** The end of a page that has more after it. */
export const Next = z.number().optional().describe("Continues the list.");
