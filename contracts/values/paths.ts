import { z } from "zod";
import { sha256 } from "./json.js";

function segments(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** An absolute path in the knowledge base. A folder may end in a slash. */
export const KnowledgePath = z
  .string()
  .max(1024)
  .regex(/^\/[^\p{Cc}]*$/u, "start with a slash and use no control characters")
  .refine((path) => segments(path).every((part) => part !== "." && part !== ".."), 'use no "." or ".." segment');

/** One spelling for each path: no doubled or closing slash, and composed characters whichever system named it. */
export function canonicalPath(path: string): string {
  return `/${path.normalize("NFC").split("/").filter(Boolean).join("/")}`;
}

export const CanonicalPath = KnowledgePath.transform(canonicalPath);

/** Compares whole segments, so that `/policy` does not cover `/policy-drafts`. */
export function isWithin(path: string, folder: string): boolean {
  const parts = segments(path);
  return !parts.includes("..") && segments(folder).every((part, position) => part === parts[position]);
}

export function isWithinAny(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => isWithin(path, folder));
}

/** Tells apart files whose names are the same once masked. */
export function nameTag(name: string): string {
  return sha256(name.normalize("NFC")).slice(0, 5);
}

/** The tag of a name in which something was masked. */
export function tagIn(name: string): string | undefined {
  return /\[[A-Z_]+\].*~([0-9a-f]{5})(?:\.[^.]*)?$/.exec(name)?.[1];
}
