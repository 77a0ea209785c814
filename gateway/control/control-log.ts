import { setTimeout as sleep } from "node:timers/promises";
import { KeyedMutex } from "../../bus/connection/keyed-mutex.js";
import type { EventLog } from "../../bus/log/event-log.js";
import { codedError } from "../../contracts/errors/errors.js";
import { controlEventsOf } from "../../contracts/events/codec.js";
import { CONTROL_CHAIN } from "../../contracts/events/commit.js";
import type { ControlEvent } from "../../contracts/events/control-events.js";
import type { Deployment } from "../../contracts/team/manifest.js";
import type { Role } from "../../contracts/team/role.js";
import {
  activeProfile,
  applyControl,
  type ClientRecord,
  type ControlState,
  emptyControl,
} from "../../engine/control.js";
import { roleOf } from "../../engine/registry.js";
import { endOf, linkTo, NO_CHAIN } from "./chains.js";
import type { Definitions } from "./definitions.js";

/** A gateway authorises nothing on a view of the control chain that is older than this. */
const CONFIRMED_FOR_MS = 1000;

/** Policies, clients, pauses and probes, as the control chain has them. */
export class ControlLog {
  readonly state: ControlState = emptyControl();
  /** Runs before a newly deployed team takes force. */
  onDeploy: (team: Deployment) => Promise<void> = async () => {};
  private end = NO_CHAIN;
  private deployment: Deployment | undefined;
  private byToken = new Map<string, ClientRecord>();
  private confirmedAt = Number.NEGATIVE_INFINITY;
  private confirming: Promise<void> | undefined;
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly log: EventLog,
    private readonly definitions: Definitions,
  ) {}

  /** Grows with each change. */
  get revision(): number {
    return this.end.seq;
  }

  get team(): Deployment {
    if (this.deployment) return this.deployment;
    throw codedError("TEAM_NOT_DEPLOYED", "No team is deployed. Run `bureau apply`.");
  }

  get isConfirmed(): boolean {
    return performance.now() - this.confirmedAt < CONFIRMED_FOR_MS;
  }

  clientWithToken(tokenHash: string): ClientRecord | undefined {
    return this.byToken.get(tokenHash);
  }

  /** Nothing for a client that is unknown or revoked, or whose role is gone. */
  roleOfClient(name: string): Role | undefined {
    return roleOf(this.team.manifest, activeProfile(this.state, name)?.role ?? "");
  }

  async confirm(): Promise<void> {
    while (!this.isConfirmed) await this.refreshShared();
  }

  /** Joins a refresh that is under way, if there is one. */
  refreshShared(): Promise<void> {
    this.confirming ??= this.refresh().finally(() => {
      this.confirming = undefined;
    });
    return this.confirming;
  }

  /** Catches up with every change acknowledged before the call. */
  refresh(): Promise<void> {
    return this.mutex.run(CONTROL_CHAIN, () => this.catchUp());
  }

  /** Appends what `decide` makes of the latest state, and decides again if another change came first. */
  change(decide: (state: ControlState) => ControlEvent[]): Promise<void> {
    return this.mutex.run(CONTROL_CHAIN, async () => {
      for (;;) {
        await this.catchUp();
        const events = linkTo(CONTROL_CHAIN, this.end, decide(this.state), Date.now());
        if (events.length === 0) return;
        if (await this.log.append(CONTROL_CHAIN, events, this.end.seq)) return this.catchUp();
      }
    });
  }

  /** Like `change`, but returns only when no gateway can still act on the state before it. */
  async changeEverywhere(decide: (state: ControlState) => ControlEvent[]): Promise<void> {
    await this.change(decide);
    await sleep(CONFIRMED_FOR_MS);
  }

  private async catchUp(): Promise<void> {
    const askedAt = performance.now();
    const commits = await this.log.read(CONTROL_CHAIN, this.end.seq, { confirmed: true });
    const last = commits.at(-1);
    if (last) {
      const events = commits.flatMap(controlEventsOf);
      const deployed = events.findLast((event) => event.type === "team.deployed")?.data;
      if (deployed) {
        const team = { hash: deployed.hash, manifest: await this.definitions.get(deployed.hash) };
        await this.onDeploy(team);
        this.deployment = team;
      }
      for (const event of events) applyControl(this.state, event, event.at);
      const active = [...this.state.clients.values()].filter(({ revoked }) => !revoked);
      this.byToken = new Map(active.map((client) => [client.tokenHash, client]));
      this.end = endOf(last);
    }
    this.confirmedAt = askedAt;
  }
}
