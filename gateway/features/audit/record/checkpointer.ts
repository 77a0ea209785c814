import { randomUUID } from "node:crypto";
import { EMPTY_CHAIN, type Sealing } from "../../../../audit/chain.js";
import type { Issuer } from "../../../../audit/lines.js";
import {
  checkpointOf,
  hasValidSignature,
  isCheckpoint,
  isEndorsed,
  isRotation,
  type Signer,
  signedEvent,
} from "../../../../audit/signer.js";
import { leafOf } from "../../../../audit/tree.js";
import { KeyedMutex } from "../../../../bus/connection/keyed-mutex.js";
import { unavailable } from "../../../../bus/connection/requester.js";
import type { EventLog } from "../../../../bus/log/event-log.js";
import type { SigningKeys } from "../../../../contracts/api/audit.js";
import { codedError, messageOf } from "../../../../contracts/errors/errors.js";
import { CHECKPOINT_CHAIN, type Commit, type StoredEvent } from "../../../../contracts/events/commit.js";
import { Checkpoint, type Leaf, Rotation } from "../../../../contracts/events/signed-events.js";
import { streams, subjects } from "../../../../contracts/runtime/subjects.js";
import type { HeldKeys } from "./held-keys.js";
import { commitsOf, messagesOf, readable } from "./readable-commits.js";
import { RecentLeaves } from "./recent-leaves.js";

/** Keeps a checkpoint within one message. */
const LEAVES_MAX = 2000;
/** The gateway that signed last goes on signing. Another takes a backlog over after between once and twice this long. */
const TAKE_OVER_MS = 1000;

/** A checkpoint or a rotation, at its place in the stream. */
interface PlacedEvent {
  seq: number;
  event: StoredEvent;
}

/** What the checkpoint chain says, leaving out whatever no key in force signed. */
interface SignedState {
  last?: PlacedEvent;
  key?: string;
  through: number;
}

type Tip = SignedState & { lastSeq: number };

interface SignedHistory extends SignedState {
  rotations: Commit[];
  readTo: number;
}

/** Signs checkpoints of the whole stream. The conditional append lets one gateway's through, and the rest look again. */
export class Checkpointer {
  /** Names this system in exports. */
  readonly source: string;
  readonly recent = new RecentLeaves();
  private readonly mutex = new KeyedMutex();
  private readonly history: SignedHistory = { through: 0, rotations: [], readTo: 0 };
  private readonly patienceMs = TAKE_OVER_MS * (1 + Math.random());
  /** As this gateway's last checkpoint left the chain. */
  private ownTip: Tip | undefined;
  private backlog: { after: number; since: number } | undefined;

  constructor(
    private readonly log: EventLog,
    origin: string,
    private readonly held: HeldKeys,
  ) {
    this.source = `urn:bureau:${origin.slice(0, 16)}`;
  }

  async issuer(): Promise<Issuer> {
    await this.log.vouch();
    return { source: this.source, signer: this.signerOf((await this.tip()).key), at: Date.now() };
  }

  async keys(): Promise<SigningKeys> {
    const { key = this.signerOf(undefined).key, rotations } = await this.readHistory();
    const earlier = rotations.map(({ events }) => Rotation.parse(events[0]?.data).previous);
    return { key, keys: [...earlier, key] };
  }

  async rotations(): Promise<Commit[]> {
    return (await this.readHistory()).rotations;
  }

  async lastSignedAt(): Promise<number> {
    return (await this.tip()).last?.event.at ?? 0;
  }

  /** A checkpoint that covers every commit acknowledged before the call. It signs none if nothing is new. */
  checkpoint(): Promise<PlacedEvent> {
    return this.mutex.run("sign", async () => this.signThrough(await this.lastPlace()));
  }

  /** Signs what it has seen once that fills a checkpoint, unless another gateway is seeing to it. */
  async signBacklog(): Promise<void> {
    const { recent } = this;
    if (recent.unsigned < LEAVES_MAX) return;
    const now = performance.now();
    if (this.backlog?.after !== recent.lastSigned) this.backlog = { after: recent.lastSigned, since: now };
    if (!this.tipIfOwn() && now - this.backlog.since < this.patienceMs) return;
    this.backlog = undefined;
    await this.mutex.run("sign", () => this.signThrough(recent.reached, this.tipIfOwn()));
  }

  /** Hands over to a key that this gateway holds. The old key signs that too, unless it is lost. */
  async rotate(to: string, by: string, isLost: boolean): Promise<void> {
    const next = this.signerOf(to);
    for (;;) {
      if (!isLost) await this.checkpoint();
      const tip = await this.tip();
      if (tip.key === to || tip.key === undefined) break;
      if ((await this.keys()).keys.includes(to))
        throw codedError("SIGNING_KEY_RETIRED", `Key ${to} was in force before. Make a new one.`);
      const rotation = { type: "key.rotated", data: { by, previous: tip.key } };
      const event = signedEvent(rotation, sealingAfter(tip), next, isLost ? undefined : this.signerOf(tip.key));
      if (await this.log.append(CHECKPOINT_CHAIN, [event], tip.lastSeq)) break;
    }
    await this.checkpoint();
  }

