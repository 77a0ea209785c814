import { z } from "zod";
import { fieldsOf, isRecord, own } from "../values/json.js";
import { Basis, type Envelope, StoredEvent } from "./commit.js";
import { type PlainEvent, relinked } from "./links.js";
import { Anything } from "./message.js";
import { type Fields, type Usual, usualOfCause, usualOfEvent } from "./usual-fields.js";

/** An event or a command, less the fields that have their usual values. */
const Packed = z.object({
  type: z.string(),
  data: Anything,
  payload: Anything.optional(),
  /** It lacks a field that has a usual value, so nothing is left out. */
  whole: z.literal(true).optional(),
});
type Packed = z.infer<typeof Packed>;

const PackedEvent = Packed.extend({
  /** Where a payload's field is stored, as in `{"input": "5.output"}`. No user's data stands here, so none is mistaken. */
  same: z.partialRecord(z.enum(["input", "output"]), z.string()).optional(),
});
type PackedEvent = z.infer<typeof PackedEvent>;

/** Format 2: a decision under one envelope. `n` and `prev` are its first event's, and `hash` its last's. */
export const PackedCommit = z.object({
  format: z.literal(2),
  n: StoredEvent.shape.n,
  at: StoredEvent.shape.at,
  events: z.array(PackedEvent).min(1),
  basis: Basis.extend({ cause: Packed.extend({ payloadAt: z.int().optional() }) }).optional(),
  salt: z.string(),
  prev: z.string().optional(),
  hash: z.string(),
});
export type PackedCommit = z.infer<typeof PackedCommit>;

/** A value is compared with so many earlier ones, which keeps a wide fan-out linear. */
const COMPARED_MAX = 4;
const SHARED_LENGTH_MIN = 32;

/** Whether both give one JSON text, with the keys in one order. */
function isSameJson(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (typeof left !== "object" || typeof right !== "object" || !left || !right) return false;
  if (Array.isArray(left) || Array.isArray(right)) {
    if (!Array.isArray(left) || !Array.isArray(right) || left.length !== right.length) return false;
    for (let at = 0; at < left.length; at++) if (!isSameJson(left[at], right[at])) return false;
    return true;
  }
  // Anything else, such as a date, may hold what its keys do not show.
  if (Object.getPrototypeOf(left) !== Object.prototype || Object.getPrototypeOf(right) !== Object.prototype)
    return false;
  const names = Object.keys(right);
  let count = 0;
  for (const name in left)
    if (name !== names[count++] || !isSameJson((left as Fields)[name], (right as Fields)[name])) return false;
  return count === names.length;
}

function hasEach(fields: unknown, usual: Fields): fields is Fields {
  if (!isRecord(fields)) return false;
  for (const name in usual) if (usual[name] !== undefined && fields[name] === undefined) return false;
  return true;
}

/** Nothing when no field is left. */
function without(fields: Fields, usual: Fields): Fields | undefined {
  let kept: Fields | undefined;
  for (const name in fields) {
    const value = fields[name];
    if (value === undefined || isSameJson(value, usual[name])) continue;
    kept ??= {};
    kept[name] = value;
  }
  return kept;
}

function pack({ type, data, payload }: PlainEvent, usual: Usual | undefined): PackedEvent {
  const packed: PackedEvent = { type, data, payload, whole: undefined, same: undefined };
  if (!usual) return packed;
  if (hasEach(data, usual.data) && (!usual.payload || hasEach(payload, usual.payload))) {
    packed.data = without(data, usual.data);
    if (usual.payload) packed.payload = without(payload as Fields, usual.payload);
  } else packed.whole = true;
  return packed;
}

function filled(fields: unknown, usual: Fields | undefined): unknown {
  if (!usual || !(fields === undefined || isRecord(fields))) return fields;
  const all = { ...fields };
  for (const name in usual) if (all[name] === undefined && usual[name] !== undefined) all[name] = usual[name];
  return all;
}

function unpack({ type, data, payload, whole }: Packed, usual: Usual | undefined): PlainEvent {
  if (whole) return { type, data, payload };
  return { type, data: filled(data, usual?.data), payload: filled(payload, usual?.payload) };
}

interface Written {
  value: unknown;
  place: string;
}

/** Leaves out an input or an output that an earlier event has, and notes in `written` one that stays. */
function share(event: PackedEvent, n: number, written: Written[]): void {
  const { payload } = event;
  if (!isRecord(payload)) return;
  const isInput = payload.input !== undefined;
  const value = isInput ? payload.input : payload.output;
  if (typeof value === "string" ? value.length < SHARED_LENGTH_MIN : typeof value !== "object" || !value) return;
  const earlier = written.find((each) => isSameJson(each.value, value));
  if (earlier) {
    event.same = isInput ? { input: earlier.place } : { output: earlier.place };
    event.payload = without(payload, isInput ? { input: value } : { output: value });
  } else if (written.push({ value, place: `${n}.${isInput ? "input" : "output"}` }) > COMPARED_MAX) written.shift();
}

export function packCommit(stored: StoredEvent[], { n, at, prev, salt, basis }: Envelope): PackedCommit {
  const plain = stored.map(({ type, data, sealed }) => ({ type, data, payload: sealed?.payload }));
  const written: Written[] = [];
  const events = plain.map((event, position) => {
    const before = position > 0 ? plain[position - 1] : undefined;
    const packed = pack(event, usualOfEvent({ event, before, next: plain[position + 1], basis }));
    share(packed, n + position, written);
    return packed;
  });
  const hash = stored.at(-1)?.hash ?? "";
  const commit: PackedCommit = { format: 2, n, at, events, basis, salt, prev: prev || undefined, hash };
  if (!basis) return commit;
  const { type, data, payload, whole } = pack(basis.cause, usualOfCause(basis.cause.type, plain));
  const cause = { type, data, payload, payloadAt: basis.cause.payloadAt, whole };
  commit.basis = { cause, policy: basis.policy, facts: basis.facts };
  return commit;
}

/** Nothing if an event refers to a value that is not there. */
export function unpackCommit(commit: PackedCommit, chain: string): StoredEvent[] | undefined {
  const { n, at, salt, prev = "", hash } = commit;
  const events: PlainEvent[] = [];
  for (const [position, event] of commit.events.entries()) {
    const next = commit.events[position + 1];
    const plain = unpack(event, usualOfEvent({ event, before: events.at(-1), next, basis: commit.basis }));
    for (const [name, where] of Object.entries(event.same ?? {})) {
      const [from, field = ""] = where.split(".");
      const value = own(fieldsOf(events[Number(from) - n]?.payload), field);
      if (value === undefined) return undefined;
      plain.payload = { [name]: value, ...fieldsOf(plain.payload) };
    }
    events.push(plain);
  }
  let basis: Basis | undefined;
  if (commit.basis) {
    const { cause, policy, facts } = commit.basis;
    const { type, data, payload } = unpack(cause, usualOfCause(cause.type, events));
    basis = { cause: { type, data, payload, payloadAt: cause.payloadAt }, policy, facts };
  }
  return relinked(events, { chain, n, at, prev, salt, basis }, hash);
}
