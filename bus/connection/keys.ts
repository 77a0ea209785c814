import { nkeys } from "@nats-io/transport-node";
import { codedError } from "../../contracts/errors/errors.js";

interface NatsKey {
  seed: string;
  publicKey: string;
}

export function createNatsKey(): NatsKey {
  const pair = nkeys.createUser();
  return { seed: new TextDecoder().decode(pair.getSeed()), publicKey: pair.getPublicKey() };
}

/** A seed read from a file usually ends in a line break. */
export function seedBytes(seed: string): Uint8Array {
  return new TextEncoder().encode(seed.trim());
}

export function publicKeyOf(seed: string): string {
  try {
    const publicKey = nkeys.fromSeed(seedBytes(seed)).getPublicKey();
    if (isUserKey(publicKey)) return publicKey;
  } catch {
    // Refused below, in words that do not repeat the secret.
  }
  throw codedError("NATS_SEED_INVALID", 'The NATS seed is not valid. It has 58 characters and starts with "SU".');
}

export function isUserKey(publicKey: string): boolean {
  try {
    return /^U[A-Z2-7]{55}$/.test(publicKey) && nkeys.fromPublic(publicKey).getPublicKey() === publicKey;
  } catch {
    return false;
  }
}
