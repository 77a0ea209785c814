import { KeyedMutex } from "../../bus/connection/keyed-mutex.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { ACCESS_CHAIN } from "../../contracts/events/commit.js";
import type { ControlEvent } from "../../contracts/events/control-events.js";
import { type ChainEnd, endOf, linkTo, NO_CHAIN } from "./chains.js";

type AccessEvent = Extract<ControlEvent, { type: `access.${string}` }>;

/** The record of refused operations, and of reads that need a grant of their own. */
export class AccessLog {
  private end: ChainEnd = NO_CHAIN;
  private readonly mutex = new KeyedMutex();

  constructor(private readonly log: EventLog) {}

  record(event: AccessEvent): Promise<void> {
    return this.mutex.run(ACCESS_CHAIN, async () => {
      for (let isAppended = false; !isAppended; ) {
        const events = linkTo(ACCESS_CHAIN, this.end, [event], Date.now());
        const appended = await this.log.append(ACCESS_CHAIN, events, this.end.seq);
        const last = appended ?? (await this.log.last(ACCESS_CHAIN));
        this.end = last ? endOf(last) : NO_CHAIN;
        isAppended = appended !== undefined;
      }
    });
  }
}
