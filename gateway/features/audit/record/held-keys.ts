import { hkdfSync } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { Signer } from "../../../../audit/signer.js";
import { codedError } from "../../../../contracts/errors/errors.js";
import { getOrInsert } from "../../../../contracts/values/collections.js";
import { Hash } from "../../../../contracts/values/primitives.js";

/** The keys that this gateway can sign with, newest last. */
export type HeldKeys = () => Signer[];

const KeysFile = z.object({ format: z.literal(1), secrets: z.array(Hash) });

function secretsIn(file: string): string[] {
  try {
    return KeysFile.parse(JSON.parse(new TextDecoder().decode(readFileSync(file)))).secrets;
  } catch {
    // A parser's own message would quote the secrets.
    throw codedError("SIGNING_KEYS_INVALID", `${file} is not a file that \`bureau audit new-key\` wrote.`);
  }
}

/** Every gateway has the derived key, so signing needs no set-up. The file is read at each use, so a key needs no restart. */
export function heldKeys(natsSeed: string, file: string | undefined): HeldKeys {
  const derived = Buffer.from(hkdfSync("sha256", natsSeed.trim(), "", "bureau.signing", 32)).toString("hex");
  const made = new Map<string, Signer>();
  const signerOf = (secret: string): Signer => getOrInsert(made, secret, () => new Signer(Buffer.from(secret, "hex")));
  return () => [derived, ...(file && existsSync(file) ? secretsIn(file) : [])].map(signerOf);
}