  private tipIfOwn(): Tip | undefined {
    return this.ownTip && this.ownTip.lastSeq >= this.recent.lastSigned ? this.ownTip : undefined;
  }

  /** `known` spares a read of the last checkpoint. If it is out of date, the conditional append says so. */
  private async signThrough(goal: number, known?: Tip): Promise<PlacedEvent> {
    this.recent.unsigned = 0;
    for (let tip = known ?? (await this.tip()); ; tip = this.ownTip ?? (await this.tip())) {
      const { hasNews, ...covered } = await this.gather(tip.through, goal);
      if (!hasNews && tip.last && isCheckpoint(tip.last.event)) return tip.last;
      const signer = this.signerOf(tip.key);
      const event = checkpointOf(covered, sealingAfter(tip), signer);
      this.ownTip = undefined;
      const commit = await this.log.append(CHECKPOINT_CHAIN, [event], tip.lastSeq);
      if (!commit) continue;
      const last = { seq: commit.seq, event };
      this.ownTip = { last, key: signer.key, through: covered.through, lastSeq: commit.seq };
      if (covered.through >= goal) return last;
    }
  }

  private signerOf(key: string | undefined): Signer {
    const signer = this.held().findLast((each) => key === undefined || each.key === key);
    if (signer) return signer;
    throw codedError("SIGNING_KEY_MISSING", `This gateway lacks the secret of key ${key}. See its --signing-keys.`);
  }

  /** It counts deleted messages too, so that a tail cut from the stream shows as a gap. */
  private async lastPlace(): Promise<number> {
    const info = await this.log.streams.manager.streams.info(streams.events).catch((error: unknown) => {
      throw unavailable(`Reading ${streams.events} failed: ${messageOf(error)}.`);
    });
    return info.state.last_seq;
  }

  private async gather(
    after: number,
    goal: number,
  ): Promise<{ after: number; through: number; leaves: Leaf[]; hasNews: boolean }> {
    const leaves: Leaf[] = [];
    let own = 0;
    for await (const some of this.leavesBetween(after, goal)) {
      for (const leaf of some) {
        if (leaf[1] === CHECKPOINT_CHAIN) own++;
        else if (leaves.push(leaf) === LEAVES_MAX) return { after, through: leaf[0], leaves, hasNews: true };
      }
    }
    return { after, through: Math.max(after, goal), leaves, hasNews: goal - after > own };
  }

  /** From memory as far as that goes, and then from the stream. */
  private async *leavesBetween(after: number, goal: number): AsyncGenerator<Leaf[]> {
    const seen = this.recent.following(after, goal - after);
    yield seen;
    if (after + seen.length >= goal) return;
    for await (const message of messagesOf(this.log, ">", after + seen.length)) {
      if (message.seq > goal) return;
      const commit = await readable(this.log, message);
      if (commit) yield [leafOf(commit)];
    }
  }

  private async tip(): Promise<Tip> {
    const message = await this.log.streams.last(streams.events, subjects.event(CHECKPOINT_CHAIN));
    if (!message) return { through: 0, lastSeq: 0 };
    const { seq } = message;
    const event = (await readable(this.log, message))?.events[0];
    const { key, through = 0 } = Checkpoint.safeParse(event?.data).data ?? {};
    const isOurs =
      event && isCheckpoint(event) && this.held().some((each) => each.key === key) && hasValidSignature(event);
    return isOurs
      ? { last: { seq, event }, key, through, lastSeq: seq }
      : { ...(await this.readHistory()), lastSeq: seq };
  }

  private readHistory(): Promise<SignedHistory> {
    return this.mutex.run("read", async () => {
      for await (const commit of commitsOf(this.log, CHECKPOINT_CHAIN, this.history.readTo)) this.absorb(commit);
      return this.history;
    });
  }

  private absorb(commit: Commit): void {
    const { history } = this;
    const [event] = commit.events as [StoredEvent];
    history.readTo = commit.seq;
    const checkpoint = isCheckpoint(event) ? Checkpoint.safeParse(event.data).data : undefined;
    const rotation = isRotation(event) ? Rotation.safeParse(event.data).data : undefined;
    const signed = checkpoint ?? rotation;
    const restsOn = rotation?.previous ?? checkpoint?.key;
    if (!signed || restsOn !== (history.key ?? restsOn) || !hasValidSignature(event)) return;
    // Anyone who can write to the broker could claim that a key is lost, but not hand this gateway the next one.
    if (rotation && !isEndorsed(event) && !this.held().some(({ key }) => key === rotation.key)) return;
    if (rotation) history.rotations.push(commit);
    history.last = { seq: commit.seq, event };
    history.key = signed.key;
    history.through = checkpoint?.through ?? history.through;
  }
}

function sealingAfter({ last }: SignedState): Sealing {
  return { chain: CHECKPOINT_CHAIN, head: last?.event ?? EMPTY_CHAIN, at: Date.now(), salt: randomUUID };
}
