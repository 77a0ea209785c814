import { whenAvailable } from "../../bus/connection/requester.js";
import type { Streams } from "../../bus/connection/streams.js";
import type { Recovery } from "../../contracts/events/control-events.js";
import { streams } from "../../contracts/runtime/subjects.js";
import type { ControlState } from "../../engine/control.js";
import type { ControlLog } from "../control/control-log.js";

export async function brokerTime(bus: Pick<Streams, "manager">): Promise<number> {
  const { ts } = await whenAvailable(bus.manager.streams.info(streams.events));
  return Date.parse(ts ?? "");
}

/** Puts everything accepted so far in doubt, unless the record already says all that this would. */
export async function recordRecovery(
  bus: Pick<Streams, "manager">,
  control: ControlLog,
  recovery: Omit<Recovery, "until">,
  isKnown = (_state: ControlState): boolean => false,
): Promise<void> {
  const now = await brokerTime(bus);
  await control.change((state) => {
    const until = Math.max(now, (state.recovery?.until ?? 0) + 1);
    return isKnown(state) ? [] : [{ type: "log.recovered", data: { ...recovery, until } }];
  });
}
