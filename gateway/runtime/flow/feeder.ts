import { setTimeout as sleep } from "node:timers/promises";
import type { Published, StreamMessage, Streams } from "../../../bus/connection/streams.js";
import {
  countTasks,
  headOf,
  type Lane,
  lanesIn,
  messageIdOf,
  queueStateOf,
  removeThrough,
  taskIn,
} from "../../../bus/queues/lanes.js";
import { isBureauError } from "../../../contracts/errors/errors.js";
import { subjects } from "../../../contracts/runtime/subjects.js";
import type { Task } from "../../../contracts/runtime/work.js";
import { countsOf } from "../../../contracts/values/collections.js";
import { callCapOf } from "../../../engine/registry.js";
import type { Run } from "../../../engine/run/run.js";
import { steadyNow } from "../../../telemetry/steady-clock.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Peers } from "../../control/peers.js";
import { CallCap } from "./call-cap.js";
import { Depth } from "./depth.js";
import { Rota } from "./rota.js";

export interface FeederParts {
  bus: Streams;
  control: Pick<ControlLog, "team" | "state">;
  store: { load(runId: string): Promise<Run | undefined> };
  peers: Pick<Peers, "id" | "count">;
  onError(error: unknown): void;
  closing: AbortSignal;
}

/** What a gateway tells the others of a role: that a client has sent it a task, or whether it is feeding its queue. */
export type Note = { client: string } | { isFeeding: boolean };

const PASS_MS = { least: 10, most: 200 };
/** How often a note is repeated, and how long one that says "feeding" is believed. */
const NOTE_MS = 200;
const FEEDING_MS = 3 * NOTE_MS;
/** A client counts as using the role for this long after its last task, which outlasts a run's hold on a slot. */
const RECENT_MS = 2500;
const FRESH_MS = 25;
/** So often a task waits for the queue to be measured before it takes its lane. */
const LOOKS_MAX = 2;

/**
 * Keeps one role's queue short, and fills it from its clients' lanes in turn. Any gateway may, and the oldest that wants
 * to does. That is no lock: a task is published before it leaves its lane, and the broker drops a repeat.
 */
export class Feeder {
  readonly cap: CallCap;
  private readonly depth = new Depth();
  private readonly rota = new Rota();
  /** By client, when it last had a task for the role, and when this gateway last said so. */
  private readonly clients = new Map<string, { seenAt: number; toldAt: number }>();
  /** By gateway, when it last said that it feeds. */
  private readonly others = new Map<string, number>();
  private seen = { waiting: 0, at: Number.NEGATIVE_INFINITY };
  private looking: Promise<void> | undefined;
  /** The tasks that this gateway has sent straight to the queue, in all and without an answer yet. */
  private sent = 0;
  private underWay = 0;
  /** How many of `sent` the last measure took in. */
  private counted = 0;
  private isFeeding = false;
  /** Another pass is called for. */
  private isWanted = false;
  /** Tasks wait for room, as far as this gateway has seen for itself. */
  private isBacklogged = false;
  private movedAt = 0;
  private toldAt = 0;

  constructor(
    private readonly role: string,
    private readonly parts: FeederParts,
    private readonly tell: (note: Note) => void,
  ) {
    this.cap = new CallCap(parts.bus, role);
  }

  /** Puts a task in the queue if that is short and nobody is waiting, and otherwise in its lane. False when that is full. */
  async send(task: Task, lane: string, publish: (subject: string, id: string) => Promise<Published>): Promise<boolean> {
    this.noteOwn(task.client.name);
    const id = messageIdOf(task);
    const mayGoStraight = (): boolean => !this.hasLanes && this.callsPerSecond === undefined;
    for (let looks = 0; looks < LOOKS_MAX && mayGoStraight() && this.ownRoom < 1; looks++) await this.look();
    if (mayGoStraight() && this.ownRoom >= 1) {
      this.sent++;
      this.underWay++;
      // Ahead of need, so that the next tasks do not wait for it.
      if (this.ownRoom < this.depth.at(steadyNow()) / (4 * this.parts.peers.count)) this.look().catch(() => {});
      if ("seq" in (await publish(subjects.task(this.role), id).finally(() => this.underWay--))) return true;
    }
    this.isBacklogged ||= mayGoStraight();
    return "seq" in (await publish(lane, `${id}.lane`).finally(() => this.feed()));
  }

