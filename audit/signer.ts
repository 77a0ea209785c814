import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { CHECKPOINT_CHAIN, type StoredEvent } from "../contracts/events/commit.js";
import { eventHash } from "../contracts/events/links.js";
import { type Leaf, Rotation } from "../contracts/events/signed-events.js";
import { fieldsOf, hashOf } from "../contracts/values/json.js";
import { type Sealing, seal } from "./chain.js";
import { rootOf, treeOf } from "./tree.js";

// What PKCS #8 and SPKI put before the 32 bytes of an Ed25519 key (RFC 8410).
const PRIVATE_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
const PUBLIC_PREFIX = Buffer.from("302a300506032b6570032100", "hex");

export function publicKeyText(key: KeyObject | string): string {
  return createPublicKey(key).export({ format: "der", type: "spki" }).subarray(PUBLIC_PREFIX.length).toString("hex");
}

export class Signer {
  readonly key: string;
  private readonly secret: KeyObject;

  constructor(seed: Uint8Array) {
    this.secret = createPrivateKey({ key: Buffer.concat([PRIVATE_PREFIX, seed]), format: "der", type: "pkcs8" });
    this.key = publicKeyText(this.secret);
  }

  sign(digest: string): string {
    return sign(null, Buffer.from(digest), this.secret).toString("hex");
  }
}

export function isSignedBy(key: string, digest: string, signature: string): boolean {
  if (!/^[0-9a-f]{64}$/.test(key) || !/^[0-9a-f]{128}$/.test(signature)) return false;
  const der = Buffer.concat([PUBLIC_PREFIX, Buffer.from(key, "hex")]);
  return verify(null, Buffer.from(digest), { key: der, format: "der", type: "spki" }, Buffer.from(signature, "hex"));
}

/** It takes in `prev`, so a signature holds at one place in one chain. */
function eventDigest({ chain, n, at, type, data, sealedHash, prev }: StoredEvent): string {
  const { signature: _signature, endorsement: _endorsement, ...said } = fieldsOf(data);
  return hashOf("bureau.event", prev, chain, n, at, type, said, sealedHash ?? null);
}

export function hasValidSignature(event: StoredEvent): boolean {
  const { key, signature } = fieldsOf(event.data);
  return isSignedBy(`${key}`, eventDigest(event), `${signature}`);
}

export function isEndorsed(rotation: StoredEvent): boolean {
  const { previous, endorsement = "" } = Rotation.parse(rotation.data);
  return isSignedBy(previous, eventDigest(rotation), endorsement);
}

export function signedEvent(
  { type, data, payload }: { type: string; data: object; payload?: unknown },
  sealing: Sealing,
  signer: Signer,
  endorser?: Signer,
): StoredEvent {
  const said = { format: 1, ...data, key: signer.key };
  const [draft] = seal([{ type, data: said, payload }], sealing) as [StoredEvent];
  const digest = eventDigest(draft);
  const event = { ...draft, data: { ...said, signature: signer.sign(digest), endorsement: endorser?.sign(digest) } };
  return { ...event, hash: eventHash(event) };
}

export function checkpointOf(
  { after, through, leaves }: { after: number; through: number; leaves: Leaf[] },
  sealing: Omit<Sealing, "chain">,
  signer: Signer,
): StoredEvent {
  const data = { after, through, root: rootOf(treeOf(leaves)) };
  const event = { type: "checkpoint.signed", data, payload: { leaves } };
  return signedEvent(event, { ...sealing, chain: CHECKPOINT_CHAIN }, signer);
}

export function isCheckpoint({ chain, type }: StoredEvent): boolean {
  return chain === CHECKPOINT_CHAIN && type === "checkpoint.signed";
}

export function isRotation({ chain, type }: StoredEvent): boolean {
  return chain === CHECKPOINT_CHAIN && type === "key.rotated";
}

/** A checkpoint's leaves, as the stream keeps them. */
export function leavesOf({ sealed }: StoredEvent): Leaf[] {
  const { leaves } = fieldsOf(sealed?.payload);
  return Array.isArray(leaves) ? leaves.filter((leaf) => Array.isArray(leaf) && leaf.length === 4) : [];
}
