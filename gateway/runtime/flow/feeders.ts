import { senderOf } from "../../../bus/connection/serve.js";
import { subjects } from "../../../contracts/runtime/subjects.js";
import { getOrInsert } from "../../../contracts/values/collections.js";
import { orElse } from "../../../contracts/values/functions.js";
import type { Workforce } from "../../control/workforce.js";
import { Feeder, type FeederParts, type Note } from "./feeder.js";

/** This gateway's feeder for each role, and their word with the other gateways'. A note may be lost. */
export class Feeders {
  private readonly byRole = new Map<string, Feeder>();

  constructor(private readonly parts: FeederParts) {
    parts.bus.nc.subscribe(subjects.feeders("*"), {
      callback: (error, message) => {
        if (error || senderOf(message) === parts.peers.id) return;
        const { role, note } = message.json<{ role: string; note: Note }>();
        this.of(role).hear(senderOf(message), note);
      },
    });
  }

  of(role: string): Feeder {
    return getOrInsert(this.byRole, role, () => new Feeder(role, this.parts, (note) => this.tell(role, note)));
  }

  /** Takes up the lanes that another gateway filled, which may have died since. */
  follow(workforce: Pick<Workforce, "lanesByRole">): void {
    for (const [role, lanes] of workforce.lanesByRole) this.of(role).feed(lanes);
  }

  private tell(role: string, note: Note): void {
    const { bus, peers } = this.parts;
    orElse(() => bus.nc.publish(subjects.feeders(peers.id), JSON.stringify({ role, note })), undefined);
  }
}
