import type { CatalogStore } from "../../bus/blobs/catalog-store.js";
import { isBureauError } from "../../contracts/errors/errors.js";
import type { StepAnswer } from "../../contracts/events/run-events.js";
import type { Manifest } from "../../contracts/team/manifest.js";
import type { PolicyFunction, Site } from "../../contracts/team/policy.js";
import { own } from "../../contracts/values/json.js";
import { type Passage, passageOf } from "../../engine/breaker.js";
import { activeProfile, doubtOf } from "../../engine/control.js";
import type { Questions } from "../../engine/facts.js";
import { askFunction } from "../../engine/permissions/conditions.js";
import type { ControlLog } from "../control/control-log.js";
import type { RunIndex } from "../projections/run-list.js";
import type { RunState, RunStore } from "./run-store.js";

export interface World {
  control: ControlLog;
  index: RunIndex;
  catalog: CatalogStore;
  site: Site;
  policyFunctions: Map<string, PolicyFunction>;
}

/** Thrown through the pure engine by a question that needs I/O. The handler awaits it, and decides again. */
export class Unanswered {
  constructor(readonly fetch: () => Promise<void>) {}
}

export function passageThrough({ control, index }: World, team: Manifest, skill: string, task: string): Passage {
  const timeoutMs = own(team.skills, skill)?.timeoutMs ?? 0;
  return passageOf(index.breakers.get(skill), control.state.probes.get(skill), { task, now: Date.now(), timeoutMs });
}

/** The answers for one message. */
export class GatewayQuestions implements Questions {
  private isCatalogFresh = false;
  private readonly fetched = new Map<string, RunState | undefined>();

  constructor(
    private readonly world: World,
    private readonly store: RunStore,
  ) {}

  client: Questions["client"] = (name) => activeProfile(this.world.control.state, name);

  site: Questions["site"] = () => this.world.site;

  paused: Questions["paused"] = (role) => this.world.control.state.paused.has(role);

  breakerOpen: Questions["breakerOpen"] = (skill, task) => {
    const { control } = this.world;
    const passage = (): Passage => passageThrough(this.world, control.team.manifest, skill, task);
    const current = passage();
    if (current !== "needs-probe") return current === "blocked";
    // The conditional append lets exactly one task in all gateways be the probe.
    throw new Unanswered(() =>
      control.change(() => (passage() === "needs-probe" ? [{ type: "breaker.probed", data: { skill, task } }] : [])),
    );
  };

  knowledgeRevision: Questions["knowledgeRevision"] = () => this.catalog().revision;

  cachedAnswer: Questions["cachedAnswer"] = (key) => this.keptAnswer(key);

  lastValidDraft: Questions["lastValidDraft"] = (key) => this.keptAnswer(key);

  requiredRoles: Questions["requiredRoles"] = (paths) => {
    const { entries } = this.catalog();
    const named = paths.flatMap((path) => {
      const roles = entries.get(path)?.entry.requiredRoles ?? [];
      return roles.length > 0 ? [[path, roles] as const] : [];
    });
    return named.length > 0 ? Object.fromEntries(named) : null;
  };

  doubt: Questions["doubt"] = (...about) => doubtOf(this.world.control.state, ...about);

  custom: Questions["custom"] = (name, context) => askFunction(this.world.policyFunctions.get(name), context);

  /** Read from the run that gave it, so that it goes when that run is erased. */
  private keptAnswer(key: string): StepAnswer | null {
    const kept = this.world.index.keptAnswer(key);
    if (!kept) return null;
    const answer = (this.fetched.get(kept.run) ?? this.store.cached(kept.run))?.run?.steps.get(kept.step)?.answer;
    if (answer || this.fetched.has(kept.run)) return answer ?? null;
    throw new Unanswered(async () => {
      const state = await this.store.refresh(kept.run).catch((error: unknown) => {
        if (!isBureauError(error) || error.retryable) throw error;
        return undefined;
      });
      this.fetched.set(kept.run, state);
    });
  }

  private catalog(): CatalogStore {
    if (this.isCatalogFresh) return this.world.catalog;
    throw new Unanswered(async () => {
      await this.world.catalog.refresh();
      this.isCatalogFresh = true;
    });
  }
}
