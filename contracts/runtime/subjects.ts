/**
 * Subjects and streams. Role and client names are single subject tokens (see `Name`).
 * A client always uses its own name. In the gateway's account, what its key sends or gets goes by its NATS name.
 */
export const subjects = {
  submit: (client: string): string => `bureau.submit.${client}`,
  /** Request and reply for a client: status, cancel, reviews, feedback and large outputs. */
  api: (client: string): string => `bureau.api.${client}`,
  /** An auditor's call to the JetStream API, which a gateway passes on while the key is in force. */
  read: (client: string, call: string): string => `bureau.read.${client}.${call}`,
  /** Where outcomes are stored. A push consumer moves them to `push`, which the client sees as `done`. */
  outcome: (client: string): string => `bureau.outcome.${client}`,
  /** Where an unacked outcome waits while the acked ones behind it are removed. */
  outcomeAside: (client: string): string => `bureau.outcome.${client}=aside`,
  push: (client: string): string => `bureau.push.${client}`,
  done: (client: string): string => `bureau.done.${client}`,
  /** Skills' progress reports. They are not stored. */
  progress: (client: string): string => `bureau.progress.${client}`,
  task: (role: string): string => `bureau.task.${role}`,
  /** Where a client's tasks wait for their turn in the role's queue. Those that a skill awaits have a lane of their own. */
  lane: (role: string, client: string, isAwaited: boolean): string =>
    `bureau.task.${role}.${client}${isAwaited ? ".call" : ""}`,
  lanes: (role: string): string => `bureau.task.${role}.>`,
  /** Where a gateway tells the others whose tasks it sends, and which queues it feeds. */
  feeders: (gateway: string): string => `bureau.feeders.${gateway}`,
  work: (role: string): string => `bureau.work.${role}`,
  /** The same, for one gateway alone. */
  workAt: (role: string, gateway: string): string => `bureau.work.${role}.${gateway}`,
  /** Where a gateway repeats a worker's presence for the other gateways. */
  presence: "bureau.presence",
  /** Where a gateway shows the broker that it is alive. */
  heartbeat: "bureau.heartbeat",
  /** Where a gateway tells the others of its commits. */
  receipts: (format: number, gateway: string): string => `bureau.receipts.${format}.${gateway}`,
  /** Where gateways tell each other which of a queue's messages they have handled. */
  handled: (stream: string): string => `bureau.handled.${stream}`,
  event: (chain: string): string => `bureau.event.${chain}`,
  alert: (channel: string): string => `bureau.alert.${channel}`,
};

/** A NATS name is the client's own for its first key, and has a suffix for any other, as in `shop=5f3a09c1d2e4`. */
export function clientOfNatsName(natsName: string): string {
  return natsName.replace(/=.*/, "");
}

export const streams = {
  events: "EVENTS",
  tasks: "TASKS",
  outcomes: "OUTCOMES",
  alerts: "ALERTS",
  submissions: (client: string): string => `SUBMIT_${client}`,
};

/** A role's consumer on TASKS and a client's on OUTCOMES carry the role's name or the client's NATS name. */
export const consumers = {
  intake: "intake",
  outcomesLease: "outcomes-lease",
  /** Nobody pulls from it. Its lag is what waits in the role's lanes, for an autoscaler. */
  lanes: (role: string): string => `${role}_lanes`,
};

export const buckets = {
  catalog: "catalog",
  uploads: "uploads",
  blobs: "blobs",
  transit: "transit",
  /** What gateways share. It is named after its first use. */
  gateways: "patrol",
};

export const OUTCOME_QUEUE_GROUP = "bureau";
