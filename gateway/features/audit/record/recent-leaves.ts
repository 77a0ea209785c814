import { CHECKPOINT_CHAIN } from "../../../../contracts/events/commit.js";
import type { Leaf } from "../../../../contracts/events/signed-events.js";

/** Several seconds of a gateway at full speed. */
const KEPT_MAX = 16_000;

/** The leaves of the latest unbroken stretch of the stream, so that signing need not read it all again. */
export class RecentLeaves {
  /** Commits seen since a checkpoint was last seen or tried. */
  unsigned = 0;
  /** The last place that it saw, and the last at which it saw a checkpoint or a rotation. */
  reached = 0;
  lastSigned = 0;
  private leaves: Leaf[] = [];

  see(leaf: Leaf): void {
    const [seq, chain, n] = leaf;
    if (seq !== (this.leaves.at(-1)?.[0] ?? 0) + 1) this.leaves = [];
    if (this.leaves.length === KEPT_MAX) this.leaves.splice(0, KEPT_MAX / 4);
    if (n > 0) this.leaves.push(leaf);
    this.reached = seq;
    if (chain === CHECKPOINT_CHAIN) this.lastSigned = seq;
    this.unsigned = chain === CHECKPOINT_CHAIN ? 0 : this.unsigned + 1;
  }

  /** The first leaves that follow straight on from a place, if it saw them. Those before are signed, and are let go. */
  following(place: number, countMax = KEPT_MAX): Leaf[] {
    const skipped = place + 1 - (this.leaves[0]?.[0] ?? Infinity);
    if (skipped < 0) return [];
    this.leaves.splice(0, skipped);
    return this.leaves.slice(0, Math.max(0, countMax));
  }
}
