import { hasCode } from "../../../contracts/errors/errors.js";
import type { Command } from "../../../contracts/events/commands.js";
import { type Endpoint, endpointOf, type Webhook } from "../../../contracts/team/webhook.js";
import { canonical } from "../../../contracts/values/canonical.js";
import { getOrInsert } from "../../../contracts/values/collections.js";
import { own } from "../../../contracts/values/json.js";
import { activeProfile } from "../../../engine/control.js";
import type { Decision } from "../../../engine/decide/decide.js";
import { deliveryIdOf } from "../../../engine/run/delivery.js";
import { outcomeMessage } from "../../../engine/run/outcome-message.js";
import type { Logger } from "../../../telemetry/log.js";
import { steadyNow } from "../../../telemetry/steady-clock.js";
import type { ControlLog } from "../../control/control-log.js";
import type { Definitions } from "../../control/definitions.js";
import type { Deliveries } from "../../projections/deliveries.js";
import { explain } from "../../runtime/explain.js";
import type { RunHandler } from "../../runtime/run-handler.js";
import { Pace, TRIES_AT_ONCE } from "./pace.js";
import { postOutcome } from "./post-outcome.js";

export interface SenderParts {
  deliveries: Deliveries;
  handler: RunHandler;
  control: ControlLog;
  definitions: Definitions;
  secrets: Record<string, string>;
  log: Logger;
}

/** One client's webhook, as this gateway has found it. */
interface Lane {
  /** What the team declared. A change starts the lane afresh. */
  declared: string;
  endpoint: Endpoint | undefined;
  pace: Pace;
}

const UNDECIDABLE_RETRY_MS = 60_000;
const CLAIM: Command = { type: "claim-delivery", data: {} };

/** Posts the outcomes that the agenda shows as due. Every gateway does, and a claim on the record picks one for each try. */
export class WebhookSender {
  private readonly lanes = new Map<string, Lane>();
  /** By client, and then by run. */
  private readonly inHand = new Map<string, Map<string, Promise<void>>>();

  constructor(
    private readonly parts: SenderParts,
    private readonly until: AbortSignal,
  ) {}

  /** Starts what is due, and waits for none of it. */
  pass(): void {
    for (const client of this.parts.deliveries.clients()) this.fill(client);
  }

  /** Resolves once the signal has come, and the tries that it cut short are on the record. */
  async ended(): Promise<void> {
    if (!this.until.aborted) await new Promise((resolve) => this.until.addEventListener("abort", resolve));
    await Promise.all([...this.inHand.values()].flatMap((tries) => [...tries.values()]));
  }

  private fill(client: string): void {
    const { deliveries, control } = this.parts;
    if (this.until.aborted || !control.isConfirmed) return;
    const now = Date.now();
    const webhook = this.webhookOf(client);
    if (!webhook) {
      // With nowhere to send it, a claim drops the outcome. It may come from a team that this gateway has yet to hear of.
      const drop = (runId: string): Promise<boolean> => control.refresh().then(() => this.deliver(runId));
      this.take(client, deliveries.due(client, Number.MAX_SAFE_INTEGER, TRIES_AT_ONCE, "oldest"), TRIES_AT_ONCE, drop);
      return;
    }
    const { endpoint, pace } = this.laneOf(client, webhook);
    // The outcomes wait, with no limit, for a gateway that can sign them.
    if (!endpoint) return;
    const { downFor: reason } = pace;
    const room = pace.room(steadyNow());
    // A probe takes the newest, which is the least likely to be one that the receiver chokes on.
    const due = room > 0 ? deliveries.due(client, now, room, reason ? "newest" : "oldest") : [];
    this.take(client, due, room, (runId) => this.deliver(runId));
    if (reason === undefined || room > 0) return;
    const expired = deliveries.dueSince(client, now - webhook.giveUpAfter, now, TRIES_AT_ONCE);
    this.take(client, expired, TRIES_AT_ONCE, (runId) =>
      this.execute(runId, { type: "expire-delivery", data: { reason } }),
    );
  }

  private take(client: string, runIds: string[], room: number, work: (runId: string) => Promise<unknown>): void {
    const { deliveries, log } = this.parts;
    const inHand = getOrInsert(this.inHand, client, () => new Map<string, Promise<void>>());
    const see = async (runId: string): Promise<void> => {
      const isChanged = await work(runId).finally(() => inHand.delete(runId));
      // Anything else waits for the next pass, so that a row which stays due cannot spin.
      if (isChanged) this.fill(client);
    };
    for (const runId of runIds) {
      if (inHand.size >= room || inHand.has(runId)) continue;
      const seen = see(runId).catch((error: unknown) => {
        if (hasCode(error, "RUN_QUARANTINED", "RUN_REMOVED", "RUN_NOT_FOUND"))
          deliveries.postpone(runId, Date.now() + UNDECIDABLE_RETRY_MS);
        explain(log, error, runId);
      });
      inHand.set(runId, seen);
    }
  }

  /** Undefined when the command changed nothing, as when another gateway came first. */
  private async execute(runId: string, command: Command): Promise<Decision | undefined> {
    const decision = await this.parts.handler.execute(runId, command);
    this.parts.deliveries.update(decision.run);
    return decision.events.length > 0 ? decision : undefined;
  }

  private async deliver(runId: string): Promise<boolean> {
    const { control, definitions } = this.parts;
    const claimed = await this.execute(runId, CLAIM);
    const delivery = claimed?.events.some(({ type }) => type === "webhook.attempted") && claimed.run.delivery;
    if (!claimed || !delivery) return Boolean(claimed);
    const { run } = claimed;
    const { client: name } = run.start;
    const definition = await definitions.get(run.start.definition);
    const [webhook, profile] = [this.webhookOf(name), activeProfile(control.state, name)];
    const lane = webhook && this.laneOf(name, webhook);
    // The team has changed since the claim, whose lease will lapse.
    if (!lane?.endpoint || !webhook || !profile) return false;
    const { seq, claim = 0, dueAt: leaseUntil = 0 } = delivery;
    const viewing = { run, definition, team: control.team.manifest, viewer: { name, role: profile.role } };
    const message = { id: deliveryIdOf(run, delivery), body: outcomeMessage(viewing, seq) };
    // However late it starts, a try ends within its lease. An erasure counts on that.
    const timeoutMs = Math.min(webhook.timeout, leaseUntil - Date.now());
    if (timeoutMs <= 0) return false;
    const result = await postOutcome(lane.endpoint, message, timeoutMs, this.until);
    lane.pace.note(runId, result, steadyNow());
    await this.execute(runId, { type: "settle-delivery", data: { seq, claim, ...result } });
    return true;
  }

  private webhookOf(client: string): Webhook | undefined {
    const { state, team } = this.parts.control;
    return activeProfile(state, client) ? own(team.manifest.clients, client)?.webhook : undefined;
  }

  private laneOf(client: string, webhook: Webhook): Lane {
    const declared = canonical(webhook);
    const known = this.lanes.get(client);
    if (known?.declared === declared) return known;
    const found = endpointOf(webhook, this.parts.secrets);
    const lane = { declared, endpoint: "problem" in found ? undefined : found, pace: new Pace() };
    this.lanes.set(client, lane);
    return lane;
  }
}