  /** Whether a client's run may keep its slot for its next task, which it may not at another client's expense. */
  mayHandOver(client: string): boolean | Promise<boolean> {
    if (this.callsPerSecond !== undefined) return false;
    const now = steadyNow();
    let hasRival = false;
    for (const [name, { seenAt }] of this.clients) {
      if (now - seenAt > RECENT_MS) this.clients.delete(name);
      else hasRival ||= name !== client;
    }
    if (!hasRival || this.hasLanes) return !hasRival;
    const isClear = (): boolean => this.seen.waiting === 0;
    return now - this.seen.at < FRESH_MS ? isClear() : this.look().then(isClear, () => false);
  }

  hear(gateway: string, note: Note): void {
    if ("client" in note) this.noteClient(note.client);
    else if (note.isFeeding) this.others.set(gateway, steadyNow());
    else if (this.others.delete(gateway) && this.isWanted) this.feed();
  }

  /** Has the queue fed until the lanes are empty. */
  feed(lanes: Lane[] = []): void {
    for (const { client } of lanes) this.noteClient(client);
    this.isWanted = true;
    if (this.isFeeding) return;
    this.isFeeding = true;
    this.movedAt = steadyNow();
    void this.keepFeeding();
  }

  private get callsPerSecond(): number | undefined {
    return callCapOf(this.parts.control.team.manifest, this.role);
  }

  private get hasLanes(): boolean {
    return this.isBacklogged || this.otherFeeders().length > 0;
  }

  /** Each gateway may fill its share of the room, since none knows what the others are sending. */
  private get ownRoom(): number {
    const room = this.depth.at(steadyNow()) - this.seen.waiting;
    return Math.ceil(room / this.parts.peers.count) - (this.sent - this.counted);
  }

  private otherFeeders(): string[] {
    for (const [gateway, at] of this.others) if (steadyNow() - at > FEEDING_MS) this.others.delete(gateway);
    return [...this.others.keys()];
  }

  private noteClient(name: string): { seenAt: number; toldAt: number } {
    const client = this.clients.get(name) ?? { seenAt: 0, toldAt: 0 };
    client.seenAt = steadyNow();
    this.clients.set(name, client);
    return client;
  }

  private noteOwn(name: string): void {
    const client = this.noteClient(name);
    if (client.seenAt - client.toldAt < NOTE_MS) return;
    client.toldAt = client.seenAt;
    this.tell({ client: name });
  }

  private look(): Promise<void> {
    const measure = async (): Promise<void> => {
      const counted = this.sent - this.underWay;
      const state = await queueStateOf(this.parts.bus, this.role);
      this.counted = counted;
      this.seen = { waiting: state.waiting, at: steadyNow() };
      this.depth.see(state, this.seen.at);
    };
    this.looking ??= measure().finally(() => {
      this.looking = undefined;
    });
    return this.looking;
  }

  private async keepFeeding(): Promise<void> {
    const { peers, closing, onError } = this.parts;
    try {
      while (this.isWanted && !closing.aborted && !this.otherFeeders().some((gateway) => gateway < peers.id)) {
        const pauseMs = await this.pass();
        if (this.isWanted && pauseMs > 0) await sleep(pauseMs);
      }
    } catch (error) {
      // The next measure of the backlog starts it again.
      if (!closing.aborted) onError(error);
    }
    this.isFeeding = false;
    this.noteBacklog(false);
  }

