import { unavailable, whenAvailable } from "../../bus/connection/requester.js";
import {
  flushesAlways,
  flushesBatchesWhole,
  mayBeDeposed,
  type Servers,
  serversOf,
  unsyncedError,
} from "../../bus/connection/servers.js";
import type { Streams } from "../../bus/connection/streams.js";
import type { AppendWatch } from "../../bus/log/event-log.js";
import { type BureauError, codedError } from "../../contracts/errors/errors.js";
import type { Commit } from "../../contracts/events/commit.js";
import { streams } from "../../contracts/runtime/subjects.js";
import type { Settings } from "../../contracts/team/manifest.js";
import { type Bookmark, type BookmarkFile, bookmarkOf, holdsBookmark, shareBookmark } from "./bookmarks.js";
import { ClockCheck } from "./clock.js";

/** Longer than one write's time-out, and than the pause between a client's tries. */
const FAILING_MS = { after: 3000, until: 15_000 };

const TAIL_LOST = codedError("LOG_TRUNCATED", "The broker has lost the end of the log. The gateway is recovering.");

/** Says whether this gateway may decide: its clock and its disk work, the broker flushes, and the log still holds what it saw. */
export class LogWatch implements AppendWatch {
  servers: Servers = { expected: 1, down: [] };
  /** Gives the settings of the team in force, once there is one. */
  settings: () => Settings["broker"] | undefined = () => undefined;
  /** Says why the gateway's own index cannot be written. */
  indexFault: () => BureauError | undefined = () => undefined;
  /** The gateway's memory of the log is then worthless. */
  readonly tailLost: Promise<void>;
  /** How far the log is known to go. */
  lastSeq = 0;
  favoursGroups = false;
  private reportLoss = (): void => {};
  private readonly clock = new ClockCheck();
  private flushes: boolean | undefined;
  private furthest: Bookmark | undefined;
  private shared: Bookmark | undefined;
  private isLost = false;
  /** Each break in contact may hide a restart of the broker, after which the log must be proved again. */
  private breaks = { count: 1, provedAfter: 0 };
  private failures: { first: number; last: number } | undefined;
  private saving: Promise<void> | undefined;
  private probing: Promise<void> | undefined;

  constructor(
    private readonly bus: Streams,
    private readonly file: BookmarkFile,
    furthest: Bookmark | undefined,
  ) {
    this.furthest = furthest;
    this.tailLost = new Promise((resolve) => {
      this.reportLoss = resolve;
    });
    void (async () => {
      for await (const { type } of bus.nc.status()) if (type === "disconnect") this.breaks.count++;
    })();
  }

  /** Why this gateway must not decide. */
  get fault(): BureauError | undefined {
    const settings = this.settings();
    if (this.isLost) return TAIL_LOST;
    return this.clock.fault ?? this.indexFault() ?? (settings && unsyncedError(settings, this.flushes));
  }

  /** The team asks for each write to be flushed, and the log's leader says that it does not. */
  get isUnflushed(): boolean {
    return this.flushes === false && this.settings()?.fsync === "always";
  }

  /** The broker answers reads, and has not acknowledged a decision for a while. */
  get isRefusingWrites(): boolean {
    const { first = 0, last = 0 } = this.failures ?? {};
    return last - first > FAILING_MS.after && performance.now() - last < FAILING_MS.until;
  }

  get isProved(): boolean {
    return !this.isLost && this.breaks.provedAfter === this.breaks.count;
  }

  /** Returns once the log is known to hold all that this gateway has seen of it. */
  async prove(): Promise<void> {
    while (!this.isLost && (!this.isProved || this.clock.hasJumped)) await this.probe();
    if (this.isLost) throw TAIL_LOST;
  }

  vouch(): Promise<void> | undefined {
    if (this.isProved && !this.clock.hasJumped && !this.fault) return undefined;
    return this.prove().then(() => {
      if (this.fault) throw this.fault;
    });
  }

  /** Resolves once the bookmark is in its file, so that nothing acts on the commit before. */
  appended(commit: Commit): Promise<void> | undefined {
    this.failures = undefined;
    this.see(bookmarkOf(commit));
    return this.saving;
  }

  failed(): void {
    const last = performance.now();
    const goesOn = this.failures && last - this.failures.last < FAILING_MS.until;
    this.failures = { first: (goesOn && this.failures?.first) || last, last };
  }

  /** What comes during a break may be from a log that was cut, and must not replace the bookmark that would show it. */
  see({ seq, chain, hash, at }: Bookmark): void {
    if (!this.isProved || seq <= (this.furthest?.seq ?? 0)) return;
    this.furthest = { seq, chain, hash, at };
    this.noteEnd(seq);
    // The broker's acks come many at a time, and share one write.
    this.saving ??= new Promise(process.nextTick).then(() => {
      this.saving = undefined;
      this.file.write(this.furthest);
    });
  }

  noteEnd(seq: number): void {
    this.lastSeq = Math.max(this.lastSeq, seq);
  }

  async share(): Promise<void> {
    const { furthest } = this;
    if (!furthest || furthest === this.shared) return;
    await shareBookmark(this.bus, furthest);
    this.shared = furthest;
  }

  /** Joins a probe that is under way, if there is one. */
  probe(): Promise<void> {
    this.probing ??= this.measure()
      .catch((error: unknown) => {
        this.breaks.count++;
        throw error;
      })
      .finally(() => {
        this.probing = undefined;
      });
    return this.probing;
  }

  close(): void {
    this.file.close();
  }

  private async measure(): Promise<void> {
    const { furthest } = this;
    const { count } = this.breaks;
    const askedAt = performance.now();
    const info = await whenAvailable(this.bus.manager.streams.info(streams.events));
    this.clock.compare(Date.parse(info.ts ?? ""), performance.now() - askedAt);
    this.servers = serversOf(info);
    if (mayBeDeposed(info)) throw unavailable("The log's leader has lost touch with its cluster.");
    this.noteEnd(info.state.last_seq);
    this.favoursGroups = this.flushes === true && flushesBatchesWhole(this.bus.nc, info);
    if (this.breaks.provedAfter === count && info.state.last_seq >= (furthest?.seq ?? 0)) return;
    if (furthest && !(await holdsBookmark(this.bus, furthest))) {
      this.isLost = true;
      this.reportLoss();
      return;
    }
    this.flushes = await flushesAlways(this.bus.nc, info.cluster?.leader);
    this.failures = undefined;
    this.breaks.provedAfter = count;
  }
}
