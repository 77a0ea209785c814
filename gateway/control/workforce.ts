import type { Streams } from "../../bus/connection/streams.js";
import { streams, subjects } from "../../contracts/runtime/subjects.js";
import { PRESENCE_INTERVAL_MS, type Presence } from "../../contracts/runtime/work.js";

interface LiveWorker extends Presence {
  role: string;
}

const SILENCE_MS = 3 * PRESENCE_INTERVAL_MS;

/** Who is working, and how much is waiting for them. */
export class Workforce {
  private readonly workers = new Map<string, { worker: LiveWorker; heardAt: number }>();
  private queued: Record<string, number> = {};

  constructor(private readonly bus: Streams) {
    bus.nc.subscribe(subjects.presence, { callback: (error, message) => void (error || this.hear(message.json())) });
  }

  /** A worker's request reaches one gateway, which tells the rest. */
  report(worker: LiveWorker): void {
    this.hear(worker);
    this.bus.nc.publish(subjects.presence, JSON.stringify(worker));
  }

  workersOf(role: string): LiveWorker[] {
    for (const [id, { heardAt }] of this.workers) if (performance.now() - heardAt > SILENCE_MS) this.workers.delete(id);
    return [...this.workers.values()].flatMap(({ worker }) => (worker.role === role ? worker : []));
  }

  /** Tasks that are waiting or in hand, as last measured. */
  backlogOf(role: string): number {
    return this.queued[subjects.task(role)] ?? 0;
  }

  async measure(): Promise<void> {
    const { state } = await this.bus.manager.streams.info(streams.tasks, { subjects_filter: subjects.task("*") });
    this.queued = state.subjects ?? {};
  }

  private hear(worker: LiveWorker): void {
    const id = `${worker.role} ${worker.worker}`;
    if (worker.leaving) this.workers.delete(id);
    else this.workers.set(id, { worker, heardAt: performance.now() });
  }
}
