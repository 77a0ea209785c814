import type { Lane } from "../../../bus/queues/lanes.js";

/** Whose task is next: that of the client who has gone longest without, and of its lanes likewise. */
export class Rota {
  /** By client and by lane's subject. */
  private readonly servedAt = new Map<string, number>();
  private served = 0;

  /** The lane of each of the next tasks, in order. */
  deal(lanes: Lane[], count: number): Lane[] {
    const left = new Map(lanes.map((lane) => [lane, lane.count]));
    const dealt: Lane[] = [];
    while (dealt.length < count && left.size > 0) {
      const next = [...left.keys()].reduce((best, lane) => (this.precedes(lane, best) ? lane : best));
      const remaining = (left.get(next) ?? 0) - 1;
      if (remaining > 0) left.set(next, remaining);
      else left.delete(next);
      this.served++;
      this.servedAt.set(next.client, this.served).set(next.subject, this.served);
      dealt.push(next);
    }
    return dealt;
  }

  private precedes(lane: Lane, other: Lane): boolean {
    const by = lane.client === other.client ? "subject" : "client";
    return (this.servedAt.get(lane[by]) ?? 0) < (this.servedAt.get(other[by]) ?? 0);
  }
}
