import { readFileSync, statSync } from "node:fs";
import { parseLine } from "../../audit/lines.js";
import { hasValidSignature, isCheckpoint, publicKeyText } from "../../audit/signer.js";
import { codedError } from "../../contracts/errors/errors.js";
import type { StoredEvent } from "../../contracts/events/commit.js";
import { eventHash } from "../../contracts/events/links.js";
import { linesOfFile } from "./lines.js";

const KEY_FILE_BYTES_MAX = 64 * 1024;

function keyIn(text: string): string | undefined {
  try {
    const key = text.includes("-----BEGIN") ? publicKeyText(text) : text.startsWith("{") ? JSON.parse(text).key : text;
    return /^[0-9a-f]{64}$/i.test(key) ? key.toLowerCase() : undefined;
  } catch {
    return undefined;
  }
}

/** A public key as text or as a file: in hexadecimal, as PEM, or as `audit key --json` prints it. */
export function readKey(given: string): string {
  const fromFile = (): string | undefined => {
    const stats = given.length < 4096 ? statSync(given, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile() || stats.size > KEY_FILE_BYTES_MAX) return undefined;
    const bytes = readFileSync(given);
    return keyIn(bytes.toString(bytes[0] === 0xff ? "utf16le" : "utf8").trim());
  };
  const key = keyIn(given.trim()) ?? fromFile();
  if (key) return key;
  throw codedError("USAGE", "Give a public key as `bureau audit key` prints it, or a file that holds one.");
}

/** The last checkpoint in a file that `audit checkpoint` or `audit export` wrote. */
export async function readHeld(file: string): Promise<StoredEvent> {
  let last = "";
  for await (const lines of linesOfFile(file)) {
    last = lines.findLast((line) => line.includes('"bureau.checkpoint.signed"') && checkpointIn(line)) ?? last;
  }
  const held = checkpointIn(last);
  if (held && hasValidSignature(held) && eventHash(held) === held.hash) return held;
  throw codedError("CHECKPOINT_INVALID", `${file} holds no checkpoint, or its last one was changed.`);
}

function checkpointIn(text: string): StoredEvent | undefined {
  try {
    const line = parseLine(text);
    return "event" in line && isCheckpoint(line.event) ? line.event : undefined;
  } catch {
    return undefined;
  }
}
