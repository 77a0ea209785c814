import { hash } from "node:crypto";
import { codedError } from "../errors/errors.js";
import { canonical } from "./canonical.js";
import { checkShape } from "./json-shape.js";
import { LIMITS } from "./limits.js";
import type { BlobRef } from "./primitives.js";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content, "hex");
}

export function hashOf(...parts: unknown[]): string {
  return sha256(canonical(parts));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A lookup by a name from outside, which must not find `constructor` and its like. */
export function own<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Reads a message from outside, within the limits of size, values and nesting. */
export function parseMessage(bytes: Uint8Array): unknown {
  if (bytes.length > LIMITS.payloadBytes) {
    throw codedError("PAYLOAD_TOO_LARGE", `A message holds at most ${LIMITS.payloadBytes} bytes. Use a file.`);
  }
  checkShape(bytes);
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch {
    // The parser's own message quotes the body, which may be private.
    throw codedError("MALFORMED_JSON", "The message is not valid JSON in UTF-8.");
  }
}

export function blobsIn(value: unknown, found = new Set<BlobRef["$blob"]>()): Set<BlobRef["$blob"]> {
  if (typeof value !== "object" || value === null) return found;
  if ("$blob" in value && typeof value.$blob === "string") found.add(value.$blob);
  for (const inner of Object.values(value)) if (typeof inner === "object") blobsIn(inner, found);
  return found;
}

/** For reading what may be damaged: anything but an object has no fields. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}
