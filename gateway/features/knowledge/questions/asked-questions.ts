import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { ignoreRefusal, messageOf } from "../../../../contracts/errors/errors.js";
import type { Decline } from "../../../../contracts/knowledge/answer.js";
import { knowledgeEmbed, unpacked } from "../../../../contracts/knowledge/embed-skill.js";
import type { RunView } from "../../../../contracts/runtime/views.js";
import type { Manifest } from "../../../../contracts/team/manifest.js";
import { getOrInsert } from "../../../../contracts/values/collections.js";
import { fieldsOf } from "../../../../contracts/values/json.js";
import { runView } from "../../../../engine/run/views.js";
import type { Breadth, Cluster, Profile } from "../../../../knowledge/health/clusters.js";
import { steadyNow } from "../../../../telemetry/steady-clock.js";
import type { Call } from "../../../operations/call.js";
import type { VisibleRuns } from "../../../operations/visible-runs.js";
import { declinesIn } from "../../../projections/declines.js";
import type { PatrolParts } from "../patrol/patrol-parts.js";
import { answerView } from "./answers.js";

interface QuestionParts extends Pick<PatrolParts, "control" | "systemRuns" | "log"> {
  visible: VisibleRuns;
  hasEncoder(): boolean;
}

/** What one role may see of what a run was asked. */
interface Asked {
  /** With the document that came first. */
  answered?: { question: string; source?: string };
  /** By mark. */
  declined: Map<string, Pick<Decline, "question" | "closest">>;
}

interface Grouped<Row, Member> {
  groups: Array<Cluster<Member>>;
  /** Rows in whose runs the caller may see no question. */
  skipped: Row[];
  /** Rows that there was no time to read, and questions that wait for their vectors. */
  pending: number;
  isByMeaning: boolean;
}

type Embeddable = { run: string; question: string; profile: Profile };

/** A request starts no more reading or embedding after this. The next one goes on from there. */
const WORK_MS = 5000;
/** Only a run that the read model still lists is looked up here, so an erased question is never served. */
const KEPT = { ttl: 10 * 60_000, ttlAutopurge: true, updateAgeOnGet: true };
const RUNS_AT_ONCE = 16;
const TEXTS_AT_ONCE = 200;
const EMBED_WAIT_MS = 30_000;
/** After a failure, so that a broken model does not slow every request. */
const REST_MS = 60_000;
/** The model reads no further. */
const EMBEDDED_START = /^.{0,500}/su;

function askedIn(view: RunView): Asked {
  const { question, chunks } = answerView(view);
  const declined: Asked["declined"] = new Map();
  for (const { input, output } of [...view.steps, view])
    for (const { mark, closest, question: words = fieldsOf(input).question } of declinesIn(view.runId, output) ?? [])
      if (typeof words === "string") declined.set(mark, { question: words, closest });
  return { answered: question ? { question, source: chunks[0]?.source } : undefined, declined };
}

/** Reads questions from their runs, and groups them by meaning where there is a model, and otherwise by their words. */
export class AskedQuestions {
  private kept?: { team: Manifest; runs: LRUCache<string, Asked>; profiles: LRUCache<string, Profile> };
  private model: string | undefined;
  private restUntil = 0;

  constructor(private readonly parts: QuestionParts) {}

  /** `pick` takes a row's question from its run. A row that has none for this caller is left out. */
  async grouped<Row extends { run: string }, Picked extends { question: string }>(
    { caller, signal }: Call,
    rows: readonly Row[],
    breadth: Breadth,
    pick: (asked: Asked, row: Row) => Picked | undefined,
  ): Promise<Grouped<Row, Row & Picked>> {
    const isByMeaning = (): boolean => this.parts.hasEncoder() && steadyNow() >= this.restUntil;
    if (rows.length === 0) return { groups: [], skipped: [], pending: 0, isByMeaning: isByMeaning() };
    const [{ clusterQuestions, profileOf }, { synonymsOf }] = await Promise.all([
      import("../../../../knowledge/health/clusters.js"),
      import("../../../../knowledge/terms/synonyms.js"),
    ]);
    const { team, runs, profiles } = this.memory();
    const stopAt = steadyNow() + WORK_MS;
    const [skipped, unread] = [[] as Row[], [] as Row[]];
    const read = async (row: Row): Promise<Array<Row & Picked & Embeddable>> => {
      const key = `${caller.role} ${row.run}`;
      if (!runs.has(key) && steadyNow() < stopAt) {
        const viewing = await this.parts.visible.get(caller, row.run).catch(ignoreRefusal);
        runs.set(key, viewing ? askedIn(runView(viewing)) : { declined: new Map() });
      }
      const asked = runs.get(key);
      const picked = asked && pick(asked, row);
      if (!picked) {
        (asked ? skipped : unread).push(row);
        return [];
      }
      const profile = getOrInsert<string, Profile>(profiles, picked.question, () =>
        profileOf(picked.question, synonymsOf(team.synonyms)),
      );
      return [{ ...row, ...picked, profile }];
    };
    const members = (await pMap(rows, read, { concurrency: RUNS_AT_ONCE, signal })).flat();
    const waiting = isByMeaning() ? await this.embed(members, stopAt, signal) : 0;
    const groups = await clusterQuestions(members, breadth);
    return { groups, skipped, pending: unread.length + waiting, isByMeaning: isByMeaning() };
  }

  /** A new team may change what a role sees, and the synonyms. */
  private memory(): NonNullable<AskedQuestions["kept"]> {
    const team = this.parts.control.team.manifest;
    if (this.kept?.team !== team) this.kept = { team, runs: new LRUCache(KEPT), profiles: new LRUCache(KEPT) };
    return this.kept;
  }

  /** Says how many are left. Each run names the runs that its texts came from, so that their erasure reaches it. */
  private async embed(members: Embeddable[], stopAt: number, signal: AbortSignal): Promise<number> {
    const { meaningOf } = await import("../../../../knowledge/health/clusters.js");
    const lacking = (): Embeddable[] => [
      ...new Map(members.flatMap((each) => (each.profile.meaning ? [] : [[each.question, each]]))).values(),
    ];
    for (let left = lacking(); ; left = lacking()) {
      if (left.length === 0 || steadyNow() >= stopAt) return left.length;
      const batch = left.slice(0, TEXTS_AT_ONCE);
      const texts = batch.map(({ question }) => EMBEDDED_START.exec(question)?.[0] ?? "");
      try {
        const input = { texts, of: [...new Set(batch.map(({ run }) => run))] };
        const { model, vectors } = await this.parts.systemRuns.call(knowledgeEmbed, input, {
          signal,
          waitMs: EMBED_WAIT_MS,
        });
        if (model !== this.model) for (const profile of this.memory().profiles.values()) profile.meaning = undefined;
        this.model = model;
        for (const [at, { profile }] of batch.entries()) profile.meaning = meaningOf(unpacked(vectors[at] ?? ""));
      } catch (error) {
        signal.throwIfAborted();
        this.restUntil = steadyNow() + REST_MS;
        this.parts.log.warn({ reason: messageOf(error) }, "Questions are grouped by their words alone for a while");
        return 0;
      }
    }
  }
}
