import type { NatsConnection } from "@nats-io/transport-node";
import { publishBatched } from "../../bus/connection/publish-batched.js";
import { senderOf } from "../../bus/connection/serve.js";
import type { Recorded } from "../../contracts/events/codec.js";
import type { Commit } from "../../contracts/events/commit.js";
import type { RunEvent } from "../../contracts/events/run-events.js";
import { subjects } from "../../contracts/runtime/subjects.js";
import { orElse } from "../../contracts/values/functions.js";
import type { Run } from "../../engine/run/run.js";
import { endOf } from "../control/chains.js";
import { GREETING_MS, type Peers } from "../control/peers.js";
import { type Bookmark, bookmarkOf } from "../health/bookmarks.js";
import type { LogWatch } from "../health/log-watch.js";
import { type AgendaEntry, agendaEntryOf } from "./agenda-projection.js";
import { FORMAT } from "./projection.js";
import { type ReadModelEntry, readModelEntryOf } from "./read-model.js";

/** All that a gateway needs of a commit that it did not make. Like the projections, it holds nobody's text. */
export interface Receipt extends Bookmark {
  /** The position of the commit's last event in its chain. */
  n: number;
  /** Only for a run's decision. Any other commit is read from the log. */
  run?: { agenda: AgendaEntry; readModel: ReadModelEntry };
}

export function receiptOf(commit: Commit, run?: Run, events: Recorded<RunEvent>[] = []): Receipt {
  const { seq, chain, hash, at } = bookmarkOf(commit);
  return {
    seq,
    chain,
    n: endOf(commit).head.n,
    hash,
    at,
    run: run && { agenda: agendaEntryOf(run, events), readModel: readModelEntryOf(commit, run, events) },
  };
}

/** Each message wakes every other gateway, so a busy one sends no more often than this. */
const GATHER_MS = 25;
const RECEIPTS_MAX = 256;

/** How gateways tell each other of the commits that they have dispatched. A message may be lost: the log has it all. */
export class ReceiptExchange {
  private readonly greeting = setInterval(() => this.send(), GREETING_MS);
  private unsent: Receipt[] = [];
  private sentAt = Number.NEGATIVE_INFINITY;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly nc: NatsConnection,
    private readonly peers: Peers,
    private readonly watch: Pick<LogWatch, "isProved">,
    hear: (receipt: Receipt) => void,
  ) {
    // Gateways whose projections differ, as during an upgrade, do not hear each other.
    nc.subscribe(subjects.receipts(FORMAT, "*"), {
      callback: (error, message) => {
        if (error || senderOf(message) === peers.id) return;
        if (peers.hear(senderOf(message))) this.send();
        if (watch.isProved) for (const receipt of message.json<Receipt[]>()) hear(receipt);
      },
    });
    this.send();
  }

  tell(receipt: Receipt): void {
    if (this.peers.isAlone) return;
    if (this.unsent.push(receipt) === RECEIPTS_MAX) this.send();
    else this.timer ??= setTimeout(() => this.send(), Math.max(0, this.sentAt + GATHER_MS - performance.now()));
  }

  stop(): void {
    clearInterval(this.greeting);
    this.send();
  }

  private send(): void {
    const { unsent, peers } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.unsent = [];
    this.sentAt = performance.now();
    peers.dropSilent();
    // After a break in contact, they may be of a log that has since lost them.
    const data = JSON.stringify(this.watch.isProved ? unsent : []);
    // One that is too large for a message is lost like any other.
    orElse(() => publishBatched(this.nc, { subject: subjects.receipts(FORMAT, peers.id), data }), undefined);
  }
}
