import { setTimeout as sleep } from "node:timers/promises";
import { earlierGateways, inheritDispatchCursor } from "../../bus/log/dispatch-cursor.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { CONTROL_CHAIN } from "../../contracts/events/commit.js";
import type { ControlLog } from "./control-log.js";

// A gateway of 0.1.0 cannot read format 2, and would have workers drop their tasks. So the two never decide together.

const POLL_MS = 200;
/** Long enough for a gateway to find a broker that has just restarted. */
const QUIET_MS = 2000;

/** No gateway of 0.1.0 starts, or decides, once the control chain has a commit that it cannot read. */
async function isFenced(log: EventLog): Promise<boolean> {
  for await (const { events } of log.scan(CONTROL_CHAIN, 0)) if (events.envelope) return true;
  return false;
}

async function outwaitEarlierGateways(log: EventLog, onLook: (isAtWork: boolean) => unknown): Promise<void> {
  for (let quietSince = performance.now(); performance.now() - quietSince < QUIET_MS; await sleep(POLL_MS)) {
    const found = await earlierGateways(log.streams);
    await onLook(found === "at work");
    if (found === "none") return;
    if (found === "at work") quietSince = performance.now();
  }
}

/** Returns once no gateway of 0.1.0 is at work, or can be again. `onLook` hears each time whether one still is. */
export async function succeedEarlierGateways(
  log: EventLog,
  control: ControlLog,
  onLook: (isAtWork: boolean) => unknown,
): Promise<void> {
  if (!(await isFenced(log))) {
    await outwaitEarlierGateways(log, onLook);
    await control.change(({ upgradedTo }) => (upgradedTo ? [] : [{ type: "log.upgraded", data: { format: 2 } }]));
  }
  await inheritDispatchCursor(log.streams);
}
