import { z } from "zod";
import { Anything, message } from "./message.js";
import { Doubt, StoredProfile } from "./run-events.js";
import { DeployedSchedule } from "./schedule-events.js";

const text = z.string();
const by = text;

/** `natsName` is what subjects call this key. A first key goes by the client's own name. */
const ClientCredentials = z.object({ tokenHash: text, natsKey: text, natsName: text.optional() });
export type ClientCredentials = z.infer<typeof ClientCredentials>;

/**
 * The log is known to lack its end: it was restored from a backup, or the broker lost what it had acknowledged.
 * `vanished` are the runs that a gateway had seen, and of which nothing is left.
 */
const Recovery = Doubt.extend({ vanished: z.array(text) });
export type Recovery = z.infer<typeof Recovery>;

const client = { by, name: text, ...ClientCredentials.shape };

/** The events of the control chain and of the access chain. */
export const ControlEvent = z.discriminatedUnion("type", [
  message("team.deployed", { by, hash: text, schedules: z.record(text, DeployedSchedule).optional() }),
  message(["client.added", "client.changed"], { ...client, declared: z.boolean() }, StoredProfile),
  message("client.rotated", client),
  message("client.revoked", { by, name: text, withdrawn: z.boolean().optional() }),
  message("log.recovered", Recovery.shape),
  // Gateways write this format from here on, and one that cannot read it does not start.
  message("log.upgraded", { format: z.number() }),
  message("role.paused", { by, role: text }, z.object({ reason: text.optional() })),
  message("role.resumed", { by, role: text }),
  message("breaker.reset", { by, skill: text }),
  message("breaker.probed", { skill: text, task: text }),
  message("access.refused", { client: text, operation: text, rule: text }),
  message(["access.granted", "access.erased"], { client: text, operation: text }, z.object({ subject: Anything })),
  // No copy is left of the runs whose erasure stubs lie up to this place in the stream.
  message("access.scrubbed", { client: text, through: z.number() }),
]);
export type ControlEvent = z.infer<typeof ControlEvent>;
