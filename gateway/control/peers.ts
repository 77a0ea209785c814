import { randomBytes } from "node:crypto";

export const GREETING_MS = 1000;
const SILENCE_MS = 5 * GREETING_MS;

/** The other gateways that this one has heard from lately. */
export class Peers {
  /** Names this life of this gateway. Ids sort by when they began. */
  readonly id = Date.now().toString(36).padStart(9, "0") + randomBytes(3).toString("hex");
  private readonly heardAt = new Map<string, number>();

  get isAlone(): boolean {
    return this.heardAt.size === 0;
  }

  /** All gateways, with this one. */
  get count(): number {
    return this.heardAt.size + 1;
  }

  /** How many have been running for longer. */
  get seniors(): number {
    return [...this.heardAt.keys()].filter((id) => id < this.id).length;
  }

  /** True for one that is new. */
  hear(id: string): boolean {
    const isNew = !this.heardAt.has(id);
    this.heardAt.set(id, performance.now());
    return isNew;
  }

  dropSilent(): void {
    for (const [id, at] of this.heardAt) if (performance.now() - at > SILENCE_MS) this.heardAt.delete(id);
  }
}
