import { type BureauError, codedError } from "../contracts/errors/errors.js";
import type { StoredEvent } from "../contracts/events/commit.js";
import { hashOf, isRecord } from "../contracts/values/json.js";
import { isSignedBy, type Signer } from "./signer.js";
import type { MerkleTree } from "./tree.js";

const STATEMENTS = ["export.opened", "export.definition", "export.document", "export.sealed"] as const;

/** An event of the stream. A checkpoint comes with its tree in place of its payload. */
export interface EventLine {
  seq: number;
  event: StoredEvent;
  covers?: MerkleTree;
}

/** What the gateway says of an export, under its signature. */
export interface Statement {
  type: (typeof STATEMENTS)[number];
  at: number;
  body: unknown;
  key: string;
  signature: string;
}

/** `source` names the system. `stray` is an attribute that disagrees with what the hashes cover, or is outside them. */
export type Line = (EventLine | Statement) & { source: string; stray?: string };

type Envelope = Record<string, unknown> & { data: Record<string, unknown> };

const TYPE_PREFIX = "bureau.";

function envelope(source: string, id: string, type: string, at: number): object {
  const time = new Date(at).toISOString();
  return { specversion: "1.0", id, source, type: TYPE_PREFIX + type, time, datacontenttype: "application/json" };
}

function eventEnvelope(source: string, { seq, event, covers }: EventLine): Envelope {
  const { chain, n, at, type, data: open, sealed, sealedHash, prev, hash } = event;
  const data = { seq, n, open, sealed, sealedHash, prev, hash, covers };
  return Object.assign(envelope(source, `${chain}.${n}`, type, at), { subject: chain, data });
}

function statementEnvelope(source: string, { type, at, body, key, signature }: Statement): Envelope {
  return { ...envelope(source, `${type}.${signature.slice(0, 32)}`, type, at), data: { body, key, signature } };
}

function statementDigest(source: string, { type, at, body }: Pick<Statement, "type" | "at" | "body">): string {
  return hashOf("bureau.statement", source, type, at, body);
}

/** A CloudEvent in the structured JSON form. */
export function eventLine(source: string, line: EventLine): string {
  return JSON.stringify(eventEnvelope(source, line));
}

/** Who signs an export's statements, for which system, and when. */
export interface Issuer {
  source: string;
  signer: Signer;
  at: number;
}

export function statementLine({ source, signer, at }: Issuer, type: Statement["type"], body: object): string {
  const signature = signer.sign(statementDigest(source, { type, at, body }));
  return JSON.stringify(statementEnvelope(source, { type, at, body, key: signer.key, signature }));
}

export function isAuthentic(statement: Statement & { source: string }): boolean {
  return isSignedBy(statement.key, statementDigest(statement.source, statement), statement.signature);
}

function strayIn(given: Record<string, unknown>, expected: Record<string, unknown>): string | undefined {
  for (const name in given) if (name !== "data" && given[name] !== expected[name]) return name;
  for (const name in expected) if (expected[name] !== undefined && !(name in given)) return name;
  return undefined;
}

function malformed(why: string): BureauError {
  return codedError("EXPORT_MALFORMED", why);
}

function envelopeIn(text: string): Envelope {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw malformed("it is not JSON");
  }
  if (isRecord(value) && isRecord(value.data)) return value as Envelope;
  throw malformed("it is not a CloudEvent with data");
}

export function parseLine(text: string): Line {
  const given = envelopeIn(text);
  const { source, subject: chain, data } = given;
  const type = String(given.type).slice(TYPE_PREFIX.length);
  const at = Date.parse(String(given.time));
  if (typeof source !== "string" || Number.isNaN(at)) throw malformed("it lacks a source or a time");
  const checked = <Parsed>(parsed: Parsed, expected: Envelope): Parsed & { source: string; stray?: string } => {
    const stray = strayIn(given, expected) ?? strayIn(data, expected.data) ?? ("data" in data ? "data" : undefined);
    return Object.assign(parsed as Parsed & object, { source, stray });
  };
  if (STATEMENTS.some((known) => known === type)) {
    const statement = { type, at, body: data.body, key: `${data.key}`, signature: `${data.signature}` } as Statement;
    return checked(statement, statementEnvelope(source, statement));
  }
  const { seq, n, open, sealed, sealedHash, prev, hash, covers } = data;
  const isPlaced = Number.isSafeInteger(seq) && Number.isSafeInteger(n) && typeof chain === "string";
  if (!isPlaced || typeof prev !== "string" || typeof hash !== "string")
    throw malformed("it lacks its place or hashes");
  const line = { seq, event: { chain, n, at, type, data: open, sealed, sealedHash, prev, hash }, covers } as EventLine;
  return checked(line, eventEnvelope(source, line));
}