  /** While there is one, no gateway's task may pass it, and younger gateways leave the feeding to this one. */
  private noteBacklog(isBacklogged: boolean): void {
    this.isBacklogged = isBacklogged;
    if (isBacklogged ? steadyNow() - this.toldAt < NOTE_MS : this.toldAt === 0) return;
    this.toldAt = isBacklogged ? steadyNow() : 0;
    this.tell({ isFeeding: isBacklogged });
  }

  /** Moves as many tasks as there is room for, and says how long to wait before the next pass. */
  private async pass(): Promise<number> {
    const { bus, control } = this.parts;
    const startedAt = steadyNow();
    this.isWanted = false;
    // A paused role's tasks start nothing: their claims only put them on hold.
    const callsPerSecond = control.state.paused.has(this.role) ? undefined : this.callsPerSecond;
    const [counts, allowance] = await Promise.all([
      countTasks(bus, subjects.lanes(this.role)),
      callsPerSecond === undefined ? { tasks: Infinity, inMs: 0 } : this.cap.allowance(callsPerSecond),
      this.look(),
    ]);
    const lanes = lanesIn(counts);
    for (const { client } of lanes) this.noteClient(client);
    const { waiting } = this.seen;
    const room = Math.min(this.depth.at(steadyNow()) - waiting, allowance.tasks);
    const count = lanes.reduce((sum, lane) => sum + lane.count, 0);
    this.noteBacklog(count > Math.max(0, room));
    const { moved, removed } = await this.move(this.rota.deal(lanes, room), callsPerSecond !== undefined);
    if (callsPerSecond !== undefined) this.cap.noteFed(callsPerSecond, moved);
    this.isWanted ||= count > removed;
    if (removed > 0) {
      this.movedAt = steadyNow();
      this.depth.notePass(this.movedAt - startedAt);
    }
    const mayStarve = moved > 0 && waiting === 0 && moved < allowance.tasks;
    if (removed === count || moved < removed || mayStarve) return 0;
    const pauseMs = allowance.tasks === 0 ? allowance.inMs : (steadyNow() - this.movedAt) / 2;
    return Math.min(Math.max(pauseMs, PASS_MS.least), PASS_MS.most);
  }

  /** With `sifts`, a task that its run no longer waits for is only removed, so that it takes up no start. */
  private async move(dealt: Lane[], sifts: boolean): Promise<{ moved: number; removed: number }> {
    const { bus } = this.parts;
    const read = async ([lane, count]: [Lane, number]): Promise<[Lane, StreamMessage[]]> => [
      lane,
      await headOf(bus, lane, count),
    ];
    const heads = new Map(await Promise.all([...countsOf(dealt)].map(read)));
    const messages = dealt.flatMap((lane) => heads.get(lane)?.shift() ?? []);
    const tasks = messages.map(taskIn);
    const stale = sifts ? await Promise.all(tasks.map((task) => this.isStale(task))) : [];
    // A cluster refuses a repeat while it is still storing the first, as when two gateways move one task.
    const publish = async (task: Task, at: number): Promise<boolean> =>
      stale[at] ||
      bus.publish(subjects.task(this.role), messages[at]?.data ?? "", { id: messageIdOf(task) }).then(
        (published) => "seq" in published,
        () => false,
      );
    const areDone = await Promise.all(tasks.map(publish));
    // What follows a task that was refused stays in its lane too.
    const done = areDone.includes(false) ? messages.slice(0, areDone.indexOf(false)) : messages;
    const lasts = new Map(done.map((message) => [message.subject, message]));
    await Promise.all([...lasts.values()].map((last) => removeThrough(bus, last)));
    return { moved: done.filter((_, at) => !stale[at]).length, removed: done.length };
  }

  /** A run that lags here can only make a task seem wanted. */
  private async isStale({ runId, step: id, attempt }: Task): Promise<boolean> {
    const run = await this.parts.store.load(runId).catch((error: unknown) => {
      if (!isBureauError(error) || error.retryable) throw error;
      return undefined;
    });
    const step = run?.steps.get(id);
    const latest = step?.dispatch?.attempt ?? 0;
    return latest > attempt || (latest === attempt && !run?.open.has(id));
  }
}
