import { z } from "zod";
import { Anything } from "./message.js";

/** The chain that holds policies, clients, pauses and probes. */
export const CONTROL_CHAIN = "control";

/** Refused operations, reads of unmasked originals, and erasures. No decision depends on it. */
export const ACCESS_CHAIN = "access";

/** The chain that holds checkpoints and key rotations. */
export const CHECKPOINT_CHAIN = "checkpoints";

const SCHEDULE_PREFIX = "schedule:";

/** The chain that holds a schedule's ticks and pauses. A chain's name is one token of a subject. */
export function scheduleChainOf(schedule: string): string {
  return SCHEDULE_PREFIX + schedule.replace(".", ":");
}

export function scheduleOfChain(chain: string): string {
  return chain.slice(SCHEDULE_PREFIX.length).replace(":", ".");
}

export function isScheduleChain(chain: string): boolean {
  return chain.startsWith(SCHEDULE_PREFIX);
}

export function isRunChain(chain: string): boolean {
  return /^[0-9a-f]{32}$/.test(chain);
}

/** What a decision rested on, kept with its first event so that replay can decide again. */
export const Basis = z.object({
  /** The command. Its payload is left out when an event carries the same one, at `payloadAt`. */
  cause: z.object({ type: z.string(), data: Anything, payload: Anything.optional(), payloadAt: z.int().optional() }),
  policy: z.string(),
  facts: z.record(z.string(), z.unknown()),
});
export type Basis = z.infer<typeof Basis>;

const DATE_MAX_MS = 8.64e15;

/** An event in the form that hashes and signatures cover. To learn what it says, read it through the codec. */
export const StoredEvent = z.object({
  chain: z.string(),
  /** Its position in the chain, from 1. */
  n: z.int(),
  /** Milliseconds since the epoch. */
  at: z.int().min(-DATE_MAX_MS).max(DATE_MAX_MS),
  type: z.string(),
  data: Anything,
  /** What redaction drops. `sealedHash` keeps it in the chain. */
  sealed: z.object({ salt: z.string(), payload: Anything.optional(), basis: Basis.optional() }).optional(),
  sealedHash: z.string().optional(),
  prev: z.string(),
  hash: z.string(),
});
export type StoredEvent = z.infer<typeof StoredEvent>;

/** Where a decision stands in its chain, and what its events have in common. `n` and `prev` are its first event's. */
export interface Envelope {
  chain: string;
  n: number;
  at: number;
  prev: string;
  /** Random. Each event's own salt comes from it, and gives away neither it nor any other's. */
  salt: string;
  basis?: Basis;
}

/** With the envelope that they were made from, events can be stored without their own salts and hashes. */
export type LinkedEvents = StoredEvent[] & { envelope?: Envelope };

/** A decision's events, stored at a place in the log. */
export interface Commit {
  seq: number;
  chain: string;
  events: LinkedEvents;
  bytes: number;
  /** False spares a walk through every payload. */
  mayNameFiles: boolean;
  /** This process has just written it, so it is of today's shape, and is read unchecked. */
  isOwn?: boolean;
}
