import { type BureauError, codedError } from "../../contracts/errors/errors.js";

const SKEW_MAX_MS = 2000;
const JUMP_MS = 500;

function wallAheadOfSteady(): number {
  return Date.now() - performance.now();
}

/** How this machine's clock compares with the broker's. */
export class ClockCheck {
  fault: BureauError | undefined;
  private offsetWhenCompared = wallAheadOfSteady();

  /** The clock was set, or the machine slept, since the last comparison. */
  get hasJumped(): boolean {
    return Math.abs(wallAheadOfSteady() - this.offsetWhenCompared) > JUMP_MS;
  }

  /** The broker read its clock at some moment of the last `roundTripMs`, so only what lies beyond that counts. */
  compare(brokerTime: number, roundTripMs: number): void {
    const now = Date.now();
    const [ahead, behind] = [now - roundTripMs - brokerTime, brokerTime - now];
    this.offsetWhenCompared = wallAheadOfSteady();
    const skewMs = Math.max(ahead, behind);
    // A slow answer proves little, and must not clear a fault that a quick one found.
    if (skewMs <= SKEW_MAX_MS) {
      if (roundTripMs < JUMP_MS) this.fault = undefined;
      return;
    }
    const finding = `This gateway's clock is ${Math.round(skewMs / 1000)} s ${ahead > 0 ? "ahead of" : "behind"} the broker's`;
    const message = `${finding}, so it decides and signs nothing. Set both clocks right.`;
    this.fault = codedError("CLOCK_SKEWED", message);
  }
}
