import { type BureauError, codedError } from "../errors/errors.js";
import { LIMITS } from "./limits.js";

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN, CLOSE] = [0x22, 0x5c, 0x2c, 0x3a, 0x7b, 0x7d];
/** Turns "[" into "{" and "]" into "}". */
const EITHER_BRACKET = 0x20;
/** As in `"a":0,`. A message too short to pass the limit on names is spared the count. */
const FIELD_BYTES_MIN = 6;

const ascii = new TextDecoder("latin1");

function tooMany(limit: number, what: string): BureauError {
  return codedError("PAYLOAD_TOO_LARGE", `A message holds at most ${limit} ${what}. Use a file.`);
}

/** Reads the bytes, since a parse would already cost the time and the memory that these limits are to save. */
export function checkShape(bytes: Uint8Array): void {
  const { payloadDepth, payloadValues, payloadContainers, payloadNames } = LIMITS;
  const text = bytes.length > payloadNames * FIELD_BYTES_MIN ? ascii.decode(bytes) : undefined;
  const names = new Set<string>();
  let [depth, containers, values, start, end] = [0, 0, 1, 0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) {
      for (start = ++at; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      end = at;
    } else if (byte === COLON) {
      if (text && names.add(text.slice(start, end)).size > payloadNames)
        throw tooMany(payloadNames, "different field names");
    } else if (byte === COMMA) {
      if (++values > payloadValues) throw tooMany(payloadValues, "values");
    } else if ((byte | EITHER_BRACKET) === OPEN) {
      if (++containers > payloadContainers) throw tooMany(payloadContainers, "objects and lists");
      if (++depth > payloadDepth)
        throw codedError("PAYLOAD_TOO_DEEP", `A message nests at most ${payloadDepth} levels deep.`);
    } else if ((byte | EITHER_BRACKET) === CLOSE) depth--;
  }
}
