import type { Streams } from "../../bus/connection/streams.js";
import { countTasks, type Lane, lanesIn } from "../../bus/queues/lanes.js";
import { subjects } from "../../contracts/runtime/subjects.js";
import { PRESENCE_INTERVAL_MS, type Presence } from "../../contracts/runtime/work.js";
import { indexBy } from "../../contracts/values/collections.js";

interface LiveWorker extends Presence {
  role: string;
}

const SILENCE_MS = 3 * PRESENCE_INTERVAL_MS;

/** Who is working, and how much is waiting for them. */
export class Workforce {
  private readonly workers = new Map<string, { worker: LiveWorker; heardAt: number }>();
  /** By role, when one of its workers was last heard from. Before this gateway began, any may have been. */
  private readonly heardAt = new Map<string, number>();
  private readonly startedAt = Date.now();
  private queued: Record<string, number> = {};
  /** The roles that have tasks in lanes, as last measured. */
  lanesByRole = new Map<string, Lane[]>();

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

  /** When the role last had a worker. Silence as long as a worker's restart takes does not count. */
  staffedUntil(role: string): number {
    return Math.min(Date.now(), (this.heardAt.get(role) ?? this.startedAt) + SILENCE_MS);
  }

  /** Tasks that are waiting or in hand, as last measured. */
  backlogOf(role: string): number {
    return (this.queued[subjects.task(role)] ?? 0) + this.inLanes(role);
  }

  /** Those of them that wait for their turn, in all or of one client. */
  inLanes(role: string, client?: string): number {
    const lanes = this.lanesByRole.get(role) ?? [];
    return lanes.reduce((sum, lane) => (client === undefined || lane.client === client ? sum + lane.count : sum), 0);
  }

  async measure(): Promise<void> {
    this.queued = await countTasks(this.bus, subjects.task(">"));
    this.lanesByRole = indexBy(lanesIn(this.queued), ({ role }) => [role]);
  }

  private hear(worker: LiveWorker): void {
    const id = `${worker.role} ${worker.worker}`;
    if (worker.leaving) this.workers.delete(id);
    else this.workers.set(id, { worker, heardAt: performance.now() });
    if (!worker.leaving) this.heardAt.set(worker.role, Date.now());
  }
}
