import { LRUCache } from "lru-cache";

const GATEWAYS_MAX = 64;
const PROBE_EVERY_MS = 2000;
/** With one of two gateways silent, all of this many reach it once in 256 times. */
const SCOUTS = 8;

/**
 * Chooses the gateway to ask. The broker keeps a gateway in its queue group for a while after its packets stop, so a
 * request goes there only when no gateway is known to answer.
 */
export class Affinity {
  /** Latest answer first. One that has failed since has the time of its next probe. */
  private readonly known = new LRUCache<string, { probeAt?: number }>({ max: GATEWAYS_MAX });

  /** `probe` asks a gateway, or else the queue group, something harmless, and has its fate noted here. */
  constructor(private readonly probe: (gateway?: string) => void) {}

  /** Undefined stands for the queue group. */
  choose(wanted?: string): string | undefined {
    if (wanted && !this.avoids(wanted)) return wanted;
    for (const [gateway, { probeAt }] of this.known.entries()) if (probeAt === undefined) return gateway;
    return undefined;
  }

  answered(gateway: string): void {
    const state = this.known.get(gateway);
    if (!state || state.probeAt !== undefined) this.known.set(gateway, {});
  }

  /** That does not show that its own subject can be reached, which an older broker's accounts do not allow. */
  answeredForGroup(gateway: string): void {
    if (!this.avoids(gateway)) this.answered(gateway);
  }

  failed(gateway: string, { wasSilent }: { wasSilent: boolean }): void {
    if (this.known.peek(gateway)?.probeAt !== undefined) return;
    this.known.set(gateway, { probeAt: performance.now() + PROBE_EVERY_MS });
    if (wasSilent && !this.choose()) for (let scout = 0; scout < SCOUTS; scout++) this.probe();
  }

  /** No task waits for a probe, so a gateway that stays silent costs only its first time-out. */
  private avoids(gateway: string): boolean {
    const state = this.known.peek(gateway);
    if (state?.probeAt === undefined) return false;
    if (performance.now() >= state.probeAt) {
      state.probeAt = performance.now() + PROBE_EVERY_MS;
      this.probe(gateway);
    }
    return true;
  }
}
