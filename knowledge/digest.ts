import { sha256 } from "../contracts/values/json.js";

/** 128 bits, as 32 hex digits. */
export function digest(parts: readonly unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32);
}
